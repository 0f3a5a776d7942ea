#!/usr/bin/env python3
"""Times the inputs that can grow without bound, each at two sizes ten times apart. The calls are only text to judge.

    benches/scale.py target/release/callvet [ANOTHER_BINARY]

Exits 1 if the first binary's cost grows faster than its input.
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from replay import rows
from scratch import git, repository, scratch_folder

ROUNDS = 7
REPLAYED_CALLS = 5_000


@dataclass(frozen=True)
class Job:
    project: Path
    arguments: list[str]
    stdin: str = ""

    def cpu_ms(self, binary: Path) -> float:
        home = {"HOME": str(self.project.parent)}
        words, pipe = [str(binary), *self.arguments], subprocess.PIPE
        with subprocess.Popen(words, cwd=self.project, env=home, stdin=pipe, stdout=pipe, text=True) as process:
            assert process.stdin and process.stdout
            process.stdin.write(self.stdin)
            process.stdin.close()
            process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{words} failed")
        return (usage.ru_utime + usage.ru_stime) * 1000


def hook(project: Path, tool: str, fields: dict[str, str], policy: str = "") -> Job:
    (project.parent / "policy.toml").write_text(policy)
    payload = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": tool, "tool_input": fields}
    return Job(project, ["--policy", "../policy.toml"], json.dumps(payload))


def path_rules(project: Path, count: int) -> Job:
    kinds = ["**/*.kind{}", "**/area{}/**", "src/**/name{}.*", "**/*part{}x*", "private{}/**"]
    policy = "".join(f'[[deny]]\nread = "{kinds[n % len(kinds)].format(n)}"\n' for n in range(count))
    return hook(repository(project, 4_000), "Grep", {"pattern": "TODO"}, policy)


def worktrees(project: Path, count: int, policy: str = "") -> Job:
    repository(project, 10)
    for number in range(count):
        git(project, "worktree", "add", "--detach", f"../trees/{number}")
    return hook(project, "Bash", {"command": "git status && grep -n main src/main.rs | head"}, policy)


def worktrees_with_policy(project: Path, count: int) -> Job:
    return worktrees(project, count, Path(__file__).with_name("policy.toml").read_text())


def replay(project: Path, count: int) -> Job:
    repository(project, count)
    (project.parent / "calls.jsonl").write_text("".join(rows(number, project) for number in range(REPLAYED_CALLS)))
    return Job(project, ["replay", "--json", "../calls.jsonl"])


CASES: list[tuple[str, Callable[[Path, int], Job], int]] = [
    ("The Grep tool in 4,000 files, by `read` rules", path_rules, 1_000),
    ("A read, by worktrees", worktrees, 300),
    ("The same under the 3 KB policy", worktrees_with_policy, 300),
    (f"`replay` of {REPLAYED_CALLS:,} calls, by files", replay, 20_000),
]


def main() -> int:
    binaries, is_linear = [Path(name).resolve() for name in sys.argv[1:]], True
    if not binaries:
        sys.exit(__doc__)
    print("| Input | Size | " + " | ".join(f"{name}, ms of CPU" for name in sys.argv[1:]) + " |")
    print("|---|--:|" + "--:|" * len(binaries))
    for name, make, large in CASES:
        costs = []
        for size in (large // 10, large):
            with scratch_folder() as home:
                job = make(home / "project", size)
                rounds = [[job.cpu_ms(binary) for binary in binaries] for _ in range(ROUNDS)]
            costs.append([statistics.median(column) for column in zip(*rounds, strict=True)])
            print(f"| {name} | {size:,} | " + " | ".join(f"{cost:.1f}" for cost in costs[-1]) + " |", flush=True)
        is_linear &= costs[1][0] <= 10 * costs[0][0]
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
