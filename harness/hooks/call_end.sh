# shellcheck shell=sh disable=SC2154
# The registered PostToolUse line sources this, with the project in $d and the payload in $p. The user's own
# install gives its folder in $riegel_code.
# It ends a call without Node where PreToolUse has left word of what to do. To return is to start Node.
#
# The word is a file in the records' ends/, named after the call, with one instruction a line:
#   v 1        its version
#   + path     that path is there, and nothing in it may be newer than the call's record
#   - path     that path is not there
#   ? file     each path that this file lists is there and not empty
#   ! file     make that empty file; others wait for it to go, so the script keeps its priority
#   & words    start that script of the rig in the background, with the payload on stdin
#   > file     where the next line goes, from the records' folder
#   = line     a line to append

s=$d/.git/riegel/state
if [ -f "$d/.git" ] && read -r _ g <"$d/.git"; then
  case $g in /*) ;; *) g=$d/$g ;; esac
  s=${g%/worktrees/*}/riegel/state
fi
[ -d "$s" ] || s=$d/state
case $p in *'"backgroundTaskId"'* | *'"interrupted":true'* | *'"interrupted": true'*) return ;; esac

id=
for word in "$s"/ends/*; do
  [ -s "$word" ] || continue
  case $p in *'"tool_use_id":"'"${word##*/}"\"* | *'"tool_use_id": "'"${word##*/}"\"*)
    [ -z "$id" ] || return
    id=${word##*/}
    ;;
  esac
done
[ -n "$id" ] || return

set --
known=
while IFS= read -r line; do
  case $line in
  'v 1') known=1 ;;
  '+ /'*) [ -e "${line#+ }" ] && set -- "$@" "${line#+ }" || return ;;
  '- /'*) [ ! -e "${line#- }" ] || return ;;
  '? /'*)
    [ -r "${line#? }" ] || continue
    while IFS= read -r kept; do [ -s "$kept" ] || return; done <"${line#? }"
    ;;
  '& '*[!a-z_\ -]*) return ;;
  '! /'* | '& '?*) ;;
  '> '*..*) return ;;
  '> '?*) file=$s/${line#> } && [ -w "${file%/*}" ] || return ;;
  '= {'*'}') ;;
  *) return ;;
  esac
done <"$s/ends/$id"
[ -n "$known" ] || return
if [ $# -gt 0 ]; then
  newer=$(find -H "$@" -cnewer "$s/calls/$id.json" 2>&1) && [ -z "$newer" ] || return
fi

priority=10
while IFS= read -r line; do
  case $line in
  '! '*) (umask 077 && : >"${line#! }") 2>/dev/null && priority=0 ;;
  '& '*)
    # shellcheck disable=SC2086
    set -- ${line#& }
    script=${riegel_code:-$d}/harness/scripts/$1.js
    shift
    # With no stream of the host's left open, the host does not wait for it.
    (printf %s "$p" | NODE_OPTIONS='' NODE_EXTRA_CA_CERTS='' OPENSSL_CONF=/dev/null nice -n $priority node "$script" "$@") </dev/null >/dev/null 2>&1 &
    ;;
  '> '*) file=$s/${line#> } ;;
  '= '*)
    case $line in *',"ms":987654321012'*)
      ms=
      case $p in *'"duration_ms":'*)
        ms=${p##*'"duration_ms":'}
        ms=${ms# }
        ms=${ms%%[!0-9]*}
        ;;
      esac
      line=${line%%',"ms":987654321012'*}${ms:+',"ms":'$ms}${line#*',"ms":987654321012'}
      ;;
    esac
    printf '%s\n' "${line#= }" >>"$file"
    ;;
  esac
done <"$s/ends/$id"
: >"$s/ends/$id"
exit 0
