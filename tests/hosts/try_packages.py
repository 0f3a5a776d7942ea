"""Each package of packaging/build.sh, installed from its file where there is no Rust, guards the real client.

`.ci/run installs` builds the packages and runs this.
"""

import json
import unittest

from harness.claude import Claude
from harness.model import bash, serve
from harness.sandbox import HOME, PROGRAMS, program_in, sandbox

PACKAGES = PROGRAMS / "packages"
ENVIRONMENT = {
    "PATH": f"{HOME}/.local/bin:{PROGRAMS}:{PROGRAMS}/nodejs/bin:/usr/bin:/bin",
    "npm_config_prefix": f"{HOME}/.local",
    "npm_config_offline": "true",
    "UV_OFFLINE": "1",
}
NPM_FILES = f"{PACKAGES}/*.tgz"
WHEEL = f"{PACKAGES}/*.whl"


class Packages(unittest.TestCase):
    def setUp(self) -> None:
        names = {"claude": "CLAUDE_BINARY", "uv": "UV_BINARY", "nodejs": "NODE_FOLDER", "packages": "PACKAGES_FOLDER"}
        self.box = self.enterContext(sandbox({name: program_in(variable) for name, variable in names.items()}))
        self.model = self.enterContext(serve(self.box.listener))
        self.claude = Claude(self.box, self.model)
        self.box.write(HOME / ".config/callvet/policy.toml", '[[deny]]\nid = "keep-y"\ndelete = "y"\n')
        self.shell("! command -v cargo && ! command -v callvet")

    def shell(self, script: str) -> str:
        done = self.box.run(["sh", "-ec", script], environment=ENVIRONMENT)
        self.assertEqual(done.returncode, 0, f"{script}: {done.stdout}{done.stderr}")
        return done.stdout

    def assert_guards(self) -> None:
        self.box.write("y", "")
        delete = bash("cd . && rm y")
        self.claude.run(delete, bash("touch other"), mode="bypassPermissions")
        self.assertIn("keep-y", self.model.result(delete).text)
        self.assertTrue(self.box.exists("y"))
        self.assertTrue(self.box.exists("other"))

    def assert_native_hook_guards(self) -> None:
        settings = json.loads(self.box.read(HOME / ".claude/settings.json"))
        hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        self.assertEqual(self.box.outside(hook).read_bytes()[:4], b"\x7fELF")
        self.assert_guards()

    def test_the_wheel_as_a_tool_and_after_it_is_installed_anew(self) -> None:
        self.shell(f"uv tool install {WHEEL}; callvet install; uv tool install --reinstall {WHEEL}")
        self.assert_native_hook_guards()

    def test_the_wheel_from_a_cache_that_is_then_cleared(self) -> None:
        self.shell(f"uv tool run --from {WHEEL} callvet install; uv cache clean")
        self.assert_native_hook_guards()

    def test_the_npm_packages_and_after_they_are_installed_anew(self) -> None:
        self.shell(f"npm install -g {NPM_FILES}; callvet install; npm install -g --force {NPM_FILES}")
        self.assert_native_hook_guards()

    def test_the_npm_packages_from_a_cache_that_is_then_cleared(self) -> None:
        self.shell(f"npx --yes $(printf -- '--package=%s ' {NPM_FILES}) callvet install; rm -r ~/.npm/_npx")
        self.assert_native_hook_guards()

    def test_the_plugin(self) -> None:
        self.shell(f"tar -xzf {PACKAGES}/callvet-plugin-*.tar.gz -C ~")
        self.shell("claude plugin validate ~/callvet-plugin; claude plugin marketplace add ~/callvet-plugin")
        self.shell("claude plugin install callvet@callvet; ~/callvet-plugin/callvet/bin/callvet doctor")
        self.assert_guards()
