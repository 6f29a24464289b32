# docs/deploy.md explains the chart. An empty value that is marked "required" must be set.

image:
  repository: ""  # Required: where you pushed the image of deploy/Dockerfile.
  tag: ""         # The chart's appVersion by default.
  pullSecrets: []

# The lake's bergy.json, which goes into a ConfigMap: keep secrets out of it.
lake:
  catalog: ""     # Required: postgresql://USER@HOST/DATABASE
  warehouse: ""   # Required: s3://BUCKET/FOLDER, or a location on HDFS or Ozone.

# Required: a Secret whose keys become variables, such as PGPASSWORD and AWS_ACCESS_KEY_ID.
environmentSecret: ""

admin:
  user: root
  passwordSecret: ""  # Required: a Secret with the key "password".

# Set one of these two.
tlsSecret: ""     # A Secret of the type kubernetes.io/tls.
plainHttp: false  # For a mesh or a proxy that adds TLS.

publicMetrics: true     # Prometheus needs no login.
prometheusUrl: ""       # Where KEDA asks; required if a warehouse scales.
serviceAccountName: ""  # An existing one, as for S3 by web identity.

catalogServers:
  replicas: 2
  drainSeconds: 30
  cacheGB: 2
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []
  workloads: {}

# Each key names a warehouse, and its value overrides warehouseDefaults.
warehouses: {}

warehouseDefaults:
  minReplicas: 1
  maxReplicas: 4          # KEDA scales the warehouse if this is above minReplicas.
  statementsPerServer: 6  # Queued or running. Class M runs 6 at once.
  scaleDownAfterSeconds: 600
  drainSeconds: 1800
  cacheGB: 10
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 8Gi}
  nodeSelector: {}
  tolerations: []
  workloads: {}           # Replaces the "workloads" of the lake.
