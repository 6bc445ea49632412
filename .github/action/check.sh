#!/usr/bin/env bash
# Runs the check with the Action's inputs, which come in FL_ variables so that
# none is ever part of a script. It has to work in the bash 3.2 of macOS.
# shellcheck disable=SC2329 # add_each calls the is_ functions by name
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
reports=$(mktemp -d "$RUNNER_TEMP/fargatelint-XXXXXX")
args=(check --format=github "--output=json=$reports/report.json" "--output=markdown=$reports/report.md")

refuse() {
  echo "::error title=fargatelint::$1"
  exit 64
}

# add_value FLAG VALUE
add_value() {
  [ -z "$2" ] || args+=("$1=$2")
}

# add_switch NAME VALUE
add_switch() {
  case $2 in
    true | True | TRUE) args+=("--$1") ;;
    false | False | FALSE | "") ;;
    *) refuse "The input $1 has to be true or false." ;;
  esac
}

# add_each PREFIX LIST IS_ONE_ITEM: one item on each line, or several on a single line.
# YAML's > and | both end a single line with a newline. So such a line is several
# items, unless the command IS_ONE_ITEM takes it for one that holds spaces.
add_each() {
  local list=${2//$'\r'/} line item
  read -r -d '' line <<<"$list" || true
  if [[ $line != *$'\n'* && $line == *" "* ]] && { [[ $list != *$'\n'* ]] || ! "$3" "$line"; }; then
    list=${line// /$'\n'}
  fi
  while read -r item; do
    [ -z "$item" ] || args+=("$1$item")
  done <<<"$list"
}

is_path() {
  [ -e "$1" ]
}

# find has neither ** nor braces, but its * crosses directories.
is_glob_that_matches() {
  local glob
  glob=$(sed -E 's,^(\.?\.?/)+,,; s,/\**$,,; s,\*\*/|\{[^}]*\},*,g' <<<"$1")
  [ -n "$(find . -path "*/$glob" -print -quit 2>/dev/null)" ]
}

# Every profile has a colon, so a word with none is a part of one, as in "web:shop:a=1, b=2".
is_one_profile() {
  [[ " $1 " =~ \ [^\ :]+\  ]]
}

binary=$FL_BINARY
[ ! -f "$binary" ] || binary="$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")"
command -v "$binary" >/dev/null || refuse "The input binary names no program."
cd -- "$FL_DIRECTORY" 2>/dev/null || refuse "The input working-directory names no directory."

add_switch allow-moves "$FL_ALLOW_MOVES"
add_switch strict "$FL_STRICT"
add_switch fargate-only "$FL_FARGATE_ONLY"
add_switch fetch "$FL_FETCH"
add_value --fail-on "$FL_FAIL_ON"
add_value --namespace "$FL_NAMESPACE"
add_value --cluster "$FL_CLUSTER"
add_value --eks-cluster "$FL_EKS_CLUSTER"
add_value --region "$FL_REGION"
add_value --config "$FL_CONFIG"
add_value --output=sarif "$FL_SARIF_FILE"
add_each --var-file= "$FL_VAR_FILES" is_path
add_each --exclude= "$FL_EXCLUDE" is_glob_that_matches
add_each --fargate-profile= "$FL_PROFILES" is_one_profile
add_each --fetch-host= "$FL_FETCH_HOSTS" false
cache=$RUNNER_TEMP/fargatelint-cache
case $FL_FETCH in true | True | TRUE) args+=("--cache-dir=$cache") ;; esac

base=$FL_BASE
pull_request_head=
[ "$base" != auto ] || { base=$FL_EVENT_BASE && pull_request_head=$FL_EVENT_HEAD; }
if [[ $FL_ARGS =~ [^[:space:]] ]]; then
  # xargs honours quotes, and expands nothing.
  xargs printf '%s\0' <<<"$FL_ARGS" >"$reports/args" || refuse "The input args has a quote that is not closed."
  while IFS= read -r -d '' word; do
    args+=("$word")
    case $word in --base | --base=* | --prior-state) base=none ;; esac
  done <"$reports/args"
fi

no_base=
if [ -n "$base" ] && [ "$base" != none ]; then
  if ! commit=$(bash "$here/find-base.sh" "$base" "$pull_request_head" 2>/dev/null); then
    no_base="The base could not be fetched, so everything was checked and no moves are shown. Check out with fetch-depth: 0, or keep the credentials of actions/checkout."
  elif [ "$FL_BASE" = auto ] && [ "$(git merge-base HEAD "$commit")" = "$(git rev-parse HEAD)" ] && git diff --quiet HEAD; then
    no_base="The base itself is checked out, not the change, so everything in it was checked."
  else
    args+=("--base=$commit")
  fi
fi
[ -z "$no_base" ] || echo "::warning title=fargatelint::$no_base"

args+=(--)
add_each "" "$FL_PATHS" is_path
status=0
"$binary" "${args[@]}" || status=$?

echo "exit-code=$status" >>"$GITHUB_OUTPUT"
# What was fetched without credentials is saved again only if it has changed.
sources=$cache/public
if [ -n "$(ls "$sources" 2>/dev/null)" ]; then
  echo "sources-digest=$(cd "$sources" && cksum -- * | cksum | tr -c '0-9\n' -)" >>"$GITHUB_OUTPUT"
fi
if [ -f "$reports/report.json" ]; then
  count() { sed -n -E "/^  \"summary\"/,/^  }/s/^ *\"$1\": ([0-9]+),?\$/\\1/p" "$reports/report.json"; }
  for name in errors warnings existing moves checked unchecked; do
    echo "$name=$(count "$name")" >>"$GITHUB_OUTPUT"
  done
  placements=$(count placements)
  echo "notices=$(($(count notices) - ${placements:-0}))" >>"$GITHUB_OUTPUT"
else
  echo "### ❌ fargatelint could not run (exit status $status); the log says why" >"$reports/report.md"
fi
[ -z "$no_base" ] || printf '\n%s\n' "$no_base" >>"$reports/report.md"
echo "markdown-file=$reports/report.md" >>"$GITHUB_OUTPUT"
cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
