#!/bin/sh
# Installs the locked packages unless they are there already. `--omit=dev` is enough to build and install.
set -eu
cd "$(dirname "$0")/.."
needed=vitest
[ "${1:-}" = --omit=dev ] && needed=tsx
if [ -e "node_modules/.bin/$needed" ] && [ -z "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then
  exit 0
fi
# A checkout that has the development packages keeps them.
if [ "$needed" = tsx ] && [ ! -e node_modules/.bin/vitest ]; then exec npm ci --omit=dev; fi
exec npm ci --include=dev
