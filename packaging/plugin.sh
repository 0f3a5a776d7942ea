#!/usr/bin/env bash
# Makes FOLDER/callvet-plugin, a Claude Code marketplace with callvet as its one plugin, and an archive of it.
#
# Usage: packaging/plugin.sh BINARY TARGET FOLDER
set -euo pipefail

readonly binary=${1:?the binary} target=${2:?its target triple} folder=${3:?the folder for the plugin}
root=$(dirname "$0")/..
version=$("$binary" --version)
version=${version##* }
description=$(sed -n 's/^description = "\(.*\)"$/\1/p' "$root/Cargo.toml")
market=$folder/callvet-plugin
plugin=$market/callvet
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

mkdir -p "$market/.claude-plugin" "$plugin"/{.claude-plugin,bin,hooks}
install -m 755 "$binary" "$plugin/bin/callvet"
cp "$root/README.md" "$root"/LICENSE-* "$plugin"

# The hooks are those that `callvet install` registers.
env -i HOME="$home" "$binary" install > /dev/null
# shellcheck disable=SC2016 # Claude Code expands it.
sed 's|"command": "[^"]*"|"command": "${CLAUDE_PLUGIN_ROOT}/bin/callvet"|' "$home/.claude/settings.json" \
    > "$plugin/hooks/hooks.json"

cat > "$plugin/.claude-plugin/plugin.json" << JSON
{
  "name": "callvet",
  "version": "$version",
  "description": "$description",
  "author": { "name": "The callvet project" },
  "license": "MIT OR Apache-2.0"
}
JSON
cat > "$market/.claude-plugin/marketplace.json" << JSON
{
  "name": "callvet",
  "description": "callvet for $target",
  "owner": { "name": "The callvet project" },
  "plugins": [{ "name": "callvet", "source": "./callvet", "description": "$description" }]
}
JSON

archive=$folder/callvet-plugin-$version-$target.tar.gz
COPYFILE_DISABLE=1 tar -czf "$archive" -C "$folder" callvet-plugin
echo "$archive"
