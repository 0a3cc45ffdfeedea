{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "workload-exporter.name" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Values.dashboards.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- toYaml (merge (include "workload-exporter.labels" $ | fromYaml) $.Values.dashboards.labels) | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  workload-exporter-{{ base $path }}: |
    {{- include "workload-exporter.relabel" (list $ ($.Files.Get $path)) | trim | nindent 4 }}
{{- end }}
{{- end }}
