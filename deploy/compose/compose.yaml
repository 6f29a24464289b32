# A lake on one machine: see docs/deploy.md. Its three passwords come from .env, in this folder.
name: bergy

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: bergy
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}

x-bergy: &bergy
  image: bergy:local
  pull_policy: never
  environment:
    <<: *s3-keys
    BERGY_LAKE: /etc/bergy
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  configs:
    - {source: bergy, target: /etc/bergy/bergy.json}

x-server: &server
  <<: *bergy
  command: [serve, --listen, "0.0.0.0:8181", --plain-http, --drain, "60"]
  # The drain, then the 30 seconds that requests in progress get.
  stop_grace_period: 95s
  restart: unless-stopped
  depends_on:
    admin: {condition: service_completed_successfully}
    bucket: {condition: service_completed_successfully}

x-trino: &trino
  image: trinodb/trino:434
  profiles: [trino]
  restart: unless-stopped
  depends_on:
    bergy: {condition: service_healthy}

x-trino-environment: &trino-environment
  <<: *s3-keys
  BERGY_ADMIN_PASSWORD: ${BERGY_ADMIN_PASSWORD:?set it in .env}

x-trino-configs: &trino-configs
  - {source: trino, target: /etc/trino/config.properties}
  - {source: trino-lakehouse, target: /etc/trino/catalog/lakehouse.properties}

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: bergy
      POSTGRES_DB: lake
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["catalog:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # By TCP, since the image first runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, bergy, --dbname, lake]
      interval: 2s
      retries: 60

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    command:
      - server
      - -dir=/data
      - -ip=seaweedfs
      - -ip.bind=0.0.0.0
      - -master.port=9333
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.port=8080
      - -volume.max=1000
      - -filer.port=8888
      - -s3
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["objects:/data"]
    stop_grace_period: 60s
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 60

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -ec]
    # The shell's exit status does not tell of a failed command, so the list decides.
    command:
      - |
        run() { echo "$$1" | weed shell -master=seaweedfs:9333; }
        exists() { run s3.bucket.list | grep -q ' lake[[:space:]]'; }
        exists || run 's3.bucket.create -name lake'
        exists
    depends_on:
      seaweedfs: {condition: service_healthy}

  admin:
    <<: *bergy
    # One service builds the image for all.
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: [user, set, root, --admin, --password-file, /run/secrets/admin-password]
    secrets: [admin-password]
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  bergy:
    <<: *server
    ports: ["127.0.0.1:8181:8181"]

  worker:
    <<: *server
    profiles: [workers]
    deploy: {replicas: 2}
    ports: ["127.0.0.1::8181"]

  trino:
    <<: *trino
    environment: {<<: *trino-environment, IS_COORDINATOR: "true"}
    configs: *trino-configs
    ports: ["127.0.0.1:8090:8090"]

  trino-worker:
    <<: *trino
    environment: {<<: *trino-environment, IS_COORDINATOR: "false"}
    configs: *trino-configs

configs:
  bergy: {file: bergy.json}
  trino: {file: trino/config.properties}
  trino-lakehouse: {file: trino/lakehouse.properties}

secrets:
  admin-password: {environment: BERGY_ADMIN_PASSWORD}

volumes:
  catalog:
  objects:
