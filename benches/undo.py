#!/usr/bin/env python3
"""Measures what saving costs: checkpoints beside `git status`, a small and a large file, and a read-only call.

    cargo build --release && benches/undo.py

Exits 1 if a checkpoint of an unchanged repository takes over twice as long as `git status`, if a read-only call writes
to the store, or if memory grows with a file's size. The commands are only text to judge.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scratch import RELEASE_BINARY, repository, scratch_folder

MIB = 1 << 20
UNSEEN_CODE = "python3 script.py"
READ_ONLY = "ls -la src | grep main"
# What the larger file may add to the peak, for the noise between two runs.
MEMORY_SLACK_MIB = 4


@dataclass(frozen=True)
class Project:
    binary: Path
    home: Path
    folder: Path

    def run(self, words: Sequence[str | Path], stdin: str = "") -> float:
        """The wall time of a whole process, in milliseconds."""
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        start = time.perf_counter()
        subprocess.run(words, input=stdin, text=True, capture_output=True, cwd=self.folder, env=environment, check=True)
        return (time.perf_counter() - start) * 1000

    def payload(self, command: str, event: str = "PreToolUse") -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        return json.dumps({"hook_event_name": event, "session_id": "bench", "cwd": str(self.folder), **call})

    def hook(self, command: str, event: str = "PreToolUse") -> float:
        return self.run([self.binary], self.payload(command, event))

    def peak_mib(self, command: str) -> float:
        """By GNU time, since a child of this process would start out with this process's memory."""
        report = self.home / "peak"
        self.run(["/usr/bin/time", "--format=%M", f"--output={report}", self.binary], self.payload(command))
        return int(report.read_text()) / 1024

    @property
    def store(self) -> Path:
        return self.home / ".local/state/callvet/saved"


def project_in(home: Path, binary: Path, count: int) -> Project:
    return Project(binary, home, repository(home / "project", count))


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a busy moment costs them alike."""
    rows = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def checkpoints(project: Project, count: int, rounds: int) -> bool:
    [reading] = medians(rounds, lambda: project.hook(READ_ONLY))
    is_untouched = not project.store.exists()
    first = project.hook(UNSEEN_CODE)
    status, before, after = medians(
        rounds,
        lambda: project.run(["git", "status"]),
        lambda: project.hook(UNSEEN_CODE),
        lambda: project.hook(UNSEEN_CODE, "PostToolUse"),
    )
    cells = [
        f"{status:.1f}",
        f"{before:.1f}",
        f"{before / status:.2f}",
        f"{first:.0f}",
        f"{after:.1f}",
        f"{reading:.1f}",
    ]
    print(f"| {count:,} | {' | '.join(cells)} | {project.peak_mib(UNSEEN_CODE):.0f} |", flush=True)
    return is_untouched and before <= 2 * status


def save(project: Project, label: str, size: int, rounds: int) -> float:
    """Prints the cost of saving a file that the store does not have yet, and returns the peak memory."""

    def renew() -> None:
        with (project.folder / "data.bin").open("wb") as file:
            for start in range(0, size, MIB):
                file.write(os.urandom(min(MIB, size - start)))

    def measure() -> float:
        renew()
        elapsed = project.hook("rm data.bin")
        if not any(found.stat().st_size == size for found in project.store.glob("*/objects/*/*")):
            raise RuntimeError(f"{label} was not saved")
        if size > MIB:
            # The pruning that a large file sets off may still be writing its marks there.
            shutil.rmtree(project.store, ignore_errors=True)
        return elapsed

    [elapsed] = medians(rounds, measure)
    renew()
    peak = project.peak_mib("rm data.bin")
    print(f"| {label} | {elapsed:.1f} | {peak:.1f} |", flush=True)
    return peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=RELEASE_BINARY)
    parser.add_argument("--files", type=int, nargs="+", default=[2_000, 20_000, 200_000])
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    binary, is_fine = arguments.binary.resolve(), True
    with scratch_folder() as folder:
        print("| Files | `git status`, ms | Checkpoint, ms | Ratio | The first, ms | After the call, ms ", end="")
        print("| A read-only call, ms | Peak, MiB |\n|--:|--:|--:|--:|--:|--:|--:|--:|")
        for count in arguments.files:
            is_fine &= checkpoints(project_in(folder / str(count), binary, count), count, arguments.rounds)
        project = project_in(folder / "saves", binary, 2_000)
        print("\n| One file of | Whole hook, ms | Peak, MiB |\n|--:|--:|--:|")
        save(project, "4 KiB", 4_096, arguments.rounds)
        smaller, larger = (save(project, f"{size} MiB", size * MIB, 3) for size in (20, 200))
    return 0 if is_fine and larger <= smaller + MEMORY_SLACK_MIB else 1


if __name__ == "__main__":
    sys.exit(main())
