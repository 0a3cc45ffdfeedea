package table

// The records with which the rules remember.
const (
	// Inferred holds the problems that only their history shows.
	Inferred = "workload:inferred_problems:max"
	// Seen holds the problems that the exporter reports now, and those inferred from them.
	Seen = "workload:seen_problems:max"
	// Known adds to Seen the problems that were last seen before the exporter lost sight of them.
	Known = "workload:known_problems:max"
	// Synced is 1 for a resource that some replica of a shard has in sync, and 0 if none of those that answer has.
	Synced = "shard:workload_exporter_synced:max"
	// Expected holds the resources that a shard has had in sync within the last day.
	Expected = "shard:workload_exporter_expected:max"
	// Unseen holds the resources of Expected that are not in sync now.
	Unseen = "shard:workload_exporter_unseen:max"
	// Down is 1 while a cluster has a shard that does not answer, and otherwise 0.
	Down = "cluster:workload_exporter_down:max"
	// Blind is 1 while a cluster has a shard that does not answer or lacks a required resource, and otherwise 0.
	Blind = "cluster:workload_exporter_blind:max"
)
