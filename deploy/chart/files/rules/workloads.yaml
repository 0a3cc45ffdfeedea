# Every expression aggregates with "max by" before it joins, so that it holds with
# several exporter replicas and with or without a cluster label.
#
# Order matters: an alert that yields to another comes after it, and waits at least as long.
groups:
  - name: workload-exporter.workloads
    rules:
      - alert: WorkloadDown
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_replicas_desired) > 0
          and
          max by (cluster, namespace, workload_type, workload) (workload_replicas_available) == 0
          and
          (
            max by (cluster, namespace, workload_type, workload) (workload_condition{condition="Failed"}) == 1
            or
            max by (cluster, namespace, workload_type, workload) (workload_unavailable_pods{cause=~"ImagePull|ConfigError|CrashLoop|NodeNotReady"}) > 0
          )
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has no available pod."
          description: &cause-and-remedy |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- $isJob := match "^(cron)?job$" $labels.workload_type -}}
            {{- $condition := "Failed" -}}
            {{- if $isJob -}}
              {{- $condition = "Waiting" -}}
              {{- range printf "time() - max(workload_condition_since_timestamp_seconds{%s,condition='Waiting'})" $w | query }}No pod has run for {{ printf "%.0f" .Value | humanizeDuration }}{{ end -}}
            {{- else -}}
              {{- $pods := printf "max(workload_replicas_available{%s}) or vector(0)" $w | query | first | value -}}
              {{- printf "%.0f" $pods -}}
              {{- range printf "max(workload_replicas_desired{%s})" $w | query }} of {{ printf "%.0f" .Value }}{{ $pods = .Value }}{{ end }} pod{{ if ne $pods 1.0 }}s{{ end }} available
              {{- range printf "max(workload_replicas_outdated{%s}) > 0" $w | query }}, {{ printf "%.0f" .Value }} outdated{{ end -}}
            {{- end -}}
            {{- range $i, $pods := printf "max by (cause) (workload_unavailable_pods{%s})" $w | query | sortByLabel "cause" -}}
              {{ if $i }},{{ else }}; unavailable:{{ end }} {{ printf "%.0f" $pods.Value }} {{ $pods.Labels.cause }}
            {{- end -}}
            {{- $cause := "" -}}
            {{- $most := 0.0 -}}
            {{- range printf "max by (cause) (workload_unavailable_pods{%s,cause!~'Starting|Terminating|SchedulingGated'})" $w | query | sortByLabel "cause" -}}
              {{- if gt .Value $most }}{{ $cause = .Labels.cause }}{{ $most = .Value }}{{ end -}}
            {{- end -}}
            {{- range printf "max by (reason) (workload_condition_reason{%s,condition=%q})" $w $condition | query | sortByLabel "reason" }}{{ $cause = .Labels.reason }}{{ end -}}
            . {{ with $cause }}{{ . }}: {{ end -}}
            {{- if eq $cause "ImagePull" }}correct the image name, tag or pull secret, or roll back.
            {{- else if eq $cause "ConfigError" }}a container cannot be created; restore the ConfigMap, Secret or setting that the pod's events name.
            {{- else if eq $cause "CrashLoop" }}read why it exits with "kubectl logs --previous", then fix that or roll back.
            {{- else if eq $cause "NotReady" }}the pods run but are not ready; check the readiness probe and what it depends on.
            {{- else if eq $cause "Starting" }}the pods do not start; look in their events for a volume, network or init container that hangs.
            {{- else if eq $cause "NodeNotReady" }}repair the node, or delete it so that its pods are replaced.
            {{- else if eq $cause "Terminating" }}pods have outlived their grace period; check their finalizers and their node.
            {{- else if eq $cause "InsufficientResources" }}no node has room; add nodes or lower the requests.
            {{- else if eq $cause "NoEligibleNode" }}selector, affinity, taints and cordons leave no node; relax one or add a matching node.
            {{- else if eq $cause "PortConflict" }}its host port is taken on every eligible node; change the port, move the holder or add nodes.
            {{- else if eq $cause "AntiAffinity" }}anti-affinity leaves no node; add nodes or domains, or make the rule preferred.
            {{- else if eq $cause "Affinity" }}no node has the pods that it must run beside; start those or relax its pod affinity.
            {{- else if eq $cause "TopologySpread" }}its spread constraint leaves no node; add capacity in the emptiest domain, or relax maxSkew or minDomains.
            {{- else if eq $cause "VolumeUnbound" }}a claim is missing or has no volume; check it and its provisioner with "kubectl describe pvc".
            {{- else if eq $cause "VolumeStranded" }}no node can reach its volume; bring back a node that can, or replace the claim.
            {{- else if eq $cause "VolumeConflict" }}no usable node can attach its volume; uncordon or free a node in the volume's zone.
            {{- else if eq $cause "Unschedulable" }}read the scheduler's message with "kubectl describe pod".
            {{- else if eq $cause "SchedulingGated" }}ask the controller that set the pods' scheduling gates why it holds them.
            {{- else if eq $cause "NeedsPodDeletion" }}it waits on a broken pod of a template that has been replaced; delete that pod.
            {{- else if eq $cause "PodsNotCreated" }}look in the controller's events for a quota, admission policy or missing service account.
            {{- else if eq $cause "NotObserved" }}its controller has not seen the new spec; check kube-controller-manager.
            {{- else }}Find the cause with "kubectl describe pod".
            {{- end -}}
          runbook: docs/runbook.md#workloaddown

      - alert: WorkloadRolloutDeadlocked
        expr: max by (cluster, namespace, workload_type, workload) (workload_rollout_deadlock) == 1
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} cannot finish."
          description: &deadlock |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- $causes := printf "max by (cause) (workload_rollout_deadlock{%s}) == 1" $w | query -}}
            {{- if not $causes }}{{ $causes = printf "max by (cause) (workload_rollout_deadlock_predicted{%s}) == 1" $w | query }}{{ end -}}
            {{- $by := "anti-affinity" -}}
            {{- $cause := "AntiAffinity" -}}
            {{- range $causes }}{{ if eq .Labels.cause "PortConflict" }}{{ $by = "a host port" }}{{ $cause = .Labels.cause }}{{ end }}{{ end -}}
            {{- if eq $labels.workload_type "daemonset" -}}
              A new pod must start beside the old one, but they exclude each other by {{ $by }} ({{ $cause }}). Set maxSurge to 0 and maxUnavailable to 1 or more.
            {{- else -}}
              {{- $slots := 0.0 -}}
              {{- range printf "min(workload_rollout_slots{%s,cause=%q})" $w $cause | query }}{{ $slots = .Value }}{{ end -}}
              Its pods exclude each other by {{ $by }} ({{ $cause }}), which leaves {{ printf "%.0f" $slots }} slot{{ if ne $slots 1.0 }}s{{ end }}
              {{- range printf "max(workload_replicas_desired{%s})" $w | query }} for {{ printf "%.0f" .Value }} replica{{ if ne .Value 1.0 }}s{{ end }}{{ end }}
              {{- range printf "topk(1, max by (port, holder_namespace, holder_workload) (workload_port_conflict_nodes{%s} unless workload_port_conflict_nodes{%s,holder_namespace=%q,holder_workload=%q}))" $w $w $labels.namespace $labels.workload | query -}}
                ; {{ .Labels.holder_namespace }}/{{ .Labels.holder_workload }} holds port {{ .Labels.port }} on {{ printf "%.0f" .Value }} more
              {{- end }}.
              {{- if eq $slots 0.0 }} No node can take a new pod, so raising maxUnavailable or maxSurge would not help: uncordon, free or add a node, or correct the selector.
              {{- else }} Set maxUnavailable to {{ range printf "max(workload_rollout_required_max_unavailable{%s})" $w | query }}{{ printf "%.0f" .Value }} or more{{ else }}a higher number{{ end }}, or add nodes; maxSurge cannot help.
              {{- end -}}
            {{- end -}}
          runbook: docs/runbook.md#workloadrolloutdeadlocked

      - alert: WorkloadRolloutWillDeadlock
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_rollout_deadlock_predicted) == 1
          unless on (cluster, namespace, workload_type, workload)
          ALERTS{alertstate="firing", alertname="WorkloadRolloutDeadlocked"}
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: "The next rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} would not finish."
          description: *deadlock
          runbook: docs/runbook.md#workloadrolloutwilldeadlock

      - alert: WorkloadPortConflict
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_port_conflict_pending_pods) > 0
          unless on (cluster, namespace, workload_type, workload)
          ALERTS{alertstate="firing", alertname="WorkloadRolloutDeadlocked"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has pods that cannot get their host port."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- $holders := printf "sort_desc(max by (port, protocol, holder_namespace, holder_workload_type, holder_workload) (workload_port_conflict_nodes{%s}))" $w | query -}}
            {{- $others := false -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} cannot be placed
            {{- range $i, $held := $holders -}}
              {{- $itself := and (eq .Labels.holder_namespace $labels.namespace) (eq .Labels.holder_workload_type $labels.workload_type) (eq .Labels.holder_workload $labels.workload) -}}
              {{- if not $itself }}{{ $others = true }}{{ end -}}
              {{- if lt $i 5 -}}
                {{ if $i }};{{ else }}:{{ end }} port {{ .Labels.port }}/{{ .Labels.protocol }} is held by {{ .Labels.holder_workload_type }} {{ .Labels.holder_namespace }}/{{ .Labels.holder_workload }}{{ if $itself }} itself{{ end }} on {{ printf "%.0f" .Value }} node{{ if ne .Value 1.0 }}s{{ end }}
              {{- else if eq $i 5 }}; and more, {{ len $holders }} holders in all
              {{- end -}}
            {{- end -}}
            . {{ if $others }}Change one of the ports, or keep the two on different nodes.{{ else }}Each pod needs a node of its own: add nodes or lower the replicas.{{ end -}}
          runbook: docs/runbook.md#workloadportconflict

      - alert: WorkloadVolumeClaimUnusable
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_volume_claims{state=~"Missing|Lost|Stranded|Terminating"}) > 0
          or
          (
            max by (cluster, namespace, workload_type, workload) (workload_volume_claims{state="Pending"}) > 0
            and
            max by (cluster, namespace, workload_type, workload) (workload_condition{condition="Failed"}) == 1
          )
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a volume claim that it cannot use."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- range $i, $state := printf "count by (state) (group by (state, persistentvolumeclaim) (workload_volume_claim_state{%s,state=~'Missing|Lost|Stranded|Terminating|Pending'}))" $w | query | sortByLabel "state" -}}
              {{ if $i }} {{ end }}{{ printf "%.0f" .Value }} claim{{ if ne .Value 1.0 }}s are{{ else }} is{{ end }} {{ .Labels.state }} (
              {{- range $j, $claim := printf "group by (persistentvolumeclaim) (workload_volume_claim_state{%s,state=%q})" $w .Labels.state | query | sortByLabel "persistentvolumeclaim" -}}
                {{ if lt $j 3 }}{{ if $j }}, {{ end }}{{ .Labels.persistentvolumeclaim }}{{ else if eq $j 3 }}, ...{{ end }}
              {{- end }}):
              {{- if eq .Labels.state "Pending" }} check the StorageClass and its provisioner with "kubectl describe pvc".
              {{- else if eq .Labels.state "Stranded" }} no node can reach the volume; bring back one that can, or give up the data by deleting claim and pod.
              {{- else if eq .Labels.state "Lost" }} the volume is gone; restore it, or delete claim and pod to start empty.
              {{- else if eq .Labels.state "Missing" }} restore the claim, or delete the pod so that an empty one is made.
              {{- else }} it goes as soon as its pod does; save the data or set the volume's reclaim policy to Retain first.
              {{- end -}}
            {{- else -}}
              A claim cannot be used; find it with "kubectl get pvc".
            {{- end -}}
          runbook: docs/runbook.md#workloadvolumeclaimunusable

      - alert: WorkloadRolloutFailed
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_condition{condition="Failed"}) == 1
          and
          max by (cluster, namespace, workload_type, workload) (workload_replicas_outdated) > 0
          unless on (cluster, namespace, workload_type, workload)
          ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadPortConflict|WorkloadRolloutDeadlocked|WorkloadVolumeClaimUnusable"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The rollout of {{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has passed its deadline."
          description: *cause-and-remedy
          runbook: docs/runbook.md#workloadrolloutfailed

      - alert: WorkloadDegraded
        expr: |
          max by (cluster, namespace, workload_type, workload) (workload_condition{condition="Failed"}) == 1
          and
          max by (cluster, namespace, workload_type, workload) (workload_condition{condition="Operational"}) == 0
          and
          max by (cluster, namespace, workload_type, workload) (workload_replicas_outdated) == 0
          unless on (cluster, namespace, workload_type, workload)
          workload_condition_reason{workload_type="daemonset", condition="Failed", reason="NodeNotReady"}
          unless on (cluster, namespace, workload_type, workload)
          ALERTS{alertstate="firing", alertname=~"WorkloadDown|WorkloadPortConflict|WorkloadRolloutDeadlocked|WorkloadVolumeClaimUnusable"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has been short of pods for longer than its deadline."
          description: *cause-and-remedy
          runbook: docs/runbook.md#workloaddegraded

      - alert: WorkloadPodsUnavailable
        expr: |
          max by (cluster, namespace, workload_type, workload) (
            workload_unavailable_pods{
              workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|job|cronjob",
              cause!~"Starting|Terminating|SchedulingGated|PortConflict"
            }
          ) > 0
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has unavailable pods."
          description: *cause-and-remedy
          runbook: docs/runbook.md#workloadpodsunavailable

      - alert: WorkloadJobWaiting
        expr: |
          time() - max by (cluster, namespace, workload_type, workload) (workload_condition_since_timestamp_seconds{condition="Waiting"}) >= 15 * 60
          unless on (cluster, namespace, workload_type, workload)
          workload_condition_reason{condition="Waiting", reason="SchedulingGated"}
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} is waiting to run."
          description: *cause-and-remedy
          runbook: docs/runbook.md#workloadjobwaiting

      - alert: WorkloadJobFailed
        expr: |
          (
            max by (cluster, namespace, workload_type, workload) (workload_condition{workload_type="cronjob", condition="Failed"}) == 1
            unless
            max by (cluster, namespace, workload_type, workload) (workload_condition{workload_type="cronjob", condition="Suspended"}) == 1
          )
          or
          time() - max by (cluster, namespace, workload_type, workload) (workload_condition_since_timestamp_seconds{workload_type="job", condition="Failed"}) < 24 * 3600
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has failed."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- $reason := "" -}}
            {{- range printf "max by (reason) (workload_condition_reason{%s,condition='Failed'})" $w | query | sortByLabel "reason" }}{{ $reason = .Labels.reason }}{{ end -}}
            {{ if eq $labels.workload_type "cronjob" }}Its latest run{{ else }}It{{ end }} failed
            {{- range printf "time() - max(workload_condition_since_timestamp_seconds{%s,condition='Failed'}) >= 0" $w | query }} {{ printf "%.0f" .Value | humanizeDuration }} ago{{ end }}
            {{- with $reason }} ({{ . }}){{ end }}.
            {{- if eq $reason "DeadlineExceeded" }} Find out what slowed it, or raise activeDeadlineSeconds,{{ else }} Read the failed pod's log, fix the cause,{{ end }}
            {{- if eq $labels.workload_type "cronjob" }} and run it again with "kubectl create job --from=cronjob/{{ $labels.workload }}".{{ else }} then delete the Job and create it again.{{ end -}}
          runbook: docs/runbook.md#workloadjobfailed

      - alert: WorkloadDisruptedAcrossDomains
        expr: |
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_disrupted_domains)
          > on (cluster, namespace, workload_type, workload) group_left ()
          max by (cluster, namespace, workload_type, workload) (workload_topology_max_disrupted_domains)
          unless on (cluster, namespace, workload_type, workload)
          ALERTS{alertstate="firing", alertname="WorkloadDown"}
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} is disrupted in too many failure domains at once."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            It has unready or terminating pods in {{ printf "%.0f" $value }} of its {{ $labels.topology_key }} domains
            {{- range printf "max(workload_topology_max_disrupted_domains{%s})" $w | query }}, and tolerates {{ printf "%.0f" .Value }}{{ end }}
            {{- range $i, $pods := printf "max by (cause) (workload_unavailable_pods{%s})" $w | query | sortByLabel "cause" -}}
              {{ if $i }},{{ else }}; unavailable:{{ end }} {{ printf "%.0f" .Value }} {{ .Labels.cause }}
            {{- end }}. Pause drains and rollouts, and restore one domain's pods before touching the next.
          runbook: docs/runbook.md#workloaddisruptedacrossdomains
