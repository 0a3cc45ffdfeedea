image:
  # No image is published. Build one with `make image IMAGE=...` and name it here.
  repository: workload-exporter
  # Defaults to the chart's appVersion.
  tag: ""
  # Overrides the tag: sha256:...
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Copies of each shard. The rules and dashboards count them once.
replicas: 1
# Deployments that split the series between them. Each still watches the whole cluster.
shards: 1

# The request fits 30,000 pods and the limit 150,000; docs/performance.md has the rule.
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
extraArgs: []

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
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

serviceMonitor:
  # auto: only where the cluster has the operator's CRD.
  enabled: auto
  interval: 30s
  scrapeTimeout: 20s
  # Applied after the chart's own, for example to add a cluster label.
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: auto
  # Changes to single alerts, for example:
  #   WorkloadVolumeClaimOrphaned: {enabled: false}
  #   WorkloadDown: {severity: warning, for: 5m}
  alerts: {}
  # Labels for every alert.
  alertLabels: {}
  # Where you host docs/runbook.md. Each alert then gets a runbook_url.
  runbookUrl: ""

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
