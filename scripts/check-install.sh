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
"${install[@]}" --root .
bin/spivot write "$checkout/examples/saxpy.ll" -o saxpy.spv
bin/spivot read saxpy.spv -o saxpy.ll
grep -q 'define spir_kernel void @saxpy(' saxpy.ll
if objdump -p bin/spivot | grep -E 'NEEDED.*(LLVM|stdc\+\+)'; then
  echo "error: the installed program loads these libraries at every start" >&2
  exit 1
fi
bin/spivot read saxpy.spv -o saxpy.bc

# Without LLVM, which a wrong prefix keeps the build from finding.
LLVM_SYS_221_PREFIX=/nowhere "${install[@]}" --root bare --no-default-features
bare/bin/spivot write saxpy.bc -o again.spv
bin/spivot diff saxpy.spv again.spv
for refused in "write saxpy.ll" "remangle --to sycl saxpy.bc"; do
  # shellcheck disable=SC2086
  bare/bin/spivot $refused -o refused 2>message && exit 1
  grep -q 'built without the feature' message
done

# Each published crate builds from its package alone. The folder is new, because cargo assumes that a packaged version
# never changes.
(cd "$checkout" && cargo package --quiet --locked --allow-dirty --target-dir "$work/target" \
  --config=profile.dev.package.spivot-{common,llvm,passes,reader,roundtrip,writer}.opt-level=0 \
  --package=spivot{,-common,-libllvm,-llvm,-passes,-reader,-roundtrip,-writer})
echo "cargo install gives a working $(bin/spivot --version)"
