groups:
  - name: workload-exporter.resources
    rules:
      - alert: WorkloadResizeStuck
        expr: |
          count by (cluster, namespace, workload_type, workload) (
            group by (cluster, namespace, workload_type, workload, pod) (workload_pod_resize{state=~"Infeasible|Error"})
            or
            time() - min by (cluster, namespace, workload_type, workload, pod) (workload_pod_resize_start_timestamp_seconds) >= 15 * 60
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has a pod whose in-place resize is stuck."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{ printf "%.0f" $value }} pod{{ if ne $value 1.0 }}s{{ end }} cannot be resized
            {{- with printf "group by (pod, state) (workload_pod_resize{%s,state=~'Infeasible|Error'}) or group by (pod, state) (time() - workload_pod_resize_start_timestamp_seconds{%s} >= 15 * 60)" $w $w | query -}}
              {{- with . | sortByLabel "state" | sortByLabel "pod" | first }}: {{ .Labels.pod }} is {{ .Labels.state }}
                {{- $pod := printf "%s,pod=%q" $w .Labels.pod -}}
                {{- range printf "max by (container, resource) (workload_container_resource_requested{%s})" $pod | query | sortByLabel "resource" | sortByLabel "container" -}}
                  {{- $bytes := eq .Labels.resource "memory" -}}
                  , {{ .Labels.container }} asks for {{ if $bytes }}{{ humanize1024 .Value }}{{ else }}{{ .Value }}{{ end }} {{ .Labels.resource }}
                  {{- range printf "max(workload_container_resource_actual{%s,container=%q,resource=%q})" $pod .Labels.container .Labels.resource | query }} and has {{ if $bytes }}{{ humanize1024 .Value }}{{ else }}{{ .Value }}{{ end }}{{ end -}}
                {{- end }}.
                {{- if eq .Labels.state "Infeasible" }} Its node can never fit that: lower the request, or recreate the pod on a larger node.
                {{- else if eq .Labels.state "Deferred" }} Its node has no room now: move other pods off it, or recreate the pod elsewhere.
                {{- else }} The kubelet cannot apply it: read the pod's PodResizeInProgress condition, then revert the change or recreate the pod.
                {{- end -}}
              {{- end -}}
            {{- end -}}
          runbook: docs/runbook.md#workloadresizestuck

      - alert: WorkloadVolumeClaimOrphaned
        expr: |
          sum by (cluster, namespace, workload_type, workload) (
            max by (cluster, namespace, workload_type, workload, template) (workload_volume_orphaned_bytes)
          ) > 0
        for: 1h
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} has left volume claims behind."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload -}}
            {{- $claims := printf "group by (persistentvolumeclaim) (workload_volume_claim_state{%s,state='Orphaned'})" $w | query | sortByLabel "persistentvolumeclaim" -}}
            {{ humanize1024 $value }}B is held by {{ len $claims }} claim{{ if ne (len $claims) 1 }}s{{ end }} outside its range of ordinals (
            {{- range $i, $claim := $claims }}{{ if lt $i 3 }}{{ if $i }}, {{ end }}{{ .Labels.persistentvolumeclaim }}{{ else if eq $i 3 }}, ...{{ end }}{{ end -}}
            ). If the data is not needed for scaling up again, delete what is left or set persistentVolumeClaimRetentionPolicy.whenScaled to Delete.
          runbook: docs/runbook.md#workloadvolumeclaimorphaned
