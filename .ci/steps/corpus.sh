#!/usr/bin/env bash
# Compares cllint's verdicts on real programs with clang's recorded ones.
set -euo pipefail
source .ci/lib.sh

need_apt_lists
bench/corpus get
cargo build --locked --release
bench/corpus score "${CARGO_TARGET_DIR:-target}/release/cllint"
