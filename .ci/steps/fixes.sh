#!/usr/bin/env bash
# Checks on mutated programs that `--fix` never changes what clang compiles them to.
set -euo pipefail
source .ci/lib.sh

need_apt clang-22
cargo test --locked --features external-tools --test cli -- --show-output meaning::
