# Generated from rules/table by `make generate`. Load all the files in this folder together, and keep each group's order.
groups:
  - name: workload-exporter.workloads
    rules:
      # Once WorkloadDown fires, it holds until a pod is available or none is desired.
      - record: workload:inferred_problems:max
        expr: |-
          workload_problem{problem=~"NoPodYet|NoPodComing"}
          and on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadDown"}
        labels:
          group: workloads
          inference: latch
          problem: Down
      # It served within ten minutes, was not scaled to zero, and has had no pod for two. Its replacement is not placed or not created.
      - record: workload:inferred_problems:max
        expr: |-
          workload_problem{problem="NoPodComing"}
          and on (cluster, namespace, workload_type, workload) workload:known_problems:max{problem=~"Down|NoPodYet|NoPodComing"} offset 2m
          and on (cluster, namespace, workload_type, workload) (
            max_over_time(workload_replicas_available[10m]) > 0
            unless ignoring (instance, pod) min_over_time(workload_replicas_desired[10m]) == 0
            or max_over_time(workload_group_replicas_available[10m]) * min_over_time(workload_group_replicas_desired[10m]) > 0
          )
        labels:
          group: workloads
          inference: look-back
          problem: Down
      # The wait of WorkloadMostlyDown does not start without a pod, but once started it runs on.
      - record: workload:inferred_problems:max
        expr: |-
          workload_problem{problem="BrokenWithNoneLeft"}
          and on (cluster, namespace, workload_type, workload) ALERTS{alertname="WorkloadMostlyDown"}
        labels:
          group: workloads
          inference: latch
          problem: MostlyDown
      # An autoscaler gets five minutes to add the node, unless there is no history to tell when they began.
      - record: workload:inferred_problems:max
        expr: |-
          workload_problem{problem="RolloutNeedsNode"}
          and on (cluster, namespace, workload_type, workload) workload:known_problems:max{problem=~"RolloutNeedsNode|RolloutDeadlocked"} offset 5m
          or
          workload_problem{problem="RolloutNeedsNode"} unless on (cluster) cluster:workload_exporter_down:max offset 5m
        labels:
          group: workloads
          inference: grace
          problem: RolloutDeadlocked
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"Degraded|DisruptedAcrossDomains|Down|MostlyDown|NoPodComing|NoPodYet|PodsUnavailable|PortConflict|Restarting|RolloutDeadlocked|RolloutFailed|RolloutNeedsNode|VolumeClaimUnusable"}
            or workload:inferred_problems:max{group="workloads"}
          )
        labels:
          group: workloads
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: workloads
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="workloads"}
          or workload:known_problems:max{group="workloads"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="workloads"}
          or workload:known_problems:max{group="workloads"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="workloads", optional=""}
            unless on (cluster, namespace, workload_type, workload) workload_condition{condition="Complete"} == 1
        labels:
          group: workloads
      - alert: WorkloadDown
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="Down", severity!="none"} or workload:known_problems:max{problem="Down", severity!="none"}
          ))
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "critical" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has no available pod.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            0 of {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} available. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloaddown
      - alert: WorkloadMostlyDown
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="MostlyDown", severity!="none"} or workload:known_problems:max{problem="MostlyDown", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadDown"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "critical" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has lost more than half of its pods.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            {{ range printf "min(workload_replicas_available{%s} or workload_group_replicas_available{%s})" $w $w | query }}{{ .Value }} of {{ $value }} pods available. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadmostlydown
      - alert: WorkloadRolloutDeadlocked
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="RolloutDeadlocked", severity!="none"} or workload:known_problems:max{problem="RolloutDeadlocked", severity!="none"}
          ))
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: The rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} cannot finish.
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem=~'RolloutDeadlocked|RolloutNeedsNode'}" $w -}}
            {{ range printf "min(workload_replicas_available{%s})" $w | query }}{{ .Value }} of {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} available. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadrolloutdeadlocked
      - alert: WorkloadPortConflict
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="PortConflict", severity!="none"} or workload:known_problems:max{problem="PortConflict", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadRolloutDeadlocked"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has pods that cannot get their host port.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PortConflict'}" $w -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} cannot be placed. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadportconflict
      - alert: WorkloadVolumeClaimUnusable
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="VolumeClaimUnusable", severity!="none"} or workload:known_problems:max{problem="VolumeClaimUnusable", severity!="none"}
          ))
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a volume claim that it cannot use.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='VolumeClaimUnusable'}" $w -}}
            {{ printf "%.0f" $value }} claim{{ if ne $value 1.0 }}s{{ end }} cannot be used. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadvolumeclaimunusable
      - alert: WorkloadRolloutFailed
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="RolloutFailed", severity!="none"} or workload:known_problems:max{problem="RolloutFailed", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadMostlyDown|WorkloadRolloutDeadlocked|WorkloadPortConflict|WorkloadVolumeClaimUnusable"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: The rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has passed its deadline.
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            {{ range printf "min(workload_replicas_available{%s})" $w | query }}{{ .Value }} of {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} available. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadrolloutfailed
      - alert: WorkloadDegraded
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="Degraded", severity!="none"} or workload:known_problems:max{problem="Degraded", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadMostlyDown|WorkloadRolloutDeadlocked|WorkloadPortConflict|WorkloadVolumeClaimUnusable"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has been short of pods for longer than its deadline.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            {{ range printf "min(workload_replicas_available{%s})" $w | query }}{{ .Value }} of {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} available. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloaddegraded
      - alert: WorkloadPodsUnavailable
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="PodsUnavailable", severity!="none"} or workload:known_problems:max{problem="PodsUnavailable", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadMostlyDown|WorkloadVolumeClaimUnusable"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has unavailable pods.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} unavailable. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadpodsunavailable
      - alert: WorkloadRestarting
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="Restarting", severity!="none"} or workload:known_problems:max{problem="Restarting", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadMostlyDown|WorkloadRolloutFailed|WorkloadDegraded"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} keeps restarting.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='Restarting'}" $w -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadrestarting
      - alert: WorkloadDisruptedAcrossDomains
        expr: |-
          topk by (cluster, namespace, workload_type, workload, topology_key) (1, max by (cluster, namespace, workload_type, workload, topology_key, team, severity) (
            workload_problem{problem="DisruptedAcrossDomains", severity!="none"} or workload:known_problems:max{problem="DisruptedAcrossDomains", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadDown"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} is disrupted in too many failure domains at once.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            It has unready or terminating pods in {{ printf "%.0f" $value }} of its {{ $labels.topology_key }} domains, more than it tolerates. Pause drains and rollouts. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloaddisruptedacrossdomains
      # An incident keeps its culprit once the problem has ended, and for five minutes while the workload recovers.
      - record: workload:held_culprits:group
        expr: |-
          (
            workload:culprits:group{group="workloads"} unless on (cluster, namespace, workload_type, workload, problem) workload:known_problems:max{group="workloads"}
            or workload:culprits:group{group="workloads"} and on (cluster, namespace, workload_type, workload, problem, culprit) max_over_time(workload:known_problems:max{group="workloads"}[5m])
          ) and on (cluster, namespace, workload_type, workload, problem) ALERTS{alertname="WorkloadIncident"}
        labels:
          group: workloads
      # A new culprit takes over at once, except from a zone, whose nodes come back one by one.
      - record: workload:culprits:group
        expr: |-
          topk by (cluster, namespace, workload_type, workload, problem) (1, group by (cluster, namespace, workload_type, workload, problem, culprit_kind, culprit) (
            workload:held_culprits:group{group="workloads", culprit_kind="zone"}
            or on (cluster, namespace, workload_type, workload, problem) workload:known_problems:max{group="workloads", culprit!=""}
            or on (cluster, namespace, workload_type, workload, problem) workload:held_culprits:group{group="workloads"}
          ))
        labels:
          group: workloads
      - alert: WorkloadIncident
        expr: |-
          max without (alertname, alertstate) (
            label_replace(ALERTS{alertstate="firing", severity!="info"}, "problem", "$1", "alertname", "Workload(.+)")
          )
          * on (cluster, namespace, workload_type, workload, problem) group_left (culprit_kind, culprit) workload:culprits:group{group="workloads"}
        labels:
          severity: '{{ $labels.severity }}{{/* of an alert about workloads */}}'
        annotations:
          summary: Workloads are failing because of {{ $labels.culprit_kind }} {{ $labels.culprit }}.
          description: |-
            {{ $f := printf "workload_culprit_info{cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,culprit_kind=%+q,culprit=%+q}" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.culprit_kind $labels.culprit -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadincident
  - name: workload-exporter.predictions
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"MayNotFit|RolloutWillDeadlock|WillNotFit|WillPreempt"}
          )
        labels:
          group: predictions
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: predictions
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="predictions"}
          or workload:known_problems:max{group="predictions"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="predictions"}
          or workload:known_problems:max{group="predictions"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="predictions", optional=""}
        labels:
          group: predictions
      - alert: WorkloadRolloutWillDeadlock
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="RolloutWillDeadlock", severity!="none"} or workload:known_problems:max{problem="RolloutWillDeadlock", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadRolloutDeadlocked"}
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: The next rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would not finish.
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem=~'RolloutDeadlocked|RolloutNeedsNode|RolloutWillDeadlock'}" $w -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadrolloutwilldeadlock
      - alert: WorkloadWillNotFit
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="WillNotFit", severity!="none"} or workload:known_problems:max{problem="WillNotFit", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadPortConflict"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would not get all of its pods.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='WillNotFit'}" $w -}}
            As the cluster stands, this release would not run in full. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadwillnotfit
      - alert: WorkloadWillNotFit
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="MayNotFit", severity!="none"} or workload:known_problems:max{problem="MayNotFit", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadPortConflict"}
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would not get all of its pods.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='MayNotFit'}" $w -}}
            As the cluster stands, this release would not run in full. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadwillnotfit
      - alert: WorkloadWillPreempt
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team) (
            workload_problem{problem="WillPreempt", severity!="none"} or workload:known_problems:max{problem="WillPreempt", severity!="none"}
          ))
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would preempt other pods.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='WillPreempt'}" $w -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} would be preempted. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadwillpreempt
  - name: workload-exporter.jobs
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"JobFailed|JobOverdue|JobStalled|JobWaiting|ScheduleMissed"}
          )
        labels:
          group: jobs
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: jobs
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="jobs"}
          or workload:known_problems:max{group="jobs"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="jobs"}
          or workload:known_problems:max{group="jobs"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="jobs", optional=""}
        labels:
          group: jobs
      - alert: WorkloadJobWaiting
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="JobWaiting", severity!="none"} or workload:known_problems:max{problem="JobWaiting", severity!="none"}
          ))
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} is waiting to run.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodsFailing'}" $w -}}
            {{ range printf "max(time()-workload_condition_since_timestamp_seconds{%s,condition='Waiting'})" $w | query }}No pod has run for {{ humanizeDuration .Value | reReplaceAll "( 0h)?( 0m)? [0-9]+s$" "" }}. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadjobwaiting
      - alert: WorkloadJobStalled
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="JobStalled", severity!="none"} or workload:known_problems:max{problem="JobStalled", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadJobWaiting"}
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs, but cannot finish.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='JobStalled'}" $w -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadjobstalled
      - alert: WorkloadJobFailed
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="JobFailed", severity!="none"} or workload:known_problems:max{problem="JobFailed", severity!="none"}
          ))
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has failed{{ if gt $value 1.0 }} {{ printf "%.0f" $value }} times{{ end }}.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='JobFailed'}" $w -}}
            {{ range printf "max(time()-workload_condition_since_timestamp_seconds{%s,condition='Failed'})" $w | query }}Its latest run failed {{ humanizeDuration .Value | reReplaceAll "( 0h)?( 0m)? [0-9]+s$" "" }} ago. {{ end }}{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadjobfailed
      - alert: WorkloadJobOverdue
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="JobOverdue", severity!="none"} or workload:known_problems:max{problem="JobOverdue", severity!="none"}
          ))
        for: 0s
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has run for too long.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='JobOverdue'}" $w -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadjoboverdue
      - alert: WorkloadScheduleMissed
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="ScheduleMissed", severity!="none"} or workload:known_problems:max{problem="ScheduleMissed", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname=~"WorkloadJobWaiting|WorkloadJobStalled|WorkloadJobFailed|WorkloadJobOverdue"}
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} does not run on schedule.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='ScheduleMissed'}" $w -}}
            It has missed its schedule. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadschedulemissed
      # An incident keeps its culprit once the problem has ended, and for five minutes while the workload recovers.
      - record: workload:held_culprits:group
        expr: |-
          (
            workload:culprits:group{group="jobs"} unless on (cluster, namespace, workload_type, workload, problem) workload:known_problems:max{group="jobs"}
            or workload:culprits:group{group="jobs"} and on (cluster, namespace, workload_type, workload, problem, culprit) max_over_time(workload:known_problems:max{group="jobs"}[5m])
          ) and on (cluster, namespace, workload_type, workload, problem) ALERTS{alertname="WorkloadIncident"}
        labels:
          group: jobs
      # A new culprit takes over at once, except from a zone, whose nodes come back one by one.
      - record: workload:culprits:group
        expr: |-
          topk by (cluster, namespace, workload_type, workload, problem) (1, group by (cluster, namespace, workload_type, workload, problem, culprit_kind, culprit) (
            workload:held_culprits:group{group="jobs", culprit_kind="zone"}
            or on (cluster, namespace, workload_type, workload, problem) workload:known_problems:max{group="jobs", culprit!=""}
            or on (cluster, namespace, workload_type, workload, problem) workload:held_culprits:group{group="jobs"}
          ))
        labels:
          group: jobs
      - alert: WorkloadIncident
        expr: |-
          max without (alertname, alertstate) (
            label_replace(ALERTS{alertstate="firing", severity!="info"}, "problem", "$1", "alertname", "Workload(.+)")
          )
          * on (cluster, namespace, workload_type, workload, problem) group_left (culprit_kind, culprit) workload:culprits:group{group="jobs"}
        labels:
          severity: '{{ $labels.severity }}{{/* of an alert about jobs */}}'
        annotations:
          summary: Workloads are failing because of {{ $labels.culprit_kind }} {{ $labels.culprit }}.
          description: |-
            {{ $f := printf "workload_culprit_info{cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,culprit_kind=%+q,culprit=%+q}" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.culprit_kind $labels.culprit -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadincident
  - name: workload-exporter.serving
    rules:
      # One series for each problem, however many replicas report it.
      - record: workload:seen_problems:max
        expr: |-
          max by (cluster, namespace, workload_type, workload, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (
            workload_problem{problem=~"CannotScale|PodStuckTerminating|Unreachable"}
          )
        labels:
          group: serving
      # This comes after the problems, so a scrape that fails between the two is noticed here.
      - record: shard:workload_exporter_unseen:max
        expr: |-
          shard:workload_exporter_expected:max
          unless on (cluster, shard, resource)
          (workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1
        labels:
          group: serving
      # A problem is held while a required resource is unseen, or the optional one on which it rests.
      - record: workload:known_problems:max
        expr: |-
          workload:seen_problems:max{group="serving"}
          or workload:known_problems:max{group="serving"} and on (cluster, shard, resource) shard:workload_exporter_unseen:max{group="serving"}
          or workload:known_problems:max{group="serving"} and on (cluster, shard) shard:workload_exporter_unseen:max{group="serving", optional=""}
        labels:
          group: serving
      - alert: WorkloadUnreachable
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="Unreachable", severity!="none"} or workload:known_problems:max{problem="Unreachable", severity!="none"}
          ))
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs, but no Service leads to it.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='Unreachable'}" $w -}}
            {{ printf "%.0f" $value }} Service{{ if ne $value 1.0 }}s{{ end }} cannot reach it. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadunreachable
      - alert: WorkloadCannotScale
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="CannotScale", severity!="none"} or workload:known_problems:max{problem="CannotScale", severity!="none"}
          ))
          unless on (cluster, namespace, workload_type, workload) ALERTS{alertstate="firing", alertname="WorkloadDown"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} cannot scale with its load.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='CannotScale'}" $w -}}
            {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadcannotscale
      - alert: WorkloadPodStuckTerminating
        expr: |-
          topk by (cluster, namespace, workload_type, workload) (1, max by (cluster, namespace, workload_type, workload, team, severity) (
            workload_problem{problem="PodStuckTerminating", severity!="none"} or workload:known_problems:max{problem="PodStuckTerminating", severity!="none"}
          ))
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: '{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a pod that does not finish terminating.'
          description: |-
            {{ $w := printf "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ $f := printf "workload_finding_info{%s,problem='PodStuckTerminating'}" $w -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} should have gone an hour ago or more. {{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}
          runbook: docs/runbook.md#workloadpodstuckterminating
