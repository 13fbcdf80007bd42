#!/usr/bin/env bash
# Builds cllint for the GitHub action, whichever Rust the user's project has chosen.
set -euo pipefail

# In the user's checkout, their rust-toolchain.toml would pick the compiler.
cd "$GITHUB_ACTION_PATH"
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET

needed=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
found=$(rustc --version | cut -d ' ' -f 2) || found=0
if [ "$(printf '%s\n' "$needed" "$found" | sort -V | head -n 1)" != "$needed" ]; then
  rustup toolchain install "$needed" --profile minimal --no-self-update
  export RUSTUP_TOOLCHAIN=$needed
fi
cargo install --locked --path . --root "$RUNNER_TEMP/cllint"
