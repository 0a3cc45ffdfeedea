apiVersion: v2
name: workload-exporter
description: A Prometheus exporter that says what Kubernetes workloads are doing and why, with alerts and dashboards
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [prometheus, monitoring, kubernetes]
