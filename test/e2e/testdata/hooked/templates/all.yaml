apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {pool: {{ .Release.Namespace }}}
      containers: [{name: app, image: "registry.example/app:{{ .Values.tag }}", resources: {requests: {cpu: "1"}}}]
{{- range $hook, $cpu := dict "pre-install" "2" "pre-upgrade" .Values.hookCPU "post-install" "500m" "pre-delete" "50" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $hook }}
  annotations: {helm.sh/hook: {{ $hook }}}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: {{ $.Release.Namespace }}}
      containers: [{name: app, image: "registry.example/app:done", args: [{{ $.Values.tag }}], resources: {requests: {cpu: {{ $cpu | quote }}}}}]
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: test
  annotations: {helm.sh/hook: test}
spec:
  containers: [{name: app, image: "registry.example/app:done"}]
