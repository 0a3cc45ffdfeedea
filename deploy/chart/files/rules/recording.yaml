groups:
  - name: workload-exporter.recording
    rules:
      # What the scheduler can still hand out on each node.
      - record: node:workload_resource_unreserved:max
        expr: |
          max by (cluster, node, resource, unit) (workload_node_resource_allocatable)
          -
          max by (cluster, node, resource, unit) (workload_node_resource_reserved)

      # Above 0: pods are unplaced or waiting to grow. Below 0: they are waiting to shrink.
      - record: namespace:workload_resource_unallocated:sum
        expr: |
          sum by (cluster, namespace, resource, unit) (
            max by (cluster, namespace, workload_type, workload, resource, unit) (workload_resource_requested)
            -
            max by (cluster, namespace, workload_type, workload, resource, unit) (workload_resource_allocated)
          )

      # How many workloads are in each condition.
      - record: namespace:workload_condition:sum
        expr: |
          sum by (cluster, namespace, workload_type, condition) (
            max by (cluster, namespace, workload_type, workload, condition) (workload_condition)
          )
