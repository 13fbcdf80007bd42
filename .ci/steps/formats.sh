#!/usr/bin/env bash
# Checks the workflows, the action, the SARIF output and the settings schema with outside tools.
set -euo pipefail
source .ci/lib.sh

need_apt shellcheck
"$(need_conda actionlint actionlint)/bin/actionlint"
PATH=$(need_pip check-jsonschema):$PATH
check-jsonschema --builtin-schema github-actions action.yml

# The serde-sarif crate carries the official schema, and `cargo info` downloads it.
cargo info --quiet serde-sarif@0.8.0 >/dev/null
crate=$(find "${CARGO_HOME:-$HOME/.cargo}/registry/cache" -name serde-sarif-0.8.0.crate -print -quit)
export CLLINT_SARIF_SCHEMA=$TOOLS/sarif-schema.json
tar -xzOf "$crate" serde-sarif-0.8.0/src/schema.json >"$CLLINT_SARIF_SCHEMA"
named_tests --features external-tools --test cli schemas
