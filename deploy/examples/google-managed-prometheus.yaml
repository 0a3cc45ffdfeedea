# Scrapes the exporter with Google Cloud Managed Service for Prometheus, and keeps its labels.
# A namespaced PodMonitoring would overwrite the namespace label of every series.
apiVersion: monitoring.googleapis.com/v1
kind: ClusterPodMonitoring
metadata:
  name: workload-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: workload-exporter
  endpoints:
    - port: metrics
      interval: 30s
  # The exporter's own namespace, pod and container would otherwise replace those that it reports.
  targetLabels:
    metadata: []
