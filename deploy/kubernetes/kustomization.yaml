# neatris credentials --credentials deploy/kubernetes/credentials
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [coordinator.yaml, workers.yaml]

images:
  - name: neatris
    newName: registry.example.org/neatris # where you pushed the image
    newTag: 0.1.0

configMapGenerator:
  - name: neatris-study
    files: [study.toml]

# Two, so that a worker cannot pose as the coordinator.
secretGenerator:
  - name: neatris-coordinator
    files: [credentials/coordinator.toml]
  - name: neatris-join
    files: [credentials/join.toml]
