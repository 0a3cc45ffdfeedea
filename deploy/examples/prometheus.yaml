# Prometheus without the operator. Copy rules/*.yaml into a folder named rules beside this file.
global:
  # With the default of a minute, a page can come 30 seconds later than docs/reference/alerts.md says.
  evaluation_interval: 30s

rule_files:
  - rules/*.yaml

scrape_configs:
  - job_name: workload-exporter
    # Keeps the series' own namespace, pod and container labels.
    honor_labels: true
    scrape_interval: 30s
    scrape_timeout: 20s
    # Endpoints include a pod that is not ready, whose health gauges say why.
    kubernetes_sd_configs:
      - role: endpointslice
        namespaces:
          names: [workload-exporter]
    relabel_configs:
      - source_labels: [__meta_kubernetes_service_label_app_kubernetes_io_name, __meta_kubernetes_endpointslice_port_name]
        regex: workload-exporter;metrics
        action: keep
