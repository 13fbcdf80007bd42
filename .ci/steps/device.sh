#!/usr/bin/env bash
# Replays the mock driver's faults through two real loaders, and builds on PoCL.
set -euo pipefail
source .ci/lib.sh

need_apt ocl-icd-libopencl1 pocl-opencl-icd
named_tests --features external-tools --test device

# The CUDA toolkit's loader comes first wherever CUDA is installed, and has ways of its own.
cuda=$(need_conda cuda-opencl cuda-opencl)
loaders=("$cuda"/targets/*/lib/libOpenCL.so.1)
CLLINT_TEST_LOADER=${loaders[0]} named_tests --features external-tools --test device -- \
  installations:: real::the_installation real::a_good_kernel real::a_static_error
