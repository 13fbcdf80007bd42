#!/usr/bin/env bash
# Installs cllint by every route, outside the checkout, and runs each copy on a kernel.
# All routes share the checkout's build folder and use the dev profile, so only cllint itself is rebuilt.
# Arguments pick some of the routes.
set -euo pipefail
source .ci/lib.sh

need_apt pre-commit
maturin=$(need_pip maturin)/maturin
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

# try BINARY
try() {
  local status=0
  (cd "$work" && "$1" "$checkout/tests/kernels/good.cl")
  (cd "$work" && "$1" "$checkout/tests/kernels/bad.cl" >report) || status=$?
  [ "$status" = 1 ]
  grep -q image-access "$work/report"
}

# pip_install FOLDER REQUIREMENT
pip_install() {
  python3 -m venv "$1"
  MATURIN_PEP517_ARGS="--profile dev" "$1/bin/pip" install -q --disable-pip-version-check "$2"
}

# A repository of the working tree, so that changes not yet committed are tested too.
source=$work/source
git init -q "$source"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C "$source"
git -C "$source" add -A
git -C "$source" commit -q -m snapshot

by_wheel() {
  "$maturin" build --quiet --out "$work/wheels"
  pip_install "$work/wheel" "$work"/wheels/*.whl
  try "$work/wheel/bin/cllint"
}

by_pip() {
  pip_install "$work/pip" "git+file://$source"
  try "$work/pip/bin/cllint"
}

by_cargo() {
  cargo install --quiet --debug --locked --git "file://$source" --root "$work/git" cllint
  try "$work/git/bin/cllint"
}

# The crates name each other by version, so the unpacked ones stand in for a registry.
by_crates() {
  local crate name patches=()
  cd "$source"
  cargo package --quiet --workspace --locked --no-verify --target-dir "$work"
  for crate in "$work"/package/*.crate; do
    name=$(basename "${crate%-*}")
    mkdir "$work/$name"
    tar -xmzf "$crate" -C "$work/$name" --strip-components 1
    [ "$name" = cllint ] || patches+=(--config "patch.crates-io.$name.path='$work/$name'")
  done
  cd "$work/cllint"
  # Writes the stand-ins into the lock file, and leaves the other versions as they are.
  cargo tree --quiet "${patches[@]}" >/dev/null
  cargo install --quiet --debug --locked "${patches[@]}" --path . --root "$work/crates"
  try "$work/crates/bin/cllint"
}

by_hook() {
  # pre-commit has no setting for cargo's profile, so it gets a cargo that adds `--debug`.
  mkdir "$work/bin"
  cat >"$work/bin/cargo" <<EOF
#!/bin/sh
[ "\$1" != install ] || set -- "\$@" --debug
exec "$(command -v cargo)" "\$@"
EOF
  chmod +x "$work/bin/cargo"
  export PATH=$work/bin:$PATH PRE_COMMIT_HOME=$work/pre-commit
  git init -q "$work/user"
  cd "$work/user"
  cat >.pre-commit-config.yaml <<EOF
repos:
  - repo: $source
    rev: $(git -C "$source" rev-parse HEAD)
    hooks:
      - id: cllint
EOF
  pre-commit install
  cp "$checkout/tests/kernels/good.cl" .
  git add -A
  git commit -q -m "Add a good kernel"
  cp "$checkout/tests/kernels/bad.cl" .
  git add -A
  if git commit -q -m "Add a bad kernel" 2>"$work/report"; then
    echo "the hook let a bad kernel through" >&2
    exit 1
  fi
  grep -q image-access "$work/report"

  git rm -qf bad.cl
  echo '#define VALUE 1' >value.h
  printf '#include "value.h"\nkernel void k(global int *x) { x[get_global_id(0)] = VALUE; }\n' >k.cl
  git add -A
  git commit -q -m "Add a kernel with a header"
  echo '#define VALUE nowhere' >value.h
  if git commit -qa -m "Break the header" 2>"$work/report"; then
    echo "the hook let a bad header through" >&2
    exit 1
  fi
  grep -q nowhere "$work/report"
}

[ $# -gt 0 ] || set -- wheel pip cargo crates hook
for route in "$@"; do
  ("by_$route")
  echo "ok after ${SECONDS}s: $route"
done
