# WorkloadIncident over time. collector/incidents_test.go does the same with the exporter's own output.
rule_files: [../workloads.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadIncident starts and ends with the alert that it repeats
    input_series:
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="victim",problem="Down",team="pay",culprit_kind="node",culprit="n1",instance="a"}', values: 2x3 stale}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="victim",problem="Down",team="pay",culprit_kind="node",culprit="n1",instance="b"}', values: 2x3 stale}
      - {series: 'workload_culprit_info{namespace="shop",workload_type="deployment",workload="victim",culprit_kind="node",culprit="n1",evidence="Evidence.",remedy="Remedy."}', values: 1x3 stale}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="near-miss",problem="Down",culprit_kind="node",culprit="n1"}', values: 2x1 stale}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="own-fault",problem="Down"}', values: 2x9}
      - {series: 'workload_problem{namespace="shop",workload_type="deployment",workload="capped",problem="Down",severity="info",culprit_kind="node",culprit="n1"}', values: 2x9}
    alert_rule_test:
      - {alertname: WorkloadIncident, eval_time: 1m}
      - alertname: WorkloadIncident
        eval_time: 2m
        exp_alerts: &victim
          - exp_labels: {severity: critical, namespace: shop, workload_type: deployment, workload: victim, team: pay, problem: Down, culprit_kind: node, culprit: n1}
            exp_annotations:
              summary: Workloads are failing because of node n1.
              description: Evidence. Remedy.
              runbook: docs/runbook.md#workloadincident
      - {alertname: WorkloadIncident, eval_time: 8m, exp_alerts: *victim}
      - {alertname: WorkloadIncident, eval_time: 9m}
    promql_expr_test:
      - {expr: 'count(ALERTS{workload="victim"})', eval_time: 8m, exp_samples: [{labels: '{}', value: 2}]}
      - {expr: 'count(ALERTS{workload="victim"})', eval_time: 9m}

  - name: It repeats only the alert whose problem has the culprit
    input_series:
      - {series: 'workload_problem{workload_type="statefulset",workload="db",problem="Down",culprit_kind="node",culprit="n1"}', values: 1x5}
      - {series: 'workload_problem{workload_type="statefulset",workload="db",problem="VolumeClaimUnusable"}', values: 1x5}
      - {series: 'workload_problem{workload_type="job",workload="report",problem="JobWaiting",culprit_kind="node",culprit="n1"}', values: 1x5}
    promql_expr_test:
      - expr: group by (workload, problem, severity) (ALERTS{alertname="WorkloadIncident"})
        eval_time: 5m
        exp_samples:
          - {labels: '{workload="db",problem="Down",severity="critical"}', value: 1}
          - {labels: '{workload="report",problem="JobWaiting",severity="warning"}', value: 1}

  - name: A workload that recovers slowly stays in the incident, and one that stays down leaves it
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="slow",problem="Down",culprit_kind="node",culprit="n1"}', values: 1x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="slow",problem="NoPodYet"}', values: _x4 1x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="stays",problem="Down",culprit_kind="node",culprit="n1"}', values: 1x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="stays",problem="Down"}', values: _x4 1x5 stale}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="WorkloadIncident"})', eval_time: 7m, exp_samples: [{labels: '{}', value: 2}]}
      - expr: group by (workload, alertname) (ALERTS)
        eval_time: 8m
        exp_samples: &oneLeft
          - {labels: '{workload="slow",alertname="WorkloadDown"}', value: 1}
          - {labels: '{workload="slow",alertname="WorkloadIncident"}', value: 1}
          - {labels: '{workload="stays",alertname="WorkloadDown"}', value: 1}
      # The incident does not come back to mute the end of the page.
      - {expr: 'group by (workload, alertname) (ALERTS)', eval_time: 12m, exp_samples: *oneLeft}

  - name: A node gives way to its zone at once, and the zone outlasts its last dead node
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",culprit_kind="node",culprit="n1"}', values: 1x3 stale _x2 1x1 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",culprit_kind="zone",culprit="a"}', values: _x4 1x2 stale}
    promql_expr_test:
      - {expr: 'group by (culprit) (ALERTS{culprit!=""})', eval_time: 3m, exp_samples: [{labels: '{culprit="n1"}', value: 1}]}
      - {expr: 'group by (culprit) (ALERTS{culprit!=""})', eval_time: 4m, exp_samples: [{labels: '{culprit="a"}', value: 1}]}
      - {expr: 'group by (culprit) (ALERTS{culprit!=""})', eval_time: 8m, exp_samples: [{labels: '{culprit="a"}', value: 1}]}
      - {expr: 'group by (culprit) (ALERTS{culprit!=""})', eval_time: 13m, exp_samples: [{labels: '{culprit="a"}', value: 1}]}
      - {expr: 'ALERTS', eval_time: 14m}
