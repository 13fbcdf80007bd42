#!/usr/bin/env bash
# Lints and packages the VS Code extension, and drives it in code-server through Chromium.
set -euo pipefail
source .ci/lib.sh

need_apt chromium clang-format-22 ocl-icd-libopencl1 pocl-opencl-icd
CODE_SERVER_HOME=$(need_conda code-server code-server=4.114.0)
export CODE_SERVER_HOME PATH=$CODE_SERVER_HOME/bin:$PATH OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

cargo build --locked --quiet
binary=$(realpath "${CARGO_TARGET_DIR:-target}/debug/cllint")

cd editors/vscode
npm ci --no-audit --no-fund
npm run lint
npm run package -- "$binary"
npm test
