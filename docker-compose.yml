# PostgreSQL, the site and workers. docs/scaling.md lists the variables.
x-arena: &arena
  image: ${ARENA_IMAGE:-arena99}
  pull_policy: never
  init: true
  restart: unless-stopped
  networks: [default, database]
  depends_on:
    database:
      condition: service_healthy

x-environment: &environment
  ARENA_DATABASE_URL: postgresql://arena@database/arena?passfile=/secrets/pgpass

services:
  # Makes up the database's password on the first start, and keeps it in a volume.
  secrets:
    image: ${ARENA_IMAGE:-arena99}
    pull_policy: build
    build:
      context: .
      args:
        PYTHON_IMAGE: ${ARENA_PYTHON_IMAGE:-python:3.13-slim}
    user: "0"
    network_mode: none
    volumes: [secrets:/secrets]
    command:
      - python
      - -c
      - |
        import os, pathlib, secrets
        password, pgpass = pathlib.Path("/secrets/password"), pathlib.Path("/secrets/pgpass")
        if not password.exists():
            password.write_text(secrets.token_hex(24))
        pgpass.write_text("*:*:*:*:" + password.read_text())
        pgpass.chmod(0o600)
        os.chown(pgpass, 9999, 9999)

  database:
    image: ${ARENA_POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    shm_size: 256mb
    networks: [database]
    volumes: [database:/database, secrets:/secrets:ro]
    environment:
      # The image's own place for its data depends on its version.
      PGDATA: /database
      POSTGRES_USER: arena
      POSTGRES_PASSWORD_FILE: /secrets/password
    depends_on:
      secrets:
        condition: service_completed_successfully
    healthcheck:
      # Over TCP, since the image's first start listens on a socket only, and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=arena]
      interval: 3s
      start_period: 60s

  site:
    <<: *arena
    command:
      - arena
      - serve
      - --host=0.0.0.0
      - --cluster-address=hub:8786
      - --install-from=${ARENA_INSTALL_FROM:-}
    networks:
      default:
      # So workers are taken only on the internal network.
      database:
        aliases: [hub]
    ports: ["${ARENA_BIND:-127.0.0.1}:${ARENA_PORT:-8099}:8099"]
    volumes: [secrets:/secrets:ro, backups:/tmp/arena/backups]
    cap_drop: [ALL]
    environment:
      <<: *environment
      ARENA_MAIL_FROM:
      ARENA_OIDC_CLIENT_ID:
      ARENA_OIDC_CLIENT_SECRET:
      ARENA_OIDC_ISSUER:
      ARENA_PUBLIC_URL:
      ARENA_SMTP_URL:
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8099/healthz')"]
      interval: 5s
      start_period: 30s

  worker:
    <<: *arena
    command: arena worker --jobs=${ARENA_WORKER_JOBS:-2} ${ARENA_WORKER_FLAGS:-}
    depends_on:
      site:
        condition: service_healthy
    # Whoever has the Docker socket is root on the host already.
    user: "0"
    volumes:
      - secrets:/secrets:ro
      - backups:/tmp/arena/backups
      - ${ARENA_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      # The bots' CPU time is read here, which is much quicker than asking the daemon.
      - /sys/fs/cgroup:/sys/fs/cgroup:ro
    stop_grace_period: 45s
    environment:
      <<: *environment
      ARENA_BASE_IMAGE:
      ARENA_CACHE_BUDGET:
      ARENA_DOCKER_RUNTIME:
      ARENA_MEMORY_BUDGET:
      PIP_EXTRA_INDEX_URL:
      PIP_INDEX_URL:
    healthcheck:
      test: [CMD, python, -c, "import os, time; assert time.time() - os.path.getmtime('/tmp/arena/cache/worker-alive') < 30"]
      interval: 5s
      start_period: 30s

networks:
  database:
    internal: true

volumes:
  # Whichever service first opens an older database backs it up here.
  backups:
  database:
  secrets:
