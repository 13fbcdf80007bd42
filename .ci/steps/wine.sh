#!/usr/bin/env bash
# Builds for Windows, and runs the command line's and the server's tests and a real build under Wine.
set -euo pipefail
source .ci/lib.sh

# The preloader reserves the fixed addresses that a Windows process needs. Without it, Linux's
# random heap lands on them in one start of some thousands, which fails with error 1359.
need_apt gcc-mingw-w64-x86-64-win32 ocl-icd-libopencl1 pocl-opencl-icd wine wine64 wine64-preloader
rust=$(need_conda rust-wine rust=1.95 rust-src=1.95)
export PATH=$rust/bin:$PATH RUSTC_BOOTSTRAP=1

# The usual target calls functions that Wine 8 lacks. This one has no prebuilt standard library.
target=x86_64-win7-windows-gnu
mkdir -p "$rust/lib/rustlib/$target/lib"
for name in rsbegin rsend; do
  object=$rust/lib/rustlib/$target/lib/$name.o
  [ -f "$object" ] ||
    rustc --target $target --emit=obj -o "$object" "$rust/lib/rustlib/src/rust/library/rtstartup/$name.rs"
done

export CARGO_BUILD_TARGET=$target CARGO_UNSTABLE_BUILD_STD=std,panic_unwind CARGO_TARGET_DIR=target/wine
export CARGO_PROFILE_DEV_DEBUG=false
export CC_x86_64_win7_windows_gnu=x86_64-w64-mingw32-gcc AR_x86_64_win7_windows_gnu=x86_64-w64-mingw32-ar
export CARGO_TARGET_X86_64_WIN7_WINDOWS_GNU_LINKER=x86_64-w64-mingw32-gcc
export CARGO_TARGET_X86_64_WIN7_WINDOWS_GNU_RUNNER=wine
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
export WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='

# Windows has a share for each drive.
mkdir -p "$WINEPREFIX"
wine wineboot --init
mkdir -p "$WINEPREFIX/dosdevices/unc/localhost"
ln -sfn "$WINEPREFIX/drive_c" "$WINEPREFIX/dosdevices/unc/localhost/c\$"

# Each seed starts 30 processes, which is slow here.
export CLLINT_EDIT_SEEDS=1
# Wine passes OpenCL on to Linux. Two modules need Linux's clang and Python, and one test spends
# minutes in Wine's allocator.
named_tests --no-fail-fast --features external-tools --test cli --test lsp -- \
  --skip meaning:: --skip schemas:: --skip thousands_of_findings
