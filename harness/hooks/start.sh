#!/bin/sh
# usage: start.sh <host> <event> [option...]
# Starts the dispatcher for a host other than Claude Code, and exits as that does: with 80 once it has judged.
# Some hosts let a call through when a hook times out, so this gives up before they do.
here=${0%/*}
host=$1
event=$2
shift 2
set -- "$event" --registered "--host=$host" "$@"
if [ -f "$here/dispatch.js" ]; then
  set -- "$here/dispatch.js" "$@"
else
  set -- --import "$here/../node_modules/tsx/dist/loader.mjs" "$here/dispatch.ts" "$@"
fi

# A command in the background would otherwise read from /dev/null.
exec 3<&0
TSX_TSCONFIG_PATH=$here/../tsconfig.json NODE_OPTIONS='' NODE_EXTRA_CA_CERTS='' OPENSSL_CONF=/dev/null node "$@" <&3 &
judge=$!
(
  trap 'kill "$nap"; exit' TERM
  sleep 20 &
  nap=$!
  wait "$nap" && kill -9 "$judge"
) </dev/null >/dev/null 2>&1 3<&- &
wait "$judge" 2>/dev/null
status=$?
kill "$!" 2>/dev/null
case $status in 80 | 2) ;; *) /bin/sh "$here/trace.sh" "$here/../.." hook_failure "$event could not run" >/dev/null 2>&1 ;; esac
exit "$status"
