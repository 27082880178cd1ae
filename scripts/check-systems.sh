#!/usr/bin/env bash
# Builds the program and the libraries for Windows and for Arm, and shows under Wine and QEMU that the programs write
# and read the suite's cases to the same bytes as this machine's. For macOS it only checks that the code compiles.
# Run the tests first, since they leave the compiled cases in target/suite.
# QEMU needs more than a second for a case, so Arm gets every fifth, or with --all every one.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh systems
tools=${SPIVOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spivot}
work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
trap 'wineserver -k || true; rm -rf "$work"' EXIT

cargo build --locked
cp "${CARGO_TARGET_DIR:-target}/debug/spivot" "$work/native"

# rustup may be unable to download a target, so cargo builds the standard library from its source.
export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std __CARGO_TESTS_ONLY_SRC_ROOT=$tools/rust-src/lib/rustlib/src/rust/library
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/systems PYO3_NO_PYTHON=1
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
flags=(--locked --profile unoptimized)

# Takes the cases' paths as input, and prints a line for each with a digest of its module and of what reading that gives.
# All goes through pipes.
digests() {
  local file module
  module=$(mktemp -p "$work")
  while read -r file; do
    if "$@" write - -o - --ext=+all <"$file" >"$module" 2>/dev/null; then
      echo "$file $(cksum <"$module") $("$@" read - -o - <"$module" 2>/dev/null | cksum)"
    else
      echo "$file is refused with status $?"
    fi
  done
}

cargo build "${flags[@]}" --target aarch64-unknown-linux-gnu -p spivot -p spivot-capi -p spivot-python
archive=$(scripts/release.sh --target x86_64-pc-windows-gnu unoptimized)
mkdir "$work/windows"
tar -xf "$archive" --strip-components=1 -C "$work/windows"
cargo build "${flags[@]}" --target x86_64-pc-windows-gnu -p spivot-python
x86_64-w64-mingw32-gcc -shared tests/systems/random.c -ladvapi32 -o "$work/windows/bin/bcryptprimitives.dll"
mkdir "$WINEPREFIX"
wineserver --persistent
wine wineboot --init 2>/dev/null

find tests/cases target/suite \( -name for-gpus -o -name on-vulkan \) -prune \
  -o \( -path 'tests/*.ll' -o -name input.bc \) -print | sort >"$work/cases"
[[ ${1:-} == --all ]] && sample=p || sample='1~5p'
digests "$work/native" <"$work/cases" >"$work/native.txt"
grep -q 'input.bc [0-9]' "$work/native.txt" || { echo "error: target/suite has no compiled case" >&2 && exit 1; }
arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/aarch64-unknown-linux-gnu/unoptimized/spivot")
sed -n "$sample" "$work/cases" | digests "${arm[@]}" >"$work/arm.txt" &
digests wine "$work/windows/bin/spivot.exe" <"$work/cases" >"$work/windows.txt"
wait $!
sed -n "$sample" "$work/native.txt" | diff - "$work/arm.txt"
diff "$work/native.txt" "$work/windows.txt"

# The copy takes Khronos's command line, and the second run replaces the file of the first.
cp examples/saxpy.ll "$work/größe.ll"
for _ in 1 2; do (cd "$work" && LC_ALL=C.UTF-8 wine windows/bin/llvm-spirv.exe größe.ll); done
"$work/native" llvm-spirv examples/saxpy.ll -o - | cmp - "$work/größe.spv"

CC=clang-22 AR=llvm-ar-22 cargo check "${flags[@]}" --target aarch64-apple-darwin \
  -p spivot -p spivot-capi -p spivot-python
echo "Windows gives this machine's bytes for $(wc -l <"$work/windows.txt") cases, and Arm for $(wc -l <"$work/arm.txt")"
