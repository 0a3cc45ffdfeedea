# Routing for workload_exporter's alerts. Replace the three receivers with your own.
route:
  receiver: on-call
  # One notification for each workload, however many alerts it has.
  group_by: [cluster, namespace, workload_type, workload]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [severity="critical"]
      receiver: pager
      repeat_interval: 4h
    # Risks and housekeeping. These never wake anyone.
    - matchers: [severity="info"]
      receiver: backlog
      repeat_interval: 4d

receivers:
  - name: pager
    webhook_configs:
      - url: http://alerts.example/pager
  - name: on-call
    webhook_configs:
      - url: http://alerts.example/on-call
  - name: backlog
    webhook_configs:
      - url: http://alerts.example/backlog
