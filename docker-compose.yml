# See docs/operating.md. Put POSTGRES_PASSWORD in a file called .env beside this one.
name: nightglow

x-nightglow: &nightglow
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://nightglow@postgres/nightglow
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    REDIS_URL: redis://redis:6379/0
    NIGHTGLOW_HOSTS: ${NIGHTGLOW_HOSTS:-}
  volumes:
    - files:/data
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  setup:
    <<: *nightglow
    command: setup
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *nightglow
    command: web --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *nightglow
    command: worker

  sweeper:
    <<: *nightglow
    command: sweeper

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: nightglow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, nightglow]
      interval: 5s

volumes:
  files:
  database:
