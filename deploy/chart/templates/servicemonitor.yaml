{{- if include "workload-exporter.wanted" (list . "ServiceMonitor" .Values.serviceMonitor.enabled) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "workload-exporter.metadata" . | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "workload-exporter.selector" . | nindent 6 }}
  endpoints:
    {{- with .Values.serviceMonitor }}
    - port: metrics
      honorLabels: true
      interval: {{ .interval }}
      scrapeTimeout: {{ .scrapeTimeout }}
      relabelings:
        # Otherwise the exporter's own would fill in wherever a series has none.
        - action: labeldrop
          regex: namespace|pod|container
        {{- with .relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .metricRelabelings }}
      metricRelabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
