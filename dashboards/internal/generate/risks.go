package main

func risks() board {
	in := inTeams
	topology, budgets := in.looked(off("topology")), in.looked(off("drain"), unseen("poddisruptionbudgets"))
	blocking := in.problems(raising("WorkloadBlocksDrain"))
	return board{
		name: "risks", title: "What breaks next", description: "What would hurt at the next rollout, the next drain, or the loss of a node or zone.", variables: anyNamespaceAndTeam(),
		rows: []row{
			rowOf(tileHeight,
				willDeadlockTile(in),
				faults("Blocking a drain", "Workloads that keep a pod on a node that is being drained.", count(blocking), orange, budgets),
				faults("Will block a drain", "Further workloads whose budget allows no eviction even at full health, or whose pods have two budgets.",
					count(in.problems(raising("WorkloadWillBlockDrain"))+" unless "+blocking), yellow, budgets),
				faults("On one node", "Workloads with two or more pods, all on one node, that could use others.", count(in.problems(raising("WorkloadOnOneNode"))), yellow, topology),
				inOneDomainTile(in),
				dataTile()),
			rowOf(9, deadlocksListing(in, "At this rollout or the next")),
			rowOf(9, findingsTable{in, "At the next drain", "PodDisruptionBudgets that block a drain, or will.", alertsOfGroup("drain"), allClear("No budget blocks a drain", budgets)}),
			rowOf(12, placementListing(in, "If a node or zone is lost")),
			rowOf(10, spreadMatrix(in)),
		},
	}
}
