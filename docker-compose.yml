# Crosslens as separate services.
#
#   sh deploy/secrets.sh                    writes .env, with a random value for each secret
#   docker compose up --build --wait        add --scale image=4 for more workers
#   docker compose exec gateway crosslens keys create admin --role admin
#
# `make cluster` runs these same commands as plain processes. It moves each port under `expose` to a free one, so every
# port that a process opens is listed there.

name: crosslens

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # It rotates its files.

x-often: &often
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 2m

x-environment: &environment
  CROSSLENS_HOST: 0.0.0.0
  CROSSLENS_HOME: /var/lib/crosslens
  CROSSLENS_CACHE: /models
  CROSSLENS_ROOTS: /data
  CROSSLENS_METRICS_PORT: "9464"
  CROSSLENS_CREDENTIAL: ${CROSSLENS_CREDENTIAL:?run sh deploy/secrets.sh}
  CROSSLENS_BROKER_URL: redis://:${BROKER_PASSWORD:?run sh deploy/secrets.sh}@broker:6379/0
  CROSSLENS_BLOBS_URL: s3://crosslens
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: crosslens
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run sh deploy/secrets.sh}
  AWS_DEFAULT_REGION: us-east-1
  CROSSLENS_GATEWAY_ADDRESS: gateway:8480
  CROSSLENS_INDEX_ADDRESS: index:8481
  CROSSLENS_INTAKE_ADDRESS: intake:8482
  CROSSLENS_IMAGE_ADDRESS: image:8483
  CROSSLENS_TEXT_ADDRESS: text:8484
  CROSSLENS_ENCODING_ADDRESS: encoding:8485
  CROSSLENS_RANKING_ADDRESS: ranking:8486
  # A name with no value is passed on from .env or the shell, if it is set there.
  CROSSLENS_LOG:
  CROSSLENS_NETWORKS:
  CROSSLENS_PRECISION:
  CROSSLENS_WHISPER:
  OTEL_EXPORTER_OTLP_ENDPOINT:

x-volumes:
  - &home /var/lib/crosslens # Unnamed, so that each replica has its own.
  - &models models:/models
  - &data ${CROSSLENS_DATA:-./demo}:/data:ro

x-service: &service
  <<: *container
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${CROSSLENS_EXTRAS:-}
  user: crosslens
  init: true # It reaps the decoders that a worker kills.
  environment: *environment
  volumes: [*home, *models]
  networks: [default, blobs]
  # Any order will do to start. This makes the services stop before what they write to.
  depends_on: [broker, s3]
  stop_grace_period: 35s
  healthcheck:
    <<: *often
    test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:9464/readyz"]
    start_period: 20m # The first start downloads the model.

x-redis: &redis
  <<: *container
  image: redis:7.4.9-alpine
  user: redis
  expose: [6379]
  healthcheck:
    <<: *often
    test: [CMD, redis-cli, -e, -h, 127.0.0.1, -p, "6379", ping]

x-gpu: &gpu
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  gateway:
    <<: *service
    command: [crosslens, service, gateway]
    environment:
      <<: *environment
      CROSSLENS_PORT: "8470"
      CROSSLENS_GRPC_PORT: "8471"
      CROSSLENS_BULK_URL: redis://:${BULK_PASSWORD:?run sh deploy/secrets.sh}@bulk:6379/0
    volumes: [*home, *models, *data]
    networks: [default, blobs, bulk]
    depends_on: [broker, s3, bulk]
    expose: [8470, 8471, 8480, 9464]
    # API keys cross these ports in the clear. Put TLS in front before CROSSLENS_PUBLISH=0.0.0.0 opens them to others.
    ports:
      - ${CROSSLENS_PUBLISH:-127.0.0.1}:${CROSSLENS_PORT:-8470}:8470
      - ${CROSSLENS_PUBLISH:-127.0.0.1}:${CROSSLENS_GRPC_PORT:-8471}:8471

  index:
    <<: *service
    command: [crosslens, service, index]
    environment:
      <<: *environment
      CROSSLENS_LEDGER_URL: postgresql://crosslens:${POSTGRES_PASSWORD:?run sh deploy/secrets.sh}@postgres:5432/crosslens
      CROSSLENS_QDRANT_URL: http://qdrant:6333
      CROSSLENS_QDRANT_API_KEY: ${QDRANT_API_KEY:?run sh deploy/secrets.sh}
      CROSSLENS_IN_FLIGHT: # About 4 for each image worker.
    volumes: [*home, *models, "backups:/backups"]
    networks: [default, blobs, stores]
    depends_on: [broker, s3, postgres, qdrant]
    expose: [8481, 9464]

  intake:
    <<: *service
    command: [crosslens, service, intake]
    volumes: [*home, *models, *data]
    expose: [8482, 9464]

  image: &image
    <<: *service
    command: [crosslens, service, image]
    volumes: [*home, *models, *data]
    expose: [8483, 9464]

  text: &text
    <<: *service
    command: [crosslens, service, text]
    volumes: [*home, *models, *data]
    expose: [8484, 9464]

  encoding:
    <<: *service
    command: [crosslens, service, encoding]
    expose: [8485, 9464]

  ranking:
    <<: *service
    command: [crosslens, service, ranking]
    expose: [8486, 9464]

  # These take the place of image and text. With CROSSLENS_EXTRAS=transformers in .env:
  #
  #   docker compose --profile gpu up --build --scale image=0 --scale text=0
  #
  # The GPU runs the towers of a collection whose model is on the `transformers` back end, and nothing else. The default
  # model, decoding and every other signal stay on the CPU.
  image-gpu:
    <<: [*gpu, *image]
    networks: {default: {aliases: [image]}, blobs: {}}

  text-gpu:
    <<: [*gpu, *text]
    networks: {default: {aliases: [text]}, blobs: {}}

  # Its tasks are only hints of what the ledger holds, so it saves nothing.
  broker:
    <<: *redis
    command: [
      redis-server, --bind, 0.0.0.0, --port, "6379", --save, "",
      --requirepass, "${BROKER_PASSWORD:?run sh deploy/secrets.sh}",
    ]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?run sh deploy/secrets.sh}

  # The public queue. A task is nowhere else until the gateway has taken it, so each is synced to disk. When it is full
  # it refuses producers, who are denied the commands that would raise the limit.
  bulk:
    <<: *redis
    command: [
      redis-server, --bind, 0.0.0.0, --port, "6379", --save, "",
      --dir, /data, --appendonly, "yes", --appendfsync, always,
      --maxmemory, "${CROSSLENS_BULK_MEMORY:-512mb}", --maxmemory-policy, noeviction,
      --user, default, "on", ">${BULK_PASSWORD:?run sh deploy/secrets.sh}", allkeys, allchannels, +@all, -@admin,
    ]
    environment:
      REDISCLI_AUTH: ${BULK_PASSWORD:?run sh deploy/secrets.sh}
    volumes: ["bulk:/data"]
    networks: [bulk, producers]

  postgres:
    <<: *container
    image: postgres:17.10-alpine
    user: postgres
    command: [postgres, -c, listen_addresses=0.0.0.0, -c, port=5432, -c, max_connections=200]
    environment:
      PGDATA: /var/lib/postgresql/data
      POSTGRES_USER: crosslens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run sh deploy/secrets.sh}
      POSTGRES_DB: crosslens
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --auth=scram-sha-256 # Text sorts as it does in SQLite.
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [stores]
    expose: [5432]
    shm_size: 256mb
    stop_signal: SIGINT # On SIGTERM it would wait for every client to leave.
    stop_grace_period: 60s
    healthcheck:
      <<: *often
      # Over TCP, since the server that the image runs during set-up answers on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, crosslens]

  qdrant:
    <<: *container
    image: qdrant/qdrant:v1.19.2-unprivileged
    user: "1000:1000"
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?run sh deploy/secrets.sh}
      QDRANT__SERVICE__ENABLE_CORS: "false"
      QDRANT__TELEMETRY_DISABLED: "true"
      # What new collections get. More than one copy needs a Qdrant cluster.
      QDRANT__STORAGE__COLLECTION__REPLICATION_FACTOR: ${QDRANT_REPLICATION_FACTOR:-1}
      QDRANT__STORAGE__COLLECTION__WRITE_CONSISTENCY_FACTOR: ${QDRANT_WRITE_CONSISTENCY_FACTOR:-1}
    volumes: ["qdrant:/qdrant/storage"]
    networks: [stores]
    expose: [6333, 6334]
    ulimits:
      nofile: 65536
    stop_grace_period: 60s
    healthcheck:
      <<: *often
      # The image has bash, and neither curl nor wget.
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/6333 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && head -1 <&3 | grep -q ' 200'

  # The master, volume server and filer ask for no credentials, so they listen on the container's loopback. Nor does the
  # gRPC port beside S3's, so only containers that hold the S3 key anyway join this network.
  s3:
    <<: *container
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    entrypoint: [weed] # The image's script would preallocate a gigabyte for each volume file.
    command: [
      -logtostderr=true, server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1,
      -master.port=9333, -master.port.grpc=19333, -master.peers=none, -master.telemetry=false,
      -master.volumeSizeLimitMB=1024,
      -volume.port=8080, -volume.port.grpc=18080, -volume.max=0, -volume.preStopSeconds=0,
      -filer.port=8888, -filer.port.grpc=18888,
      -s3, -s3.ip.bind=0.0.0.0, -s3.port=8333, -s3.port.grpc=18333, -s3.port.iceberg=0, -s3.iam=false,
    ]
    environment:
      AWS_ACCESS_KEY_ID: crosslens
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run sh deploy/secrets.sh}
      WEED_MASTER_VOLUME_GROWTH_COPY_1: "1" # Seven volume files at a time would use up a small disk's allowance.
    volumes: ["s3:/data"]
    networks: [blobs]
    expose: [8333, 18333, 9333, 19333, 8080, 18080, 8888, 18888]
    stop_grace_period: 2s # It stops writing at once, but may then wait 30 s on an idle connection of its own.
    healthcheck:
      <<: *often
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8333/healthz"]

networks:
  default: # The services and their broker. It reaches the internet, for models and for pictures given by URL.
  blobs: {internal: true}
  stores: {internal: true}
  bulk: {internal: true}
  producers: {internal: true} # A producer joins crosslens_producers, where it finds bulk:6379 and nothing else.

# A new volume takes the owner of the folder that it covers, which in each image is the user named above.
volumes:
  backups:
  bulk:
  models:
  postgres:
  qdrant:
  s3:
