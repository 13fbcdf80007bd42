#!/usr/bin/env bash
# Runs cllint for the GitHub action. ARGS is split and its wildcards are expanded as a shell would,
# but nothing in it is run. This must work in the bash 3.2 of macOS, which has no `**`.
set -euo pipefail

words=$(mktemp "$RUNNER_TEMP/cllint-args.XXXXXX")
xargs printf '%s\0' <<<"$ARGS" >"$words" || exit 2
# The same words with their quoted parts masked, since `--external 'tile_*'` is no wildcard.
masked=$(sed -E "s/'[^']*'|\"[^\"]*\"|\\\\./x/g" <<<"$ARGS" | tr -s ' \t' '\n' | sed '/^$/d')

arguments=(check --format github --fail-on "$FAIL_ON")
IFS=
while read -r mask && [ -n "$mask" ] && read -r -d '' -u 3 word; do
  if [[ $mask == *'**'* ]] && ! shopt -s globstar 2>/dev/null; then
    echo "cllint: this runner's bash cannot expand \`**\`; name the folder instead" >&2
    exit 2
  elif [[ $mask == *[*?[]* ]]; then
    # shellcheck disable=SC2206 # With an empty IFS, this only expands wildcards.
    arguments+=($word)
  else
    arguments+=("$word")
  fi
done <<<"$masked" 3<"$words"
exec "$RUNNER_TEMP/cllint/bin/cllint" "${arguments[@]}"
