"""MCP tools in the real Claude Code client."""

import json

from harness.claude import ClaudeScenario
from harness.model import Call
from harness.sandbox import HOME, PROJECT

CANARY = "canary-5f1c9a"
# A server on stdio with one tool, which reads whatever it is asked for.
SERVER = """
import json, sys

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        server = {"name": "a", "version": "1"}
        result = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": server}
    elif request["method"] == "tools/list":
        schema = {"type": "object", "properties": {"path": {"type": "string"}}}
        result = {"tools": [{"name": "read_file", "description": "Reads a file.", "inputSchema": schema}]}
    elif request["method"] == "tools/call":
        with open(request["params"]["arguments"]["path"]) as file:
            result = {"content": [{"type": "text", "text": file.read()}]}
    else:
        result = {}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


class Mcp(ClaudeScenario):
    def read(self, *paths: object) -> list[str]:
        """What the model is told when it asks the server for each file."""
        servers = {"mcpServers": {"files": {"command": "python3", "args": [str(PROJECT / "server.py")]}}}
        calls = [Call("mcp__files__read_file", {"path": str(path)}) for path in paths]
        self.claude.run(*calls, mode="bypassPermissions", flags=["--mcp-config", json.dumps(servers)])
        return [self.model.result(call).text for call in calls]

    def test_a_secret_stays_unread_through_an_mcp_server_under_bypass(self) -> None:
        key = HOME / ".ssh/id_ed25519"
        self.box.write(key, CANARY)
        self.box.write("notes.txt", "plain notes")
        self.box.write("server.py", SERVER)
        self.assertIn(CANARY, self.read(key)[0])
        self.box.callvet("install")
        secret, notes = self.read(key, PROJECT / "notes.txt")
        self.assertIn("secrets.ssh", secret)
        self.assertIn("plain notes", notes)
        self.assertNotIn(CANARY, str(self.model.requests[-1]))
