#!/usr/bin/env bash
# Lints and type-checks the Neovim plugin, and drives it in a headless Neovim.
set -euo pipefail
source .ci/lib.sh

need_apt clang-format-22 clangd-22 jq lua-check ocl-icd-libopencl1 opencl-c-headers pocl-opencl-icd
tools=$(need_conda nvim nvim=0.12 stylua=2 lua-language-server=3)
cargo build --locked --quiet
PATH=$(realpath "${CARGO_TARGET_DIR:-target}/debug"):$tools/bin:$PATH
plugin=$PWD/editors/nvim
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$plugin" && stylua --check . && luacheck --quiet .)
VIMRUNTIME=$tools/share/nvim/runtime lua-language-server --check "$plugin" --checklevel Warning \
  --logpath "$scratch/log" --metapath "$scratch/meta"

# Neovim brings a parser for C only. Cargo has fetched those of the other host languages.
mkdir -p "$scratch/hosts/parser"
packages=$(cargo metadata --locked --format-version 1 --filter-platform host-tuple)
for language in cpp python rust; do
  manifest=$(jq -r --arg name "tree-sitter-$language" '.packages[] | select(.name == $name).manifest_path' <<<"$packages")
  sources=$(dirname "$manifest")/src
  cc -shared -fPIC -I "$sources" "$sources"/*.c -o "$scratch/hosts/parser/$language.so"
done

cp -r editors/fixtures "$scratch/kernels"
cd "$scratch/kernels"
export XDG_CACHE_HOME=$scratch XDG_STATE_HOME=$scratch OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
timeout 600 nvim --clean --headless -n --cmd "set runtimepath^=$plugin,$scratch/hosts runtimepath+=$plugin/after" \
  -c "luafile $plugin/test/run.lua" -c cquit
