# Written by "make generate" from deploy/chart.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "workload-exporter"
  namespace: "workload-exporter"
  labels:
    app.kubernetes.io/instance: workload-exporter
    app.kubernetes.io/name: workload-exporter
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "workload-exporter:workload-exporter"
  labels:
    app.kubernetes.io/instance: workload-exporter
    app.kubernetes.io/name: workload-exporter
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, replicationcontrollers, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: ["storage.k8s.io"]
    resources: [csinodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: ["autoscaling"]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: ["policy"]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: ["scheduling.k8s.io"]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list, watch]
  - apiGroups: ["node.k8s.io"]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch]
  - apiGroups: ["apps.kruise.io"]
    resources: [clonesets]
    verbs: [list, watch]
  - apiGroups: ["postgresql.cnpg.io"]
    resources: [clusters]
    verbs: [list, watch]
  - apiGroups: ["apps.kruise.io"]
    resources: [daemonsets]
    verbs: [list, watch]
  - apiGroups: ["argoproj.io"]
    resources: [rollouts]
    verbs: [list, watch]
  - apiGroups: ["apps.kruise.io"]
    resources: [statefulsets]
    verbs: [list, watch]
  - apiGroups: ["core.strimzi.io"]
    resources: [strimzipodsets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "workload-exporter:workload-exporter"
  labels:
    app.kubernetes.io/instance: workload-exporter
    app.kubernetes.io/name: workload-exporter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "workload-exporter:workload-exporter"
subjects:
  - kind: ServiceAccount
    name: "workload-exporter"
    namespace: "workload-exporter"
---
apiVersion: v1
kind: Service
metadata:
  name: workload-exporter
  namespace: "workload-exporter"
  labels:
    app.kubernetes.io/instance: workload-exporter
    app.kubernetes.io/name: workload-exporter
spec:
  # Headless: each pod is scraped on its own, since shards differ.
  clusterIP: None
  selector:
    app.kubernetes.io/name: "workload-exporter"
    app.kubernetes.io/instance: "workload-exporter"
  ports:
    - name: metrics
      port: 10187
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: workload-exporter
  namespace: "workload-exporter"
  labels:
    app.kubernetes.io/instance: workload-exporter
    app.kubernetes.io/name: workload-exporter
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/instance: workload-exporter
      app.kubernetes.io/name: workload-exporter
      workload-exporter/shard: "0"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: workload-exporter
        app.kubernetes.io/name: workload-exporter
        workload-exporter/shard: "0"
    spec:
      serviceAccountName: "workload-exporter"
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: exporter
          image: "workload-exporter:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - "--topology.key=topology.kubernetes.io/zone"
            - --custom-workload=clonesets.apps.kruise.io=.spec.replicas
            - --custom-workload=clusters.postgresql.cnpg.io=.spec.instances
            - --custom-workload=daemonsets.apps.kruise.io=.status.desiredNumberScheduled
            - --custom-workload=rollouts.argoproj.io=.spec.replicas
            - --custom-workload=statefulsets.apps.kruise.io=.spec.replicas
            - --custom-workload=strimzipodsets.core.strimzi.io=.spec.pods
          ports:
            - name: metrics
              containerPort: 10187
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: metrics
            timeoutSeconds: 5
            # A busy node may starve it for a while, and a restart would cost it a full list and what it has seen.
            failureThreshold: 12
          readinessProbe:
            httpGet:
              path: /-/ready
              port: metrics
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      nodeSelector:
        kubernetes.io/os: linux
