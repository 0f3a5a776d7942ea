#!/usr/bin/env bash
# Runs every fuzz target at once, each for $1 seconds (ten minutes by default). Needs cargo-fuzz.
#
# A new corpus starts from the lines of the test tables. The commands are only parsed and judged, never run.
set -euo pipefail
cd "$(dirname "$0")"

readonly seconds=${1:-600}
# The crate has no unsafe code, so a sanitizer would only slow it down. Without one, stable Rust will do.
readonly build=(--fuzz-dir "$PWD" --sanitizer none --debug-assertions --release --codegen-units 16)

seeds() {
    case $1 in
        shell | decision) sed -nE 's/^ +(allow|pass|ask|deny) +//p' ../tests/it/verdicts/*.rs ;;
        powershell) sed -nE 's/^ +(pass|ask|deny)(:[^ ]+)? +//p' ../tests/it/verdicts/powershell.rs ;;
        sed | awk) grep -oP '"\K(\\.|[^"])+(?=")' ../src/languages/tests/text_tools.rs ;;
        policy) grep -hoP '^ +\("\K(\\.|[^"])+(?=", )' ../tests/it/format.rs ;;
    esac
}

cargo fuzz build "${build[@]}"
mkdir -p artifacts
declare -A jobs
for target in $(cargo fuzz list --fuzz-dir "$PWD"); do
    if [[ ! -d corpus/$target ]]; then
        mkdir -p "corpus/$target"
        seeds "$target" | split --lines=1 --suffix-length=4 - "corpus/$target/seed-"
    fi
    cargo fuzz run "${build[@]}" "$target" -- -max_total_time="$seconds" -max_len=1024 -timeout=60 \
        -rss_limit_mb=512 &> "artifacts/$target.log" &
    jobs[$target]=$!
done

status=0
for target in "${!jobs[@]}"; do
    wait "${jobs[$target]}" || status=1
    echo "$target: $(grep '^Done' "artifacts/$target.log" || echo "FAILED, see .fuzz/artifacts/$target.log")"
done
exit "$status"
