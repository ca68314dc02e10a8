#!/bin/sh
# usage: trace.sh <root> <event> <note>
# Records what Node cannot: a session started with RIEGEL_DISABLE=1, or a dispatcher that did not run.
cd "$1" || exit 0
common=$(git rev-parse --git-common-dir 2>/dev/null) || common=.git
inside=$(git rev-parse --show-prefix 2>/dev/null)
who=$(printf %s "${HARNESS_USER:-$(git config user.email || id -un)}" | tr -cd 'A-Za-z0-9@._+-' | cut -c1-200)
for state in "$common/riegel/${inside}state" .claude/riegel-state "$common/../${inside}state" state; do
  grep -qs '^# Riegel' "$state/.gitignore" || continue
  mkdir -p "$state/trace"
  printf '{"v":1,"ts":"%s","actor":"user:%s","event":"%s","hook":"dispatcher","note":"%s"}\n' \
    "$(date -u +%Y-%m-%dT%H:%M:%S.000Z)" "$who" "$2" "$3" >>"$state/trace/trace-$(date -u +%Y%m%d).jsonl"
  exit 0
done
