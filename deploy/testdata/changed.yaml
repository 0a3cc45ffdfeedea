# TestChangedAlertsFire has the values.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - input_series:
      - {series: 'workload_exporter_resource_synced{resource="pods"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="down",problem="Down"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="down",problem="Degraded"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="capped",problem="Down",severity="warning",team="shop"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="silenced",problem="Down",severity="none"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="mostly",problem="MostlyDown"}', values: 1x5 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="mostly",problem="Degraded"}', values: 1x5 stale}
    promql_expr_test:
      - expr: group by (alertname, workload, severity, team, site) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - &down {labels: '{alertname="WorkloadDown",workload="down",severity="page",team="platform",site="east"}', value: 1}
          - &capped {labels: '{alertname="WorkloadDown",workload="capped",severity="warning",team="shop",site="east"}', value: 1}
      # An alert that is turned off holds nothing back. The others are held while the exporter is gone.
      - expr: group by (alertname, workload, severity, team, site) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - *down
          - *capped
          - {labels: '{alertname="WorkloadDegraded",workload="mostly",severity="warning",team="platform",site="east"}', value: 1}
          - {labels: '{alertname="WorkloadExporterDown",severity="ticket",team="platform",site="east"}', value: 1}
