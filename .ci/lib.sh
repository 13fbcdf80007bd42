# shellcheck shell=bash
# What the steps share. Each `need_` function installs on Debian 12, and is quick with nothing to do.

TOOLS=${CLLINT_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cllint-ci}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

need_apt_lists() {
  as_root apt-get update -qq >&2
}

# need_apt PACKAGE...
need_apt() {
  local missing=() package
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  need_apt_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2
}

# need_conda NAME SPEC...: prints the folder of an environment from conda-forge.
need_conda() {
  local folder=$TOOLS/$1
  shift
  if [ "$(cat "$folder/.specs" 2>/dev/null)" != "$*" ]; then
    rm -rf "$folder"
    micromamba create -y -q -p "$folder" -c conda-forge "$@" >&2 || return
    echo "$*" >"$folder/.specs"
  fi
  echo "$folder"
}

# need_pip PACKAGE...: prints the folder that holds their commands.
need_pip() {
  local folder=$TOOLS/python
  [ -d "$folder" ] || python3 -m venv "$folder" >&2 || return
  "$folder/bin/pip" install -q --disable-pip-version-check "$@" >&2 || return
  echo "$folder/bin"
}

# named_tests ARGUMENT...: `cargo test`, which would pass if a renamed test left its filter with none.
named_tests() {
  local log
  log=$(mktemp)
  cargo test --locked "$@" | tee "$log"
  if ! grep -q '^test result: ok\. [1-9]' "$log"; then
    echo "no test ran for: $*" >&2
    return 1
  fi
  rm "$log"
}
