# Hand-written, with as many fields as possible left for the API server to default.
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge}
spec:
  replicas: 2
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec:
      hostNetwork: true
      serviceAccountName: default
      nodeSelector: {pool: manifest}
      initContainers:
        - {name: untagged, image: "registry.example:5000/init"}
        - {name: latest, image: "registry.example/init:latest"}
      containers:
        - name: app
          image: registry.example/app:v1
          ports: [{containerPort: 8443}]
          resources: {limits: {cpu: 0.5, memory: 1Gi}}
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
          readinessProbe: {httpGet: {port: 8443}}
          livenessProbe: {grpc: {port: 8443}}
          lifecycle: {preStop: {httpGet: {port: 8443}}}
      volumes:
        - {name: scratch}
        - {name: config, configMap: {name: config}}
        - {name: secret, secret: {secretName: secret}}
        - {name: host, hostPath: {path: /var/log}}
        - {name: labels, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
