# With TELEGRAM_BOT_TOKEN in the repository's .env:
#   docker compose -f docker/compose.yaml up --detach --scale worker=3
name: leleka

services:
  worker: &leleka
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cpu
    env_file: ../.env
    environment:
      REDIS_URL: redis://redis:6379/0
      LELEKA_HOME: /data
    volumes:
      - home:/data
    networks: [default, store]
    depends_on:
      redis:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 45s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # A service of its own, because scaled workers cannot share a published port.
  # The first password: docker compose -f docker/compose.yaml exec console cat desk-secret
  console:
    <<: *leleka
    command: [desk, --host, 0.0.0.0, --port, "8765"]
    ports: ["127.0.0.1:8765:8765"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8765/api/sign-in')"]

  redis:
    image: redis:7.2-alpine
    # `always`: an update is on disk before Telegram hears that it arrived.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
    volumes:
      - redis:/data
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

networks:
  store:
    internal: true # Redis has no password, so only Leleka can reach it.

volumes:
  home:
  redis:
