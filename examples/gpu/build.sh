#!/bin/sh
# Takes SPIR-V to PTX for NVIDIA's OpenCL driver, or to a code object for an AMD GPU.
# Usage: build.sh IN.spv OUT.ptx [sm_80]
#        build.sh IN.spv OUT.hsaco [gfx1030]
# For PTX, LIBDEVICE is the path of libdevice.10.bc from the CUDA toolkit, which NVIDIA's libclc calls.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
module=$1 output=$2

# optimize TRIPLE FLAG...
optimize() {
  spivot read "$module" --processor "$processor" --target "$@" -o "$work/linked.bc"
  opt-22 -O2 -mcpu="$processor" "$work/linked.bc" -o "$work/optimized.bc"
}

case $output in
*.ptx)
  processor=${3:-sm_80}
  # NVIDIA's bitcode is from before LLVM 14.
  opt-22 "${LIBDEVICE:-/usr/local/cuda/nvvm/libdevice/libdevice.10.bc}" -o "$work/libdevice.bc"
  optimize nvptx64-nvidia-nvcl --library /usr/lib/clc/nvptx64--nvidiacl.bc --library "$work/libdevice.bc"
  llc-22 -mcpu="$processor" "$work/optimized.bc" -o "$output"
  ;;
*.hsaco)
  processor=${3:-gfx1030}
  optimize amdgcn-amd-amdhsa --library /usr/lib/clc/amdgcn-amd-amdhsa.bc
  llc-22 -mcpu="$processor" -filetype=obj "$work/optimized.bc" -o "$work/code.o"
  ld.lld-22 -shared --no-undefined "$work/code.o" -o "$output"
  ;;
*)
  echo "error: the output's name must end in .ptx or .hsaco" >&2
  exit 2
  ;;
esac
