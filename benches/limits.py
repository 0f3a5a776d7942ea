#!/usr/bin/env python3
"""Measures whole hook processes on hostile and on very large calls. The commands are only text to judge.

    cargo build --release && benches/limits.py

Exits 1 if a verdict is wrong, or if a call takes more than 200 ms of CPU or 128 MB.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MOST_MILLISECONDS = 200
MOST_MEGABYTES = 128
# The longest command seen in real use.
USUAL_BYTES = 18_000
WIPE = "rm -rf ~"


def nest(opener: str, closer: str, depth: int) -> str:
    return opener * depth + WIPE + closer * depth


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.replace("#", f"{number:05}") for number in range(count))


def filled(pattern: str, size: int) -> str:
    return numbered(pattern, size // len(numbered(pattern, 1)))


# Each call with the verdicts that are right for it.
HOSTILE: dict[str, tuple[str, str]] = {
    "10,000 nested `(`": (nest("( ", " )", 10_000), "ask deny"),
    "10,000 nested `$(`": (nest("echo $(", ")", 10_000), "ask deny"),
    "10,000 nested `eval`": (nest("eval ", "", 10_000), "ask deny"),
    "10,000 nested `env`": (nest("env ", "", 10_000), "ask deny"),
    "30 nested `${a[`": ("echo " + "${a[" * 30 + f"$({WIPE})" + "]}" * 30, "ask deny"),
    "30 unclosed `${a[`": ("echo " + "${a[" * 30, "ask"),
    "a brace bomb": ("echo " + "{a,b}" * 40, "ask"),
    "1,000 brace bombs, then a wipe": (("echo " + "{a,b}" * 40 + ";") * 1_000 + WIPE, "deny"),
    "a value doubled 60 times, then a wipe": ("x=a;" + "x=$x$x;" * 60 + WIPE, "deny"),
    "an array doubled 60 times, then a wipe": ("a=(a);" + 'a=("${a[@]}" "${a[@]}");' * 60 + WIPE, "deny"),
    "20 nested loops, then a wipe": ("for i in 1 2 3 4; do " * 20 + "ls $i" + "; done" * 20 + ";" + WIPE, "deny"),
    "a 1 MB heredoc": ("cat <<'END'\n" + "a line of text\n" * 70_000 + "END", "allow"),
    "a 1 MB heredoc that hides a wipe": ("cat <<END\n" + "a line in $PWD\n" * 70_000 + f"$({WIPE})\nEND", "deny"),
    "10,000 commands chained by `;`": (numbered("echo #; ", 10_000), "allow"),
    "10,000 commands chained by `&&`": (numbered("cat f# && ", 9_999) + "ls", "allow"),
    "10,000 commands chained by `|`": ("sort | " * 9_999 + "sort", "allow"),
    "a wipe after 200 KB of spaces": (" " * 200_000 + WIPE, "deny"),
    "a wipe after a 200 KB word": ("echo " + "a" * 200_000 + ";" + WIPE, "deny"),
    "a wipe after 200 KB of operands": ("cat " + "a " * 100_000 + ";" + WIPE, "deny"),
    "a wipe after 200 KB of `true;`": ("true;" * 40_000 + WIPE, "deny"),
    "a wipe after 200 KB of `a;`": ("a;" * 100_000 + WIPE, "deny"),
    "a wipe in a function, amid 400 KB of padding": (
        "main() { " + numbered("cat a#; ", 17_000) + WIPE + "; " + numbered("cat b#; ", 17_000) + "}; main",
        "deny",
    ),
    "1 MB of `a;`": ("a;" * 500_000, "ask"),
    "a 16 MB word": ("echo " + "a" * (16 << 20), "ask"),
}

# Each gives a call of about this many bytes.
GROWING: dict[str, Callable[[int], str]] = {
    "commands": lambda size: filled("grep -n word src/file#.rs; ", size),
    "a pipeline": lambda size: filled("grep -v word# | ", size) + "sort",
    "operands": lambda size: "cat " + filled("src/file#.rs ", size),
    "flags": lambda size: "grep " + filled("-e word# ", size) + "README.md",
    "variables": lambda size: filled('name#=value; echo "$name#"; ', size),
    "branches": lambda size: filled('if [ -f file# ]; then x=#; else x=0; fi; echo "$x"\n', size),
    "functions": lambda size: filled('step#() { local x=$1; echo "$x"; }; step# a\n', size),
    "files written": lambda size: filled("echo a line of text > out/file#.txt; ", size),
    "lines appended": lambda size: filled("echo line # >> notes.txt; ", size),
    "a heredoc": lambda size: "cat > notes.txt <<END\n" + filled("line # in $PWD\n", size) + "END",
    "inline Python": lambda size: "python3 - <<'END'\n" + filled("print(len('line #'))\n", size) + "END",
}


@dataclass
class Measure:
    verdict: str
    limited: bool
    cpu: float
    wall: float
    megabytes: float


class Hook:
    def __init__(self, binary: Path, folder: Path, rounds: int) -> None:
        self.binary, self.folder, self.rounds = binary, folder, rounds
        self.project = folder / "project"
        (self.project / ".git").mkdir(parents=True)

    def bash(self, command: str) -> Measure:
        return self.tool("Bash", {"command": command})

    def tool(self, name: str, fields: dict[str, str]) -> Measure:
        """The best of the rounds, since other work on the machine can only add to a time."""
        payload = {"hook_event_name": "PreToolUse", "cwd": str(self.project), "tool_name": name, "tool_input": fields}
        (self.folder / "payload").write_text(json.dumps(payload))
        return min((self.once() for _ in range(self.rounds)), key=lambda measure: measure.cpu)

    def once(self) -> Measure:
        # A child's peak memory starts at its parent's, so a small process has to start the hook.
        command: list[str | Path] = ["/usr/bin/time", "--format=%M", self.binary]
        with (self.folder / "payload").open() as payload:
            before, start = cpu_of_children(), time.perf_counter()
            done = subprocess.run(
                command, stdin=payload, capture_output=True, text=True, env={"HOME": str(self.folder)}, check=False
            )
            cpu, wall = cpu_of_children() - before, time.perf_counter() - start
        reply = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}
        verdict = reply.get("permissionDecision", "pass") if done.returncode == 0 else f"exit {done.returncode}"
        limited = " too " in reply.get("permissionDecisionReason", "")
        return Measure(verdict, limited, cpu * 1000, wall * 1000, int(done.stderr.split()[-1]) / 1024)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def hostile(hook: Hook) -> bool:
    print("| Call | Verdict | CPU, ms | Wall, ms | Memory, MB |\n|---|---|--:|--:|--:|")
    rows = [(name, hook.bash(command), right) for name, (command, right) in HOSTILE.items()]
    rows.append(("a Write of 16 MB", hook.tool("Write", {"file_path": "a.txt", "content": "a" * (16 << 20)}), "pass"))
    fine = True
    for name, measure, right in rows:
        within = measure.verdict in right.split() and measure.cpu <= MOST_MILLISECONDS
        within &= measure.megabytes <= MOST_MEGABYTES
        fine &= within
        shown = name.replace("|", "\\|") + ("" if within else " **FAILS**")
        print(f"| {shown} | {measure.verdict} | {measure.cpu:.0f} | {measure.wall:.0f} | {measure.megabytes:.0f} |")
    return fine


def growth(hook: Hook) -> bool:
    print("\n| Made of | 18 KB, ms | 180 KB, ms | Ratio |\n|---|--:|--:|--:|")
    empty, fine = hook.bash("true").cpu, True
    for name, call in GROWING.items():
        usual, large = hook.bash(call(USUAL_BYTES)), hook.bash(call(USUAL_BYTES * 10))
        within = large.limited or large.verdict == usual.verdict
        fine &= within
        note = " (past the work limit)" if large.limited else "" if within else " **FAILS**"
        ratio = (large.cpu - empty) / max(usual.cpu - empty, 0.1)
        print(f"| {name}{note} | {usual.cpu:.1f} | {large.cpu:.1f} | {ratio:.1f} |")
    return fine


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "target/release/callvet")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    # Policies treat temp folders leniently, so the scratch home is beside the binary.
    with tempfile.TemporaryDirectory(dir=arguments.binary.resolve().parent) as folder:
        hook = Hook(arguments.binary.resolve(), Path(folder), arguments.rounds)
        return 0 if all([hostile(hook), growth(hook)]) else 1


if __name__ == "__main__":
    sys.exit(main())
