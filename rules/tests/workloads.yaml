# Each alert's test has five workloads: "firing"; "near-miss"; "recovers", at 100m; "two-replicas",
# which also has a cluster label; and "reason-changes", whose cause changes at 100m while it fires.
rule_files: [../workloads.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadDown
    input_series:
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="firing"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="firing"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="firing",cause="ImagePull"}', values: 2x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="near-miss",cause="Starting"}', values: 2x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="recovers"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="recovers"}', values: 0x99 1x20}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="recovers",cause="ImagePull"}', values: 2x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="ImagePull"}', values: 2x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="ImagePull"}', values: 2x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 2x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Failed"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="reason-changes",cause="ImagePull"}', values: 2x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="reason-changes",cause="CrashLoop"}', values: _x100 2x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadDown", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadDown", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadDown", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadDown
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing has no available pod.'
              description: '0 of 2 pods available; unavailable: 2 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloaddown
          - exp_labels: {severity: critical, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas}
            exp_annotations:
              summary: 'deployment shop/two-replicas has no available pod.'
              description: '0 of 2 pods available; unavailable: 2 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloaddown
          - exp_labels: {severity: critical, namespace: shop, workload_type: deployment, workload: reason-changes}
            exp_annotations:
              summary: 'deployment shop/reason-changes has no available pod.'
              description: '0 of 2 pods available; unavailable: 2 CrashLoop. CrashLoop: read why it exits with "kubectl logs --previous", then fix that or roll back.'
              runbook: docs/runbook.md#workloaddown

  - name: WorkloadRolloutDeadlocked
    input_series:
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="firing"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 0x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 1x99 0x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="recovers"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 1x99 0x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 3x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="reason-changes",cause="AntiAffinity"}', values: _x100 1x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="reason-changes",cause="AntiAffinity"}', values: _x100 0x20}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="deployment",workload="reason-changes",port="443",protocol="TCP",holder_namespace="edge",holder_workload_type="daemonset",holder_workload="proxy"}', values: _x100 2x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutDeadlocked", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutDeadlocked", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadRolloutDeadlocked", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadRolloutDeadlocked
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The rollout of deployment shop/firing cannot finish.'
              description: 'Its pods exclude each other by a host port (PortConflict), which leaves 3 slots for 3 replicas. Set maxUnavailable to 1 or more, or add nodes; maxSurge cannot help.'
              runbook: docs/runbook.md#workloadrolloutdeadlocked
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas}
            exp_annotations:
              summary: 'The rollout of deployment shop/two-replicas cannot finish.'
              description: 'Its pods exclude each other by a host port (PortConflict), which leaves 3 slots for 3 replicas. Set maxUnavailable to 1 or more, or add nodes; maxSurge cannot help.'
              runbook: docs/runbook.md#workloadrolloutdeadlocked
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: reason-changes}
            exp_annotations:
              summary: 'The rollout of deployment shop/reason-changes cannot finish.'
              description: 'Its pods exclude each other by anti-affinity (AntiAffinity), which leaves 0 slots for 3 replicas; edge/proxy holds port 443 on 2 more. No node can take a new pod, so raising maxUnavailable or maxSurge would not help: uncordon, free or add a node, or correct the selector.'
              runbook: docs/runbook.md#workloadrolloutdeadlocked

  - name: WorkloadRolloutWillDeadlock
    input_series:
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="firing",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="firing"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 0x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="near-miss",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 1x99 0x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="recovers",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="recovers"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 1x99 0x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 3x120}
      - {series: 'workload_rollout_required_max_unavailable{namespace="shop",workload_type="deployment",workload="reason-changes",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 3x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="reason-changes",cause="AntiAffinity"}', values: _x100 1x20}
      - {series: 'workload_rollout_slots{namespace="shop",workload_type="deployment",workload="reason-changes",cause="AntiAffinity"}', values: _x100 0x20}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="deployment",workload="reason-changes",port="443",protocol="TCP",holder_namespace="edge",holder_workload_type="daemonset",holder_workload="proxy"}', values: _x100 2x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutWillDeadlock", alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutWillDeadlock", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadRolloutWillDeadlock", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadRolloutWillDeadlock
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The next rollout of deployment shop/firing would not finish.'
              description: 'Its pods exclude each other by a host port (PortConflict), which leaves 3 slots for 3 replicas. Set maxUnavailable to 1 or more, or add nodes; maxSurge cannot help.'
              runbook: docs/runbook.md#workloadrolloutwilldeadlock
          - exp_labels: {severity: info, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas}
            exp_annotations:
              summary: 'The next rollout of deployment shop/two-replicas would not finish.'
              description: 'Its pods exclude each other by a host port (PortConflict), which leaves 3 slots for 3 replicas. Set maxUnavailable to 1 or more, or add nodes; maxSurge cannot help.'
              runbook: docs/runbook.md#workloadrolloutwilldeadlock
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: reason-changes}
            exp_annotations:
              summary: 'The next rollout of deployment shop/reason-changes would not finish.'
              description: 'Its pods exclude each other by anti-affinity (AntiAffinity), which leaves 0 slots for 3 replicas; edge/proxy holds port 443 on 2 more. No node can take a new pod, so raising maxUnavailable or maxSurge would not help: uncordon, free or add a node, or correct the selector.'
              runbook: docs/runbook.md#workloadrolloutwilldeadlock

  - name: WorkloadPortConflict
    input_series:
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="firing"}', values: 3x120}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="firing",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="near-miss"}', values: 0x120}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="near-miss",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="recovers"}', values: 3x99 0x20}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="recovers",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a"}', values: 3x120}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b"}', values: 3x120}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="daemonset",workload="reason-changes"}', values: 3x120}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="reason-changes",port="9100",protocol="TCP",holder_namespace="monitoring",holder_workload_type="daemonset",holder_workload="agent"}', values: 3x99 stale}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="reason-changes",port="80",protocol="TCP",holder_namespace="tools",holder_workload_type="barepod",holder_workload="debug"}', values: _x100 1x20}
      - {series: 'workload_port_conflict_nodes{namespace="shop",workload_type="daemonset",workload="reason-changes",port="80",protocol="TCP",holder_namespace="edge",holder_workload_type="deployment",holder_workload="proxy"}', values: _x100 2x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadPortConflict", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadPortConflict", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadPortConflict", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadPortConflict
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: firing}
            exp_annotations:
              summary: 'daemonset shop/firing has pods that cannot get their host port.'
              description: '3 pods cannot be placed: port 9100/TCP is held by daemonset monitoring/agent on 3 nodes. Change one of the ports, or keep the two on different nodes.'
              runbook: docs/runbook.md#workloadportconflict
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: daemonset, workload: two-replicas}
            exp_annotations:
              summary: 'daemonset shop/two-replicas has pods that cannot get their host port.'
              description: '3 pods cannot be placed: port 9100/TCP is held by daemonset monitoring/agent on 3 nodes. Change one of the ports, or keep the two on different nodes.'
              runbook: docs/runbook.md#workloadportconflict
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: reason-changes}
            exp_annotations:
              summary: 'daemonset shop/reason-changes has pods that cannot get their host port.'
              description: '3 pods cannot be placed: port 80/TCP is held by deployment edge/proxy on 2 nodes; port 80/TCP is held by barepod tools/debug on 1 node. Change one of the ports, or keep the two on different nodes.'
              runbook: docs/runbook.md#workloadportconflict

  - name: WorkloadVolumeClaimUnusable
    input_series:
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="firing",template="data",state="Pending"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="firing",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="firing",condition="Failed"}', values: 1x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="near-miss",template="data",state="Pending"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="near-miss",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="near-miss",condition="Failed"}', values: 0x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="recovers",template="data",state="Pending"}', values: 1x99 stale}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="recovers",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x99 stale}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="recovers",condition="Failed"}', values: 1x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",template="data",state="Pending"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 1x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",template="data",state="Pending"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 1x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",state="Pending"}', values: 1x99 stale}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",persistentvolumeclaim="data-0",state="Pending"}', values: 1x99 stale}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="reason-changes",condition="Failed"}', values: 1x99 0x20}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",state="Lost"}', values: _x100 1x20}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",persistentvolumeclaim="data-0",state="Lost"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadVolumeClaimUnusable", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadVolumeClaimUnusable", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadVolumeClaimUnusable", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadVolumeClaimUnusable
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has a volume claim that it cannot use.'
              description: '1 claim is Pending (data-0): check the StorageClass and its provisioner with "kubectl describe pvc".'
              runbook: docs/runbook.md#workloadvolumeclaimunusable
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: statefulset, workload: two-replicas}
            exp_annotations:
              summary: 'statefulset shop/two-replicas has a volume claim that it cannot use.'
              description: '1 claim is Pending (data-0): check the StorageClass and its provisioner with "kubectl describe pvc".'
              runbook: docs/runbook.md#workloadvolumeclaimunusable
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: reason-changes}
            exp_annotations:
              summary: 'statefulset shop/reason-changes has a volume claim that it cannot use.'
              description: '1 claim is Lost (data-0): the volume is gone; restore it, or delete claim and pod to start empty.'
              runbook: docs/runbook.md#workloadvolumeclaimunusable

  - name: WorkloadRolloutFailed
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="firing",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="firing"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="firing"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="firing"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="firing",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="firing",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="near-miss",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="near-miss"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="near-miss",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="near-miss",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Failed"}', values: 1x99 0x20}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="recovers",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="recovers"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="recovers"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="recovers"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="recovers",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="recovers",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="a",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="two-replicas",cluster="eu",instance="b",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="reason-changes"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="reason-changes",cause="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Failed",reason="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="reason-changes",cause="CrashLoop"}', values: _x100 1x20}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="deployment",workload="reason-changes",condition="Failed",reason="CrashLoop"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutFailed", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadRolloutFailed", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadRolloutFailed", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadRolloutFailed
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The rollout of deployment shop/firing has passed its deadline.'
              description: '2 of 3 pods available, 2 outdated; unavailable: 1 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloadrolloutfailed
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: deployment, workload: two-replicas}
            exp_annotations:
              summary: 'The rollout of deployment shop/two-replicas has passed its deadline.'
              description: '2 of 3 pods available, 2 outdated; unavailable: 1 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloadrolloutfailed
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: reason-changes}
            exp_annotations:
              summary: 'The rollout of deployment shop/reason-changes has passed its deadline.'
              description: '2 of 3 pods available, 2 outdated; unavailable: 1 CrashLoop. CrashLoop: read why it exits with "kubectl logs --previous", then fix that or roll back.'
              runbook: docs/runbook.md#workloadrolloutfailed

  - name: WorkloadDegraded
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="firing",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="firing",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="firing"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="firing"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="firing"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="firing",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="firing",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="near-miss",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="near-miss",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="near-miss"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="near-miss"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="near-miss"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="near-miss",cause="NodeNotReady"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="near-miss",condition="Failed",reason="NodeNotReady"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="recovers",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="recovers",condition="Operational"}', values: 0x99 1x20}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="recovers"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="recovers"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="recovers"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="recovers",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="recovers",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="a",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="two-replicas",cluster="eu",instance="b",condition="Failed",reason="ImagePull"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="reason-changes",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="daemonset",workload="reason-changes",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="daemonset",workload="reason-changes"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="reason-changes"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="daemonset",workload="reason-changes"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="reason-changes",cause="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="reason-changes",condition="Failed",reason="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="daemonset",workload="reason-changes",cause="CrashLoop"}', values: _x100 1x20}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="daemonset",workload="reason-changes",condition="Failed",reason="CrashLoop"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadDegraded", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadDegraded", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadDegraded", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadDegraded
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: firing}
            exp_annotations:
              summary: 'daemonset shop/firing has been short of pods for longer than its deadline.'
              description: '2 of 3 pods available; unavailable: 1 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloaddegraded
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: daemonset, workload: two-replicas}
            exp_annotations:
              summary: 'daemonset shop/two-replicas has been short of pods for longer than its deadline.'
              description: '2 of 3 pods available; unavailable: 1 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloaddegraded
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: reason-changes}
            exp_annotations:
              summary: 'daemonset shop/reason-changes has been short of pods for longer than its deadline.'
              description: '2 of 3 pods available; unavailable: 1 CrashLoop. CrashLoop: read why it exits with "kubectl logs --previous", then fix that or roll back.'
              runbook: docs/runbook.md#workloaddegraded

  - name: WorkloadPodsUnavailable
    input_series:
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="firing"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="firing",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="firing",cause="Starting"}', values: 4x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="near-miss"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="near-miss",cause="Starting"}', values: 4x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="near-miss",cause="Terminating"}', values: 1x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="recovers"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="recovers",cause="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="recovers",cause="Starting"}', values: 4x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="a"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="a",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="a",cause="Starting"}', values: 4x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="b"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="b",cause="ImagePull"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="two-replicas",cluster="eu",instance="b",cause="Starting"}', values: 4x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="rollout",workload="reason-changes"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="reason-changes",cause="ImagePull"}', values: 1x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="reason-changes",cause="Starting"}', values: 4x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="rollout",workload="reason-changes",cause="CrashLoop"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadPodsUnavailable", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadPodsUnavailable", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadPodsUnavailable", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadPodsUnavailable
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: rollout, workload: firing}
            exp_annotations:
              summary: 'rollout shop/firing has unavailable pods.'
              description: '2 pods available; unavailable: 1 ImagePull, 4 Starting. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloadpodsunavailable
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: rollout, workload: two-replicas}
            exp_annotations:
              summary: 'rollout shop/two-replicas has unavailable pods.'
              description: '2 pods available; unavailable: 1 ImagePull, 4 Starting. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloadpodsunavailable
          - exp_labels: {severity: warning, namespace: shop, workload_type: rollout, workload: reason-changes}
            exp_annotations:
              summary: 'rollout shop/reason-changes has unavailable pods.'
              description: '2 pods available; unavailable: 1 CrashLoop, 4 Starting. CrashLoop: read why it exits with "kubectl logs --previous", then fix that or roll back.'
              runbook: docs/runbook.md#workloadpodsunavailable

  - name: WorkloadJobWaiting
    input_series:
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="firing",condition="Waiting"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="firing",cause="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="firing",condition="Waiting",reason="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="near-miss",condition="Waiting"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="near-miss",cause="SchedulingGated"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="near-miss",condition="Waiting",reason="SchedulingGated"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="recovers",condition="Waiting"}', values: 0x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="recovers",cause="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="recovers",condition="Waiting",reason="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="a",condition="Waiting"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="a",cause="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="a",condition="Waiting",reason="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="b",condition="Waiting"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="b",cause="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="two-replicas",cluster="eu",instance="b",condition="Waiting",reason="InsufficientResources"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="reason-changes",condition="Waiting"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="reason-changes",cause="InsufficientResources"}', values: 1x99 stale}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="reason-changes",condition="Waiting",reason="InsufficientResources"}', values: 1x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="reason-changes",cause="ImagePull"}', values: _x100 1x20}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="job",workload="reason-changes",condition="Waiting",reason="ImagePull"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadJobWaiting", alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadJobWaiting", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadJobWaiting", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadJobWaiting
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: job, workload: firing}
            exp_annotations:
              summary: 'job shop/firing is waiting to run.'
              description: 'No pod has run for 1h 50m 0s; unavailable: 1 InsufficientResources. InsufficientResources: no node has room; add nodes or lower the requests.'
              runbook: docs/runbook.md#workloadjobwaiting
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: job, workload: two-replicas}
            exp_annotations:
              summary: 'job shop/two-replicas is waiting to run.'
              description: 'No pod has run for 1h 50m 0s; unavailable: 1 InsufficientResources. InsufficientResources: no node has room; add nodes or lower the requests.'
              runbook: docs/runbook.md#workloadjobwaiting
          - exp_labels: {severity: warning, namespace: shop, workload_type: job, workload: reason-changes}
            exp_annotations:
              summary: 'job shop/reason-changes is waiting to run.'
              description: 'No pod has run for 1h 50m 0s; unavailable: 1 ImagePull. ImagePull: correct the image name, tag or pull secret, or roll back.'
              runbook: docs/runbook.md#workloadjobwaiting

  - name: WorkloadJobFailed
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="firing",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="firing",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="firing",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="near-miss",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="near-miss",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="near-miss",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="near-miss",condition="Suspended"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="recovers",condition="Failed"}', values: 1x99 0x20}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="recovers",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="recovers",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="a",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="a",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="b",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="two-replicas",cluster="eu",instance="b",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="cronjob",workload="reason-changes",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="reason-changes",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="reason-changes",condition="Failed",reason="BackoffLimitExceeded"}', values: 1x99 stale}
      - {series: 'workload_condition_reason{namespace="shop",workload_type="cronjob",workload="reason-changes",condition="Failed",reason="DeadlineExceeded"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadJobFailed", alertstate="firing"})
        eval_time: 0m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadJobFailed", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadJobFailed", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadJobFailed
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: cronjob, workload: firing}
            exp_annotations:
              summary: 'cronjob shop/firing has failed.'
              description: "Its latest run failed 1h 50m 0s ago (BackoffLimitExceeded). Read the failed pod's log, fix the cause, and run it again with \"kubectl create job --from=cronjob/firing\"."
              runbook: docs/runbook.md#workloadjobfailed
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: cronjob, workload: two-replicas}
            exp_annotations:
              summary: 'cronjob shop/two-replicas has failed.'
              description: "Its latest run failed 1h 50m 0s ago (BackoffLimitExceeded). Read the failed pod's log, fix the cause, and run it again with \"kubectl create job --from=cronjob/two-replicas\"."
              runbook: docs/runbook.md#workloadjobfailed
          - exp_labels: {severity: warning, namespace: shop, workload_type: cronjob, workload: reason-changes}
            exp_annotations:
              summary: 'cronjob shop/reason-changes has failed.'
              description: 'Its latest run failed 1h 50m 0s ago (DeadlineExceeded). Find out what slowed it, or raise activeDeadlineSeconds, and run it again with "kubectl create job --from=cronjob/reason-changes".'
              runbook: docs/runbook.md#workloadjobfailed

  - name: WorkloadDisruptedAcrossDomains
    input_series:
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="firing",topology_key="zone"}', values: 2x120}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="firing"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="firing",cause="NotReady"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="near-miss",topology_key="zone"}', values: 2x120}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="near-miss"}', values: 2x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="near-miss",cause="NotReady"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="recovers",topology_key="zone"}', values: 2x99 1x20}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="recovers"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="recovers",cause="NotReady"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",topology_key="zone"}', values: 2x120}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",cause="NotReady"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",topology_key="zone"}', values: 2x120}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",cause="NotReady"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="reason-changes",topology_key="zone"}', values: 2x99 3x20}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="reason-changes"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="reason-changes",cause="NotReady"}', values: 2x99 stale}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="statefulset",workload="reason-changes",cause="Terminating"}', values: _x100 3x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadDisruptedAcrossDomains", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadDisruptedAcrossDomains", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadDisruptedAcrossDomains", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadDisruptedAcrossDomains
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'statefulset shop/firing is disrupted in too many failure domains at once.'
              description: "It has unready or terminating pods in 2 of its zone domains, and tolerates 1; unavailable: 2 NotReady. Pause drains and rollouts, and restore one domain's pods before touching the next."
              runbook: docs/runbook.md#workloaddisruptedacrossdomains
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: statefulset, workload: two-replicas, topology_key: zone}
            exp_annotations:
              summary: 'statefulset shop/two-replicas is disrupted in too many failure domains at once.'
              description: "It has unready or terminating pods in 2 of its zone domains, and tolerates 1; unavailable: 2 NotReady. Pause drains and rollouts, and restore one domain's pods before touching the next."
              runbook: docs/runbook.md#workloaddisruptedacrossdomains
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: reason-changes, topology_key: zone}
            exp_annotations:
              summary: 'statefulset shop/reason-changes is disrupted in too many failure domains at once.'
              description: "It has unready or terminating pods in 3 of its zone domains, and tolerates 1; unavailable: 3 Terminating. Pause drains and rollouts, and restore one domain's pods before touching the next."
              runbook: docs/runbook.md#workloaddisruptedacrossdomains

  - name: The general yields to the specific
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="down",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="down",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="statefulset",workload="down"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="statefulset",workload="down"}', values: 0x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="statefulset",workload="down"}', values: 2x120}
      - {series: 'workload_topology_disrupted_domains{namespace="shop",workload_type="statefulset",workload="down",topology_key="zone"}', values: 2x120}
      - {series: 'workload_topology_max_disrupted_domains{namespace="shop",workload_type="statefulset",workload="down"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="port",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="port",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="port"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="port"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="port"}', values: 0x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="port"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="deadlock",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="deadlock",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="deadlock"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="deadlock"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="deadlock"}', values: 2x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="deadlock"}', values: 1x120}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="deadlock",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_rollout_deadlock_predicted{namespace="shop",workload_type="deployment",workload="deadlock",cause="PortConflict"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="claim",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="statefulset",workload="claim",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="statefulset",workload="claim"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="statefulset",workload="claim"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="statefulset",workload="claim"}', values: 2x120}
      - {series: 'workload_volume_claims{namespace="shop",workload_type="statefulset",workload="claim",template="data",state="Stranded"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="claim",template="data",persistentvolumeclaim="data-0",state="Stranded"}', values: 1x120}
    promql_expr_test:
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{workload="down",alertname="WorkloadDown"}', value: 1}
          - {labels: '{workload="port",alertname="WorkloadPortConflict"}', value: 1}
          - {labels: '{workload="deadlock",alertname="WorkloadRolloutDeadlocked"}', value: 1}
          - {labels: '{workload="claim",alertname="WorkloadVolumeClaimUnusable"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{workload="down",alertname="WorkloadDown"}', value: 1}
          - {labels: '{workload="port",alertname="WorkloadPortConflict"}', value: 1}
          - {labels: '{workload="deadlock",alertname="WorkloadRolloutDeadlocked"}', value: 1}
          - {labels: '{workload="claim",alertname="WorkloadVolumeClaimUnusable"}', value: 1}

  - name: A cause that flaps, or goes, never leaves the fault without an alert
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="flaps",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="flaps",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="flaps"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="flaps"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="flaps"}', values: 2x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="flaps"}', values: 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0}
      - {series: 'workload_rollout_deadlock{namespace="shop",workload_type="deployment",workload="flaps",cause="PortConflict"}', values: 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0 1x4 0x0}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="goes",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="goes",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="goes"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="goes"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="goes"}', values: 2x120}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="goes"}', values: 1x29 0x90}
    promql_expr_test:
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{workload="flaps",alertname="WorkloadRolloutFailed"}', value: 1}
          - {labels: '{workload="goes",alertname="WorkloadPortConflict"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{workload="flaps",alertname="WorkloadRolloutFailed"}', value: 1}
          - {labels: '{workload="goes",alertname="WorkloadRolloutFailed"}', value: 1}

  - name: An alert in one cluster silences nothing in another
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="eu",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="eu",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web",cluster="eu"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="web",cluster="eu"}', values: 0x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="web",cluster="eu"}', values: 2x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="us",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="us",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web",cluster="us"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="web",cluster="us"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="web",cluster="us"}', values: 2x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="ap",condition="Failed"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",cluster="ap",condition="Operational"}', values: 0x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web",cluster="ap"}', values: 3x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="web",cluster="ap"}', values: 2x120}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="web",cluster="ap"}', values: 2x120}
    promql_expr_test:
      - expr: count by (cluster, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{cluster="eu",alertname="WorkloadDown"}', value: 1}
          - {labels: '{cluster="us",alertname="WorkloadRolloutFailed"}', value: 1}

  - name: Alerts hold across a restart of the exporter
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="old",condition="Failed"}', values: 1x19 stale}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="old",condition="Operational"}', values: 0x19 stale}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web",instance="old"}', values: 3x19 stale}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="web",instance="old"}', values: 2x19 stale}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="web",instance="old"}', values: 2x19 stale}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="web",instance="old"}', values: 1x19 stale}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="new",condition="Failed"}', values: _x23 1x30}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="new",condition="Operational"}', values: _x23 0x30}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web",instance="new"}', values: _x23 3x30}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="web",instance="new"}', values: _x23 2x30}
      - {series: 'workload_replicas_outdated{namespace="shop",workload_type="deployment",workload="web",instance="new"}', values: _x23 2x30}
      - {series: 'workload_port_conflict_pending_pods{namespace="shop",workload_type="deployment",workload="web",instance="new"}', values: _x23 1x30}
    promql_expr_test:
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {labels: '{workload="web",alertname="WorkloadPortConflict"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples:
          - {labels: '{workload="web",alertname="WorkloadPortConflict"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 24m
        exp_samples:
          - {labels: '{workload="web",alertname="WorkloadPortConflict"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{workload="web",alertname="WorkloadPortConflict"}', value: 1}

  - name: Pods with no controller alert by namespace; built-in kinds have alerts of their own
    input_series:
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="barepod",cause="CrashLoop"}', values: 1x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="job",workload="run",cause="CrashLoop"}', values: 1x120}
    promql_expr_test:
      - expr: count by (workload_type, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{workload_type="barepod",alertname="WorkloadPodsUnavailable"}', value: 1}

  - name: A Job that failed stops alerting after a day
    input_series:
      - {series: 'workload_condition{namespace="shop",workload_type="job",workload="run",condition="Failed"}', values: 1x120}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="run",condition="Failed"}', values: -82800x120}
    promql_expr_test:
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 59m
        exp_samples:
          - {labels: '{workload="run",alertname="WorkloadJobFailed"}', value: 1}
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 66m
        exp_samples: []

  - name: A workload with no pods is down only if it wants some and has Failed
    input_series:
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="idle"}', values: 0x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="idle"}', values: 0x120}
      - {series: 'workload_unavailable_pods{namespace="shop",workload_type="deployment",workload="idle",cause="NodeNotReady"}', values: 1x120}
      - {series: 'workload_replicas_desired{namespace="shop",workload_type="deployment",workload="starved"}', values: 1x120}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="starved"}', values: 0x120}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="starved",condition="Failed"}', values: 1x120}
    promql_expr_test:
      - expr: count by (workload, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{workload="starved",alertname="WorkloadDown"}', value: 1}
