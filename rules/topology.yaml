# Generated from rules/table by `make generate`. Load all the files in this folder together, and keep each group's order.
groups:
  - name: workload-exporter.drain
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"BlocksDrain|WillBlockDrain"}
          )
        labels:
          group: drain
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: drain
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="drain"}
          or workload:known_problems:max{group="drain"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="drain"}
          or workload:known_problems:max{group="drain"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="drain", optional=""}
        labels:
          group: drain
      - alert: WorkloadBlocksDrain
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="BlocksDrain", severity!="none"} or workload:known_problems:max{problem="BlocksDrain", severity!="none"}
          ))
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} blocks the draining of a node.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='BlocksDrain'}" $w -}}
            {{ range printf "topk(1, workload_drain_blocked_pods{%s})" $w | query }}{{ or .Labels.poddisruptionbudget "An annotation" }} keeps {{ .Value }} pod{{ if ne .Value 1.0 }}s{{ end }} on draining nodes. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadblocksdrain
      - alert: WorkloadWillBlockDrain
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="WillBlockDrain", severity!="none"} or workload:known_problems:max{problem="WillBlockDrain", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadBlocksDrain"}
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would block the draining of its nodes.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem=~'BlocksDrain|WillBlockDrain'}" $w -}}
            The next drain of one of its nodes would not finish. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadwillblockdrain
  - name: workload-exporter.topology
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"InOneDomainNoConstraint|InOneFailureDomain|MajorityInOneDomain|OnOneNode|PreferredSpreadSkewed|TopologySkewed"}
          )
        labels:
          group: topology
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: topology
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="topology"}
          or workload:known_problems:max{group="topology"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="topology"}
          or workload:known_problems:max{group="topology"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="topology", optional=""}
        labels:
          group: topology
      - alert: WorkloadTopologySkewed
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team, severity) (
            workload_problem{problem="TopologySkewed", severity!="none"} or workload:known_problems:max{problem="TopologySkewed", severity!="none"}
          ))
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} breaks its spread constraint on {{ $labels.topology_key }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,topology_key=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            {{ $f := printf "workload_finding_info{%s,problem='TopologySkewed'}" $w -}}
            Its skew is {{ printf "%.0f" $value }}. {{ range printf "min(workload_topology_surviving_pods{%s})" $w | query }}Losing a domain can leave {{ .Value }} ready. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadtopologyskewed
      - alert: WorkloadTopologySkewed
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team) (
            workload_problem{problem="PreferredSpreadSkewed", severity!="none"} or workload:known_problems:max{problem="PreferredSpreadSkewed", severity!="none"}
          ))
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} breaks its spread constraint on {{ $labels.topology_key }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,topology_key=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            {{ $f := printf "workload_finding_info{%s,problem='PreferredSpreadSkewed'}" $w -}}
            Its skew is {{ printf "%.0f" $value }}. {{ range printf "min(workload_topology_surviving_pods{%s})" $w | query }}Losing a domain can leave {{ .Value }} ready. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadtopologyskewed
      - alert: WorkloadInOneFailureDomain
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team, severity) (
            workload_problem{problem="InOneFailureDomain", severity!="none"} or workload:known_problems:max{problem="InOneFailureDomain", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload, topology_key) ALERTS{alertstate="firing", alertname="WorkloadTopologySkewed"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs in a single {{ $labels.topology_key }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,topology_key=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            {{ $f := printf "workload_finding_info{%s,problem='InOneFailureDomain'}" $w -}}
            0 of {{ printf "%.0f" $value }} pods survive the loss of one domain. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadinonefailuredomain
      - alert: WorkloadInOneFailureDomain
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team) (
            workload_problem{problem="InOneDomainNoConstraint", severity!="none"} or workload:known_problems:max{problem="InOneDomainNoConstraint", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload, topology_key) ALERTS{alertstate="firing", alertname="WorkloadTopologySkewed"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs in a single {{ $labels.topology_key }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,topology_key=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            {{ $f := printf "workload_finding_info{%s,problem='InOneDomainNoConstraint'}" $w -}}
            0 of {{ printf "%.0f" $value }} pods survive the loss of one domain. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadinonefailuredomain
      - alert: WorkloadOnOneNode
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="OnOneNode", severity!="none"} or workload:known_problems:max{problem="OnOneNode", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadInOneFailureDomain"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs on a single node.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='OnOneNode'}" $w -}}
            0 of {{ printf "%.0f" $value }} pods survive the loss of one node. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadononenode
      - alert: WorkloadMajorityInOneDomain
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team) (
            workload_problem{problem="MajorityInOneDomain", severity!="none"} or workload:known_problems:max{problem="MajorityInOneDomain", severity!="none"}
          ))
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has most of its pods in one {{ $labels.topology_key }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,topology_key=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            {{ $f := printf "workload_finding_info{%s,problem='MajorityInOneDomain'}" $w -}}
            {{ printf "%.0f" $value }} of its pods are in one domain. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadmajorityinonedomain
