# Values for the kube-prometheus-stack chart, for living beside workload_exporter.
# Helm replaces a list as a whole, so merge your own routes, inhibitions and receivers into these.

# An alert of workload_exporter fires no later for each of these faults.
defaultRules:
  disabled:
    KubeContainerWaiting: true
    KubeDeploymentReplicasMismatch: true
    KubeDeploymentRolloutStuck: true
    KubeHpaMaxedOut: true
    KubeJobFailed: true
    KubeJobNotCompleted: true
    KubeStatefulSetUpdateNotRolledOut: true

alertmanager:
  config:
    # Give each its Slack, PagerDuty or other configuration. Until then nothing is sent.
    receivers:
      - name: "null"
      - name: pager
      - name: on-call
      - name: backlog

    route:
      receiver: on-call
      routes:
        - matchers: [alertname=~"Watchdog|InfoInhibitor"]
          receiver: "null"
        # One notification for each cause. It lists the victims, whose own alerts are muted below.
        - matchers: [alertname="WorkloadIncident"]
          group_by: [cluster, culprit_kind, culprit]
          routes: &by-severity
            - matchers: [severity="critical"]
              receiver: pager
              repeat_interval: 4h
            - matchers: [severity="info"]
              receiver: backlog
              repeat_interval: 4d
        # One for each workload. The stack's own alerts stay grouped by namespace.
        - matchers: [alertname=~"Workload.*"]
          group_by: [cluster, namespace, workload_type, workload]
          routes: *by-severity
        - routes: *by-severity

    inhibit_rules:
      # The stack's own inhibitions go by namespace, so they must leave the Workload alerts out.
      # Otherwise one workload's page would mute another's warning, and InfoInhibitor every prediction.
      - source_matchers: [severity="critical"]
        target_matchers: [severity=~"warning|info", alertname!~"Workload.*"]
        equal: [namespace, alertname]
      - source_matchers: [severity="warning"]
        target_matchers: [severity="info", alertname!~"Workload.*"]
        equal: [namespace, alertname]
      - source_matchers: [alertname="InfoInhibitor"]
        target_matchers: [severity="info", alertname!~"Workload.*"]
        equal: [namespace]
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
