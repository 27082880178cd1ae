#!/bin/bash
# Seeds a fuzz target's corpus and runs it. Needs cargo-fuzz (`cargo install --locked cargo-fuzz`).
# Usage: fuzz/run.sh bitcode|module|names|options|program|text [SECONDS] [FOLDER OF MORE SEEDS...]
set -euo pipefail
cd "$(dirname "$0")/.."
target=$1 seconds=${2:-1200} corpus=fuzz/corpus/$1
mkdir -p "$corpus"

if [ "$target" = module ] || [ "$target" = bitcode ]; then
    # The regression suite leaves its modules behind.
    [ -d target/suite ] || cargo test --test suite
    [ "$target" = module ] && pattern='*.spv' || pattern='*.bc'
    find target/suite -name "$pattern" -size -16k -exec cp --backup=numbered -t "$corpus" {} +
    max_length=16384
elif [ "$target" = text ]; then
    find tests/cases -name '*.ll' -size -8k -exec cp --backup=numbered -t "$corpus" {} +
    max_length=8192
elif [ "$target" = program ]; then
    [ -d target/suite ] || cargo test --test suite
    # The files of one case have names that belong together.
    find target/suite -name '*.bc' -size -8k | sort | while read -r file; do
        count=$((${count:-0} + 1))
        cat "${previous:-$file}" "$file" >"$corpus/seed-$count"
        previous=$file
    done
    max_length=16384
else
    split --lines=1 --filter="tr -d '\n' > \$FILE" "fuzz/seeds/$target.txt" "$corpus/seed-"
    max_length=512
fi

# Coverage needs flags that stable Rust has but hides. The code under test is safe Rust, so it needs no sanitizer.
export RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_STRIP=false
cargo fuzz run --sanitizer none --codegen-units 16 --features libfuzzer --target-dir fuzz/target \
    "$target" "$corpus" "${@:3}" -- -max_total_time="$seconds" -max_len="$max_length" -timeout=10 -print_final_stats=1
