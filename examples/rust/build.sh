#!/bin/sh
# cargo builds the crate for the host, and spivot makes a kernel of one of its functions.
# Usage: build.sh OUT.spv
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cargo rustc --quiet --release --manifest-path "$(dirname "$0")/Cargo.toml" --target-dir "$work" -- --emit=llvm-bc
spivot write "$work"/release/deps/collatz-*.bc --kernel collatz -o "$1"
