#!/usr/bin/env bash
# Compares the flow rules with Oclgrind on a slice of the seeded kernels.
set -euo pipefail
source .ci/lib.sh

need_apt oclgrind
named_tests -p cllint-analyzer --features external-tools --test oclgrind
