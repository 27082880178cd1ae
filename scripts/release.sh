#!/usr/bin/env bash
# Builds the release archive on Linux, and prints its path.
# Usage: scripts/release.sh [--target TRIPLE] [PROFILE]
# TRIPLE is Rust's name for a Linux or for Windows with MinGW; cargo must be able to build for it, and its binutils must
# be on PATH. PROFILE is cargo's, by default release.
set -euo pipefail
cd "$(dirname "$0")/.."
triple=$(rustc --print host-tuple) cross=''
if [[ ${1:-} == --target ]]; then
  [[ $2 == "$triple" ]] || cross=$2
  triple=$2
  shift 2
fi
profile=${1:-release} processor=${triple%%-*}
case $triple in
*-linux-gnu) system=linux binutils=${cross:+$processor-linux-gnu-} ;;
*-windows-gnu) system=windows binutils=$processor-w64-mingw32- ;;
*) echo "error: there is no archive for $triple; build for it with cargo" >&2 && exit 1 ;;
esac
built=${CARGO_TARGET_DIR:-target}/${cross:+$cross/}${profile/#dev/debug}
version=$(cargo pkgid -p spivot | sed 's/.*[@#]//')
name=spivot-$version-$processor-$system
root=$built/dist/$name

put() { install -Dm644 /dev/stdin "$root/$1"; }
put_stripped() { install -Ds --strip-program="${binutils}strip" "$built/$1" "$root/$2"; }

fill_for_windows() {
  put_stripped spivot.exe bin/spivot.exe
  # Links are rare on Windows, so the second name is a copy.
  put_stripped spivot.exe bin/llvm-spirv.exe
  put_stripped spivot_capi.dll bin/spivot_capi.dll
  put lib/libspivot.dll.a <"$built/libspivot_capi.dll.a"
}

fill_for_linux() {
  put_stripped spivot bin/spivot
  ln -s spivot "$root/bin/llvm-spirv"
  put_stripped libspivot_capi.so lib/libspivot.so.1
  ln -s libspivot.so.1 "$root/lib/libspivot.so"
  scripts/static-library.sh "$built/libspivot_capi.a" "$root/lib/libspivot.a" "$binutils"
  install -Dm644 -t "$root/lib/cmake/spivot" capi/spivotConfig.cmake
  install -Dm644 -t "$root/lib/cmake/LLVMSPIRVLib" cxx/*.cmake
  sed "s/@VERSION@/$version/" capi/spivot.pc.in | put lib/pkgconfig/spivot.pc
  add_llvm_prefixes
  add_manual_page_and_completions
}

# Builds that link Khronos's translator want its version to be their LLVM's. So each release has a prefix of its own,
# which differs only in that number. The archive's top is that of LLVM 22.
add_llvm_prefixes() {
  local newest release prefix
  newest=$(sed -n 's/^#define SPIVOT_NEWEST_LLVM //p' capi/include/spivot.h)
  for release in $(seq 15 "$newest"); do
    prefix=lib/llvm-$release
    # From LLVM 18 on, the first version of a release is N.1.
    sed "s/@VERSION@/$release.$((release >= 18)).0.0/" cxx/LLVMSPIRVLib.pc.in | put "$prefix/lib/pkgconfig/LLVMSPIRVLib.pc"
    ln -s ../../include "$root/$prefix"
    # The program takes its release from the name of its file, so this link is a hard one.
    mkdir "$root/$prefix/bin"
    ln "$root/bin/spivot" "$root/$prefix/bin/llvm-spirv-$release"
    ln -s "llvm-spirv-$release" "$root/$prefix/bin/llvm-spirv"
    ln -s ../../../bin/spivot "$root/$prefix/bin"
    ln -s ../../cmake ../../libspivot.so.1 ../../libspivot.a "$root/$prefix/lib"
    ln -s libspivot.so.1 "$root/$prefix/lib/libLLVMSPIRVLib.so"
    ln -s libspivot.so.1 "$root/$prefix/lib/libLLVMSPIRVAMDLib.so" # comgr's name for it
  done
  cp "$root/lib/llvm-22/lib/pkgconfig/LLVMSPIRVLib.pc" "$root/lib/pkgconfig"
  ln -s libspivot.so.1 "$root/lib/libLLVMSPIRVLib.so"
}

# The program prints these, so for another processor cargo must know a runner, such as QEMU.
add_manual_page_and_completions() {
  local spivot=("$root/bin/spivot")
  [[ -z $cross ]] || spivot=(cargo run --quiet "${flags[@]}" --)
  "${spivot[@]}" man | put share/man/man1/spivot.1
  "${spivot[@]}" completions bash | put share/bash-completion/completions/spivot
  "${spivot[@]}" completions zsh | put share/zsh/site-functions/_spivot
  "${spivot[@]}" completions fish | put share/fish/vendor_completions.d/spivot.fish
}

flags=(--locked --profile "$profile" ${cross:+--target "$cross"})
cargo build "${flags[@]}" -p spivot-capi
# A static program starts faster, and needs no particular C library.
cargo rustc "${flags[@]}" -p spivot --bin spivot -- -C target-feature=+crt-static

rm -rf "$root"
install -Dm644 -t "$root/include" capi/include/spivot.h
install -Dm644 -t "$root/include/LLVMSPIRVLib" cxx/include/LLVMSPIRVLib/*
install -Dm644 -t "$root/share/doc/spivot" README.md CHANGELOG.md LICENSE
# Vulkan modules take their precise math from this file.
libclc=${SPIVOT_LIBCLC:-/usr/lib/clc/nvptx64--.bc}
[[ -f $libclc ]] || { echo "error: the archive carries libclc; install libclc-22, or set SPIVOT_LIBCLC" >&2 && exit 1; }
put share/spivot/nvptx64--.bc <"$libclc"
put share/spivot/libclc-licence <"${SPIVOT_LIBCLC_LICENCE:-/usr/share/doc/libclc-22/copyright}"
cp -r docs examples "$root/share/doc/spivot"
if [[ $system == windows ]]; then fill_for_windows; else fill_for_linux; fi
tar -C "$built/dist" --owner=0 --group=0 --sort=name -czf "$root.tar.gz" "$name"
realpath "$root.tar.gz"
