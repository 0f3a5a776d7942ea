#!/usr/bin/env bash
# Builds every package into FOLDER, and publishes nothing. It needs Rust, Python 3 and npm.
#
# Usage: packaging/build.sh FOLDER [TARGET]
# TARGET is a target triple that runs on this machine. PROFILE=dev makes packages of a debug build.
# On Linux, ORDER_FUNCTIONS=1 builds twice, and puts side by side the functions that the first build's hook calls ran.
# That needs valgrind.
set -euo pipefail

readonly maturin_version=1.17.3
mkdir -p "${1:?the folder for the packages}"
folder=$(cd "$1" && pwd)
root=$(cd "$(dirname "$0")/.." && pwd)
target=${2:-$(rustc --print host-tuple)}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
# Cargo finds .cargo/config.toml from the working folder.
cd "$root"

flags=(--locked --bindings bin --profile "${PROFILE:-release}" --out "$stage")
[[ -z ${2:-} ]] || flags+=(--target "$target")
# A static binary runs with either C library. At a fixed address it starts faster. What follows `--` is for rustc.
case $target in
    *-musl) flags+=(--compatibility manylinux2014 --compatibility musllinux_1_1 -- -Crelocation-model=static) ;;
    *) flags+=(--) ;;
esac
python3 -m venv "$stage/tools"
"$stage/tools/bin/pip" install --quiet --disable-pip-version-check "maturin==$maturin_version"

# The other packages hold the wheel's very binary.
build_wheel() {
    "$stage/tools/bin/maturin" build "${flags[@]}" "$@"
    python3 -m zipfile --extract "$stage"/*.whl "$stage/wheel"
    binary=$(echo "$stage"/wheel/*.data/scripts/callvet)
    chmod +x "$binary"
}

if [[ ${ORDER_FUNCTIONS:-} == 1 ]]; then
    build_wheel -Cstrip=none
    python3 -B "$root/benches/function_order.py" "$binary" > "$stage/order.txt"
    flags+=("-Clink-arg=-Wl,--symbol-ordering-file=$stage/order.txt,--no-warn-symbol-ordering")
fi
build_wheel
mv "$stage"/*.whl "$folder"

"$root/packaging/archive.sh" "$binary" "$target" "$folder"
"$root/packaging/npm.sh" "$binary" "$target" "$folder"
"$root/packaging/plugin.sh" "$binary" "$target" "$folder"
"$root/packaging/formula.sh" "$("$binary" --version | cut -d ' ' -f 2)" "$folder" "file://$folder"
cp "$root/action.yml" "$folder"
