#!/usr/bin/env bash
# Lints the fuzz targets, which are outside the workspace.
set -euo pipefail

cargo clippy --manifest-path fuzz/Cargo.toml --target-dir "${CARGO_TARGET_DIR:-target}" -- -D warnings
