package cluster

// Applied is what applying a manifest compares it with. Each digest is randomly seeded, and reveals nothing of its values.
type Applied struct {
	// Annotations has a digest for each of the template's. They add up to a part of TemplateDigest.
	Annotations []uint64
	// Fixed has one for each field that cannot change.
	Fixed []FixedField
}

// FixedField is a field that the API server refuses to change.
type FixedField struct {
	Path   string
	Digest uint64
}

// Manifest is what a release does to one workload, before its controller acts.
type Manifest struct {
	New, NewTemplate bool
	ReplicasBefore   int
	// CreatesPods is false if the workload already has all the pods that the manifest asks for.
	CreatesPods bool
	// RunsFirst is set for a hook that must finish before the rest is applied.
	RunsFirst bool
	// Exact is set if the template shows more of the next pod than the running ones do.
	Exact bool
	// Refusal is nil if the API server admits the workload, its pods and its claims.
	Refusal *Refusal
}

// RefusalKind is the rule by which something is refused.
type RefusalKind uint8

// The kinds. Each says which fields of a Refusal it sets.
const (
	// RefusedChange is for a Field that cannot change.
	RefusedChange RefusalKind = iota
	// RefusedSelector is for one that does not match the template.
	RefusedSelector
	// RefusedBySecurity has the level as Policy, and the checks that fail as Field.
	RefusedBySecurity
	// RefusedByLimitRange has the LimitRange as Policy, what it bounds as Subject, and a Field, a Resource, a Bound and a Value.
	RefusedByLimitRange
	// RefusedRequest is for a Subject that asks for a Value of a Resource above its own limit, the Bound. A LimitRange that gave one of them is the Policy.
	RefusedRequest
	// RefusedUnspecified has the quota as Policy, and the Resource that a Subject lacks.
	RefusedUnspecified
	// RefusedStorage has the quota as Policy, the claim as Subject, and a Resource, a Bound and a Value.
	RefusedStorage
	// RefusedGrowth is for a claim, the Subject, whose class does not let it grow.
	RefusedGrowth
	// NoVolumeLeft is for a claim, the Subject, of a class without a provisioner, the Policy.
	NoVolumeLeft
	// NoPriorityClass and NoRuntimeClass have the name as Policy.
	NoPriorityClass
	NoRuntimeClass
	// RefusedByRuntimeClass is for a selector that differs from that of the class in a Field.
	RefusedByRuntimeClass
	// RefusedByServer has the Message of a dry run.
	RefusedByServer
)

// Refusal is why the API server would not take something of a release.
type Refusal struct {
	Kind                             RefusalKind
	Policy, Subject, Field, Resource string
	Bound, Value                     string
	// Detail may quote the manifest, and must not reach a label.
	Detail  string
	Message *Message
}

// Cause names the refusal in a label.
func (r *Refusal) Cause() string {
	return [...]string{
		RefusedChange: "ImmutableField", RefusedSelector: "Invalid", RefusedBySecurity: "PodSecurity", RefusedByLimitRange: "LimitRange", RefusedRequest: "Invalid",
		RefusedUnspecified: "Quota", RefusedStorage: "Quota", RefusedGrowth: "ImmutableField", NoVolumeLeft: "VolumeUnbound",
		NoPriorityClass: "PriorityClass", NoRuntimeClass: "RuntimeClass", RefusedByRuntimeClass: "RuntimeClass", RefusedByServer: "Admission",
	}[r.Kind]
}
