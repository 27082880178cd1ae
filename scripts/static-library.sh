#!/usr/bin/env bash
# Turns cargo's static library into one that can be linked beside any LLVM and any other Rust code.
# It joins spivot, Rust's runtime and the parts of LLVM 22 that they use into one object, where only the C API is global.
# Usage: scripts/static-library.sh CARGO'S.a OUTPUT.a
set -euo pipefail
llvm_config=${LLVM_SYS_221_PREFIX:+$LLVM_SYS_221_PREFIX/bin/llvm-config}
llvm_config=${llvm_config:-$(command -v llvm-config-22 || command -v llvm-config)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mapfile -t functions < <(grep -oP '\bspivot_\w+(?=\()' "$(dirname "$0")/../capi/include/spivot.h")
# With what they need, these are the components that libllvm/build.rs links.
read -ra llvm < <("$llvm_config" --link-static --libfiles bitwriter executionengine irreader linker)
# Without --force-group-allocation, the caller's linker would merge our copy of an inline function of LLVM with its own.
ld --relocatable --gc-sections --force-group-allocation --strip-debug -o "$work/spivot.o" \
  "${functions[@]/#/--undefined=}" --start-group "$1" "${llvm[@]}" --end-group
# objcopy makes a unique symbol local only once it is weak.
objcopy --wildcard --weaken-symbol='_ZZ*' --weaken-symbol='_ZGV*' \
  --remove-section=.llvmbc --remove-section=.llvmcmd "$work/spivot.o"
objcopy --strip-unneeded "${functions[@]/#/--keep-global-symbol=}" "$work/spivot.o"
rm -f "$2"
ar rcsD "$2" "$work/spivot.o"
