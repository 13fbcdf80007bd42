#!/usr/bin/env bash
# Compares the preprocessor's tokens and errors with clang's.
set -euo pipefail
source .ci/lib.sh

need_apt clang-22
named_tests -p cllint-front --features external-tools --lib preprocess::tests::clang
