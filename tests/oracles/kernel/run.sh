#!/usr/bin/env bash
# Runs each NUL-ended call on stdin, inside the sandbox and under strace.
# Trying to open /call/... leaves marks in the trace, by which trace.rs tells the calls apart.
ulimit -f 256
while IFS= read -r -d '' call; do
    : < /call/begin
    timeout --signal=KILL 2 bash -c "$call" < names.txt &> /output/text
    status=$?
    while IFS= read -r line || [[ $line ]]; do
        [[ $line == *planted* ]] && : < /call/secret
    done < /output/text
    : < "/call/end/$status"
done 2> /dev/null
exit 0
