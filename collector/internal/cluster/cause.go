package cluster

// Cause says why a pod is not available.
type Cause uint8

// The causes. Where two are equally common, the earlier one is named.
const (
	CauseNone Cause = iota
	CauseSchedulingGated
	CauseNoEligibleNode
	CausePortConflict
	CauseVolumeUnbound
	CauseVolumeStranded
	CauseAntiAffinity
	CauseAffinity
	CauseTopologySpread
	CauseVolumeConflict
	CauseInsufficientResources
	CauseUnschedulable
	CauseNodeNotReady
	CauseTerminating
	CauseImagePull
	CauseConfigError
	CauseCrashLoop
	CauseNotReady
	CauseStarting
	// CauseUnknown stands for a cause whose inputs are missing. It is never published.
	CauseUnknown
	CauseCount
)

var causeNames = [CauseCount]string{
	CauseSchedulingGated:       "SchedulingGated",
	CauseNoEligibleNode:        "NoEligibleNode",
	CausePortConflict:          "PortConflict",
	CauseVolumeUnbound:         "VolumeUnbound",
	CauseVolumeStranded:        "VolumeStranded",
	CauseAntiAffinity:          "AntiAffinity",
	CauseAffinity:              "Affinity",
	CauseTopologySpread:        "TopologySpread",
	CauseVolumeConflict:        "VolumeConflict",
	CauseInsufficientResources: "InsufficientResources",
	CauseUnschedulable:         "Unschedulable",
	CauseNodeNotReady:          "NodeNotReady",
	CauseTerminating:           "Terminating",
	CauseImagePull:             "ImagePull",
	CauseConfigError:           "ConfigError",
	CauseCrashLoop:             "CrashLoop",
	CauseNotReady:              "NotReady",
	CauseStarting:              "Starting",
}

func (c Cause) String() string { return causeNames[c] }
