#!/usr/bin/env bash
# Builds spivot, and translates an example kernel to SPIR-V and back.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --locked
out=${CARGO_TARGET_DIR:-target}
PATH=$out/release:$PATH
PS4='$ '

set -x
spivot write examples/saxpy.ll -o "$out/saxpy.spv"
spivot info "$out/saxpy.spv"
spivot read "$out/saxpy.spv" --builtins=cl2.0 --text -o -
