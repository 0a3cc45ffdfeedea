# Generated from rules/table by `make generate`. Load all the files in this folder together, and keep each group's order.
groups:
  - name: workload-exporter.resources
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"ResizeStuck|VolumeClaimOrphaned|VolumeResizeStuck"}
          )
        labels:
          group: resources
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: resources
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="resources"}
          or workload:known_problems:max{group="resources"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="resources"}
          or workload:known_problems:max{group="resources"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="resources", optional=""}
        labels:
          group: resources
      - alert: WorkloadResizeStuck
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="ResizeStuck", severity!="none"} or workload:known_problems:max{problem="ResizeStuck", severity!="none"}
          ))
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a pod whose in-place resize is stuck.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='ResizeStuck'}" $w -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} cannot be resized. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadresizestuck
      - alert: WorkloadVolumeResizeStuck
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="VolumeResizeStuck", severity!="none"} or workload:known_problems:max{problem="VolumeResizeStuck", severity!="none"}
          ))
        for: 1h
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a volume claim that does not grow.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='VolumeResizeStuck'}" $w -}}
            {{ printf "%.0f" $value }} claim{{ if ne $value 1.0 }}s{{ end }} did not grow. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadvolumeresizestuck
      - alert: WorkloadVolumeClaimOrphaned
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="VolumeClaimOrphaned", severity!="none"} or workload:known_problems:max{problem="VolumeClaimOrphaned", severity!="none"}
          ))
        for: 1h
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has left volume claims behind.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='VolumeClaimOrphaned'}" $w -}}
            {{ range printf "sum(max by (template) (workload_volume_orphaned_bytes{%s}))" $w | query }}{{ humanize1024 .Value }}B is held by {{ printf "%.0f" $value }} claim{{ if ne $value 1.0 }}s{{ end }}. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadvolumeclaimorphaned
