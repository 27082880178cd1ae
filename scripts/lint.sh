#!/usr/bin/env bash
# Checks the format of all code and runs its linters, with warnings as errors.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh lint
linters=${SPIVOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spivot}/lint/bin

cargo fmt --all --check
cargo clippy --workspace --all-targets --features llvm --locked -- -D warnings
scripts/inkwell-example.sh fmt --check
# Unlike `cargo clippy`, this reuses the crates that the tests have built for the example.
RUSTC_WORKSPACE_WRAPPER=clippy-driver scripts/inkwell-example.sh rustc -- -D warnings
cargo fmt --check --manifest-path examples/rust/Cargo.toml
cargo clippy --release --manifest-path examples/rust/Cargo.toml --target-dir target/rust-example -- -D warnings
git ls-files -z capi/include cxx/include/LLVMSPIRVLib '*.c' '*.cpp' 'benchmark/*.h' | grep -zv '\.inc$' | xargs -0 clang-format-22 --dry-run --Werror
clang-tidy-22 --quiet tests/release/caller.cpp -- -std=c++17 -Icxx/include -isystem "$(llvm-config-22 --includedir)"
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
"$linters/ruff" check --no-cache
"$linters/ruff" format --no-cache --check
git ls-files -z '*.py' ':!python/tests' | xargs -0 "$linters/mypy" --strict --cache-dir=target/mypy
