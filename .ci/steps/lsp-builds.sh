#!/usr/bin/env bash
# Runs the language server's real builds on the mock driver, through the real loader.
set -euo pipefail
source .ci/lib.sh

need_apt ocl-icd-libopencl1
named_tests --features external-tools --test lsp builds::
