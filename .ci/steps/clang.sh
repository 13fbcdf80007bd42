#!/usr/bin/env bash
# Compares the builtins with what clang declares, and the verdicts on generated programs with its own.
set -euo pipefail
source .ci/lib.sh

need_apt clang-22
CLLINT_CLANG_23=$(need_conda clang23 clang=23)/bin/clang
export CLLINT_CLANG_23
named_tests -p cllint-front --features external-tools --lib -- --show-output builtins::against_clang
named_tests -p cllint-rules --features external-tools --lib -- --show-output tests::differential
