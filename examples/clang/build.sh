#!/bin/sh
# clang 19 makes SPIR-V by running llvm-spirv-19 from PATH. A link of that name makes it run spivot.
# Usage: build.sh OUT.spv
set -eu
links=$(mktemp -d)
trap 'rm -r "$links"' EXIT
ln -s "$(command -v spivot)" "$links/llvm-spirv-19"
# -B makes clang look there before its own folder, which may hold Khronos's translator.
PATH=$links:$PATH clang-19 -B "$links" --target=spirv64 -cl-std=CL2.0 -O2 -c "$(dirname "$0")/histogram.cl" -o "$1"
