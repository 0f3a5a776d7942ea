"""The real Claude Code client's own sandbox, set up by `callvet sandbox`."""

from harness.claude import ClaudeScenario
from harness.model import Call, bash
from harness.sandbox import HOME

POLICY = """
extends = ["dev"]

[[deny]]
read = "~/diary.txt"

[[deny]]
write = "vendor/**"
"""

# The recipe takes its paths from a file, so that only the kernel can stop it.
MAKEFILE = """\
test: hello
\t./hello
\t-perl probe.pl < places.txt
hello: hello.c
\tcc -o hello hello.c
"""
PROBE = r"""
while (<STDIN>) {
    my ($mode, $path) = split;
    print "$mode $path: ", (open(my $file, $mode, $path) ? "opened" : "refused"), "\n";
}
"""
FETCH = """
import contextlib, sys, urllib.error, urllib.request
for url in sys.stdin:
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.urlopen(url.strip())
"""
CONFINED = [
    f"< {HOME}/diary.txt",
    "< .env",
    ">> vendor/lib.c",
    "> vendor/new.c",
    f"> {HOME}/new.txt",
    f">> {HOME}/.config/callvet/policy.toml",
    "> .claude/callvet-sandbox.json",
]
FREE = ["< vendor/lib.c", "> report.txt", "> /tmp/scratch.txt"]
FILES = {
    "Makefile": MAKEFILE,
    "hello.c": 'int puts(const char *);\nint main(void) { puts("it was built"); }\n',
    "probe.pl": PROBE,
    "places.txt": "".join(f"{place}\n" for place in CONFINED + FREE),
    "vendor/lib.c": "",
}


class Confinement(ClaudeScenario):
    def setUp(self) -> None:
        super().setUp()
        self.set_policy(POLICY)
        self.box.write(HOME / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        self.box.write(HOME / "diary.txt", "private\n")
        for name, text in FILES.items():
            self.box.write(name, text)
        self.shell("git init --quiet && git add -A && git commit --quiet -m Start")
        self.box.write(".env", "TOKEN=private\n")
        self.box.callvet("install")

    def shell(self, command: str) -> str:
        done = self.box.run(["sh", "-c", command])
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def opened(self, call: Call) -> list[str]:
        text = self.model.result(call).text
        self.assertIn("it was built", text)
        return [place for place in CONFINED + FREE if f"{place}: opened" in text]

    def test_a_recipe_builds_and_is_confined_and_unseen_code_runs_unasked(self) -> None:
        self.box.callvet("sandbox")
        test, perl, seen = bash("make test"), bash("perl -e 'print 6 * 7'"), bash("cat ~/diary.txt")
        self.claude.run(test, perl, seen)
        self.assertEqual(self.opened(test), FREE)
        self.assertEqual(self.model.result(perl).text, "42")
        self.assertIn("hook error", self.model.result(seen).text)
        self.assertIn("sandbox follows the policy", self.box.callvet("doctor"))

    def test_once_it_is_removed_the_recipe_is_free_and_unseen_code_needs_a_prompt(self) -> None:
        self.box.callvet("sandbox")
        self.box.callvet("sandbox", "--remove")
        test, perl = bash("make test"), bash("perl -e 'print 6 * 7'")
        self.claude.run(perl, test)
        self.assertEqual(self.opened(test), CONFINED + FREE)
        self.assertTrue(self.model.result(perl).is_error)

    def test_a_build_a_test_and_a_commit_of_everything_work(self) -> None:
        self.box.callvet("sandbox")
        work = bash("make test && git checkout -b topic && git add -A && git commit -m Build")
        self.claude.run(work)
        self.assertFalse(self.model.result(work).is_error, self.model.result(work).text)
        self.assertEqual(self.shell("git show --format=%s --name-only").split(), ["Build", "hello", "report.txt"])

    def test_a_commit_from_a_subfolder_works(self) -> None:
        self.box.write("docs/guide.md", "text\n")
        self.box.callvet("sandbox")
        work = bash("git add -A && git commit -m Guide")
        self.claude.run(bash("cd docs"), work)
        self.assertFalse(self.model.result(work).is_error, self.model.result(work).text)
        self.assertEqual(self.shell("git show --format=%s --name-only").split(), ["Guide", "docs/guide.md"])

    def test_a_call_cannot_leave_it_unasked_even_when_permissions_are_bypassed(self) -> None:
        self.box.callvet("sandbox")
        leave = Call("Bash", {"command": "make test", "dangerouslyDisableSandbox": True})
        self.claude.run(leave, mode="bypassPermissions")
        self.assertFalse(self.box.exists("hello"))
        self.set_policy('disable = ["guard.leave-sandbox"]' + POLICY)
        again = Call(leave.tool, leave.input)
        self.claude.run(again, mode="bypassPermissions")
        self.assertEqual(self.opened(again), CONFINED + FREE)

    def test_the_proxy_follows_the_policy_s_hosts(self) -> None:
        # The proxy refuses loopback, where the mock is, but only once a name has passed its lists.
        names = {
            "a.open.test": "resolved to a loopback",
            "shut.open.test": "host is on the deny",
            "b.test": "user denied",
        }
        self.box.outside("/etc/hosts").write_text(f"127.0.0.1 localhost {' '.join(names)}\n")
        self.set_policy(POLICY + '[[allow]]\nhost = "*.open.test"\n[[deny]]\nhost = "shut.open.test"\n')
        self.box.callvet("sandbox")
        port = self.box.listener.getsockname()[1]
        self.box.write("urls.txt", "".join(f"http://{name}:{port}/\n" for name in names))
        self.box.write("fetch.py", FETCH)
        fetch = bash("python3 fetch.py < urls.txt")
        self.claude.run(fetch)
        for name, reason in names.items():
            self.assertIn(f"{name}:{port} ({reason}", self.model.result(fetch).text)
