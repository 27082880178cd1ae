#!/usr/bin/env bash
# Builds the release archive, which needs no LLVM where it is unpacked, and prints its path.
# Usage: scripts/release.sh [PROFILE]      cargo's profile; release by default
set -euo pipefail
cd "$(dirname "$0")/.."
profile=${1:-release}
target=${CARGO_TARGET_DIR:-target}
built=$target/${profile/#dev/debug}

cargo build --locked --profile "$profile" -p spivot -p spivot-capi
version=$("$built/spivot" --version | cut -d' ' -f2)
name=spivot-$version-$(uname -m)-linux
root=$built/dist/$name
rm -rf "$root"

install -Ds "$built/spivot" "$root/bin/spivot"
ln -s spivot "$root/bin/llvm-spirv"
install -Ds "$built/libspivot_capi.so" "$root/lib/libspivot.so.1"
ln -s libspivot.so.1 "$root/lib/libspivot.so"
scripts/static-library.sh "$built/libspivot_capi.a" "$root/lib/libspivot.a"
install -Dm644 -t "$root/include" capi/include/spivot.h
install -Dm644 -t "$root/lib/cmake/spivot" capi/spivotConfig.cmake
install -Dm644 -t "$root/include/LLVMSPIRVLib" cxx/include/LLVMSPIRVLib/*
install -Dm644 -t "$root/lib/cmake/LLVMSPIRVLib" cxx/*.cmake
install -Dm644 -t "$root/share/doc/spivot" README.md CHANGELOG.md LICENSE
cp -r docs examples "$root/share/doc/spivot"

put() { install -Dm644 /dev/stdin "$root/$1"; }
sed "s/@VERSION@/$version/" capi/spivot.pc.in | put lib/pkgconfig/spivot.pc

# Builds that link Khronos's translator want its version to be their LLVM's. So each release has a prefix of its own,
# which differs only in that number. The archive's top is that of LLVM 22.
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

"$built/spivot" man | put share/man/man1/spivot.1
"$built/spivot" completions bash | put share/bash-completion/completions/spivot
"$built/spivot" completions zsh | put share/zsh/site-functions/_spivot
"$built/spivot" completions fish | put share/fish/vendor_completions.d/spivot.fish

tar -C "$built/dist" --owner=0 --group=0 --sort=name -czf "$root.tar.gz" "$name"
realpath "$root.tar.gz"
