#!/usr/bin/env bash
# Runs a command of cargo on examples/inkwell, which is outside the workspace, with the workspace's versions of crates.
# Usage: scripts/inkwell-example.sh COMMAND [ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
cp Cargo.lock examples/inkwell
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/inkwell
cargo "$1" --manifest-path examples/inkwell/Cargo.toml "${@:2}"
