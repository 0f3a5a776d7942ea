#!/usr/bin/env python3
"""Rewrites build/hot.txt, the functions that the hook usually runs, which the linker puts side by side.

    cargo rustc --release --bin callvet -- -Cstrip=none && benches/layout.py target/release/callvet

It needs valgrind and binutils. A stale list costs only speed. The commands are only text to judge.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from hook import COMMANDS, Subject, make_home

MORE_COMMANDS = [
    "ls -la src/*.rs 2>/dev/null || echo none",
    "grep -rn 'fn main' . --include='*.rs' | head",
    "find . -name '*.rs' -type f | xargs wc -l",
    "sed -n '1,20p' src/main.rs > /tmp/part; cat /tmp/part",
    "cargo test 2>&1 | tail -20",
    'for f in a b; do echo "$f: $(date)"; done',
    "git reset --hard",
]
COMPILES_A_REGEX = "npm install --global-style"
MAX_TWINS = 12
# Valgrind gives a program no vDSO and has its own string functions, so it sees none of these run.
UNSEEN = {
    "_dl_new_object",
    "_dl_lookup_symbol_x",
    "_dl_setup_hash",
    "_dl_add_to_namespace_list",
    "__strcmp_avx2",
    "___pthread_mutex_lock",
    "___pthread_mutex_unlock",
}
FILE_TOOLS = ["Read", "Edit", "Grep"]


def functions_run(subject: Subject, payload: bytes, profile: Path) -> set[str]:
    traced = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--show-below-main=yes"]
    command = [*traced, f"--callgrind-out-file={profile}", subject.program]
    names = set(UNSEEN)
    # The second run names its policy, if it has one, and leaves the hook to find the project.
    policy = [f"--policy={file}" for file in subject.home.glob(".config/callvet/policy.toml")]
    for flags, environment in [([], subject.environment()), (policy, {"HOME": str(subject.home)})]:
        subprocess.run(command + flags, input=payload, env=environment, capture_output=True, check=True)
        names.update(re.findall(r"^fn=([\w$.]+)", profile.read_text(), re.MULTILINE))
    return names


def with_aliases(functions: set[str], binary: str) -> set[str]:
    """The linker folds identical functions into one, and may keep any of them."""
    by_address: dict[str, set[str]] = {}
    for address, name in re.findall(r"^(\w+) [tTiW] (\S+)$", output(["nm", binary]), re.MULTILINE):
        by_address.setdefault(address, set()).add(name)
    # A function with very many twins is tiny, and would fill the list.
    return functions.union(*(names for names in by_address.values() if names & functions and len(names) <= MAX_TWINS))


def output(command: list[str]) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def c_objects(functions: set[str]) -> set[str]:
    """The members of libc.a that define these functions, as patterns that take each processor's variant too."""
    symbols = output(["nm", "-A", output(["cc", "-print-file-name=libc.a"]).strip()])
    defined = re.findall(r":([\w.-]+\.o):\w+ [tTiW] (\S+)$", symbols, re.MULTILINE)
    return {re.sub(r"-(sse|avx|evex).*", "-*.o", member) for member, name in defined if name in functions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("callvet", type=Path, help="a release binary with its symbols")
    callvet = str(parser.parse_args().callvet.resolve())
    here = Path(__file__).resolve().parent
    groups: list[set[str]] = []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        plain, configured = (
            Subject("callvet", callvet, make_home(root, policy))
            for policy in (None, (here / "policy.toml").read_text())
        )
        file = str(plain.home / "project/src/main.rs")
        call = {**json.loads(plain.payload("")), "tool_input": {"file_path": file, "path": file}}
        # The most common first, so that a usual call touches the fewest pages.
        for subject, payloads in [
            (plain, [json.dumps({**call, "tool_name": tool}).encode() for tool in FILE_TOOLS[:1]]),
            (plain, [plain.payload(command) for command in COMMANDS.values()]),
            (configured, [configured.payload(command) for command in COMMANDS.values()]),
            (configured, [configured.payload(command) for command in MORE_COMMANDS]),
            (plain, [json.dumps({**call, "tool_name": tool}).encode() for tool in FILE_TOOLS[1:]]),
            (configured, [configured.payload(COMPILES_A_REGEX)]),
        ]:
            groups.append({name for each in payloads for name in functions_run(subject, each, root / "profile")})
    lines: dict[str, None] = {}
    for group in (with_aliases(group, callvet) for group in groups):
        rust = {re.sub(r"(17h[0-9a-f]{16}E).*", r"\1", name) for name in group if name.startswith("_ZN")}
        standard = {re.sub(r"Cs[0-9a-zA-Z]+_", "Cs*_", name.split(".")[0]) for name in group if name.startswith("_R")}
        lines.update(dict.fromkeys([*sorted(c_objects(group)), *sorted(rust), *sorted(standard)]))
    (here.parent / "build/hot.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
