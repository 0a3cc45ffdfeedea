rule_files: [../recording.yaml]
evaluation_interval: 1m
tests:
  - name: Two replicas count once
    input_series:
      - {series: 'workload_node_resource_allocatable{node="n",instance="a",resource="cpu",unit="core"}', values: '8'}
      - {series: 'workload_node_resource_reserved{node="n",instance="a",resource="cpu",unit="core"}', values: '3'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="web",instance="a",resource="cpu",unit="core"}', values: '3'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="web",instance="a",resource="cpu",unit="core"}', values: '2'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="a",condition="Complete"}', values: '0'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="api",instance="a",resource="cpu",unit="core"}', values: '2'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="api",instance="a",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="api",instance="a",condition="Complete"}', values: '1'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="db",instance="a",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="db",instance="a",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="db",instance="a",condition="Complete"}', values: '1'}
      - {series: 'workload_node_resource_allocatable{node="n",instance="b",resource="cpu",unit="core"}', values: '8'}
      - {series: 'workload_node_resource_reserved{node="n",instance="b",resource="cpu",unit="core"}', values: '3'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="web",instance="b",resource="cpu",unit="core"}', values: '3'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="web",instance="b",resource="cpu",unit="core"}', values: '2'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="web",instance="b",condition="Complete"}', values: '0'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="api",instance="b",resource="cpu",unit="core"}', values: '2'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="api",instance="b",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="api",instance="b",condition="Complete"}', values: '1'}
      - {series: 'workload_resource_requested{namespace="shop",workload_type="deployment",workload="db",instance="b",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_resource_allocated{namespace="shop",workload_type="deployment",workload="db",instance="b",resource="cpu",unit="core"}', values: '1'}
      - {series: 'workload_condition{namespace="shop",workload_type="deployment",workload="db",instance="b",condition="Complete"}', values: '1'}
    promql_expr_test:
      - expr: node:workload_resource_unreserved:max
        eval_time: 0m
        exp_samples:
          - {labels: 'node:workload_resource_unreserved:max{node="n",resource="cpu",unit="core"}', value: 5}
      - expr: namespace:workload_resource_unallocated:sum
        eval_time: 0m
        exp_samples:
          - {labels: 'namespace:workload_resource_unallocated:sum{namespace="shop",resource="cpu",unit="core"}', value: 2}
      - expr: namespace:workload_condition:sum
        eval_time: 0m
        exp_samples:
          - {labels: 'namespace:workload_condition:sum{namespace="shop",workload_type="deployment",condition="Complete"}', value: 2}
