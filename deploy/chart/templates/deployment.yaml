{{- $web := .Values.webConfig }}
{{- $secrets := dict }}
{{- with $web.secretName }}{{ $_ := set $secrets "web" . }}{{ end }}
{{- with $web.tlsSecretName }}{{ $_ := set $secrets "tls" . }}{{ end }}
{{- if and (not $web.secretName) (or $web.tlsSecretName $web.basicAuthSecretName $web.clientCertSecretName) }}
{{- fail "webConfig.secretName must name the Secret with web-config.yaml, or the exporter would use neither TLS nor authentication" }}
{{- end }}
{{- if and $web.clientCertSecretName (not $web.tlsSecretName) }}
{{- fail "webConfig.clientCertSecretName needs webConfig.tlsSecretName" }}
{{- end }}
{{- /* Authentication covers the health routes too, and a probe can take no credentials from a Secret. */}}
{{- $probesLockedOut := and $web.secretName (or (not $web.tlsSecretName) $web.basicAuthSecretName $web.clientCertSecretName) }}
{{- range $shard := until (int .Values.shards) }}
{{- with $ }}
{{- $shardLabels := set (include "workload-exporter.selector" . | fromYaml) "workload-exporter/shard" (toString $shard) }}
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
  {{- if gt (int .Values.replicas) 1 }}
  # Another copy answers meanwhile, so a rollout needs no spare room.
  strategy:
    rollingUpdate:
      maxUnavailable: 1
  {{- end }}
  {{- if $probesLockedOut }}
  # The port opens before the first sync is over. The old pod stays for this long.
  minReadySeconds: 30
  {{- end }}
  selector:
    matchLabels:
      {{- toYaml $shardLabels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- toYaml (merge (dict "workload-exporter/shard" (toString $shard)) (include "workload-exporter.labels" . | fromYaml) .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "workload-exporter.account" . }}
      automountServiceAccountToken: true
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
            {{- range .Values.teamKeys }}
            - {{ printf "--team.key=%s" . | quote }}
            {{- end }}
            {{- range .Values.groupKeys }}
            - {{ printf "--group.key=%s" . | quote }}
            {{- end }}
            {{- if .Values.nodesFixed }}
            - --nodes.fixed
            {{- end }}
            {{- range $resource, $path := include "workload-exporter.customWorkloads" . | fromJson }}
            - --custom-workload={{ $resource }}={{ $path }}
            {{- end }}
            {{- if $web.secretName }}
            - --web.config.file=/etc/workload-exporter/web/web-config.yaml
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
          {{- range $probe, $path := dict "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
          {{ $probe }}:
            {{- if $probesLockedOut }}
            tcpSocket:
              port: metrics
            {{- else }}
            httpGet:
              path: {{ $path }}
              port: metrics
              {{- if $web.tlsSecretName }}
              scheme: HTTPS
              {{- end }}
            {{- end }}
            timeoutSeconds: 5
            {{- if eq $probe "livenessProbe" }}
            # A busy node may starve it for a while, and a restart would cost it a full list and what it has seen.
            failureThreshold: 12
            {{- end }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- with $secrets }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - name: {{ $name }}
              mountPath: /etc/workload-exporter/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        {{- range $name, $secret := . }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote $secret }}
        {{- end }}
      {{- end }}
      {{- $affinity := include "workload-exporter.affinity" (list . $shardLabels) | fromJson }}
      {{- range $field, $value := dict "affinity" $affinity "imagePullSecrets" .Values.image.pullSecrets "nodeSelector" .Values.nodeSelector "priorityClassName" .Values.priorityClassName "tolerations" .Values.tolerations "topologySpreadConstraints" .Values.topologySpreadConstraints }}
      {{- if $value }}
      {{- toYaml (dict $field $value) | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
{{- end }}
