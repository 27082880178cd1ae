#!/usr/bin/env bash
# Turns cargo's static library into one that can be linked beside any other Rust code.
# It joins spivot and Rust's runtime into one object, where only the C API is global.
# Usage: scripts/static-library.sh CARGO'S.a OUTPUT.a [PREFIX OF BINUTILS]
set -euo pipefail
binutils=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mapfile -t functions < <(grep -oP '\bspivot_\w+(?=\()' "$(dirname "$0")/../capi/include/spivot.h")
# Without --force-group-allocation, the caller's linker would merge parts of our runtime with those of its own.
"${binutils}ld" --relocatable --gc-sections --force-group-allocation --strip-debug -o "$work/spivot.o" \
  "${functions[@]/#/--undefined=}" "$1"
"${binutils}objcopy" --remove-section=.llvmbc --remove-section=.llvmcmd "$work/spivot.o"
"${binutils}objcopy" --strip-unneeded "${functions[@]/#/--keep-global-symbol=}" "$work/spivot.o"
rm -f "$2"
"${binutils}ar" rcsD "$2" "$work/spivot.o"
