{{- /* Cluster-wide names take the namespace, so that releases in two namespaces do not collide. */ -}}
{{- $clusterName := printf "%s:%s" .Release.Namespace (include "workload-exporter.name" .) -}}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "workload-exporter.account" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "workload-exporter.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName | quote }}
  labels:
    {{- include "workload-exporter.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, replicationcontrollers, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  {{- $optional := list }}
  {{- range $value, $resource := dict "csiNodes" "csinodes.storage.k8s.io" "events" "events" "horizontalPodAutoscalers" "horizontalpodautoscalers.autoscaling" "podDisruptionBudgets" "poddisruptionbudgets.policy" "priorityClasses" "priorityclasses.scheduling.k8s.io" "resourceQuotas" "resourcequotas" "runtimeClasses" "runtimeclasses.node.k8s.io" "services" "services" }}
    {{- if get $.Values.rbac $value }}{{ $optional = append $optional $resource }}{{ end }}
  {{- end }}
  {{- range concat $optional (include "workload-exporter.customWorkloads" . | fromJson | keys | sortAlpha) }}
  {{- $parts := splitList "." . }}
  - apiGroups: [{{ rest $parts | join "." | quote }}]
    resources: [{{ first $parts }}]
    verbs: [list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $clusterName | quote }}
  labels:
    {{- include "workload-exporter.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $clusterName | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "workload-exporter.account" . }}
    namespace: {{ .Release.Namespace | quote }}
