# Each alert's test has five clusters: "firing"; "near-miss"; "recovers", at 100m; "two-replicas";
# and "reason-changes", whose cause changes at 100m while it fires.
rule_files: [../exporter.yaml]
evaluation_interval: 1m
tests:
  - name: WorkloadExporterDown
    input_series:
      - {series: 'workload_exporter_resource_synced{cluster="firing",resource="pods",instance="a"}', values: 1x10 stale}
      - {series: 'workload_exporter_resource_synced{cluster="near-miss",resource="pods",instance="a"}', values: 1x10 stale}
      - {series: 'workload_exporter_resource_synced{cluster="near-miss",resource="pods",instance="b"}', values: 1x120}
      - {series: 'workload_exporter_resource_synced{cluster="recovers",resource="pods",instance="a"}', values: 1x10 stale _x88 1x20}
      - {series: 'workload_exporter_resource_synced{cluster="two-replicas",resource="pods",instance="a"}', values: 1x10 stale}
      - {series: 'workload_exporter_resource_synced{cluster="two-replicas",resource="pods",instance="b"}', values: 1x10 stale}
      - {series: 'workload_exporter_resource_synced{cluster="reason-changes",resource="pods",instance="a"}', values: 1x10 stale _x88 1x20}
      - {series: 'workload_exporter_resource_synced{cluster="flaps",resource="pods"}', values: 1x79 stale _x3 1x1 stale _x3 1x1 stale _x3 1x1 stale _x3 1x1 stale _x3 1x9}
      - {series: 'workload_exporter_shards{cluster="reason-changes",shard="0"}', values: _x100 2x20}
    promql_expr_test:
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterDown", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterDown", alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{cluster="firing"}', value: 1}
          - {labels: '{cluster="recovers"}', value: 1}
          - {labels: '{cluster="two-replicas"}', value: 1}
          - {labels: '{cluster="reason-changes"}', value: 1}
    alert_rule_test:
      - alertname: WorkloadExporterDown
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: firing}
            exp_annotations:
              summary: 'workload_exporter does not answer in cluster firing.'
              description: "No exporter is being scraped, so no new workload alert can fire. Check the exporter's pods, then its target in Prometheus."
              runbook: docs/runbook.md#workloadexporterdown
          - exp_labels: {severity: critical, cluster: flaps}
            exp_annotations:
              summary: 'workload_exporter does not answer in cluster flaps.'
              description: "It has gone away again and again, so workload alerts come late. Check the exporter's pods, then its target in Prometheus."
              runbook: docs/runbook.md#workloadexporterdown
          - exp_labels: {severity: critical, cluster: two-replicas}
            exp_annotations:
              summary: 'workload_exporter does not answer in cluster two-replicas.'
              description: "No exporter is being scraped, so no new workload alert can fire. Check the exporter's pods, then its target in Prometheus."
              runbook: docs/runbook.md#workloadexporterdown
          - exp_labels: {severity: critical, cluster: reason-changes}
            exp_annotations:
              summary: 'workload_exporter does not answer in cluster reason-changes.'
              description: "Not all of its 2 shards answer, so some namespaces get no new workload alerts. Check the exporter's pods, then its target in Prometheus."
              runbook: docs/runbook.md#workloadexporterdown

  - name: No exporter anywhere
    input_series:
      - {series: 'workload_unrelated', values: 1x20}
    promql_expr_test:
      - expr: count by (cluster, alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (cluster, alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="WorkloadExporterDown"}', value: 1}

  - name: An exporter with no cluster label stops
    input_series:
      - {series: 'workload_exporter_resource_synced{resource="pods",instance="a"}', values: 1x10 stale}
    promql_expr_test:
      - expr: count by (cluster, alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (cluster, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="WorkloadExporterDown"}', value: 1}

  - name: WorkloadExporterStale
    input_series:
      - {series: 'workload_exporter_resource_synced{cluster="firing",resource="pods",instance="a",shard="0"}', values: 0x120}
      - {series: 'workload_exporter_resource_synced{cluster="firing",resource="pods",instance="b",shard="1"}', values: 1x120}
      - {series: 'workload_exporter_resource_synced{cluster="near-miss",resource="pods",instance="a"}', values: 0x120}
      - {series: 'workload_exporter_resource_synced{cluster="near-miss",resource="pods",instance="b"}', values: 1x120}
      - {series: 'workload_exporter_resource_synced{cluster="recovers",resource="pods",instance="a"}', values: 0x99 1x20}
      - {series: 'workload_exporter_resource_synced{cluster="two-replicas",resource="pods",instance="a"}', values: 0x120}
      - {series: 'workload_exporter_resource_synced{cluster="two-replicas",resource="pods",instance="b"}', values: 0x120}
      - {series: 'workload_exporter_resource_synced{cluster="reason-changes",resource="pods",instance="a"}', values: 0x99 1x20}
      - {series: 'workload_exporter_resource_synced{cluster="reason-changes",resource="nodes",instance="a"}', values: 1x99 0x20}
      - {series: 'workload_exporter_resource_synced{cluster="reason-changes",resource="jobs",instance="a"}', values: 1x99 0x20}
    promql_expr_test:
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterStale", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterStale", alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{cluster="firing"}', value: 1}
          - {labels: '{cluster="recovers"}', value: 1}
          - {labels: '{cluster="two-replicas"}', value: 1}
          - {labels: '{cluster="reason-changes"}', value: 1}
    alert_rule_test:
      - alertname: WorkloadExporterStale
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: firing}
            exp_annotations:
              summary: 'workload_exporter has lost sight of part of the cluster firing.'
              description: "Within ten minutes, there were times when no replica had these in sync: pods. No new alert that needs them can fire meanwhile. The exporter's log names the missing permission or the API server's error."
              runbook: docs/runbook.md#workloadexporterstale
          - exp_labels: {severity: critical, cluster: two-replicas}
            exp_annotations:
              summary: 'workload_exporter has lost sight of part of the cluster two-replicas.'
              description: "Within ten minutes, there were times when no replica had these in sync: pods. No new alert that needs them can fire meanwhile. The exporter's log names the missing permission or the API server's error."
              runbook: docs/runbook.md#workloadexporterstale
          - exp_labels: {severity: critical, cluster: reason-changes}
            exp_annotations:
              summary: 'workload_exporter has lost sight of part of the cluster reason-changes.'
              description: "Within ten minutes, there were times when no replica had these in sync: jobs, nodes. No new alert that needs them can fire meanwhile. The exporter's log names the missing permission or the API server's error."
              runbook: docs/runbook.md#workloadexporterstale

  - name: WorkloadExporterOptionalStale
    input_series:
      - {series: 'workload_exporter_resource_synced{cluster="firing",resource="pods"}', values: 1x30}
      - {series: 'workload_exporter_optional_resource_synced{cluster="firing",resource="poddisruptionbudgets"}', values: 1x4 0x25}
      - {series: 'workload_exporter_optional_resource_synced{cluster="firing",resource="events"}', values: 0x30}
      - {series: 'workload_exporter_resource_synced{cluster="near-miss",resource="pods"}', values: 1x30}
      - {series: 'workload_exporter_optional_resource_synced{cluster="near-miss",resource="events"}', values: 0x30}
      - {series: 'workload_exporter_resource_synced{cluster="no-longer-asked-for",resource="pods"}', values: 1x30}
      - {series: 'workload_exporter_optional_resource_synced{cluster="no-longer-asked-for",resource="rollouts.argoproj.io"}', values: 1x4 stale}
      - {series: 'workload_exporter_resource_synced{cluster="all-is-lost",resource="pods"}', values: 1x5 0x24}
      - {series: 'workload_exporter_optional_resource_synced{cluster="all-is-lost",resource="events"}', values: 1x4 0x25}
    alert_rule_test:
      - {alertname: WorkloadExporterOptionalStale, eval_time: 14m}
      - alertname: WorkloadExporterOptionalStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: firing}
            exp_annotations:
              summary: 'workload_exporter has lost sight of an optional resource in cluster firing.'
              description: "No replica has these in sync any longer: poddisruptionbudgets. The alerts that rest on them are held as they were. The exporter's log names the missing permission or the API server's error."
              runbook: docs/runbook.md#workloadexporteroptionalstale

  - name: WorkloadExporterLabelsRenamed
    input_series:
      - {series: 'workload_condition{cluster="firing",namespace="monitoring",exported_namespace="shop",instance="a"}', values: 0x120}
      - {series: 'workload_condition{cluster="near-miss",namespace="shop"}', values: 1x120}
      - {series: 'workload_condition{cluster="recovers",namespace="monitoring",exported_namespace="shop",instance="a"}', values: 1x99 stale}
      - {series: 'workload_condition{cluster="two-replicas",namespace="monitoring",exported_namespace="shop",instance="a"}', values: 1x120}
      - {series: 'workload_condition{cluster="two-replicas",namespace="monitoring",exported_namespace="shop",instance="b"}', values: 1x120}
      - {series: 'workload_condition{cluster="reason-changes",namespace="monitoring",exported_namespace="shop",instance="a"}', values: 1x99 stale}
      - {series: 'workload_resource_requested{cluster="reason-changes",namespace="monitoring",exported_namespace="shop",instance="a"}', values: _x100 1x20}
    promql_expr_test:
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterLabelsRenamed", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (cluster) (ALERTS{alertname="WorkloadExporterLabelsRenamed", alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{cluster="firing"}', value: 1}
          - {labels: '{cluster="recovers"}', value: 1}
          - {labels: '{cluster="two-replicas"}', value: 1}
          - {labels: '{cluster="reason-changes"}', value: 1}
    alert_rule_test:
      - alertname: WorkloadExporterLabelsRenamed
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: firing}
            exp_annotations:
              summary: "Prometheus renames workload_exporter's namespace label in cluster firing."
              description: "Workload series carry the exporter's own namespace, so alerts name the wrong one and mix up workloads of the same name. Set honor_labels: true on the scrape job (honorLabels in a ServiceMonitor)."
              runbook: docs/runbook.md#workloadexporterlabelsrenamed
          - exp_labels: {severity: warning, cluster: two-replicas}
            exp_annotations:
              summary: "Prometheus renames workload_exporter's namespace label in cluster two-replicas."
              description: "Workload series carry the exporter's own namespace, so alerts name the wrong one and mix up workloads of the same name. Set honor_labels: true on the scrape job (honorLabels in a ServiceMonitor)."
              runbook: docs/runbook.md#workloadexporterlabelsrenamed
          - exp_labels: {severity: warning, cluster: reason-changes}
            exp_annotations:
              summary: "Prometheus renames workload_exporter's namespace label in cluster reason-changes."
              description: "Workload series carry the exporter's own namespace, so alerts name the wrong one and mix up workloads of the same name. Set honor_labels: true on the scrape job (honorLabels in a ServiceMonitor)."
              runbook: docs/runbook.md#workloadexporterlabelsrenamed
