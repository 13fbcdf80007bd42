#!/usr/bin/env bash
# Replays the mock driver's faults through the real loader, and builds on PoCL.
set -euo pipefail
source .ci/lib.sh

need_apt ocl-icd-libopencl1 pocl-opencl-icd
cargo test --locked --features external-tools --test device
