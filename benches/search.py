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
import tempfile
import time
from pathlib import Path

FILES_IN_A_FOLDER = 10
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


def repository(project: Path, folder: str, count: int) -> Path:
    """A repository with an ignored .env, a deep plan.txt, and `count` files in `folder`."""
    for number in range(count):
        parent = project / folder / f"package{number // 1_000}" / f"part{number // FILES_IN_A_FOLDER}"
        parent.mkdir(parents=True, exist_ok=True)
        (parent / f"file{number}.{('js', 'ts', 'json', 'md')[number % 4]}").touch()
    (project / "docs/a/b/c").mkdir(parents=True)
    (project / "docs/a/b/c/plan.txt").touch()
    (project / ".env").write_text("AUTH_SECRET=made-up\n")
    (project / ".gitignore").write_text("node_modules/\n.env\n*.log\n/dist\n")
    for arguments in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *arguments], cwd=project, check=True)
    return project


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
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "target/release/callvet")
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    binary, same = arguments.binary.resolve(), True
    # Policies treat temp folders leniently, so the scratch home is beside the binary.
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder:
        home = Path(folder)
        sizes = [
            ("small", "src", 100),
            ("tracked", "src", arguments.files),
            ("installed", "node_modules", arguments.files),
        ]
        projects = [repository(home / name, place, count) for name, place, count in sizes]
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
