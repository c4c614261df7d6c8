# docs/deployment.md explains this file.
x-groundhog: &groundhog
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgresql://groundhog@postgres:5432/groundhog
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a password of your own in .env}
    GROUNDHOG_BROKER_URL: redis://redis:6379/0
    GROUNDHOG_URL: ${GROUNDHOG_URL:-}
    GROUNDHOG_BASE_MODEL: ${GROUNDHOG_BASE_MODEL:-}
    GROUNDHOG_WIKI_API: ${GROUNDHOG_WIKI_API:-}
    GROUNDHOG_CONTACT: ${GROUNDHOG_CONTACT:-}
    GROUNDHOG_ENDPOINT_URL: ${GROUNDHOG_ENDPOINT_URL:-}
    GROUNDHOG_ENDPOINT_KEY: ${GROUNDHOG_ENDPOINT_KEY:-}
    GROUNDHOG_DEVICE: ${GROUNDHOG_DEVICE:-}
    HF_TOKEN: ${HF_TOKEN:-}
  volumes:
    - home:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *groundhog
  command: [groundhog, worker]
  healthcheck:
    test: [CMD, groundhog, worker, --check]
    interval: 60s
    start_period: 60s

services:
  web:
    <<: *groundhog
    command: [groundhog, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${GROUNDHOG_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/', timeout=10)"]
      interval: 30s
      start_period: 60s

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: groundhog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a password of your own in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, groundhog]
      interval: 5s

  # It holds only the ids of jobs, which workers send again, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  database:
