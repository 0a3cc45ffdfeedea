{{- $values := .Values.prometheusRule }}
{{- $wanted := include "workload-exporter.wanted" (list . "PrometheusRule" $values.enabled) }}
{{- if or $wanted $values.alerts }}
{{- range list .Values.clusterLabel "namespace" "workload_type" "workload" "topology_key" | compact }}
  {{- if hasKey $values.alertLabels . }}
    {{- fail (printf "prometheusRule.alertLabels: the rules find their own alerts by the label %s, so it must come from the series. Name a cluster in serviceMonitor.relabelings or in Prometheus's external labels." .) }}
  {{- end }}
{{- end }}
{{- with omit (get $values.alerts "WorkloadIncident" | default dict) "enabled" }}
  {{- fail "prometheusRule.alerts.WorkloadIncident: only enabled can be set, since it takes its wait and its severity from the alert that it repeats" }}
{{- end }}
{{- if and $values.exporterUrl (gt (int .Values.shards) 1) (not (contains "{shard}" $values.exporterUrl)) }}
  {{- fail "prometheusRule.exporterUrl must have {shard} in it, since each shard serves the pages of its own namespaces" }}
{{- end }}
{{- $groups := list }}
{{- $unknown := keys ($values.alerts | default dict) }}
{{- range $path, $_ := .Files.Glob "files/rules/*.yaml" }}
  {{- range $group := (include "workload-exporter.relabel" (list $ ($.Files.Get $path)) | fromYaml).groups }}
    {{- $rules := list }}
    {{- range $rule := $group.rules }}
      {{- $changes := get $values.alerts ($rule.alert | default "") | default dict }}
      {{- if $rule.alert }}
        {{- $unknown = without $unknown $rule.alert }}
        {{- /* An incident has the labels of the alert that it repeats. */}}
        {{- range $name, $value := ternary dict (merge (pick $changes "severity") $values.alertLabels) (eq $rule.alert "WorkloadIncident") }}
          {{- /* A workload's own team and max-severity still count. No cap is lower than info. */}}
          {{- $capped := and (eq $name "severity") (ne $value "info") (contains "$labels.severity" $rule.labels.severity) }}
          {{- if and (or $capped (and (eq $name "team") $.Values.teamKeys)) (not (contains "{{" $value)) }}
            {{- $value = printf "{{ or $labels.%s %q }}" $name $value }}
          {{- end }}
          {{- $_ := set $rule.labels $name $value }}
        {{- end }}
        {{- $_ := mergeOverwrite $rule (pick $changes "for") }}
        {{- with $values.exporterUrl }}
          {{- $_ := set $rule.annotations "explain_url" (include "workload-exporter.explainUrl" $) }}
          {{- $_ := set $rule.annotations "runbook_url" (printf "%s/runbook#%s" (trimSuffix "/" . | replace "{shard}" "0") (lower $rule.alert)) }}
        {{- end }}
        {{- with $values.runbookUrl }}
          {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
        {{- end }}
        {{- with $values.grafanaUrl }}
          {{- $_ := set $rule.annotations "dashboard_url" (print (trimSuffix "/" .) (include "workload-exporter.dashboardPath" $)) }}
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
{{- with $unknown }}
  {{- fail (printf "prometheusRule.alerts: there is no alert named %s" (sortAlpha . | join " or ")) }}
{{- end }}
{{- include "workload-exporter.checkWaits" $groups }}
{{- if $wanted }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "workload-exporter.metadataWith" (list . $values.labels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
