# Generated from rules/table by `make generate`. Load all the files in this folder together, and keep each group's order.
groups:
  - name: workload-exporter.exporter
    rules:
      # 1 for a resource that some replica of a shard has in sync.
      - record: shard:workload_exporter_synced:max
        expr: max by (cluster, shard, resource) (workload_exporter_resource_synced)
      - record: shard:workload_exporter_synced:max
        expr: max by (cluster, shard, resource) (workload_exporter_optional_resource_synced)
        labels:
          optional: "true"
      # 1 while a shard does not answer, in a cluster that had an exporter within the last day. Otherwise 0.
      - record: cluster:workload_exporter_down:max
        expr: |-
          count by (cluster) (group by (cluster, shard) (workload_exporter_shards)) < bool min by (cluster) (workload_exporter_shards)
          or 0 * group by (cluster) (workload_exporter_resource_synced)
          or group by (cluster) (max_over_time(workload_exporter_resource_synced[1d]))
      # 1 while a shard does not answer or lacks a required resource. Otherwise 0.
      - record: cluster:workload_exporter_blind:max
        expr: |-
          cluster:workload_exporter_down:max == 1
          or 1 - min by (cluster) (shard:workload_exporter_synced:max{optional=""})
      # What was in sync within the last day. If every shard answers and none names it, it is no longer asked for.
      - record: shard:workload_exporter_expected:max
        expr: |-
          max_over_time(shard:workload_exporter_synced:max[1d]) == 1 and shard:workload_exporter_synced:max
          or max_over_time(shard:workload_exporter_synced:max[1d]) == 1 and on (cluster) cluster:workload_exporter_down:max == 1
      - alert: WorkloadExporterDown
        expr: |-
          cluster:workload_exporter_down:max == 1
          or
          changes(cluster:workload_exporter_down:max[30m]) >= 3
          and avg_over_time(cluster:workload_exporter_blind:max[30m]) > 0.15
          and max_over_time(cluster:workload_exporter_blind:max[10m]) == 1
          or
          absent_over_time(workload_exporter_resource_synced[1d])
        for: 5m
        keep_firing_for: 2m
        labels:
          severity: critical
        annotations:
          summary: workload_exporter does not answer{{ with $labels.cluster }} in cluster {{ . }}{{ end }}.
          description: '{{ if gt $value 1.0 }}It has gone away again and again, so workload alerts come late.{{ else }}{{ with printf "min(workload_exporter_shards{cluster=%q})" $labels.cluster | query }}Not all of its {{ . | first | value }} shards answer, so some namespaces get no new workload alerts.{{ else }}No exporter is being scraped, so no new workload alert can fire.{{ end }}{{ end }} Check the exporter''s pods, then its target in Prometheus.'
          runbook: docs/runbook.md#workloadexporterdown
      - alert: WorkloadExporterStale
        expr: |-
          (
          group by (cluster) (shard:workload_exporter_synced:max{optional=""} == 0)
          or
          changes(cluster:workload_exporter_blind:max[30m]) >= 3
          and avg_over_time(cluster:workload_exporter_blind:max[30m]) > 0.15
          and max_over_time(cluster:workload_exporter_blind:max[10m]) == 1
          )
          unless on (cluster) ALERTS{alertstate="firing", alertname="WorkloadExporterDown"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: workload_exporter has lost sight of part of the cluster{{ with $labels.cluster }} {{ . }}{{ end }}.
          description: Within ten minutes, there were times when no replica had these in sync:{{ range $i, $lost := printf "group by (resource) (min_over_time(shard:workload_exporter_synced:max{cluster=%q,optional=''}[10m]) == 0)" $labels.cluster | query | sortByLabel "resource" }}{{ if $i }},{{ end }} {{ .Labels.resource }}{{ end }}. No new alert that needs them can fire meanwhile. The exporter's log names the missing permission or the API server's error.
          runbook: docs/runbook.md#workloadexporterstale
      - alert: WorkloadExporterOptionalStale
        expr: |-
          (
          group by (cluster) (shard:workload_exporter_expected:max{optional="true"} unless shard:workload_exporter_synced:max == 1)
          )
          unless on (cluster) ALERTS{alertstate="firing", alertname=~"WorkloadExporterDown|WorkloadExporterStale"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: workload_exporter has lost sight of an optional resource{{ with $labels.cluster }} in cluster {{ . }}{{ end }}.
          description: No replica has these in sync any longer:{{ range $i, $lost := printf "group by (resource) ((shard:workload_exporter_synced:max{cluster=%q,optional='true'} and shard:workload_exporter_expected:max) == 0)" $labels.cluster | query | sortByLabel "resource" }}{{ if $i }},{{ end }} {{ .Labels.resource }}{{ end }}. The alerts that rest on them are held as they were. The exporter's log names the missing permission or the API server's error.
          runbook: docs/runbook.md#workloadexporteroptionalstale
      - alert: WorkloadExporterLabelsRenamed
        expr: |-
          group by (cluster) (workload_condition{exported_namespace!=""})
          or group by (cluster) (workload_resource_requested{exported_namespace!=""})
          or group by (cluster) (workload_problem{exported_namespace!=""})
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Prometheus renames workload_exporter's namespace label{{ with $labels.cluster }} in cluster {{ . }}{{ end }}.
          description: 'Workload series carry the exporter''s own namespace, so alerts name the wrong one and mix up workloads of the same name. Set honor_labels: true on the scrape job (honorLabels in a ServiceMonitor).'
          runbook: docs/runbook.md#workloadexporterlabelsrenamed
      # The firing alerts of the workloads that have a problem which is only remembered.
      - record: workload:unseen_alerts:group
        expr: |-
          group by (cluster, namespace, workload_type, workload, topology_key, team, severity, alertname) (
            ALERTS{alertstate="firing", alertname=~"Workload.+", culprit="", workload_type!=""}
            and on (cluster, namespace, workload_type, workload) (workload:known_problems:max unless workload:seen_problems:max)
          )
