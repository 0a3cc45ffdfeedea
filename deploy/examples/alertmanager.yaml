# Routing for workload_exporter's alerts. Replace the receivers with your own.
route:
  receiver: on-call
  # One notification for each workload, however many alerts it has.
  group_by: [cluster, namespace, workload_type, workload]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    # One notification for each cause. It lists the victims, whose own alerts are muted below.
    - matchers: [alertname="WorkloadIncident"]
      group_by: [cluster, culprit_kind, culprit]
      routes: &receivers
        # Risks and housekeeping. These never wake anyone.
        - matchers: [severity="info"]
          receiver: backlog
          repeat_interval: 4d
        # A team with receivers of its own. The label comes from --team.key.
        - matchers: [team="payments"]
          receiver: payments-chat
          routes:
            - matchers: [severity="critical"]
              receiver: payments-pager
              repeat_interval: 4h
        # Every other team, and workloads that have none.
        - matchers: [severity="critical"]
          receiver: pager
          repeat_interval: 4h
    # Every other alert goes to the same receivers.
    - routes: *receivers

# For a receiver that takes text, such as Slack's:
#   title: '{{ template "workload_exporter.title" . }}'
#   text: '{{ template "workload_exporter.text" . }}'
templates: [workload-exporter.tmpl]

# The rules keep an alert from starting while one that holds it back fires. One that had started first goes on for five
# minutes, and the first entries mute it. Alertmanager does not say when a muted alert resolves, so leave those out if a
# receiver relies on that to close its tickets. Keep the entries for WorkloadIncident.
inhibit_rules:
  # Generated from rules/table by `make generate`.
  - source_matchers: [alertname="WorkloadDown"]
    target_matchers: [alertname=~"WorkloadMostlyDown|WorkloadRolloutFailed|WorkloadDegraded|WorkloadPodsUnavailable|WorkloadRestarting|WorkloadDisruptedAcrossDomains|WorkloadCannotScale"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadRolloutDeadlocked"]
    target_matchers: [alertname=~"WorkloadPortConflict|WorkloadRolloutFailed|WorkloadDegraded|WorkloadRolloutWillDeadlock"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadMostlyDown"]
    target_matchers: [alertname=~"WorkloadRolloutFailed|WorkloadDegraded|WorkloadPodsUnavailable|WorkloadRestarting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadPortConflict"]
    target_matchers: [alertname=~"WorkloadRolloutFailed|WorkloadDegraded|WorkloadWillNotFit"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadVolumeClaimUnusable"]
    target_matchers: [alertname=~"WorkloadRolloutFailed|WorkloadDegraded|WorkloadPodsUnavailable"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadRolloutFailed"]
    target_matchers: [alertname="WorkloadRestarting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadDegraded"]
    target_matchers: [alertname="WorkloadRestarting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadJobWaiting"]
    target_matchers: [alertname=~"WorkloadJobStalled|WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadJobStalled"]
    target_matchers: [alertname="WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadJobFailed"]
    target_matchers: [alertname="WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadJobOverdue"]
    target_matchers: [alertname="WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadBlocksDrain"]
    target_matchers: [alertname="WorkloadWillBlockDrain"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadTopologySkewed"]
    target_matchers: [alertname="WorkloadInOneFailureDomain"]
    equal: [cluster, namespace, workload_type, workload, topology_key]
  - source_matchers: [alertname="WorkloadInOneFailureDomain"]
    target_matchers: [alertname="WorkloadOnOneNode"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadExporterDown"]
    target_matchers: [alertname=~"WorkloadExporterStale|WorkloadExporterOptionalStale"]
    equal: [cluster]
  - source_matchers: [alertname="WorkloadExporterStale"]
    target_matchers: [alertname="WorkloadExporterOptionalStale"]
    equal: [cluster]
  - source_matchers: [alertname="WorkloadIncident", problem="Down", culprit_kind="node"]
    target_matchers: [alertname="WorkloadDown"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="Down", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadDown"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="MostlyDown", culprit_kind="node"]
    target_matchers: [alertname="WorkloadMostlyDown"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="MostlyDown", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadMostlyDown"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="VolumeClaimUnusable", culprit_kind="node"]
    target_matchers: [alertname="WorkloadVolumeClaimUnusable"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="VolumeClaimUnusable", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadVolumeClaimUnusable"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="RolloutFailed", culprit_kind="node"]
    target_matchers: [alertname="WorkloadRolloutFailed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="RolloutFailed", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadRolloutFailed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="Degraded", culprit_kind="node"]
    target_matchers: [alertname="WorkloadDegraded"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="Degraded", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadDegraded"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="PodsUnavailable", culprit_kind="node"]
    target_matchers: [alertname="WorkloadPodsUnavailable"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="PodsUnavailable", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadPodsUnavailable"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="Restarting", culprit_kind="node"]
    target_matchers: [alertname="WorkloadRestarting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="Restarting", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadRestarting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="DisruptedAcrossDomains", culprit_kind="node"]
    target_matchers: [alertname="WorkloadDisruptedAcrossDomains"]
    equal: [cluster, namespace, workload_type, workload, topology_key]
  - source_matchers: [alertname="WorkloadIncident", problem="DisruptedAcrossDomains", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadDisruptedAcrossDomains"]
    equal: [cluster, namespace, workload_type, workload, topology_key]
  - source_matchers: [alertname="WorkloadIncident", problem="JobWaiting", culprit_kind="node"]
    target_matchers: [alertname="WorkloadJobWaiting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="JobWaiting", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadJobWaiting"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="JobStalled", culprit_kind="node"]
    target_matchers: [alertname="WorkloadJobStalled"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="JobStalled", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadJobStalled"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="JobFailed", culprit_kind="node"]
    target_matchers: [alertname="WorkloadJobFailed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="JobFailed", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadJobFailed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="ScheduleMissed", culprit_kind="node"]
    target_matchers: [alertname="WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  - source_matchers: [alertname="WorkloadIncident", problem="ScheduleMissed", culprit_kind!="node"]
    target_matchers: [alertname="WorkloadScheduleMissed"]
    equal: [cluster, namespace, workload_type, workload]
  # End of what is generated.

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
  - name: payments-pager
    webhook_configs:
      - url: http://alerts.example/payments-pager
  - name: payments-chat
    webhook_configs:
      - url: http://alerts.example/payments-chat
