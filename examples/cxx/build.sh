#!/bin/sh
# C++ for OpenCL, through a pipe.
# Usage: build.sh OUT.spv
set -eu
clang-22 --target=spir64 -cl-std=CLC++2021 -O0 -emit-llvm -c "$(dirname "$0")/polynomial.clcpp" -o - |
  spivot write - -o "$1"
