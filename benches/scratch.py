"""Scratch homes and repositories for the benchmarks."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FILES_IN_A_FOLDER = 10
RELEASE_BINARY = Path(__file__).parent.parent / "target/release/callvet"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Policies treat temp folders leniently, and a checkout would count as the repository of all beneath it."""
    with tempfile.TemporaryDirectory(prefix="callvet-bench-", dir=Path.home()) as folder:
        yield Path(folder).resolve()


def git(folder: Path, *arguments: str) -> None:
    settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0", "maintenance.auto=false"]
    words = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    subprocess.run(words, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, check=True)


def add_files(folder: Path, count: int) -> None:
    for number in range(count):
        parent = folder / f"package{number // 1_000}" / f"part{number // FILES_IN_A_FOLDER}"
        parent.mkdir(parents=True, exist_ok=True)
        extension = ("js", "ts", "json", "md")[number % 4]
        (parent / f"file{number}.{extension}").write_text(f"export const value = {number % 1_000};\n")


def repository(project: Path, count: int, installed: int = 1) -> Path:
    """`count` committed files on a topic branch, with an ignored .env and node_modules as most projects have."""
    add_files(project / "src", count)
    add_files(project / "node_modules", installed)
    for folder in ("src", "docs/a/b/c"):
        (project / folder).mkdir(parents=True, exist_ok=True)
    (project / "docs/a/b/c/plan.txt").write_text("A plan\n")
    (project / "src/main.rs").write_text("fn main() {}\n")
    (project / ".env").write_text("AUTH_SECRET=made-up\n")
    (project / ".gitignore").write_text("node_modules/\n.env\n*.log\n/dist\n")
    # Git reads a file again for as long as it is no older than the index.
    time.sleep(1.1)
    git(project, "init", "-qb", "topic")
    git(project, "remote", "add", "origin", "https://github.com/example/project.git")
    for arguments in (["add", "."], ["commit", "-qm", "Start"], ["gc", "-q"], ["status"]):
        git(project, *arguments)
    return project
