#!/usr/bin/env bash
# Installs the program as a user does, and translates the example both ways outside the checkout.
# Then packages the published crates.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# With the tests' profile, most crates are built already.
install=(cargo install --quiet --locked --debug --path "$checkout")
# A wrong prefix keeps the build from finding LLVM.
LLVM_SYS_221_PREFIX=/nowhere "${install[@]}" --root .
bin/spivot write "$checkout/examples/saxpy.ll" -o saxpy.spv
bin/spivot read saxpy.spv -o saxpy.ll
grep -q 'define spir_kernel void @saxpy(' saxpy.ll
if objdump -p bin/spivot | grep -E 'NEEDED.*(LLVM|stdc\+\+)'; then
  echo "error: the installed program loads these libraries at every start" >&2
  exit 1
fi

# The feature `llvm` adds old bitcode. NVIDIA's math library is such a file, and the default build refuses it.
old=${SPIVOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spivot}/cuda/nvvm/libdevice/libdevice.10.bc
"${install[@]}" --root with-llvm --features llvm
with-llvm/bin/spivot remangle --to sycl "$old" -o new.bc
llvm-nm-22 new.bc | grep __nv_sinf >/dev/null

# Each published crate builds from its package alone. The folder is new, because cargo assumes that a packaged version
# never changes.
(cd "$checkout" && cargo package --quiet --locked --allow-dirty --target-dir "$work/target" \
  --config=profile.dev.package.spivot-{common,llvm,passes,reader,roundtrip,writer}.opt-level=0 \
  --package=spivot{,-common,-llvm,-passes,-reader,-roundtrip,-writer})
echo "cargo install gives a working $(bin/spivot --version)"
