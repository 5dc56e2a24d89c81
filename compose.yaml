# Tallyhouse as processes that share nothing but Redis and an S3 bucket: see docs/operations.md.
# Put the settings below in .env, then:  docker compose up --build --scale worker=3
name: tallyhouse

x-tallyhouse: &tallyhouse
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    redis: { condition: service_healthy }
  environment:
    REDIS_URL: redis://redis:6379
    TALLYHOUSE_STORAGE: ${TALLYHOUSE_STORAGE:?Set it to s3://bucket/prefix}
    TALLYHOUSE_ADMIN_KEY: ${TALLYHOUSE_ADMIN_KEY:?Make one with openssl rand -hex 32}
    TALLYHOUSE_SECRET_KEY: ${TALLYHOUSE_SECRET_KEY:?Make one with openssl rand -hex 32}
    # Each of these is passed on only if it is set.
    TALLYHOUSE_RETENTION_DAYS:
    TALLYHOUSE_LOG_LEVEL:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_ENDPOINT_URL:

services:
  api:
    <<: *tallyhouse
    command: [api]
    # For more than one, put a load balancer on this network in place of the port. It needs no sticky sessions.
    ports: ["127.0.0.1:4180:4180"]

  worker:
    <<: *tallyhouse
    command: [worker]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }

  # It has no published port, so only the services above reach it.
  redis:
    image: valkey/valkey:8
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 2s
      retries: 150

volumes:
  redis:
