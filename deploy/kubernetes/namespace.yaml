apiVersion: v1
kind: Namespace
metadata:
  name: workload-exporter
  labels:
    pod-security.kubernetes.io/enforce: restricted
