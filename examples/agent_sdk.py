#!/usr/bin/env python3
"""An Agent SDK run that parks until someone answers with `callvet approve` or `callvet reject`, from any terminal.

pip install claude-agent-sdk
examples/agent_sdk.py 'Ship the release'
"""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage

POLL_SECONDS = 2
# callvet is a hook in the user's settings, so they must be among the sources.
OPTIONS = ClaudeAgentOptions(setting_sources=["user", "project"], permission_mode="acceptEdits")


async def run(options: ClaudeAgentOptions, prompt: str | None) -> ResultMessage:
    async with ClaudeSDKClient(options) as client:
        if prompt is not None:
            await client.query(prompt)
        async for message in client.receive_response():
            if isinstance(message, ResultMessage):
                return message
    raise RuntimeError("the run ended without a result")


def waiting(session: str) -> list[str]:
    requests = json.loads(subprocess.check_output(["callvet", "pending", "--json", "--session", session]))
    return [request["id"] for request in requests]


async def main(prompt: str) -> None:
    result = await run(OPTIONS, prompt)
    while requests := waiting(session := result.session_id):
        print("Waiting for an answer to", *requests, flush=True)
        while waiting(session):
            await asyncio.sleep(POLL_SECONDS)
        # A prompt would lose a parked call. A subagent's call was refused instead, and has to be made again.
        parked = result.stop_reason == "tool_deferred"
        again = None if parked else "The requests have been answered. Repeat their calls exactly."
        result = await run(replace(OPTIONS, resume=session), again)
    if result.stop_reason == "tool_deferred":
        sys.exit(f"session {session} is parked, but on no request that waits: resume it with `claude -p --resume`")
    print(result.result)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
