replicas: 2
shards: 2
topologyKeys: [topology.kubernetes.io/zone, example.com/rack]
namespacesDenylist: [kube-system]
extraArgs: [--deadline.daemonset=1h]
extraLabels: {release: stack}
tolerations: [{key: dedicated, operator: Exists}]
podAnnotations: {example.com/owner: platform}
podDisruptionBudget: {enabled: true}
networkPolicy:
  enabled: true
  from: [{podSelector: {matchLabels: {app.kubernetes.io/name: prometheus}}}]
  egress: [{ports: [{port: 443}, {port: 6443}]}]
