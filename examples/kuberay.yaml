# Needs an image with evocircuit, ray[default] and run_or_resume.sh on its PATH, and a claim that holds the data.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: evocircuit
spec:
  entrypoint: run_or_resume.sh /data/results/sensors /data/sensors.csv --islands 128 --generations 2000 --set ray_wait=600
  backoffLimit: 5  # each retry gets a new cluster, and resumes
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # keeps the head free for the driver
      template:
        spec:
          containers:
            - name: head
              image: your-evocircuit-image
              resources:
                limits: {cpu: 2, memory: 8Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: evocircuit-data}
    workerGroupSpecs:
      - groupName: islands
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: your-evocircuit-image
                resources:
                  limits: {cpu: 16, memory: 16Gi}
