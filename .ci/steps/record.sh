#!/usr/bin/env bash
# Lints the recorder, and records C and Python hosts on PoCL through two real loaders.
set -euo pipefail
source .ci/lib.sh

need_apt clang-tidy-22 ocl-icd-opencl-dev pocl-opencl-icd
clang-tidy-22 --quiet device/recorder/*.c -- -std=gnu11 -Wall -Wextra

python=$(need_pip pyopencl)/python
export CLLINT_TEST_PYTHON=$python
named_tests --features external-tools --test record

# The CUDA toolkit's loader has no layers.
cuda=$(need_conda cuda-opencl cuda-opencl)
loaders=("$cuda"/targets/*/lib/libOpenCL.so.1)
CLLINT_TEST_LOADER=${loaders[0]} named_tests --features external-tools --test record -- reach::
