image:
  # No image is published. Build one with `make image IMAGE=...` and name it here.
  repository: workload-exporter
  # Defaults to the chart's appVersion.
  tag: ""
  # Overrides the tag: sha256:...
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The objects are named RELEASE-workload-exporter. The first replaces the last part and the app's label, and the second the whole name.
nameOverride: ""
fullnameOverride: ""

serviceAccount:
  # With false, name an account that exists. The chart binds its role to it either way.
  create: true
  name: ""
  annotations: {}

# Copies of each shard. The rules and dashboards count them once.
replicas: 1
# Deployments that split the series between them. Each still watches the whole cluster.
shards: 1

# The request fits 30,000 pods in 3,000 workloads. The limit fits 150,000 pods in 15,000 Deployments, but only 60,000 in Deployments of two.
# docs/reference/performance.md has the rule.
resources:
  requests:
    cpu: 20m
    memory: 128Mi
  limits:
    memory: 512Mi

# Node labels that name failure domains.
topologyKeys:
  - topology.kubernetes.io/zone
# Report only these namespaces, or all but those. Ports and resources held anywhere still count.
namespaces: []
namespacesDenylist: []
# Labels whose value becomes an alert's team label. The workload's count first, then its pods', then its namespace's.
teamKeys: []
# Labels of pods whose value names a group of workloads. Giving any replaces the exporter's defaults; see docs/reference/workloads.md.
groupKeys: []
# The cluster cannot add nodes, so also predict the trouble that more nodes would mend.
nodesFixed: false
extraArgs: []

# Kinds that the role may list and watch. Without one, the exporter leaves out only what needs it.
rbac:
  csiNodes: true
  events: true
  horizontalPodAutoscalers: true
  podDisruptionBudgets: true
  priorityClasses: true
  resourceQuotas: true
  runtimeClasses: true
  services: true

# Custom kinds to read for their replica counts, so that missing pods are seen. Each adds its kinds to the role.
# One whose operator is not installed costs a request a minute.
customWorkloads:
  argoRollouts: true
  cloudNativePG: true
  strimzi: true
  openKruise: true
  # Other kinds that own pods or ReplicaSets, for example:
  #   - {resource: caches.example.com, replicasPath: .spec.size}
  extra: []

# TLS and authentication. Each value names a Secret in the release's namespace; docs/reference/install.md has an example.
webConfig:
  # Holds web-config.yaml, the exporter's --web.config.file. It is mounted at /etc/workload-exporter/web.
  secretName: ""
  # Set the next three to match that file.
  # Holds tls.crt, tls.key and ca.crt. It is mounted at /etc/workload-exporter/tls.
  tlsSecretName: ""
  # Holds the username and password that Prometheus sends.
  basicAuthSecretName: ""
  # Holds the tls.crt and tls.key that Prometheus presents.
  clientCertSecretName: ""

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
# Keeps a shard's replicas on different nodes and in different failure domains where it can.
# Your own podAntiAffinity or topologySpreadConstraints replace it.
spread: true
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# Set runAsUser and runAsGroup to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  seccompProfile:
    type: RuntimeDefault

# Labels for every object. kube-prometheus-stack finds monitors and rules by `release: ITS-RELEASE-NAME`.
extraLabels: {}

# The label that tells clusters apart where one store holds several. The rules and the dashboards use it.
clusterLabel: cluster

serviceMonitor:
  # auto: only where the cluster has the operator's CRD.
  enabled: auto
  labels: {}
  interval: 30s
  # The interval is used if it is shorter.
  scrapeTimeout: 20s
  # Replaces the default check under webConfig.tlsSecretName: signed by its ca.crt, for the name SERVICE.NAMESPACE.svc.
  tlsConfig: {}
  # Applied after the chart's own, for example to add a cluster label.
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: auto
  # Labels of the PrometheusRule itself.
  labels: {}
  # Changes to single alerts, for example:
  #   WorkloadVolumeClaimOrphaned: {enabled: false}
  #   WorkloadDown: {severity: warning}
  #   WorkloadRestarting: {for: 15m}
  # An alert must wait at least as long as one that holds it back; docs/reference/alerts.md lists those.
  alerts: {}
  # Labels for every alert. With teamKeys, a team given here is for the workloads that have none.
  alertLabels: {}
  # Where people reach the exporter's pages, such as https://workloads.example. Each alert then gets an explain_url and a runbook_url.
  # With several shards, put {shard} where the number goes.
  exporterUrl: ""
  # Where you host your own copy of docs/runbook.md, if runbook_url should lead there.
  runbookUrl: ""
  # Grafana's address, such as https://grafana.example. Each alert then gets a dashboard_url that opens its workload.
  grafanaUrl: ""

dashboards:
  enabled: true
  # Defaults to the release's namespace.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # Who may scrape, as NetworkPolicy peers. Empty: anyone, on the metrics port only.
  from: []
  # Egress rules. They must let it reach the API server. Empty: egress is not restricted.
  egress: []
