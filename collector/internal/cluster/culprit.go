package cluster

// CulpritKind is a value of the culprit_kind label: a kind of thing that can be at fault for many workloads.
type CulpritKind string

// The kinds. docs/reference/incidents.md defines each.
const (
	CulpritZone           CulpritKind = "zone"
	CulpritNode           CulpritKind = "node"
	CulpritRegistry       CulpritKind = "registry"
	CulpritSecret         CulpritKind = "secret"
	CulpritConfigMap      CulpritKind = "configmap"
	CulpritServiceAccount CulpritKind = "serviceaccount"
	CulpritQuota          CulpritKind = "quota"
	CulpritWorkload       CulpritKind = "workload"
	CulpritWebhook        CulpritKind = "webhook"
	CulpritCapacity       CulpritKind = "capacity"
	CulpritStorageClass   CulpritKind = "storageclass"
	CulpritScheduler      CulpritKind = "scheduler"
)
