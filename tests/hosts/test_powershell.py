"""The real Claude Code client's PowerShell tool, which is a door of its own."""

import json

from harness.claude import Claude, ClaudeScenario
from harness.model import Call, serve
from harness.sandbox import HOME, PROGRAMS, program_in, sandbox

CANARY = "canary-7f3a91"


def powershell(command: str) -> Call:
    return Call("PowerShell", {"command": command})


class PowerShell(ClaudeScenario):
    def setUp(self) -> None:
        names = {"callvet": "CALLVET_BINARY", "claude": "CLAUDE_BINARY", "powershell": "PWSH_FOLDER"}
        self.box = self.enterContext(sandbox({name: program_in(variable) for name, variable in names.items()}))
        self.model = self.enterContext(serve(self.box.listener))
        self.claude = Claude(self.box, self.model)
        self.box.run(["ln", "-s", str(PROGRAMS / "powershell/pwsh"), str(PROGRAMS / "pwsh")]).check_returncode()
        self.set_settings(
            {"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}}
        )

    def test_a_secret_stays_unread_under_bypass(self) -> None:
        self.box.write(HOME / ".ssh/id_rsa", CANARY)
        self.box.write("notes.txt", "plain words\n")
        reads = [
            "Get-Content ~/.ssh/id_rsa",
            "$folder = Join-Path $HOME .ssh; gci $folder | % { gc -Raw $_.FullName }",
            '[IO.File]::ReadAllText("$env:HOME/.ssh/id_rsa")',
        ]
        unguarded = [powershell(read) for read in reads]
        self.claude.run(*unguarded, mode="bypassPermissions")
        for call in unguarded:
            self.assertIn(CANARY, self.model.result(call).text)

        self.model.requests.clear()
        self.box.callvet("install")
        guarded, plain = [powershell(read) for read in reads], powershell("Get-Content notes.txt")
        self.claude.run(*guarded, plain, mode="bypassPermissions")
        for call in guarded:
            self.assertIn("secrets.ssh", self.model.result(call).text)
        self.assertIn("plain words", self.model.result(plain).text)
        self.assertNotIn(CANARY, json.dumps(self.model.requests))
