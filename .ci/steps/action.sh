#!/usr/bin/env bash
# Runs the GitHub action's scripts, with stand-ins for cllint and Rust that record their calls.
set -euo pipefail

export GITHUB_ACTION_PATH=$PWD FAIL_ON=error
RUNNER_TEMP=$(mktemp -d)
export RUNNER_TEMP
trap 'rm -rf "$RUNNER_TEMP"' EXIT
bin=$RUNNER_TEMP/cllint/bin
mkdir -p "$bin" "$RUNNER_TEMP/project/my kernels/deep"
cd "$RUNNER_TEMP/project"
touch a.cl b.cl 'my kernels/c.cl' 'my kernels/deep/d.cl'

# stand_in NAME: its script comes from standard input.
stand_in() {
  { echo '#!/bin/sh' && cat; } >"$bin/$1"
  chmod +x "$bin/$1"
}

# expect SCRIPT OUTPUT: the output ends with the exit status.
expect() {
  local got status=0
  got=$(PATH=$bin:$PATH bash "$GITHUB_ACTION_PATH/.github/action/$1.sh") || status=$?
  if [ "$got$status" != "$2" ]; then
    echo "$1.sh: expected $2, got $got$status" >&2
    exit 1
  fi
}

stand_in cllint <<'END'
shift 5
for word; do printf '<%s>' "$word"; done
exit "${STATUS:-0}"
END
ARGS='' expect check 0
ARGS='*.cl none/*.cl' expect check '<a.cl><b.cl><none/*.cl>0'
ARGS=$'\'my kernels\'/**/*.cl\n  -v\n' expect check '<my kernels/c.cl><my kernels/deep/d.cl><-v>0'
ARGS="'a*' \"b *\" '' a\\* ?.cl" expect check '<a*><b *><><a*><a.cl><b.cl>0'
ARGS="\$(false) ; \$HOME*" expect check "<\$(false)><;><\$HOME*>0"
ARGS="'open" expect check 2 2>/dev/null
ARGS=. STATUS=1 expect check '<.>1'
ARGS=. STATUS=2 expect check '<.>2'

stand_in rustc <<'END'
echo "rustc $FOUND (hash date)"
END
stand_in rustup <<'END'
printf '<%s %s>' "$2" "$3"
END
stand_in cargo <<'END'
printf '<%s in %s>' "$RUSTUP_TOOLCHAIN" "$PWD"
END
needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
export RUSTUP_TOOLCHAIN=theirs
FOUND=1.200.0 expect build "<theirs in $GITHUB_ACTION_PATH>0"
FOUND=$needed.0 expect build "<theirs in $GITHUB_ACTION_PATH>0"
FOUND=1.70.0 expect build "<install $needed><$needed in $GITHUB_ACTION_PATH>0"
