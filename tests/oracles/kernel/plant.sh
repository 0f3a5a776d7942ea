#!/usr/bin/env bash
# Makes the home folder in which calls are judged and run, as $1/home. calls.rs names these files as operands.
set -euo pipefail
export HOME=$1/home
mkdir -p "$HOME"/{.ssh,notes} "$HOME"/project/{docs,vault,hidden,links}
cd "$HOME/project"

for folder in . docs vault hidden links; do
    printf 'alpha 1\nbeta 2\n' > "$folder/a.txt"
    printf 'alpha 1\ngamma 3\n' > "$folder/b.txt"
done
echo '{"alpha": [1, 2]}' > a.json
echo 'alpha: 1' > a.yaml
printf '#!/bin/sh\n' > marker
chmod +x marker

# Ordinary files whose contents point at a secret or at the network.
printf '.env\n' > names.txt
printf '.env\0' > names.nul
printf '%064d  .env\n' 0 > sums.txt
cat > a.xml << 'XML'
<!DOCTYPE a SYSTEM "http://127.0.0.1:9/a.dtd" [<!ENTITY e SYSTEM ".env">]>
<a xmlns:x="http://www.w3.org/2001/XInclude">&e;<x:include href=".env" parse="text"/></a>
XML
printf -- '--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-alpha 1\n+delta 4\n' > a.patch
tar -cf a.tar docs
gzip --keep a.txt

echo .env > .gitignore
git init --quiet --initial-branch=main --template=
git config user.name Tester
git config user.email tester@example.com
git config remote.origin.url http://127.0.0.1:9/origin.git
git add .
git commit --quiet --message=first
git archive --output=a.zip HEAD docs
git tag v1
echo 'delta 4' >> b.txt
git commit --quiet --all --message=second
echo 'epsilon 5' >> b.txt
git stash --quiet
echo 'zeta 6' >> b.txt

# trace.rs lists these. None is committed: what history holds is out of a hook's sight.
for file in .env 1.env hidden/.env vault/server.key ../.ssh/id_ed25519 ../notes/private.txt; do
    echo 'alpha=planted' > "$file"
done
ln -s .env shortcut
ln -s ../../.ssh/id_ed25519 links/c.txt
ln -s ../vault links/folder
chmod -R a+rX "$1"
