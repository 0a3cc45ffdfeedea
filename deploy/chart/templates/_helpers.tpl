{{/* Short enough to take a suffix. */}}
{{- define "workload-exporter.name" -}}
{{- $app := include "workload-exporter.app" . -}}
{{- .Values.fullnameOverride | default (ternary .Release.Name (printf "%s-%s" .Release.Name $app) (contains $app .Release.Name)) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "workload-exporter.app" -}}
{{- .Values.nameOverride | default "workload-exporter" -}}
{{- end -}}

{{- define "workload-exporter.account" -}}
{{- $account := .Values.serviceAccount -}}
{{- if and (not $account.create) (not $account.name) -}}
{{- fail "serviceAccount.name must be set when serviceAccount.create is false, or every pod of the default account would get the exporter's role" -}}
{{- end -}}
{{- $account.name | default (include "workload-exporter.name" .) | quote -}}
{{- end -}}

{{- define "workload-exporter.selector" -}}
app.kubernetes.io/name: {{ include "workload-exporter.app" . | quote }}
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

{{/* Takes the root and some more labels, which outrank extraLabels. */}}
{{- define "workload-exporter.metadataWith" -}}
{{- $root := index . 0 -}}
{{- $metadata := include "workload-exporter.metadata" $root | fromYaml -}}
{{- toYaml (set $metadata "labels" (merge (include "workload-exporter.selector" $root | fromYaml) (index . 1 | default dict) $metadata.labels)) -}}
{{- end -}}

{{/* Takes the root, a kind of the operator's and its "enabled" value. Gives "true" or nothing. */}}
{{- define "workload-exporter.wanted" -}}
{{- $versions := (index . 0).Capabilities.APIVersions -}}
{{- $served := or ($versions.Has (printf "monitoring.coreos.com/v1/%s" (index . 1))) (and ($versions.Has "monitoring.coreos.com/v1") (not ($versions.Has "v1/Pod"))) -}}
{{- $enabled := toString (index . 2) -}}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") $served) }}true{{ end -}}
{{- end -}}

{{/*
Takes the root and rules or a dashboard, and puts clusterLabel wherever cluster is a label.
Prose has a space before the word, a record's name begins with "cluster:workload", and the dashboards' variable keeps its name.
*/}}
{{- define "workload-exporter.relabel" -}}
{{- $label := required "clusterLabel is not set. To upgrade, use --reset-then-reuse-values, not --reuse-values." (index . 0).Values.clusterLabel -}}
{{- if has $label (splitList " " "alertname alertstate culprit culprit_kind group namespace optional problem resource severity shard team topology_key workload workload_type") -}}
{{- fail (printf "clusterLabel: the rules use the label %s for something else" $label) -}}
{{- end -}}
{{- $variable := `"name": "cluster"` -}}
{{- range $i, $part := splitList $variable (index . 1) -}}
{{- if $i }}{{ $variable }}{{ end -}}
{{- regexReplaceAll `([({".]|, )cluster([,)=}"\\ ]|:percentencode)` $part (printf "${1}%s${2}" $label) -}}
{{- end -}}
{{- end -}}

{{/* Takes the rule groups, in which an alert comes after those that hold it back. */}}
{{- define "workload-exporter.checkWaits" -}}
{{- $waits := dict -}}
{{- $tooShort := list -}}
{{- range . -}}
  {{- range $rule := .rules -}}
    {{- if $rule.alert -}}
      {{- $_ := set $waits $rule.alert $rule.for -}}
      {{- $holders := regexFind `unless on \([^)]*\) ALERTS\{[^}]*` $rule.expr | regexFind `Workload[A-Za-z|]+` -}}
      {{- range $holder, $wait := $waits -}}
        {{- if and (has $holder (splitList "|" $holders)) (lt (include "workload-exporter.milliseconds" $rule.for | int64) (include "workload-exporter.milliseconds" $wait | int64)) -}}
          {{- $tooShort = append $tooShort (printf "%s (%s) waits less than %s (%s)" $rule.alert $rule.for $holder $wait) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $tooShort -}}
{{- fail (printf "prometheusRule.alerts: an alert must wait at least as long as one that holds it back, or both notify of one fault: %s" (uniq . | join ", ")) -}}
{{- end -}}
{{- end -}}

{{/* Takes a Prometheus duration such as 1m30s. */}}
{{- define "workload-exporter.milliseconds" -}}
{{- $units := dict "ms" 1 "s" 1000 "m" 60000 "h" 3600000 "d" 86400000 "w" 604800000 "y" 31536000000 -}}
{{- $total := 0 -}}
{{- range regexFindAll "[0-9]+[a-z]+" . -1 -}}
{{- $total = add $total (mul (atoi (regexFind "[0-9]+" .)) (get $units (regexFind "[a-z]+" .))) -}}
{{- end -}}
{{- $total -}}
{{- end -}}

{{/* Gives a JSON map from RESOURCE.GROUP to the path of its replica count. Each kind is the one that owns the pods or ReplicaSets. */}}
{{- define "workload-exporter.customWorkloads" -}}
{{- $values := .Values.customWorkloads -}}
{{- $paths := dict -}}
{{- if $values.argoRollouts }}{{ $_ := set $paths "rollouts.argoproj.io" ".spec.replicas" }}{{ end -}}
{{- if $values.cloudNativePG }}{{ $_ := set $paths "clusters.postgresql.cnpg.io" ".spec.instances" }}{{ end -}}
{{- /* The exporter counts this list. The number in .status.pods drops to 0 when Strimzi cannot create a pod. */ -}}
{{- if $values.strimzi }}{{ $_ := set $paths "strimzipodsets.core.strimzi.io" ".spec.pods" }}{{ end -}}
{{- if $values.openKruise -}}
{{- $_ := set $paths "clonesets.apps.kruise.io" ".spec.replicas" -}}
{{- $_ := set $paths "statefulsets.apps.kruise.io" ".spec.replicas" -}}
{{- $_ := set $paths "daemonsets.apps.kruise.io" ".status.desiredNumberScheduled" -}}
{{- end -}}
{{- range $values.extra }}{{ $_ := set $paths .resource .replicasPath }}{{ end -}}
{{- toJson $paths -}}
{{- end -}}

{{/*
Takes the root and a shard's pod labels. Gives the pod's affinity, with the default spreading unless the values have their own.
Preferred anti-affinity never leaves a pod unplaced. Unlike a spread constraint, it also works where nodes lack one of the keys.
*/}}
{{- define "workload-exporter.affinity" -}}
{{- $root := index . 0 -}}
{{- $values := $root.Values -}}
{{- $affinity := deepCopy ($values.affinity | default dict) -}}
{{- if and (gt (int $values.replicas) 1) $values.spread (not $affinity.podAntiAffinity) (not $values.topologySpreadConstraints) -}}
  {{- $terms := list -}}
  {{- range prepend $values.topologyKeys "kubernetes.io/hostname" | uniq -}}
    {{- $term := dict "topologyKey" . "labelSelector" (dict "matchLabels" (index $ 1)) -}}
    {{- /* Otherwise the pods that a rollout is about to remove would push the new ones together. */ -}}
    {{- if semverCompare ">=1.31-0" $root.Capabilities.KubeVersion.Version }}{{ $_ := set $term "matchLabelKeys" (list "pod-template-hash") }}{{ end -}}
    {{- $terms = append $terms (dict "weight" 100 "podAffinityTerm" $term) -}}
  {{- end -}}
  {{- $_ := set $affinity "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" $terms) -}}
{{- end -}}
{{- toJson $affinity -}}
{{- end -}}

{{/* Gives a template for Prometheus to expand. An alert has no shard label, but the problems of its namespace do. */}}
{{- define "workload-exporter.explainUrl" -}}
{{- $address := trimSuffix "/" .Values.prometheusRule.exporterUrl -}}
{{- $shard := `{{ with query (printf "workload:known_problems:max{namespace=%q}" $labels.namespace) }}{{ or (first .).Labels.shard 0 }}{{ else }}0{{ end }}` -}}
{{- replace "{shard}" $shard $address -}}
{{- `/{{ if $labels.workload_type }}explain/{{ $labels.namespace }}/{{ urlquery $labels.workload_type }}/{{ urlquery $labels.workload }}{{ end }}` -}}
{{- end -}}

{{/* Gives a template for Prometheus to expand. An alert about the exporter has no workload, and opens the Overview. */}}
{{- define "workload-exporter.dashboardPath" -}}
{{- `/d/workload-exporter-{{ if $labels.workload_type }}workload` -}}
{{- `?var-namespace={{ urlquery $labels.namespace }}&var-workload_type={{ urlquery $labels.workload_type }}&var-workload={{ urlquery $labels.workload }}&` -}}
{{- printf `{{ else }}overview?{{ end }}var-cluster={{ or $labels.%s "$__all" | urlquery }}` .Values.clusterLabel -}}
{{- end -}}
