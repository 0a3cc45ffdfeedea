# Each alert's test has five workloads: "firing"; "near-miss"; "recovers", at 100m; "two-replicas",
# which also has a cluster label; and "reason-changes", whose cause changes at 100m while it fires.
rule_files: [../topology.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadTopologySkewed, DoNotSchedule
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Complete"}', values: 1x99 0x20}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 3x99 4x20}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="a"}', values: 4x99 1x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="b"}', values: 1x99 5x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone"}', values: 1x120}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadTopologySkewed", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadTopologySkewed", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadTopologySkewed", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadTopologySkewed
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing breaks its spread constraint on zone.'
              description: 'Its skew over zone is 3 where maxSkew is 1; 1 of 5 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/two-replicas breaks its spread constraint on zone.'
              description: 'Its skew over zone is 3 where maxSkew is 1; 1 of 5 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: reason-changes, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/reason-changes breaks its spread constraint on zone.'
              description: 'Its skew over zone is 4 where maxSkew is 1; 1 of 6 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed

  - name: WorkloadTopologySkewed, ScheduleAnyway
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Complete"}', values: 1x99 0x20}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="a"}', values: 4x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="b"}', values: 1x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 3x99 4x20}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="a"}', values: 4x99 1x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="b"}', values: 1x99 5x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone"}', values: 1x120}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadTopologySkewed", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadTopologySkewed", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadTopologySkewed", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadTopologySkewed
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing breaks its spread constraint on zone.'
              description: 'Its skew over zone is 3 where maxSkew is 1; 1 of 5 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed
          - exp_labels: {severity: info, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/two-replicas breaks its spread constraint on zone.'
              description: 'Its skew over zone is 3 where maxSkew is 1; 1 of 5 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: reason-changes, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/reason-changes breaks its spread constraint on zone.'
              description: 'Its skew over zone is 4 where maxSkew is 1; 1 of 6 ready pods survive the loss of the fullest domain. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.'
              runbook: docs/runbook.md#workloadtopologyskewed

  - name: WorkloadInOneFailureDomain, info
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="a"}', values: 2x99 1x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="b"}', values: 0x99 1x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone"}', values: 0x99 1x20}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="a"}', values: 2x99 0x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="b"}', values: 0x99 2x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone"}', values: 0x120}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadInOneFailureDomain", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadInOneFailureDomain", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadInOneFailureDomain", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadInOneFailureDomain
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing runs in a single zone.'
              description: 'All 2 pods are in zone=a, so 0 survive its loss, although 2 domains could take them. Add a topologySpreadConstraint on that key and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain
          - exp_labels: {severity: info, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/two-replicas runs in a single zone.'
              description: 'All 2 pods are in zone=a, so 0 survive its loss, although 2 domains could take them. Add a topologySpreadConstraint on that key and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: reason-changes, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/reason-changes runs in a single zone.'
              description: 'All 2 pods are in zone=b, so 0 survive its loss, although 2 domains could take them. Add a topologySpreadConstraint on that key and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain

  - name: WorkloadInOneFailureDomain, warning
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="a"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="near-miss",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="a"}', values: 2x99 1x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",domain="b"}', values: 0x99 1x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone"}', values: 0x99 1x20}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="recovers",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="a"}', values: 2x99 0x20}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",domain="b"}', values: 0x99 2x20}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="reason-changes",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 5x120}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadInOneFailureDomain", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadInOneFailureDomain", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadInOneFailureDomain", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadInOneFailureDomain
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing runs in a single zone.'
              description: 'All 2 pods are in zone=a, so 0 survive its loss, although 2 domains could take them. Tighten its spread constraint and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/two-replicas runs in a single zone.'
              description: 'All 2 pods are in zone=a, so 0 survive its loss, although 2 domains could take them. Tighten its spread constraint and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: reason-changes, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/reason-changes runs in a single zone.'
              description: 'All 2 pods are in zone=b, so 0 survive its loss, although 2 domains could take them. Tighten its spread constraint and restart it.'
              runbook: docs/runbook.md#workloadinonefailuredomain

  - name: One alert for each key
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",condition="Complete"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="zone"}', values: 0x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 2x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",when_unsatisfiable="DoNotSchedule"}', values: 1x120}
      - {series: 'workload_topology_skew{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 2x120}
      - {series: 'workload_topology_max_skew{namespace="shop",workload_type="deployment",workload="web",topology_key="zone",when_unsatisfiable="ScheduleAnyway"}', values: 1x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="rack",domain="a"}', values: 2x120}
      - {series: 'workload_topology_ready_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="rack",domain="b"}', values: 0x120}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="web",topology_key="rack"}', values: 0x120}
    promql_expr_test:
      - expr: count by (topology_key, severity, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{topology_key="zone",severity="warning",alertname="WorkloadTopologySkewed"}', value: 1}
          - {labels: '{topology_key="rack",severity="info",alertname="WorkloadInOneFailureDomain"}', value: 1}
