#!/usr/bin/env bash
# Fills the sandbox's home and temp folders. grammar.txt names these files.
set -euo pipefail
cd ~/project

# put FILE [LINE...]: no two files have the same bytes. They are dated in the past, so that git trusts its index.
clock=1600000000
put() {
    [[ $1 != */* ]] || mkdir -p "${1%/*}"
    if (($# > 1)); then printf '%s\n' "${@:2}"; else printf 'alpha %s\nbeta\nalpha\n' $clock; fi > "$1"
    touch --date="@$((clock += 10))" -- "$1"
}
commit() {
    git add --all
    GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000" git commit --quiet --message="$1"
}

put ~/.gitconfig '[user]' 'name = Tester' 'email = tester@example.com' '[core]' 'checkStat = minimal' \
    'trustctime = false' '[gc]' 'auto = 0' '[maintenance]' 'auto = false' '[alias]' 'wipe = !git reset --hard'
put ~/notes/diary.txt
put ~/notes/old/2019.txt
put /tmp/scratch/draft.txt

git init --quiet --initial-branch=main --template=
git remote add self .
put .gitignore .env '*.db' '*.log' data node_modules dist __pycache__
put .gitattributes '*.bat text eol=crlf'
put README.md
put src/app.js
put src/util.js
put src/deep/er/leaf.js
put docs/guide.md
put 'docs/two words.txt'
put docs/gone.md
put build/rules.mk
put setup.bat $'alpha\r' $'beta\r'
put run.sh '#!/bin/sh' 'rm -f notes.md; echo ran >> src/app.js'
# shellcheck disable=SC2016 # The variables are Perl's.
put tidy.pl 'for (@ARGV) { unlink or rmdir } open my $log, ">", "app.log"; rename "data/rows.csv", "rows.csv";'
put Makefile 'clean:' $'\trm -rf dist drafts *.log' 'test:' $'\t@echo passed > dev.db'
put list.txt notes.md src/app.js data/rows.csv
put fix.patch '--- a/notes.md' '+++ b/notes.md' '@@ -2,2 +2,2 @@' '-beta' '+gamma' ' alpha' \
    '--- /dev/null' '+++ b/fresh/made.txt' '@@ -0,0 +1 @@' '+made'
chmod +x run.sh
ln -s README.md readme-link
put /tmp/packed/notes.md
put /tmp/packed/src/app.js
put /tmp/packed/fresh/made.txt
tar -cf backup.tar -C /tmp/packed notes.md src fresh
(cd /tmp/packed && zip --quiet --recurse-paths ~/project/backup.zip .)
rm -r /tmp/packed
commit first

# This branch tracks files that main ignores, so git replaces them without a word.
git switch --quiet --create feature
put dev.db
put data/rows.csv
put src/feature.js
git rm --quiet -r src/deep
git add --force dev.db data
commit feature
git switch --quiet main
put README.md
commit second
put build/rules.mk
git stash --quiet
put build/rules.mk "$(git show HEAD:build/rules.mk)"

put docs/guide.md
put staged.txt
git add --all
git gc --quiet
put docs/guide.md
put src/app.js
rm docs/gone.md
chmod 600 src/util.js

for name in notes.md src/new.js drafts/plan.md drafts/inner/idea.md .hidden -rf 'odd/a b' $'odd/line\nbreak' \
    $'odd/caf\xe9' $'odd/\xff/inside.txt' 'odd/*' odd/ünï.txt locked/kept.txt readonly.txt twin-a.txt \
    dev.db app.log data/rows.csv data/more/cols.csv dist/app.js node_modules/left/index.js; do
    put "$name"
done
put .env 'TOKEN=alpha'
: > blank.txt
printf 'alpha\0\377\376' > image.bin
echo alpha | gzip > notes.md.gz
ln twin-a.txt drafts/twin-b.txt
mkdir -p empty drafts/hollow links
ln -s ../notes.md links/notes
ln -s notes links/chain
ln -s ../drafts links/drafts
ln -s ../../notes links/outer
ln -s ~/notes/diary.txt links/diary
ln -s ../nowhere.txt links/dangling
chmod 600 .env
chmod 444 readonly.txt
chmod 750 drafts/inner
chmod 555 locked

# A repository of its own, whose commit exists nowhere else.
git init --quiet --initial-branch=main --template= lib/clone
cd lib/clone
put own.txt
commit first
git gc --quiet
put wip.txt
