# In each cluster a problem's series vanishes at 4m. It is held where the exporter has stopped looking, and only there.
rule_files: [../exporter.yaml, ../workloads.yaml, ../topology.yaml]
evaluation_interval: 1m
tests:
  - name: An alert does not resolve while a required resource is unseen
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="gone"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="gone",resource="pods"}', values: 1x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="stale"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="stale",resource="pods"}', values: 1x3 0x8}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="shard-gone",shard="1"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="shard-gone",resource="pods",shard="0"}', values: 1x12}
      - {series: 'workload_exporter_shards{cluster="shard-gone",shard="0"}', values: 2x12}
      - {series: 'workload_exporter_resource_synced{cluster="shard-gone",resource="pods",shard="1"}', values: 1x3 stale}
      - {series: 'workload_exporter_shards{cluster="shard-gone",shard="1"}', values: 2x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="other-shard-gone",shard="0"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="other-shard-gone",resource="pods",shard="0"}', values: 1x12}
      - {series: 'workload_exporter_shards{cluster="other-shard-gone",shard="0"}', values: 2x12}
      - {series: 'workload_exporter_resource_synced{cluster="other-shard-gone",resource="pods",shard="1"}', values: 1x3 stale}
      - {series: 'workload_exporter_shards{cluster="other-shard-gone",shard="1"}', values: 2x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="shard-retired",shard="1"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="shard-retired",resource="pods",shard="0"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="shard-retired",resource="pods",shard="1"}', values: 1x3 stale}
      - {series: 'workload_exporter_shards{cluster="shard-retired",shard="1"}', values: 2x3 stale}
      - {series: 'workload_exporter_shards{cluster="shard-retired",shard="0"}', values: 2x3 1x8}
      - {series: 'workload_exporter_resource_synced{cluster="shard-retired",resource="pods"}', values: _x4 1x8}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="deleted"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="deleted",resource="pods"}', values: 1x12}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="other-replica"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="other-replica",resource="pods",instance="a"}', values: 1x3 0x8}
      - {series: 'workload_exporter_resource_synced{cluster="other-replica",resource="pods",instance="b"}', values: 1x12}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="never-allowed"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="never-allowed",resource="pods"}', values: 1x12}
      - {series: 'workload_exporter_resource_synced{cluster="never-allowed",resource="jobs"}', values: 0x12}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="seen-complete"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="seen-complete",resource="pods"}', values: 1x3 0x8}
      - {series: 'workload_condition{workload_type="deployment",workload="web",cluster="seen-complete",condition="Complete"}', values: _x4 1x8}
    promql_expr_test:
      - expr: group by (cluster) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 12m
        exp_samples:
          - {labels: '{cluster="gone"}', value: 1}
          - {labels: '{cluster="stale"}', value: 1}
          - {labels: '{cluster="shard-gone"}', value: 1}

  - name: Only what rests on an optional resource is held without it
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="BlocksDrain",cluster="budgets",resource="poddisruptionbudgets"}', values: 1x3 stale}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="budgets"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="budgets",resource="pods"}', values: 1x20}
      - {series: 'workload_exporter_optional_resource_synced{cluster="budgets",resource="poddisruptionbudgets"}', values: 1x3 0x16}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="custom",resource="rollouts.argoproj.io"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="custom",resource="pods"}', values: 1x20}
      - {series: 'workload_exporter_optional_resource_synced{cluster="custom",resource="rollouts.argoproj.io"}', values: 1x3 0x16}
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="events",resource="rollouts.argoproj.io"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="events",resource="pods"}', values: 1x20}
      - {series: 'workload_exporter_optional_resource_synced{cluster="events",resource="rollouts.argoproj.io"}', values: 1x20}
      - {series: 'workload_exporter_optional_resource_synced{cluster="events",resource="events"}', values: 1x3 0x16}
    promql_expr_test:
      - expr: group by (cluster, alertname) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 20m
        exp_samples:
          - {labels: '{cluster="budgets",alertname="WorkloadBlocksDrain"}', value: 1}
          - {labels: '{cluster="custom",alertname="WorkloadDown"}', value: 1}

  - name: A held alert keeps its labels and its last words, and resolves once the exporter sees again
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",namespace="shop",team="pay",severity="warning"}', values: 2x3 stale}
      - {series: 'workload_finding_info{workload_type="deployment",workload="web",namespace="shop",problem="PodsFailing",cause="Cause",evidence="{{ .Never }} run.",remedy="Remedy."}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{resource="pods"}', values: 1x3 0x7 1x8}
    alert_rule_test:
      - alertname: WorkloadDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, team: pay, namespace: shop, workload_type: deployment, workload: web}
            exp_annotations:
              summary: 'deployment shop/web has no available pod.'
              description: '0 of 2 pods available. Cause: {{ .Never }} run. Remedy.'
              runbook: docs/runbook.md#workloaddown
      - {alertname: WorkloadDown, eval_time: 19m}
    promql_expr_test:
      - {expr: 'workload:unseen_alerts:group', eval_time: 3m, exp_samples: []}
      - expr: workload:unseen_alerts:group
        eval_time: 11m
        exp_samples:
          - {labels: 'workload:unseen_alerts:group{alertname="WorkloadDown",severity="warning",team="pay",namespace="shop",workload_type="deployment",workload="web"}', value: 1}

  - name: The hold ends after a day
    input_series:
      - {series: 'workload_problem{workload_type="deployment",workload="web",problem="Down",cluster="gone"}', values: 1x3 stale}
      - {series: 'workload_exporter_resource_synced{cluster="gone",resource="pods"}', values: 1x3 stale}
    promql_expr_test:
      - expr: group by (cluster) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 1440m
        exp_samples:
          - {labels: '{cluster="gone"}', value: 1}
      - expr: group by (cluster) (ALERTS{alertstate="firing", workload!=""})
        eval_time: 1450m
        exp_samples: []
