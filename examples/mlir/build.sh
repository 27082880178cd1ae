#!/bin/sh
# An MLIR gpu.module. MLIR mangles some builtins without a parameter list, as in _Z22get_sub_group_local_id.
# Usage: build.sh OUT.spv
set -eu
passes='gpu.module(convert-gpu-to-llvm-spv{use-64bit-index},convert-arith-to-llvm,reconcile-unrealized-casts)'
mlir-opt-22 --no-implicit-module --pass-pipeline="$passes" "$(dirname "$0")/neighbour.mlir" |
  mlir-translate-22 --no-implicit-module --mlir-to-llvmir |
  spivot write - -o "$1"
