# docker compose up --scale worker=4
# docs/deploy.md lists the variables.

x-common: &common
  image: ${NEATRIS_IMAGE:-neatris}
  pull_policy: never
  entrypoint: [neatris-compose]
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# Unlike the short syntax, this refuses a missing folder, which Docker would make as root.
x-folder: &folder
  type: bind
  source: ${NEATRIS_FOLDER:-.}
  target: /folder

services:
  setup:
    <<: *common
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args: [BUILD_IMAGE, RUNTIME_IMAGE]
    command: [setup]
    user: "0:0"
    cap_add: [CHOWN, DAC_OVERRIDE, KILL, SETGID, SETUID]
    network_mode: none
    volumes: [*folder, "credentials:/credentials", "join:/join"]

  coordinator:
    <<: *common
    command: [coordinator]
    # Compose cannot look up the folder's owner, so the entry point does, and becomes that user.
    user: "0:0"
    # Init stays root, and needs KILL to pass signals on.
    cap_add: [KILL, SETGID, SETUID]
    environment: [NEATRIS_STUDY, NEATRIS_SET, NEATRIS_OUT, NEATRIS_LOG, NEATRIS_LOG_JSON]
    volumes: [*folder, "credentials:/credentials", "join:/join"]
    ports: ["127.0.0.1:${NEATRIS_HTTP_PORT:-7434}:7434"]
    depends_on:
      setup: { condition: service_completed_successfully }
    restart: on-failure:5
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, neatris-compose, coordinator-health]
      interval: 10s
      timeout: 10s
      start_period: 1m

  worker:
    <<: *common
    command: [worker]
    environment: [NEATRIS_THREADS, NEATRIS_LOG, NEATRIS_LOG_JSON]
    volumes: ["join:/join:ro"]
    depends_on:
      setup: { condition: service_completed_successfully }
    restart: on-failure:5
    healthcheck:
      test: [CMD, neatris-compose, worker-health]
      interval: 10s
      timeout: 10s
      start_period: 1m

volumes:
  credentials:
  join:
