# Each alert's test has five workloads: "firing"; "near-miss"; "recovers", at 100m; "two-replicas",
# which also has a cluster label; and "reason-changes", whose cause changes at 100m while it fires.
rule_files: [../resources.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadResizeStuck
    input_series:
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="firing",pod="p",state="Deferred"}', values: 1x120}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="firing",pod="p",state="Deferred"}', values: 0x120}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="firing",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="firing",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="near-miss",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="near-miss",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="near-miss",pod="p",state="Proposed"}', values: 1x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="recovers",pod="p",state="Deferred"}', values: 1x99 stale}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="recovers",pod="p",state="Deferred"}', values: 0x99 stale}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="recovers",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="recovers",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",pod="p",state="Deferred"}', values: 1x120}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",pod="p",state="Deferred"}', values: 0x120}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",pod="p",state="Deferred"}', values: 1x120}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",pod="p",state="Deferred"}', values: 0x120}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",state="Deferred"}', values: 1x99 stale}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",state="Deferred"}', values: 0x99 stale}
      - {series: 'workload_container_resource_requested{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",container="app",resource="memory",unit="byte"}', values: 2147483648x120}
      - {series: 'workload_container_resource_actual{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",container="app",resource="memory",unit="byte"}', values: 1073741824x120}
      - {series: 'workload_pod_resize{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",state="Infeasible"}', values: _x100 1x20}
      - {series: 'workload_pod_resize_start_timestamp_seconds{namespace="shop",workload_type="statefulset",workload="reason-changes",pod="p",state="Infeasible"}', values: _x100 6000x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadResizeStuck", alertstate="firing"})
        eval_time: 19m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadResizeStuck", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadResizeStuck", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadResizeStuck
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has a pod whose in-place resize is stuck.'
              description: '1 pod cannot be resized: p is Deferred, app asks for 2Gi memory and has 1Gi. Its node has no room now: move other pods off it, or recreate the pod elsewhere.'
              runbook: docs/runbook.md#workloadresizestuck
          - exp_labels: {severity: warning, cluster: eu, namespace: shop, workload_type: statefulset, workload: two-replicas}
            exp_annotations:
              summary: 'statefulset shop/two-replicas has a pod whose in-place resize is stuck.'
              description: '1 pod cannot be resized: p is Deferred, app asks for 2Gi memory and has 1Gi. Its node has no room now: move other pods off it, or recreate the pod elsewhere.'
              runbook: docs/runbook.md#workloadresizestuck
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: reason-changes}
            exp_annotations:
              summary: 'statefulset shop/reason-changes has a pod whose in-place resize is stuck.'
              description: '1 pod cannot be resized: p is Infeasible, app asks for 2Gi memory and has 1Gi. Its node can never fit that: lower the request, or recreate the pod on a larger node.'
              runbook: docs/runbook.md#workloadresizestuck

  - name: WorkloadVolumeClaimOrphaned
    input_series:
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="firing",template="data"}', values: 1073741824x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="firing",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x120}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="near-miss",template="data"}', values: 0x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="near-miss",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x120}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="recovers",template="data"}', values: 1073741824x99 0x20}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="recovers",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x99 stale}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",template="data"}', values: 1073741824x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="a",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x120}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",template="data"}', values: 1073741824x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="two-replicas",cluster="eu",instance="b",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x120}
      - {series: 'workload_volume_orphaned_bytes{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data"}', values: 1073741824x99 2147483648x20}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",persistentvolumeclaim="data-2",state="Orphaned"}', values: 1x120}
      - {series: 'workload_volume_claim_state{namespace="shop",workload_type="statefulset",workload="reason-changes",template="data",persistentvolumeclaim="data-1",state="Orphaned"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (workload) (ALERTS{alertname="WorkloadVolumeClaimOrphaned", alertstate="firing"})
        eval_time: 59m
        exp_samples: []
      - expr: count by (workload) (ALERTS{alertname="WorkloadVolumeClaimOrphaned", alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{workload="firing"}', value: 1}
          - {labels: '{workload="recovers"}', value: 1}
          - {labels: '{workload="two-replicas"}', value: 1}
          - {labels: '{workload="reason-changes"}', value: 1}
      - expr: sum(changes(ALERTS_FOR_STATE{alertname="WorkloadVolumeClaimOrphaned", workload="reason-changes"}[30m]))
        eval_time: 110m
        exp_samples:
          - {labels: '{}', value: 0}
    alert_rule_test:
      - alertname: WorkloadVolumeClaimOrphaned
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has left volume claims behind.'
              description: '1GiB is held by 1 claim outside its range of ordinals (data-2). If the data is not needed for scaling up again, delete what is left or set persistentVolumeClaimRetentionPolicy.whenScaled to Delete.'
              runbook: docs/runbook.md#workloadvolumeclaimorphaned
          - exp_labels: {severity: info, cluster: eu, namespace: shop, workload_type: statefulset, workload: two-replicas}
            exp_annotations:
              summary: 'statefulset shop/two-replicas has left volume claims behind.'
              description: '1GiB is held by 1 claim outside its range of ordinals (data-2). If the data is not needed for scaling up again, delete what is left or set persistentVolumeClaimRetentionPolicy.whenScaled to Delete.'
              runbook: docs/runbook.md#workloadvolumeclaimorphaned
          - exp_labels: {severity: info, namespace: shop, workload_type: statefulset, workload: reason-changes}
            exp_annotations:
              summary: 'statefulset shop/reason-changes has left volume claims behind.'
              description: '2GiB is held by 2 claims outside its range of ordinals (data-1, data-2). If the data is not needed for scaling up again, delete what is left or set persistentVolumeClaimRetentionPolicy.whenScaled to Delete.'
              runbook: docs/runbook.md#workloadvolumeclaimorphaned
