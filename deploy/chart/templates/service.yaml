apiVersion: v1
kind: Service
metadata:
  {{- include "workload-exporter.metadata" . | nindent 2 }}
spec:
  # Headless: each pod is scraped on its own, since shards differ.
  clusterIP: None
  selector:
    {{- include "workload-exporter.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 10187
      targetPort: metrics
