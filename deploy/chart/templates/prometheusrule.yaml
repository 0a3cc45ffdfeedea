{{- $values := .Values.prometheusRule }}
{{- if include "workload-exporter.wanted" (list . "PrometheusRule" $values.enabled) }}
{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "files/rules/*.yaml" }}
  {{- range $group := ($.Files.Get $path | fromYaml).groups }}
    {{- $rules := list }}
    {{- range $rule := $group.rules }}
      {{- $changes := get $values.alerts ($rule.alert | default "") | default dict }}
      {{- if $rule.alert }}
        {{- $_ := mergeOverwrite $rule.labels $values.alertLabels (pick $changes "severity") }}
        {{- $_ := mergeOverwrite $rule (pick $changes "for") }}
        {{- with $values.runbookUrl }}
          {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
        {{- end }}
      {{- end }}
      {{- if dig "enabled" true $changes }}
        {{- $rules = append $rules $rule }}
      {{- end }}
    {{- end }}
    {{- if $rules }}
      {{- $groups = append $groups (set $group "rules" $rules) }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "workload-exporter.metadata" . | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
