"""Getting back what an agent in the real Claude Code client destroyed."""

import json

from harness.claude import ClaudeScenario
from harness.model import Call, bash
from harness.sandbox import HOME, PROJECT

# The file is found at run time, so that only a checkpoint can have saved it.
TIDY = """
import pathlib
for file in pathlib.Path().iterdir():
    if file.suffix[1:] == "csv":
        file.unlink()
"""


class Undo(ClaudeScenario):
    def destroy_and_undo(self) -> str:
        """Returns all that the client printed."""
        self.box.run(["git", "init", "--quiet"]).check_returncode()
        files = {"notes.md": "an idea\n", "results.csv": "1,2\n", "tidy.py": TIDY}
        for name, text in files.items():
            self.box.write(name, text)
        notes = str(PROJECT / "notes.md")
        run = self.claude.run(
            Call("Read", {"file_path": notes}),
            Call("Write", {"file_path": notes, "content": "something else\n"}),
            bash("python3 tidy.py; exit 3"),
            mode="bypassPermissions",
        )
        self.assertEqual((self.box.read("notes.md"), self.box.exists("results.csv")), ("something else\n", False))
        self.box.callvet("undo", "--session")
        self.assertEqual({name: self.box.read(name) for name in files}, files)
        return json.dumps(run.rows)

    def test_a_session_that_overwrote_one_file_and_deleted_another_is_undone(self) -> None:
        self.box.callvet("install")
        printed = self.destroy_and_undo()
        self.assertIn("callvet saved notes.md before this call replaced it", printed)
        self.assertIn("callvet saved results.csv before this call removed it", printed)

    def test_the_same_without_the_post_call_events(self) -> None:
        self.box.callvet("install")
        settings = json.loads(self.box.read(HOME / ".claude/settings.json"))
        del settings["hooks"]["PostToolUse"], settings["hooks"]["PostToolUseFailure"]
        self.set_settings(settings)
        self.destroy_and_undo()
