# Each test has two workloads. "firing" alerts after exactly the rule's wait and then recovers. "near-miss" recovers a minute too soon.
# cases_test.go also runs each "firing" workload with two replicas, a team, each cap on severity, and no finding.
rule_files: [../workloads.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadDown
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="Down"}', values: 2x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="Down"}', values: 2x1 stale}
    alert_rule_test:
      - {alertname: WorkloadDown, eval_time: 1m}
      - alertname: WorkloadDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing has no available pod.'
              description: '0 of 2 pods available. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloaddown
      - {alertname: WorkloadDown, eval_time: 9m}

  - name: WorkloadMostlyDown
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="MostlyDown"}', values: 6x3 stale}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="firing"}', values: 1x3}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="MostlyDown"}', values: 6x1 stale}
    alert_rule_test:
      - {alertname: WorkloadMostlyDown, eval_time: 1m}
      - alertname: WorkloadMostlyDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing has lost more than half of its pods.'
              description: '1 of 6 pods available. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadmostlydown
      - {alertname: WorkloadMostlyDown, eval_time: 9m}

  - name: WorkloadRolloutDeadlocked
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="RolloutDeadlocked"}', values: 1x3 stale}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="firing"}', values: 1x3}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="RolloutDeadlocked",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="RolloutDeadlocked"}', values: 1x1 stale}
    alert_rule_test:
      - {alertname: WorkloadRolloutDeadlocked, eval_time: 1m}
      - alertname: WorkloadRolloutDeadlocked
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The rollout of deployment shop/firing cannot finish.'
              description: '1 of 1 pod available. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadrolloutdeadlocked
      - {alertname: WorkloadRolloutDeadlocked, eval_time: 9m}

  - name: WorkloadRolloutWillDeadlock
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="RolloutWillDeadlock"}', values: 3x31 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="RolloutWillDeadlock",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x31}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="RolloutWillDeadlock"}', values: 3x29 stale}
    alert_rule_test:
      - {alertname: WorkloadRolloutWillDeadlock, eval_time: 29m}
      - alertname: WorkloadRolloutWillDeadlock
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The next rollout of deployment shop/firing would not finish.'
              description: 'Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadrolloutwilldeadlock
      - {alertname: WorkloadRolloutWillDeadlock, eval_time: 37m}

  - name: WorkloadPortConflict
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="daemonset",workload="firing",problem="PortConflict"}', values: 3x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="daemonset",workload="firing",problem="PortConflict",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="daemonset",workload="near-miss",problem="PortConflict"}', values: 3x1 stale}
    alert_rule_test:
      - {alertname: WorkloadPortConflict, eval_time: 1m}
      - alertname: WorkloadPortConflict
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: firing}
            exp_annotations:
              summary: 'daemonset shop/firing has pods that cannot get their host port.'
              description: '3 pods cannot be placed. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadportconflict
      - {alertname: WorkloadPortConflict, eval_time: 9m}

  - name: WorkloadVolumeClaimUnusable
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeClaimUnusable"}', values: 1x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="statefulset",workload="firing",problem="VolumeClaimUnusable",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="near-miss",problem="VolumeClaimUnusable"}', values: 1x1 stale}
    alert_rule_test:
      - {alertname: WorkloadVolumeClaimUnusable, eval_time: 1m}
      - alertname: WorkloadVolumeClaimUnusable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing}
            exp_annotations:
              summary: 'statefulset shop/firing has a volume claim that it cannot use.'
              description: '1 claim cannot be used. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadvolumeclaimunusable
      - {alertname: WorkloadVolumeClaimUnusable, eval_time: 9m}

  - name: WorkloadRolloutFailed
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="RolloutFailed"}', values: 3x3 stale}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="deployment",workload="firing"}', values: 3x3}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="RolloutFailed"}', values: 3x1 stale}
    alert_rule_test:
      - {alertname: WorkloadRolloutFailed, eval_time: 1m}
      - alertname: WorkloadRolloutFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'The rollout of deployment shop/firing has passed its deadline.'
              description: '3 of 3 pods available. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadrolloutfailed
      - {alertname: WorkloadRolloutFailed, eval_time: 9m}

  - name: WorkloadDegraded
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="daemonset",workload="firing",problem="Degraded"}', values: 2147483647x3 stale}
      - {series: 'workload_replicas_available{namespace="shop",workload_type="daemonset",workload="firing"}', values: 2x3}
      - {series: 'workload_finding_info{namespace="shop",workload_type="daemonset",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="daemonset",workload="near-miss",problem="Degraded"}', values: 2147483647x1 stale}
    alert_rule_test:
      - {alertname: WorkloadDegraded, eval_time: 1m}
      - alertname: WorkloadDegraded
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: daemonset, workload: firing}
            exp_annotations:
              summary: 'daemonset shop/firing has been short of pods for longer than its deadline.'
              description: '2 of 2147483647 pods available. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloaddegraded
      - {alertname: WorkloadDegraded, eval_time: 9m}

  - name: WorkloadPodsUnavailable
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="rollout",workload="firing",problem="PodsUnavailable"}', values: 2x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="rollout",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="rollout",workload="near-miss",problem="PodsUnavailable"}', values: 2x14 stale}
    alert_rule_test:
      - {alertname: WorkloadPodsUnavailable, eval_time: 14m}
      - alertname: WorkloadPodsUnavailable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: rollout, workload: firing}
            exp_annotations:
              summary: 'rollout shop/firing has unavailable pods.'
              description: '2 pods unavailable. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadpodsunavailable
      - {alertname: WorkloadPodsUnavailable, eval_time: 22m}

  - name: WorkloadRestarting
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="Restarting"}', values: 1x6 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="Restarting",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x6}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="Restarting"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: WorkloadRestarting, eval_time: 4m}
      - alertname: WorkloadRestarting
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing keeps restarting.'
              description: 'Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadrestarting
      - {alertname: WorkloadRestarting, eval_time: 12m}

  - name: WorkloadJobWaiting
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="firing",problem="JobWaiting"}', values: 1x2 stale}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="job",workload="firing",condition="Waiting"}', values: -900x2}
      - {series: 'workload_finding_info{namespace="shop",workload_type="job",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x2}
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="near-miss",problem="JobWaiting"}', values: 1x0 stale}
    alert_rule_test:
      - {alertname: WorkloadJobWaiting, eval_time: 0m}
      - alertname: WorkloadJobWaiting
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: job, workload: firing}
            exp_annotations:
              summary: 'job shop/firing is waiting to run.'
              description: 'No pod has run for 16m. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadjobwaiting
      - {alertname: WorkloadJobWaiting, eval_time: 8m}

  - name: WorkloadJobFailed
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="cronjob",workload="firing",problem="JobFailed"}', values: 1x2 stale}
      - {series: 'workload_condition_since_timestamp_seconds{namespace="shop",workload_type="cronjob",workload="firing",condition="Failed"}', values: -5940x2}
      - {series: 'workload_finding_info{namespace="shop",workload_type="cronjob",workload="firing",problem="JobFailed",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x2}
      - {series: 'workload_problem{namespace="shop",workload_type="cronjob",workload="near-miss",problem="JobFailed"}', values: 1x0 stale}
    alert_rule_test:
      - {alertname: WorkloadJobFailed, eval_time: 0m}
      - alertname: WorkloadJobFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: cronjob, workload: firing}
            exp_annotations:
              summary: 'cronjob shop/firing has failed.'
              description: 'Its latest run failed 1h 40m ago. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadjobfailed
      - {alertname: WorkloadJobFailed, eval_time: 8m}

  - name: WorkloadJobFailed counts the failures of one origin
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="scaledjob",workload="transcode",problem="JobFailed"}', values: 8x2}
    alert_rule_test:
      - alertname: WorkloadJobFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: scaledjob, workload: transcode}
            exp_annotations:
              summary: 'scaledjob shop/transcode has failed 8 times.'
              description: ''
              runbook: docs/runbook.md#workloadjobfailed

  - name: WorkloadJobStalled
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="firing",problem="JobStalled"}', values: 1x2 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="job",workload="firing",problem="JobStalled",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x2}
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="near-miss",problem="JobStalled"}', values: 1x0 stale}
      - {series: 'workload_problem{namespace="shop",workload_type="jobset",workload="held-back",problem="JobStalled"}', values: 1x2 stale}
      - {series: 'workload_problem{namespace="shop",workload_type="jobset",workload="held-back",problem="JobWaiting"}', values: 1x2 stale}
    alert_rule_test:
      - {alertname: WorkloadJobStalled, eval_time: 0m}
      - alertname: WorkloadJobStalled
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: job, workload: firing}
            exp_annotations:
              summary: 'job shop/firing runs, but cannot finish.'
              description: 'Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadjobstalled
      - {alertname: WorkloadJobStalled, eval_time: 8m}

  - name: WorkloadMostlyDown counts the pods of a group
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="group",workload="ingester",problem="MostlyDown"}', values: 9x2}
      - {series: 'workload_group_replicas_available{namespace="shop",workload_type="group",workload="ingester"}', values: 3x2}
    alert_rule_test:
      - alertname: WorkloadMostlyDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload_type: group, workload: ingester}
            exp_annotations:
              summary: 'group shop/ingester has lost more than half of its pods.'
              description: '3 of 9 pods available. '
              runbook: docs/runbook.md#workloadmostlydown

  - name: WorkloadJobOverdue
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="firing",problem="JobOverdue"}', values: 1x1 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="job",workload="firing",problem="JobOverdue",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x1}
      - {series: 'workload_problem{namespace="shop",workload_type="job",workload="near-miss",problem="JobWaiting"}', values: 1x1}
    alert_rule_test:
      - alertname: WorkloadJobOverdue
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: job, workload: firing}
            exp_annotations:
              summary: 'job shop/firing has run for too long.'
              description: 'Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadjoboverdue
      - {alertname: WorkloadJobOverdue, eval_time: 7m}

  - name: WorkloadScheduleMissed
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="cronjob",workload="firing",problem="ScheduleMissed"}', values: 1x2 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="cronjob",workload="firing",problem="ScheduleMissed",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x2}
      - {series: 'workload_problem{namespace="shop",workload_type="cronjob",workload="near-miss",problem="ScheduleMissed"}', values: 1x0 stale}
    alert_rule_test:
      - {alertname: WorkloadScheduleMissed, eval_time: 0m}
      - alertname: WorkloadScheduleMissed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: cronjob, workload: firing}
            exp_annotations:
              summary: 'cronjob shop/firing does not run on schedule.'
              description: 'It has missed its schedule. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadschedulemissed
      - {alertname: WorkloadScheduleMissed, eval_time: 8m}

  - name: WorkloadDisruptedAcrossDomains
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="firing",problem="DisruptedAcrossDomains",topology_key="zone"}', values: 2x11 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="statefulset",workload="firing",problem="PodsFailing",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x11}
      - {series: 'workload_problem{namespace="shop",workload_type="statefulset",workload="near-miss",problem="DisruptedAcrossDomains",topology_key="zone"}', values: 2x9 stale}
    alert_rule_test:
      - {alertname: WorkloadDisruptedAcrossDomains, eval_time: 9m}
      - alertname: WorkloadDisruptedAcrossDomains
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: statefulset, workload: firing, topology_key: zone}
            exp_annotations:
              summary: 'statefulset shop/firing is disrupted in too many failure domains at once.'
              description: 'It has unready or terminating pods in 2 of its zone domains, more than it tolerates. Pause drains and rollouts. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloaddisruptedacrossdomains
      - {alertname: WorkloadDisruptedAcrossDomains, eval_time: 17m}

  - name: WorkloadWillNotFit, warning
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="WillNotFit"}', values: 1x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="WillNotFit",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="WillNotFit"}', values: 1x1 stale}
    alert_rule_test:
      - {alertname: WorkloadWillNotFit, eval_time: 1m}
      - alertname: WorkloadWillNotFit
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing would not get all of its pods.'
              description: 'As the cluster stands, this release would not run in full. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadwillnotfit
      - {alertname: WorkloadWillNotFit, eval_time: 9m}

  - name: WorkloadWillNotFit, info
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="MayNotFit"}', values: 1x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="MayNotFit",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="MayNotFit"}', values: 1x1 stale}
    alert_rule_test:
      - {alertname: WorkloadWillNotFit, eval_time: 1m}
      - alertname: WorkloadWillNotFit
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing would not get all of its pods.'
              description: 'As the cluster stands, this release would not run in full. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadwillnotfit
      - {alertname: WorkloadWillNotFit, eval_time: 9m}

  - name: WorkloadWillPreempt
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="WillPreempt"}', values: 2x3 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="WillPreempt",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x3}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="WillPreempt"}', values: 1x1 stale}
    alert_rule_test:
      - {alertname: WorkloadWillPreempt, eval_time: 1m}
      - alertname: WorkloadWillPreempt
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing would preempt other pods.'
              description: '2 pods would be preempted. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadwillpreempt
      - {alertname: WorkloadWillPreempt, eval_time: 9m}

  - name: WorkloadUnreachable
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="Unreachable"}', values: 2x6 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="Unreachable",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x6}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="Unreachable"}', values: 2x4 stale}
    alert_rule_test:
      - {alertname: WorkloadUnreachable, eval_time: 4m}
      - alertname: WorkloadUnreachable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing runs, but no Service leads to it.'
              description: '2 Services cannot reach it. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadunreachable
      - {alertname: WorkloadUnreachable, eval_time: 12m}

  - name: WorkloadCannotScale
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="CannotScale"}', values: 2x16 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="CannotScale",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x16}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="CannotScale"}', values: 2x14 stale}
    alert_rule_test:
      - {alertname: WorkloadCannotScale, eval_time: 14m}
      - alertname: WorkloadCannotScale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing cannot scale with its load.'
              description: 'Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadcannotscale
      - {alertname: WorkloadCannotScale, eval_time: 22m}

  - name: WorkloadPodStuckTerminating
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="firing",problem="PodStuckTerminating"}', values: 2x6 stale}
      - {series: 'workload_finding_info{namespace="shop",workload_type="deployment",workload="firing",problem="PodStuckTerminating",cause="Cause",evidence="Evidence.",remedy="Remedy."}', values: 1x6}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="PodStuckTerminating"}', values: 2x4 stale}
    alert_rule_test:
      - {alertname: WorkloadPodStuckTerminating, eval_time: 4m}
      - alertname: WorkloadPodStuckTerminating
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_type: deployment, workload: firing}
            exp_annotations:
              summary: 'deployment shop/firing has a pod that does not finish terminating.'
              description: '2 pods should have gone an hour ago or more. Cause: Evidence. Remedy.'
              runbook: docs/runbook.md#workloadpodstuckterminating
      - {alertname: WorkloadPodStuckTerminating, eval_time: 12m}
