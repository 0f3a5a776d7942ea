#!/bin/sh
# The npm package's `callvet`: it hands over to the native binary. It is no Node.js script, because a team's settings
# name the hook as `callvet` on the PATH, and starting Node.js would cost each call many times what judging it does.

platform=$(uname -sm)
case $platform in
    'Darwin arm64') package=callvet-darwin-arm64 ;;
    'Darwin x86_64') package=callvet-darwin-x64 ;;
    'Linux aarch64') package=callvet-linux-arm64 ;;
    'Linux x86_64') package=callvet-linux-x64 ;;
    *) echo "callvet has no npm package for $platform. Build it from source." >&2 && exit 2 ;;
esac

# Look for that package as Node.js would, in each folder above this file.
folder=$(readlink -f "$0")
while [ -n "$folder" ]; do
    folder=${folder%/*}
    binary=$folder/node_modules/$package/bin/callvet
    [ ! -x "$binary" ] || exec "$binary" "$@"
done
echo "The package $package is missing. Install callvet again, without --omit=optional." >&2
exit 2
