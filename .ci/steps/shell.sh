#!/usr/bin/env bash
# Lints the shell scripts.
set -euo pipefail
source .ci/lib.sh

need_apt shellcheck
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
