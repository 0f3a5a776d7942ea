#!/usr/bin/env python3
"""Runs `claude -p` to its end, and puts each call that callvet holds back to you.

    examples/driver.py 'Ship the release' --permission-mode acceptEdits

What follows the prompt goes to claude, on each resume too.
"""

import json
import subprocess
import sys
from typing import Any

Json = dict[str, Any]


def claude(*arguments: str) -> Json:
    words = ["claude", "--print", "--output-format", "json", *arguments]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        # Why it failed, such as a missing login, is in its output.
        sys.exit(f"claude ended with {done.returncode}: {done.stdout}")
    output = json.loads(done.stdout)
    # With --verbose it prints every message, and the result last.
    result: Json = output[-1] if isinstance(output, list) else output
    return result


def pending(session: str) -> list[Json]:
    requests: list[Json] = json.loads(subprocess.check_output(["callvet", "pending", "--json", "--session", session]))
    return requests


def ask_person(request: Json) -> list[str]:
    """The arguments of the callvet command that gives the person's answer."""
    if request["tool"] == "AskUserQuestion":
        numbers = range(1, len(request["input"]["questions"]) + 1)
        return ["approve", request["id"], *(f"--answer={input(f'Answer to question {n}: ')}" for n in numbers)]
    reply = input(f"{request['id']}: y approves, anything else rejects with that message: ")
    return ["approve", request["id"]] if reply == "y" else ["reject", request["id"], f"--message={reply}"]


def main(prompt: str, flags: list[str]) -> None:
    result = claude(prompt, *flags)
    while requests := pending(session := result["session_id"]):
        # Unlike a plain print, this spells out whatever could disguise a command.
        subprocess.run(["callvet", "pending", "--session", session], check=True)
        for request in requests:
            subprocess.run(["callvet", *ask_person(request)], stdout=subprocess.DEVNULL, check=True)
        # A prompt would lose a parked call. A subagent's call was refused instead, and has to be made again.
        parked = result["stop_reason"] == "tool_deferred"
        again = [] if parked else ["The requests have been answered. Repeat their calls exactly."]
        result = claude(*again, "--resume", session, *flags)
    if result["stop_reason"] == "tool_deferred":
        sys.exit(f"session {session} is parked, but on no request of callvet's")
    print(result["result"])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1], sys.argv[2:])
    except (EOFError, KeyboardInterrupt):
        sys.exit("\nStopped. `callvet pending` shows what still waits, and how to resume.")
