#!/usr/bin/env bash
# Fails when a committed parser is stale, then tests and lints the grammar.
set -euo pipefail
source .ci/lib.sh

PATH=$(need_conda grammar tree-sitter-cli=0.26.7 nodejs=22)/bin:$PATH
fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT

for folder in grammar grammar/expanded; do
  (cd "$folder" && tree-sitter generate --output "$fresh/$folder/src")
  if ! diff --brief --recursive "$folder/src" "$fresh/$folder/src"; then
    echo "$folder/src is stale: run 'tree-sitter generate' in $folder" >&2
    exit 1
  fi
done

cd grammar
TREE_SITTER_LIBDIR=$fresh tree-sitter test --overview-only
npm ci --no-audit --no-fund
npm run lint
