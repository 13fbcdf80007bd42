#!/usr/bin/env bash
# Compares cllint's verdicts on real programs with clang's recorded ones.
set -euo pipefail
source .ci/lib.sh

need_apt_lists
bench/corpus get
# The debug build also checks for overflow, and its slower run costs less than a release build would.
cargo build --locked
bench/corpus score "${CARGO_TARGET_DIR:-target}/debug/cllint"
