#!/usr/bin/env bash
# Times spivot beside other translators, and writes the figures of docs/performance.md.
# With --quick it measures a sample, and only prints.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh test
cargo build --release --locked -p spivot -p spivot-benchmark
"${CARGO_TARGET_DIR:-target}/release/spivot-benchmark" "$@"
