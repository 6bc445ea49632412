# KEDA makes a Job for each message in the queue.
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: thumbnails
  namespace: jobs
spec:
  jobTargetRef:
    ttlSecondsAfterFinished: 60
    template:
      spec:
        restartPolicy: Never
        containers:
          - name: main
            image: example.com/thumbnails:1.0.0
            resources:
              requests: {cpu: 500m, memory: 768Mi}
              limits: {cpu: 500m, memory: 768Mi}
  triggers:
    - type: aws-sqs-queue
      metadata:
        queueURL: https://sqs.eu-west-1.amazonaws.com/111122223333/thumbnails
        awsRegion: eu-west-1
