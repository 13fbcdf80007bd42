# shellcheck shell=bash
# Installs what a step needs on Debian 12. Each function is quick when there is nothing to do.

TOOLS=${CLLINT_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cllint-ci}

# need_apt PACKAGE...
need_apt() {
  local missing=() package sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2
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
