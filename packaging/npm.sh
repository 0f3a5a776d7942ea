#!/usr/bin/env bash
# Packs two npm packages into FOLDER: the binary's, for its platform, and `callvet`, which depends on one such package
# for each platform. npm installs only the one that fits, so neither needs an install script.
#
# Usage: packaging/npm.sh BINARY TARGET FOLDER
set -euo pipefail

readonly binary=${1:?the binary} target=${2:?its target triple} folder=${3:?the folder for the packages}
root=$(dirname "$0")/..
version=$("$binary" --version)
version=${version##* }
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

case $target in
    *-apple-darwin) os=darwin ;;
    *-linux-*) os=linux ;;
    *) echo "No npm package is defined for $target" >&2 && exit 1 ;;
esac
case $target in
    x86_64-*) cpu=x64 ;;
    aarch64-*) cpu=arm64 ;;
    *) echo "No npm package is defined for $target" >&2 && exit 1 ;;
esac

# Packs the package $1, with the program $2 and the further fields $3.
pack() {
    mkdir -p "$stage/$1/bin"
    install -m 755 "$2" "$stage/$1/bin/callvet"
    cp "$root/README.md" "$root"/LICENSE-* "$stage/$1"
    cat > "$stage/$1/package.json" << JSON
{
  "name": "$1",
  "version": "$version",
  "description": "$(sed -n 's/^description = "\(.*\)"$/\1/p' "$root/Cargo.toml")",
  "license": "MIT OR Apache-2.0",
  $3
}
JSON
    echo "$folder/$(npm pack --silent --pack-destination "$folder" "$stage/$1")"
}

pack "callvet-$os-$cpu" "$binary" "\"os\": [\"$os\"], \"cpu\": [\"$cpu\"], \"preferUnplugged\": true"
platforms=$(printf "\"callvet-%s\": \"$version\", " {darwin,linux}-{arm64,x64})
pack callvet "$root/packaging/npm/launcher.sh" \
    "\"os\": [\"darwin\", \"linux\"], \"bin\": { \"callvet\": \"bin/callvet\" }, \"optionalDependencies\": { ${platforms%, } }"
