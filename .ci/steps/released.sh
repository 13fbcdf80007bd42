#!/usr/bin/env bash
# Compiles the last release's crates against today's, so that no public Rust item has gone or changed.
set -euo pipefail
source .ci/lib.sh

release=f9f6148
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

# with_new CRATE...: checks the release with today's version of these crates in place of its own.
with_new() {
  local old=$TOOLS/released crate
  rm -rf "$old"
  mkdir -p "$old"
  git archive "$release" | tar -xm -C "$old"
  cp Cargo.lock "$old"
  for crate in "$@"; do
    rm -r "${old:?}/$crate"
    sed -i -E "/^members/s/\"$crate\"(, )?//" "$old/Cargo.toml"
    find "$old" -name Cargo.toml -exec sed -i -E "s|path = \"(\.\./)?$crate\"|path = \"$checkout/$crate\"|" {} +
  done
  cargo check --quiet --manifest-path "$old/Cargo.toml" --workspace --all-targets
}

with_new analyzer grammar
with_new analyzer grammar device hosts lsp
