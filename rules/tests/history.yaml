# What only the past can tell: latches, the look-back, the autoscaler's grace, and alerts that hold others back.
rule_files: [../exporter.yaml, ../workloads.yaml, ../topology.yaml]
evaluation_interval: 1m
tests:
  - name: A workload that flaps between one pod and none still pages
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down"}', values: 3 stale 3 stale 3}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="BrokenWithNoneLeft"}', values: 3 stale 3 stale 3}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="MostlyDown"}', values: _ 3 stale 3 stale}
    promql_expr_test:
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 3m
        exp_samples:
          - {labels: '{workload="web",alertname="WorkloadMostlyDown"}', value: 1}

  - name: A cause that flaps, or goes, never leaves the fault without an alert
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="flaps",problem="RolloutFailed"}', values: 3x12}
      - {series: 'workload_problem{workload_type="deployment",workload="flaps",problem="PortConflict"}', values: 1 1 stale 1 1 stale 1 1 stale 1 1 stale 1}
      - {series: 'workload_problem{workload_type="deployment",workload="goes",problem="RolloutFailed"}', values: 3x12}
      - {series: 'workload_problem{workload_type="deployment",workload="goes",problem="PortConflict"}', values: 1x3 stale}
    promql_expr_test:
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 3m
        exp_samples:
          - {labels: '{workload="flaps",alertname="WorkloadRolloutFailed"}', value: 1}
          - {labels: '{workload="goes",alertname="WorkloadPortConflict"}', value: 1}
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 12m
        exp_samples:
          - {labels: '{workload="flaps",alertname="WorkloadRolloutFailed"}', value: 1}
          - {labels: '{workload="goes",alertname="WorkloadRolloutFailed"}', value: 1}

  - name: An alert in one cluster silences nothing in another
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="eu"}', values: 3x3}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="RolloutFailed",cluster="eu"}', values: 3x3}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="RolloutFailed",cluster="us"}', values: 3x3}
    promql_expr_test:
      - expr: group by (cluster, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 3m
        exp_samples:
          - {labels: '{cluster="eu",alertname="WorkloadDown"}', value: 1}
          - {labels: '{cluster="us",alertname="WorkloadRolloutFailed"}', value: 1}

  - name: A page holds until a pod is available or none is desired
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="replaced",problem="Down"}', values: 1x2 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="replaced",problem="NoPodYet"}', values: _x3 1x4 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="replaced",problem="NoPodComing"}', values: _x8 1x12}
      - {series: 'workload_problem{workload_type="deployment",workload="mended",problem="Down"}', values: 1x2 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="planned",problem="NoPodYet"}', values: 1x20}
    promql_expr_test:
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 20m
        exp_samples:
          - {labels: '{workload="replaced",alertname="WorkloadDown"}', value: 1}

  - name: A workload that served pages when its replacement cannot be placed or created
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="served",problem="NoPodComing"}', values: _x5 1x10}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="served"}', values: 1x4 0x10}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="served"}', values: 1x15}
      - {series: 'workload_problem{workload_type="deployment",workload="first-start",problem="NoPodComing"}', values: _x5 1x10}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="first-start"}', values: _x5 0x10}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="first-start"}', values: _x5 1x10}
      - {series: 'workload_problem{workload_type="deployment",workload="woken",problem="NoPodComing"}', values: _x5 1x10}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="woken",instance="a"}', values: 1x1 stale}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="woken",instance="a"}', values: 1x1 stale}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="woken",instance="b"}', values: _x2 0x13}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="woken",instance="b"}', values: _x2 0x2 1x10}
      - {series: 'workload_problem{workload_type="deployment",workload="namesake",problem="NoPodComing",site="a"}', values: _x5 1x10}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="namesake",site="a"}', values: 1x4 0x10}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="namesake",site="a"}', values: 1x15}
      - {series: 'workload_replicas_available{workload_type="deployment",workload="namesake",site="b"}', values: 0x15}
      - {series: 'workload_replicas_desired{workload_type="deployment",workload="namesake",site="b"}', values: 0x15}
    promql_expr_test:
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 8m
        exp_samples: []
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 9m
        exp_samples:
          - {labels: '{workload="served",alertname="WorkloadDown"}', value: 1}
          - {labels: '{workload="namesake",alertname="WorkloadDown"}', value: 1}
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="served",alertname="WorkloadDown"}', value: 1}
          - {labels: '{workload="namesake",alertname="WorkloadDown"}', value: 1}

  - name: An autoscaler gets five minutes for a deadlock that another node could mend
    input_series:
      - {series: 'workload_exporter_resource_synced{resource="pods"}', values: 1x13}
      - {series: 'workload_problem{workload_type="deployment",workload="waits",problem="RolloutNeedsNode"}', values: _x6 3x7}
      - {series: 'workload_problem{workload_type="deployment",workload="mended",problem="RolloutNeedsNode"}', values: _x6 3x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="certain",problem="RolloutDeadlocked"}', values: _x6 3x7}
    promql_expr_test:
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 12m
        exp_samples:
          - {labels: '{workload="certain",alertname="WorkloadRolloutDeadlocked"}', value: 1}
      - expr: group by (workload, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 13m
        exp_samples:
          - {labels: '{workload="certain",alertname="WorkloadRolloutDeadlocked"}', value: 1}
          - {labels: '{workload="waits",alertname="WorkloadRolloutDeadlocked"}', value: 1}

  - name: Each topology key has its own alert, and holds back only its own
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="TopologySkewed",topology_key="zone"}', values: 2x15}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="InOneFailureDomain",topology_key="zone"}', values: 2x15}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="InOneFailureDomain",topology_key="rack"}', values: 2x15}
    promql_expr_test:
      - expr: group by (topology_key, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 15m
        exp_samples:
          - {labels: '{topology_key="zone",alertname="WorkloadTopologySkewed"}', value: 1}
          - {labels: '{topology_key="rack",alertname="WorkloadInOneFailureDomain"}', value: 1}
