"""What the log and `replay` make of sessions of the real Claude Code client."""

import json
from collections import Counter

from harness.claude import ClaudeScenario
from harness.model import LAST_WORD, Call, Json, bash, subagent
from harness.sandbox import HOME, PROJECT

BYPASS = "bypassPermissions"
REVIEWER = """
extends = ["unattended"]
log = "all"

[agent.reviewer]
extends = ["readonly"]

[[allow]]
tool = "Agent"
agent = "reviewer"
"""


class Audit(ClaudeScenario):
    def setUp(self) -> None:
        super().setUp()
        self.box.write(".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nReview.\n")
        self.box.callvet("install")

    def entries(self) -> list[Json]:
        return [json.loads(line) for line in self.box.callvet("log", "--json").splitlines()]

    def test_a_deferred_call_has_its_agent_its_approver_and_its_outcome(self) -> None:
        self.set_policy('[[defer]]\nread = "plan.txt"')
        self.box.write("plan.txt", "words\n")
        flags = ["--agent", "reviewer"]
        run = self.claude.run(Call("Read", {"file_path": str(PROJECT / "plan.txt")}), flags=flags)
        self.box.callvet("approve", self.entries()[0]["request"], "--by", "lead")
        self.claude.resume(run, flags=flags)
        seen = [
            (it["verdict"], it["agents"], it["answer"]["by"], it["outcome"], it["call_id"]) for it in self.entries()
        ]
        rest = (["reviewer"], "lead", "ran", run.deferred_id)
        self.assertEqual(seen, [("defer", *rest), ("allow", *rest)])

    def test_a_prompt_has_the_outcome_that_the_person_chose(self) -> None:
        self.set_policy('[[ask]]\ncommand = "touch"')
        terminal = self.claude.open(bash("touch first"), bash("touch gone/second"), bash("touch third"), mode=BYPASS)
        for command, key in [("first", "Enter"), ("gone/second", "Enter"), ("third", "Escape")]:
            terminal.wait_for(f"would run `touch {command}`")
            terminal.press(key)
        terminal.wait_for("Interrupted")
        terminal.press("Go on.")
        terminal.press("Enter")
        terminal.wait_for(LAST_WORD)
        self.assertEqual([entry.get("outcome") for entry in self.entries()], ["ran", "failed", "declined"])

    def test_replay_reaches_the_verdicts_that_the_hook_gave(self) -> None:
        self.set_policy(REVIEWER)
        reviewer = subagent(bash("ls"), subagent(bash("touch deep")), kind="reviewer")
        self.claude.run(bash("git push -f"), reviewer, subagent(bash("touch sibling")), mode=BYPASS)
        logged = Counter(entry["verdict"] for entry in self.entries())
        self.assertEqual(logged["deny"], 2)
        for source in (str(HOME / ".claude/projects"), str(HOME / ".local/state/callvet")):
            with self.subTest(source):
                verdicts = json.loads(self.box.callvet("replay", "--json", source))["verdicts"]
                self.assertEqual(+Counter(verdicts), logged)
