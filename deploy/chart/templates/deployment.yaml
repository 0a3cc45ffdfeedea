{{- range $shard := until (int .Values.shards) }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "workload-exporter.name" . }}{{ if $shard }}-shard-{{ $shard }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "workload-exporter.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "workload-exporter.selector" . | nindent 6 }}
      workload-exporter/shard: {{ $shard | quote }}
  template:
    metadata:
      labels:
        {{- toYaml (merge (dict "workload-exporter/shard" (toString $shard)) (include "workload-exporter.labels" . | fromYaml) .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "workload-exporter.name" . }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: exporter
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - serve
            {{- range .Values.topologyKeys }}
            - {{ printf "--topology.key=%s" . | quote }}
            {{- end }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.namespacesDenylist }}
            - --namespaces-denylist={{ join "," . }}
            {{- end }}
            {{- if gt (int .Values.shards) 1 }}
            - --shard={{ $shard }}
            - --total-shards={{ .Values.shards }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 10187
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: metrics
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /-/ready
              port: metrics
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- range $field, $value := dict "affinity" .Values.affinity "imagePullSecrets" .Values.image.pullSecrets "nodeSelector" .Values.nodeSelector "priorityClassName" .Values.priorityClassName "tolerations" .Values.tolerations "topologySpreadConstraints" .Values.topologySpreadConstraints }}
      {{- if $value }}
      {{- toYaml (dict $field $value) | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
{{- end }}
