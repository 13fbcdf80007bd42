#!/usr/bin/env bash
# Type-checks the workspace for Windows, with the oldest Rust that it supports. Nothing is linked or run.
set -euo pipefail
source .ci/lib.sh

need_apt clang-22 llvm-22 mingw-w64-x86-64-dev
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
rust=$(need_conda rust-windows "rust=$oldest" "rust-std-x86_64-pc-windows-msvc=$oldest")
export PATH=$rust/bin:$PATH
export CC_x86_64_pc_windows_msvc=clang-22 AR_x86_64_pc_windows_msvc=llvm-lib-22
export CFLAGS_x86_64_pc_windows_msvc="--target=x86_64-w64-mingw32 -isystem /usr/share/mingw-w64/include"
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
cargo check --locked --workspace --target x86_64-pc-windows-msvc --target-dir target/windows
