#!/usr/bin/env python3
"""Times whole hook processes side by side: callvet, /bin/true and the peers. The commands are only text to judge.

cargo install --locked --root /tmp/peers cc-toolgate@0.6.3 rippy-cli@0.2.6 longline@0.21.3
benches/hook.py --peers /tmp/peers/bin --commands commands.jsonl

Each line of that file is an object with a `command`, in which /home/user stands for the scratch home.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from scratch import repository, scratch_folder

COMPOUND = "cd src && grep -n TODO main.rs | sort | head -20; git log --oneline -5 2>&1"
COMMANDS = Path(__file__).with_name("commands.jsonl")
POLICY = Path(__file__).with_name("policy.toml")
PEERS = ["cc-toolgate", "rippy", "longline"]
WARM_UP = 20


@dataclass
class Subject:
    """One program in one scratch home."""

    name: str
    program: str
    home: Path
    calls: int = 0

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(self.home / "project")}

    def payload(self, command: str) -> bytes:
        self.calls += 1
        command = command.replace("/home/user", str(self.home))
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"toolu_{self.calls}"}
        session = {"session_id": "1", "transcript_path": "/dev/null", "cwd": str(self.home / "project")}
        return json.dumps({**session, "permission_mode": "default", "hook_event_name": "PreToolUse", **call}).encode()

    def run(self, command: str) -> int:
        """The nanoseconds from spawning the process to reaping it."""
        (stdin, feed), (drain, stdout) = os.pipe(), os.pipe()
        os.write(feed, self.payload(command))
        os.close(feed)
        os.chdir(self.home / "project")
        streams = [(os.POSIX_SPAWN_DUP2, stdin, 0), (os.POSIX_SPAWN_DUP2, stdout, 1), (os.POSIX_SPAWN_DUP2, stdout, 2)]
        environment = self.environment()
        start = time.perf_counter_ns()
        _, status = os.waitpid(os.posix_spawn(self.program, [self.program], environment, file_actions=streams), 0)
        elapsed = time.perf_counter_ns() - start
        for descriptor in (stdin, stdout, drain):
            os.close(descriptor)
        if status != 0 and self.name.startswith("callvet"):
            raise RuntimeError(f"{self.name} failed on {command!r}")
        return elapsed

    def peak_kib(self, command: str) -> int:
        """GNU time starts it, since a child's peak begins at its parent's size."""
        timed = ["/usr/bin/time", "-f", "%M", self.program]
        done = subprocess.run(
            timed, input=self.payload(command), env=self.environment(), capture_output=True, check=True
        )
        return int(done.stderr.split()[-1])


def subject(name: str, program: str, root: Path, files: int, policy: str | None = None) -> Subject:
    """In a home of its own, whose project has a changed and an untracked file."""
    home = root / name.replace(" ", "-")
    project = repository(home / "project", files)
    (project / "src/main.rs").write_text("fn main() { changed() }\n")
    (project / "notes.md").write_text("An idea\n")
    if policy is not None:
        (home / ".config/callvet").mkdir(parents=True)
        (home / ".config/callvet/policy.toml").write_text(policy)
    return Subject(name, program, home)


def read_commands(file: Path) -> list[str]:
    return [json.loads(line)["command"] for line in file.read_bytes().splitlines()]


def rules(count: int) -> str:
    """A policy with an even mix of matchers."""
    kinds = ['command = "tool{0} wipe"', 'write = "area{0}/**"', 'read = "**/*.kind{0}"', "regex = '^tool{0} .*-f'"]
    return "".join(f'[[deny]]\nid = "rule-{n}"\n{kinds[n % len(kinds)].format(n)}\n' for n in range(count))


def evict(program: str) -> None:
    """Linux maps a file that was just written a fifth faster than one that it has read in, as after a restart."""
    with Path(program).open("rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def times(subjects: list[Subject], commands: list[str]) -> dict[str, list[int]]:
    """Every subject gets each command in turn, in a new order, so that all meet the same noise."""
    order, shuffler = list(subjects), random.Random(0)
    found: dict[str, list[int]] = {each.name: [] for each in subjects}
    if sys.platform == "linux":
        for each in subjects:
            evict(each.program)
    for command in commands[:WARM_UP] + commands:
        shuffler.shuffle(order)
        for each in order:
            found[each.name].append(each.run(command))
    return {name: column[-len(commands) :] for name, column in found.items()}


def report(found: dict[str, list[int]]) -> None:
    start = statistics.median(found["true"])
    peer = statistics.median(found["cc-toolgate"]) if "cc-toolgate" in found else None
    print(f"{len(found['true']):,} calls, in multiples of /bin/true's median of {start / 1000:.0f} µs.\n")
    print("| Hook | Median | 90th percentile | 99th percentile | Median over cc-toolgate's |\n|---|--:|--:|--:|--:|")
    for name, column in found.items():
        percentiles = statistics.quantiles(column, n=100)
        cells = [f"{percentiles[index] / start:.2f}" for index in (49, 89, 98)]
        print(f"| {name} | {' | '.join(cells)} | {f'{percentiles[49] / peer:.2f}' if peer else ''} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--callvet", default=shutil.which("callvet"), help="the binary (default: the one on PATH)")
    parser.add_argument("--peers", type=Path, help="the folder that holds the peers' binaries")
    parser.add_argument("--commands", type=Path, default=COMMANDS, help="the file to draw commands from")
    parser.add_argument("--calls", type=int, default=1200, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--files", type=int, default=500, help="the size of the repository")
    options = parser.parse_args()
    if options.callvet is None:
        parser.error("callvet is not on PATH; give --callvet")
    callvet = str(Path(options.callvet).resolve())
    peers = [options.peers.resolve() / name for name in PEERS] if options.peers else []
    commands = random.Random(options.seed).choices(read_commands(options.commands), k=options.calls)
    with scratch_folder() as root:
        ours = [
            subject("callvet", callvet, root, options.files),
            subject("callvet with policy", callvet, root, options.files, POLICY.read_text()),
        ]
        others = [subject(peer.name, str(peer), root, options.files) for peer in peers if peer.exists()]
        report(times([subject("true", "/bin/true", root, 0), *ours, *others], commands))

        sized = [subject(f"callvet {count}", callvet, root, 0, rules(count)) for count in (100, 1000)]
        fewer, more = (statistics.median(column) for column in times(sized, [COMPOUND] * 100).values())
        print(f"\n1,000 rules cost {more / fewer:.1f} times what 100 do.")
        peak = max(each.peak_kib(command) for each in ours for command in read_commands(COMMANDS))
        print(f"Peak memory {peak / 1024:.1f} MiB; binary {Path(callvet).stat().st_size / 2**20:.2f} MiB.")


if __name__ == "__main__":
    main()
