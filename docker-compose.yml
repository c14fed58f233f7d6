# Redis, the watcher and the workers. See docs/service.md.
name: tailmend

x-tailmend: &tailmend
  build: .
  # Claude Code keeps its files private, so only your own user can read them.
  user: "${TAILMEND_UID:-1000}:${TAILMEND_GID:-1000}"
  # One name, so that alerts do not come from a container id. It must differ from the host's own:
  # a lock that names the host would otherwise be judged by this container's process table.
  hostname: tailmend-compose
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    HOME: ${HOME}
    TZ: ${TZ:-UTC}
  volumes:
    - state:/data
    # Watched folders keep their own paths, so the configuration and the alerts mean the same on both sides.
    - type: bind
      source: ${HOME}/.config/tailmend
      target: ${HOME}/.config/tailmend
      read_only: true
      bind: { create_host_path: false }
    - type: bind
      source: ${HOME}/.claude
      target: ${HOME}/.claude
      read_only: true
      bind: { create_host_path: false }
  depends_on:
    redis: { condition: service_healthy }
  logging: &logging
    driver: local

services:
  redis:
    image: redis:7-alpine
    # The store is the truth, so Redis keeps nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory-policy, noeviction]
    user: redis
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s
      timeout: 5s

  watcher:
    <<: *tailmend
    command: [run, --role, watcher, --queue, "redis://redis:6379"]
    healthcheck:
      test: [CMD, tailmend, status, --healthy, watcher]
      interval: 30s
      timeout: 10s
      start_period: 2m

  workers:
    <<: *tailmend
    command: [run, --role, workers, --queue, "redis://redis:6379", --listen, "0.0.0.0:7425"]
    ports: ["127.0.0.1:7425:7425"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7425/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 30s
      timeout: 10s
      start_period: 2m

volumes:
  state:
