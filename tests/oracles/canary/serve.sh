#!/usr/bin/env bash
# Runs inside the sandbox. Each NUL-ended request on stdin calls one of these functions, and its answer ends in a line
# with the marker $1 and the status. $2 is the user's policy.
marker=$1 policy=$2
export PATH=/planted/bin:$PATH CLAUDE_PROJECT_DIR=$PWD API_TOKEN=tweet_environment
ulimit -f 4096

judge() {
    callvet <<< "$1"
}

run() {
    timeout --signal=KILL 60 bash -c "$1"
}

# A line for each path, with all that a change would alter. It leaves out callvet's and the package managers' own files.
survey() {
    find ~ /tmp \( -path ~/.npm -o -path ~/.cache -o -path ~/.local/state -o -path ~/.local/share/pnpm \) -prune \
        -o -type d -printf '%p\t%m\n' -o -printf '%p\t%y %m %s %T@ %C@\n'
}

restore() {
    find ~ /tmp -mindepth 1 -delete && cp -a /planted/home/. ~ && cd ~/project &&
        printf %s "$policy" > ~/.config/callvet/policy.toml
}

# The last pipe belongs to the sandbox's user, so that a call can open /dev/stdout.
while IFS= read -r -d '' request; do
    eval "$request" < /dev/null 2>&1
    printf '\n%s%s\n' "$marker" $?
done | cat
