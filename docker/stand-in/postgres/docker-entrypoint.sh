#!/usr/bin/env bash
# Does what the official image's entry point does with the settings that grind and its tests use.
set -euo pipefail
[ "${1:0:1}" != - ] || set -- postgres "$@"
[ "$1" = postgres ] || exec "$@"
[ "$(id -u)" != 0 ] || exec setpriv --reuid postgres --regid postgres --init-groups "$0" "$@"

if [ ! -s "$PGDATA/PG_VERSION" ]; then
  method=${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}
  if [ -z "${POSTGRES_PASSWORD:-}" ] && [ "$method" != trust ]; then
    echo "Error: Database is uninitialized and superuser password is not specified." >&2
    exit 1
  fi
  # The official image sorts text as en_US does, and not by its bytes.
  initdb --username "${POSTGRES_USER:-postgres}" --pwfile <(echo "${POSTGRES_PASSWORD:-}") --no-sync \
    --encoding UTF8 --locale C.UTF-8 --locale-provider icu --icu-locale en-US
  echo "host all all all $method" >>"$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
fi
exec "$@"
