#!/usr/bin/env python3
"""Lists the functions that hook calls run, the most used first, for the linker to put side by side.

    benches/function_order.py BINARY > order.txt

It needs valgrind, and a binary with its symbols. The commands of commands.jsonl are only text to judge.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path

from hook import COMMANDS, POLICY, Subject, read_commands, subject
from scratch import scratch_folder

FILES = 50


def functions(hook: Subject, command: str) -> list[str]:
    profile = hook.home.with_suffix(".callgrind")
    callgrind = ["valgrind", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}", hook.program]
    subprocess.run(callgrind, input=hook.payload(command), env=hook.environment(), capture_output=True, check=True)
    # A name is spelt out once, and has `'2` after it where the function recurses.
    return sorted(set(re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", profile.read_text(), re.MULTILINE)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = str(parser.parse_args().binary.resolve())
    with scratch_folder() as root:
        hooks = [subject("plain", binary, root, FILES), subject("policy", binary, root, FILES, POLICY.read_text())]
        used = Counter(
            name for hook in hooks for command in read_commands(COMMANDS) for name in functions(hook, command)
        )
    print("\n".join(name for name, _ in used.most_common()))


if __name__ == "__main__":
    main()
