# Two clusters, told apart by the label site, each have a Deployment shop/web. It is healthy in west.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: A healthy namesake hides neither an outage nor the loss of an exporter
    input_series:
      - {series: 'workload_exporter_resource_synced{site="west",resource="pods"}', values: 1x20}
      - {series: 'workload_condition{site="west",namespace="shop",workload_type="deployment",workload="web",condition="Complete"}', values: 1x20}
      - {series: 'workload_exporter_resource_synced{site="east",resource="pods"}', values: 1x4 stale}
      - {series: 'workload_problem{site="east",namespace="shop",workload_type="deployment",workload="web",problem="Down"}', values: 2x4 stale}
    promql_expr_test:
      - expr: group by (site, alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{site="east",alertname="WorkloadDown"}', value: 1}
      - expr: group by (site, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{site="east",alertname="WorkloadDown"}', value: 1}
          - {labels: '{site="east",alertname="WorkloadExporterDown"}', value: 1}

  - name: Each alert tells of its own cluster, and is held back only there
    input_series:
      - {series: 'workload_problem{site="east",namespace="shop",workload_type="deployment",workload="web",problem="Down"}', values: 2x5}
      - {series: 'workload_finding_info{site="east",namespace="shop",workload_type="deployment",workload="web",problem="PodsFailing",cause="CrashLoop",evidence="East.",remedy="Mend it."}', values: 1x5}
      - {series: 'workload_problem{site="west",namespace="shop",workload_type="deployment",workload="web",problem="MostlyDown"}', values: 3x5}
      - {series: 'workload_replicas_available{site="east",namespace="shop",workload_type="deployment",workload="web"}', values: 0x5}
      - {series: 'workload_replicas_available{site="west",namespace="shop",workload_type="deployment",workload="web"}', values: 1x5}
      - {series: 'workload_finding_info{site="west",namespace="shop",workload_type="deployment",workload="web",problem="PodsFailing",cause="ImagePull",evidence="West.",remedy="Mend it."}', values: 1x5}
    alert_rule_test:
      - alertname: WorkloadMostlyDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {site: west, namespace: shop, workload_type: deployment, workload: web, severity: critical}
            exp_annotations:
              summary: deployment shop/web has lost more than half of its pods.
              description: "1 of 3 pods available. ImagePull: West. Mend it."
              runbook: docs/runbook.md#workloadmostlydown
