#!/usr/bin/env python3
"""Measures whole hook processes on searches of a small repository and of two with 100,000 files.

    cargo build --release && benches/search.py

Exits 1 if a verdict depends on the repository's size. The searches are only text to judge.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from scratch import RELEASE_BINARY, repository, scratch_folder

POLICIES = {
    "`readonly`": 'extends = ["readonly"]\n',
    "a `read` deny": '[[deny]]\nread = "**/plan.txt"\n',
}
CALLS: dict[str, tuple[str, dict[str, str]]] = {
    "Grep tool": ("Grep", {"pattern": "TODO"}),
    "`rg TODO`": ("Bash", {"command": "rg TODO"}),
    "`grep -r TODO .`": ("Bash", {"command": "grep -r TODO ."}),
    "`grep -r SECRET .`": ("Bash", {"command": "grep -r SECRET ."}),
}


def measure(
    binary: Path, project: Path, policy: Path, call: tuple[str, dict[str, str]], rounds: int
) -> tuple[str, float]:
    """The verdict, and the median wall time in milliseconds."""
    times, verdict = [], "pass"
    for _ in range(rounds):
        payload = {
            "hook_event_name": "PreToolUse",
            # A search that is stopped changes the later verdicts of its session.
            "session_id": str(time.time_ns()),
            "cwd": str(project),
            "tool_name": call[0],
            "tool_input": call[1],
        }
        command: list[str | Path] = [binary, "--policy", policy]
        home = {"HOME": str(project.parent)}
        start = time.perf_counter()
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, env=home, check=True)
        times.append((time.perf_counter() - start) * 1000)
        verdict = json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] if done.stdout else "pass"
    return verdict, statistics.median(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=RELEASE_BINARY)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    binary, same = arguments.binary.resolve(), True
    with scratch_folder() as home:
        sizes = [("small", 100, 1), ("tracked", arguments.files, 1), ("installed", 0, arguments.files)]
        projects = [repository(home / name, count, installed) for name, count, installed in sizes]
        print("| Policy | Call | Verdict | Small, ms | Many tracked files, ms | Large node_modules, ms |")
        print("|---|---|---|--:|--:|--:|")
        for policy, text in POLICIES.items():
            (home / "policy.toml").write_text(text)
            for name, call in CALLS.items():
                rows = [measure(binary, project, home / "policy.toml", call, arguments.rounds) for project in projects]
                verdicts = sorted({verdict for verdict, _ in rows})
                same &= len(verdicts) == 1
                print(f"| {policy} | {name} | {' or '.join(verdicts)} | {' | '.join(f'{ms:.1f}' for _, ms in rows)} |")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
