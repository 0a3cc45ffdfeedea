rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: an alert links to the shard of its namespace
    interval: 1m
    input_series:
      - series: workload_problem{namespace="shop", workload_type="deployment", workload="web", problem="OnOneNode", shard="1"}
        values: 2x20
    alert_rule_test:
      - eval_time: 18m
        alertname: WorkloadOnOneNode
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_type: deployment, workload: web}
            exp_annotations:
              summary: deployment shop/web runs on a single node.
              description: "0 of 2 pods survive the loss of one node. "
              runbook: docs/runbook.md#workloadononenode
              runbook_url: https://pages-0.example/runbook#workloadononenode
              explain_url: https://pages-1.example/explain/shop/deployment/web
