{{/* Short enough to take a suffix. */}}
{{- define "workload-exporter.name" -}}
{{- ternary .Release.Name (printf "%s-workload-exporter" .Release.Name) (contains "workload-exporter" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "workload-exporter.selector" -}}
app.kubernetes.io/name: workload-exporter
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "workload-exporter.labels" -}}
{{- toYaml (merge (include "workload-exporter.selector" . | fromYaml) .Values.extraLabels) -}}
{{- end -}}

{{- define "workload-exporter.metadata" -}}
name: {{ include "workload-exporter.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "workload-exporter.labels" . | nindent 2 }}
{{- end -}}

{{/* Takes the root, a kind of the operator's and its "enabled" value. Gives "true" or nothing. */}}
{{- define "workload-exporter.wanted" -}}
{{- $versions := (index . 0).Capabilities.APIVersions -}}
{{- $served := or ($versions.Has (printf "monitoring.coreos.com/v1/%s" (index . 1))) (and ($versions.Has "monitoring.coreos.com/v1") (not ($versions.Has "v1/Pod"))) -}}
{{- $enabled := toString (index . 2) -}}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") $served) }}true{{ end -}}
{{- end -}}
