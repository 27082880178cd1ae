#!/bin/sh
# clang compiles for the host, and spivot makes a kernel of one function.
# Usage: build.sh OUT.spv
set -eu
clang-22 -O2 -emit-llvm -c "$(dirname "$0")/distance.c" -o - | spivot write - --kernel distance -o "$1"
