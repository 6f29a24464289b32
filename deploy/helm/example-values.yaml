image:
  repository: registry.example.com/bergy
lake:
  catalog: postgresql://bergy@db.example.com:5432/lake
  warehouse: s3://lake/warehouse
  storage: {s3.endpoint: "https://s3.example.com"}
environmentSecret: bergy-environment
admin: {passwordSecret: bergy-admin}
tlsSecret: bergy-tls
prometheusUrl: http://prometheus-server.monitoring.svc

warehouses:
  bi: {minReplicas: 2, maxReplicas: 8}
  etl:
    statementsPerServer: 1
    workloads: {default: L, L: {running: 1, memory-mb: 6000}}
