{{- if include "workload-exporter.wanted" (list . "ServiceMonitor" .Values.serviceMonitor.enabled) }}
{{- $web := .Values.webConfig }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "workload-exporter.metadataWith" (list . .Values.serviceMonitor.labels) | nindent 2 }}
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
      {{- /* The operator rejects a timeout that is longer than the interval. */}}
      {{- $tooLong := and .interval .scrapeTimeout (gt (include "workload-exporter.milliseconds" .scrapeTimeout | int64) (include "workload-exporter.milliseconds" .interval | int64)) }}
      scrapeTimeout: {{ if $tooLong }}{{ .interval }}{{ else }}{{ .scrapeTimeout }}{{ end }}
      {{- if $web.tlsSecretName }}
      scheme: https
      {{- $tls := .tlsConfig | default (dict "serverName" (printf "%s.%s.svc" (include "workload-exporter.name" $) $.Release.Namespace) "ca" (dict "secret" (dict "name" $web.tlsSecretName "key" "ca.crt"))) }}
      {{- with $web.clientCertSecretName }}
      {{- $tls = merge (dict "cert" (dict "secret" (dict "name" . "key" "tls.crt")) "keySecret" (dict "name" . "key" "tls.key")) $tls }}
      {{- end }}
      tlsConfig:
        {{- toYaml $tls | nindent 8 }}
      {{- end }}
      {{- with $web.basicAuthSecretName }}
      basicAuth:
        username: {name: {{ quote . }}, key: username}
        password: {name: {{ quote . }}, key: password}
      {{- end }}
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
