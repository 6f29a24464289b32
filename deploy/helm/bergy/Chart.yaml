apiVersion: v2
name: bergy
description: An Apache Iceberg lakehouse, with catalog servers and SQL warehouses that KEDA scales
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
