apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - exporter.yaml
images:
  # No image is published. Build one with `make image IMAGE=...` and name it here.
  - name: workload-exporter
    newName: workload-exporter
