#!/usr/bin/env bash
# Checks on mutated programs that `--fix` never changes what clang compiles them to.
set -euo pipefail
source .ci/lib.sh

need_apt clang-22
named_tests --features external-tools --test cli -- --show-output meaning::
