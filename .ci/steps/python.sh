#!/usr/bin/env bash
# Lints and type-checks the Python scripts.
set -euo pipefail
source .ci/lib.sh

bin=$(need_pip ruff==0.14.0 mypy==1.18.2)
"$bin/ruff" check --no-cache
MYPYPATH=bench "$bin/mypy" --strict --cache-dir=/dev/null --scripts-are-modules bench/{advice,corpus,fixes,lsp-latency,run} bench/*.py
