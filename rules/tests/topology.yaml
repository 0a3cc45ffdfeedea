# Each test has two workloads. "firing" alerts after exactly the rule's wait and then recovers. "near-miss" recovers a minute too soon.
# cases_test.go also runs each "firing" workload with two replicas, a team, each cap on severity, and no finding.
rule_files: [../topology.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadTopologySkewed, DoNotSchedule
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="TopologySkewed",topology_key="zone"}', values: 3x16 stale}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 2x16}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="TopologySkewed",topology_key="zone",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="TopologySkewed",topology_key="zone"}', values: 3x14 stale}
    alert_rule_test:
      - {alertname: WorkloadTopologySkewed, eval_time: 14m}
      - alertname: WorkloadTopologySkewed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing breaks its spread constraint on zone.'
              description: 'Its skew is 3. Losing a domain can leave 2 ready. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadtopologyskewed
      - {alertname: WorkloadTopologySkewed, eval_time: 22m}

  - name: WorkloadTopologySkewed, ScheduleAnyway
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="PreferredSpreadSkewed",topology_key="zone"}', values: 3x16 stale}
      - {series: 'workload_topology_surviving_pods{namespace="shop",workload_type="deployment",workload="firing",topology_key="zone"}', values: 2x16}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="PreferredSpreadSkewed",topology_key="zone",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="PreferredSpreadSkewed",topology_key="zone"}', values: 3x14 stale}
    alert_rule_test:
      - {alertname: WorkloadTopologySkewed, eval_time: 14m}
      - alertname: WorkloadTopologySkewed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing breaks its spread constraint on zone.'
              description: 'Its skew is 3. Losing a domain can leave 2 ready. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadtopologyskewed
      - {alertname: WorkloadTopologySkewed, eval_time: 22m}

  - name: WorkloadInOneFailureDomain, warning
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="InOneFailureDomain",topology_key="zone"}', values: 3x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="InOneFailureDomain",topology_key="zone",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="InOneFailureDomain",topology_key="zone"}', values: 3x14 stale}
    alert_rule_test:
      - {alertname: WorkloadInOneFailureDomain, eval_time: 14m}
      - alertname: WorkloadInOneFailureDomain
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing runs in a single zone.'
              description: '0 of 3 pods survive the loss of one domain. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadinonefailuredomain
      - {alertname: WorkloadInOneFailureDomain, eval_time: 22m}

  - name: WorkloadInOneFailureDomain, info
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="InOneDomainNoConstraint",topology_key="zone"}', values: 3x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="InOneDomainNoConstraint",topology_key="zone",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="InOneDomainNoConstraint",topology_key="zone"}', values: 3x14 stale}
    alert_rule_test:
      - {alertname: WorkloadInOneFailureDomain, eval_time: 14m}
      - alertname: WorkloadInOneFailureDomain
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'deployment shop/firing runs in a single zone.'
              description: '0 of 3 pods survive the loss of one domain. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadinonefailuredomain
      - {alertname: WorkloadInOneFailureDomain, eval_time: 22m}

  - name: WorkloadOnOneNode
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="OnOneNode"}', values: 2x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="OnOneNode",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="OnOneNode"}', values: 2x14 stale}
    alert_rule_test:
      - {alertname: WorkloadOnOneNode, eval_time: 14m}
      - alertname: WorkloadOnOneNode
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing runs on a single node.'
              description: '0 of 2 pods survive the loss of one node. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadononenode
      - {alertname: WorkloadOnOneNode, eval_time: 22m}

  - name: WorkloadMajorityInOneDomain
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="firing",problem="MajorityInOneDomain",topology_key="zone"}', values: 2x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="statefulset",workload="firing",problem="MajorityInOneDomain",topology_key="zone",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="near-miss",problem="MajorityInOneDomain",topology_key="zone"}', values: 2x14 stale}
    alert_rule_test:
      - {alertname: WorkloadMajorityInOneDomain, eval_time: 14m}
      - alertname: WorkloadMajorityInOneDomain
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: statefulset, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'statefulset shop/firing has most of its pods in one zone.'
              description: '2 of its pods are in one domain. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadmajorityinonedomain
      - {alertname: WorkloadMajorityInOneDomain, eval_time: 22m}

  - name: WorkloadBlocksDrain
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="BlocksDrain"}', values: 1x16 stale}
      - {series: 'workload_drain_blocked_pods{namespace="shop",workload_type="deployment",workload="firing",poddisruptionbudget="web"}', values: 2x16}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="BlocksDrain",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="BlocksDrain"}', values: 1x14 stale}
    alert_rule_test:
      - {alertname: WorkloadBlocksDrain, eval_time: 14m}
      - alertname: WorkloadBlocksDrain
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing blocks the draining of a node.'
              description: 'web keeps 2 pods on draining nodes. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadblocksdrain
      - {alertname: WorkloadBlocksDrain, eval_time: 22m}

  - name: WorkloadWillBlockDrain
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="WillBlockDrain"}', values: 1x31 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="WillBlockDrain",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x31}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="WillBlockDrain"}', values: 1x29 stale}
    alert_rule_test:
      - {alertname: WorkloadWillBlockDrain, eval_time: 29m}
      - alertname: WorkloadWillBlockDrain
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing would block the draining of its nodes.'
              description: 'The next drain of one of its nodes would not finish. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadwillblockdrain
      - {alertname: WorkloadWillBlockDrain, eval_time: 37m}
