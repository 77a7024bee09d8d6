# Sourced by the scripts beside it. It installs their tools under target/, and defines `start_sandbox`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
work=$target/clients
mkdir -p "$work"
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

# Usage: from_conda PROGRAM PACKAGE
from_conda() {
  if [ ! -x "$work/$1/bin/$1" ]; then
    command -v micromamba >/dev/null || { echo "Install $2, or micromamba to have it fetched." >&2 && exit 1; }
    micromamba create --quiet --yes --prefix "$work/$1" --override-channels --channel conda-forge "$2"
  fi
  PATH=$work/$1/bin:$PATH
}

# The conformance suite and oidc-provider need Node.js 22.
node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null || from_conda node 'nodejs=22'
# Node looks for packages beside the script.
cp .ci/clients/{*.mjs,package.json} "$work"
(cd "$work" && npm install --silent --no-audit --no-fund --ignore-scripts)

# Prints the first line of a growing log that matches.
await_line() {
  for _ in $(seq 600); do
    grep -m1 -o "$2" "$1" && return
    sleep 0.5
  done
  cat "$1" >&2
  return 1
}

# Points the servers at the stand-ins, unless RUSTPAD_URL, LINKWARDEN_URL and LINKWARDEN_TOKEN are set.
start_sandbox() {
  if [ -z "${RUSTPAD_URL:-}" ]; then
    : >"$work/sandbox.log"
    cargo xtask sandbox >"$work/sandbox.log" 2>&1 &
    await_line "$work/sandbox.log" 'Ctrl-C' >/dev/null
    eval "$(grep '^export ' "$work/sandbox.log")"
  fi
  rm -rf "$work/data"
  export RUSTPAD_EXTRA_TOOLS=true LINKWARDEN_EXTRA_TOOLS=true LINKWARDEN_DATA_DIR=$work/data
}
