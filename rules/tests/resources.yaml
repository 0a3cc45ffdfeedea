# Each test has two workloads. "firing" alerts after exactly the rule's wait and then recovers. "near-miss" recovers a minute too soon.
# cases_test.go also runs each "firing" workload with two replicas, a team, each cap on severity, and no finding.
rule_files: [../resources.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadResizeStuck
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="ResizeStuck"}', values: 2x6 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="ResizeStuck",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x6}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="ResizeStuck"}', values: 2x4 stale}
    alert_rule_test:
      - {alertname: WorkloadResizeStuck, eval_time: 4m}
      - alertname: WorkloadResizeStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing has a pod whose in-place resize is stuck.'
              description: '2 pods cannot be resized. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadresizestuck
      - {alertname: WorkloadResizeStuck, eval_time: 12m}

  - name: WorkloadVolumeResizeStuck
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeResizeStuck"}', values: 1x61 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeResizeStuck",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x61}
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="near-miss",problem="VolumeResizeStuck"}', values: 1x59 stale}
    alert_rule_test:
      - {alertname: WorkloadVolumeResizeStuck, eval_time: 59m}
      - alertname: WorkloadVolumeResizeStuck
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has a volume claim that does not grow.'
              description: '1 claim did not grow. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadvolumeresizestuck
      - {alertname: WorkloadVolumeResizeStuck, eval_time: 67m}

  - name: WorkloadVolumeClaimOrphaned
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeClaimOrphaned"}', values: 2x61 stale}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="firing",template="data"}', values: 21474836480x61}
      - {series: 'workload_finding_info{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeClaimOrphaned",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x61}
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="near-miss",problem="VolumeClaimOrphaned"}', values: 2x59 stale}
    alert_rule_test:
      - {alertname: WorkloadVolumeClaimOrphaned, eval_time: 59m}
      - alertname: WorkloadVolumeClaimOrphaned
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has left volume claims behind.'
              description: '20GiB is held by 2 claims. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadvolumeclaimorphaned
      - {alertname: WorkloadVolumeClaimOrphaned, eval_time: 67m}
