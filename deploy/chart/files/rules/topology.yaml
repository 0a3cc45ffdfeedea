# Each alert has two rules, one for each severity. They never hold for the same workload and key.
groups:
  - name: workload-exporter.topology
    rules:
      - alert: WorkloadTopologySkewed
        expr: |
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_skew{when_unsatisfiable="DoNotSchedule"})
          >
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_max_skew{when_unsatisfiable="DoNotSchedule"})
          and on (cluster, namespace, workload_type, workload)
          workload_condition{workload_type!~"job|cronjob", condition="Complete"} == 1
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations: &skewed
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} breaks its spread constraint on {{ $labels.topology_key }}."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q,topology_key=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            Its skew over {{ $labels.topology_key }} is {{ printf "%.0f" $value }}
            {{- range printf "min(workload_topology_max_skew{%s} < workload_topology_skew{%s})" $w $w | query }} where maxSkew is {{ printf "%.0f" .Value }}{{ end }}
            {{- range printf "max(workload_topology_surviving_pods{%s})" $w | query }}; {{ printf "%.0f" .Value }}
              {{- range printf "sum(max by (domain) (workload_topology_ready_pods{%s}))" $w | query }} of {{ printf "%.0f" .Value }}{{ end }} ready pods survive the loss of the fullest domain
            {{- end }}. The scheduler never moves running pods: make room in the emptiest domain, then delete pods from the fullest, one at a time.
          runbook: docs/runbook.md#workloadtopologyskewed

      - alert: WorkloadTopologySkewed
        expr: |
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_skew{when_unsatisfiable="ScheduleAnyway"})
          >
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_max_skew{when_unsatisfiable="ScheduleAnyway"})
          and on (cluster, namespace, workload_type, workload)
          workload_condition{workload_type!~"job|cronjob", condition="Complete"} == 1
          unless
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_skew{when_unsatisfiable="DoNotSchedule"})
          >
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_max_skew{when_unsatisfiable="DoNotSchedule"})
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations: *skewed

      - alert: WorkloadInOneFailureDomain
        expr: |
          sum by (cluster, namespace, workload_type, workload, topology_key) (max by (cluster, namespace, workload_type, workload, topology_key, domain) (workload_topology_ready_pods)) >= 2
          and
          count by (cluster, namespace, workload_type, workload, topology_key) (group by (cluster, namespace, workload_type, workload, topology_key, domain) (workload_topology_ready_pods)) >= 2
          and
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_surviving_pods) == 0
          and on (cluster, namespace, workload_type, workload)
          workload_condition{condition="Complete"} == 1
          and on (cluster, namespace, workload_type, workload, topology_key)
          workload_topology_max_skew
          unless on (cluster, namespace, workload_type, workload, topology_key)
          ALERTS{alertstate="firing", alertname="WorkloadTopologySkewed"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations: &in-one-domain
          summary: "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }} runs in a single {{ $labels.topology_key }}."
          description: |-
            {{- $w := printf "cluster=%q,namespace=%q,workload_type=%q,workload=%q,topology_key=%q" $labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.topology_key -}}
            All {{ printf "%.0f" $value }} pods are in {{ $labels.topology_key }}
            {{- range printf "max by (domain) (workload_topology_ready_pods{%s}) > 0" $w | query }}={{ .Labels.domain }}{{ end }}, so 0 survive its loss
            {{- range printf "count(group by (domain) (workload_topology_ready_pods{%s}))" $w | query }}, although {{ printf "%.0f" .Value }} domains could take them{{ end }}.
            {{- if printf "workload_topology_max_skew{%s}" $w | query }} Tighten its spread constraint{{ else }} Add a topologySpreadConstraint on that key{{ end }} and restart it
            {{- if eq $labels.workload_type "statefulset" }}; a pod with a zonal volume moves only with a new volume{{ end }}.
          runbook: docs/runbook.md#workloadinonefailuredomain

      - alert: WorkloadInOneFailureDomain
        expr: |
          sum by (cluster, namespace, workload_type, workload, topology_key) (max by (cluster, namespace, workload_type, workload, topology_key, domain) (workload_topology_ready_pods)) >= 2
          and
          count by (cluster, namespace, workload_type, workload, topology_key) (group by (cluster, namespace, workload_type, workload, topology_key, domain) (workload_topology_ready_pods)) >= 2
          and
          max by (cluster, namespace, workload_type, workload, topology_key) (workload_topology_surviving_pods) == 0
          and on (cluster, namespace, workload_type, workload)
          workload_condition{condition="Complete"} == 1
          unless on (cluster, namespace, workload_type, workload, topology_key)
          workload_topology_max_skew
          unless on (cluster, namespace, workload_type, workload, topology_key)
          ALERTS{alertstate="firing", alertname="WorkloadTopologySkewed"}
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations: *in-one-domain
