#!/usr/bin/env bash
# Times spivot beside other translators, and writes the figures of docs/performance.md.
# With --quick it measures a sample, and only prints.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh benchmark
cargo build --release --locked -p spivot -p spivot-capi -p spivot-benchmark
built=$(realpath "${CARGO_TARGET_DIR:-target}/release")
khronos=${SPIVOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spivot}/khronos/lib

# The libraries of conda-forge want the C++ library that lies beside them, and the system's is older.
with_khronos=(-std=c++20 -O2 -isystem "$(llvm-config-22 --includedir)" -L"$khronos" -Xlinker --allow-shlib-undefined
  -Xlinker -rpath="$khronos" -l:libLLVMSPIRVLib.so.23.1 -l:libLLVM.so.23.1)
ln -sf libspivot_capi.so "$built/libspivot.so.1"
g++ benchmark/peer.cpp -o "$built/peer" "${with_khronos[@]}"
g++ benchmark/libraries.cpp -o "$built/libraries" "${with_khronos[@]}" -Icapi/include "$built/libspivot.so.1" \
  -Xlinker -rpath="$built"
gcc -O2 -static-pie benchmark/floor.c -o "$built/floor"
"$built/spivot-benchmark" "$@"
