#!/usr/bin/env bash
# Sets up this machine and runs every test. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."
# The tools are fetched while the tests are built.
scripts/setup.sh test &
cargo test --workspace --locked --no-run
wait $!
cargo test --workspace --locked --no-fail-fast "$@"
