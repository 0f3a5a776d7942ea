//! `callvet check`, as its users run it.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::Scratch;

const POLICY: &str = ".claude/callvet.toml";

const MISSPELT: &str = "unmached = 'ask'\n\n[[deny]]\n\tcomand = 'é'\n\n[[ask]]\ncommand = 'ls | wc'\n";

const WRONG: &str = r#"[[deny]]
id = "no-push"
command = "git push"
examples = ["git push", "git pull"]
not_examples = ["git -C . push"]

[[allow]]
command = "python3"

[[test]]
command = "frobnicate"
expect = "deny"

[[test]]
command = "git reset --hard"
expect = "ask"
rule = "no-push"

[[test]]
command = "git push"
expect = "deny"
rule = "no-psuh"
"#;

fn check(text: &str, flags: &[&str]) -> (i32, String) {
    let scratch = Scratch::new();
    scratch.write(POLICY, text);
    let run = scratch.run(&[&["check"], flags].concat());
    assert_eq!(run.stderr, "");
    (run.code, run.stdout)
}

/// The codes of a policy's diagnostics, `untested` aside.
fn codes(text: &str) -> String {
    let report: Value = serde_json::from_str(&check(text, &["--json"]).1).unwrap();
    let all = report["policies"][0]["diagnostics"].as_array().unwrap().iter();
    all.map(|found| found["code"].as_str().unwrap()).filter(|code| *code != "untested").collect::<Vec<_>>().join(" ")
}

#[test]
fn every_error_is_reported_with_its_place_and_a_suggestion() {
    let (code, output) = check(MISSPELT, &[]);
    assert_eq!(code, 1);
    assert_snapshot!(output);
}

#[test]
fn wrong_examples_and_tests_fail_at_their_lines() {
    let runs = ["text", "github", "json"].map(|format| check(WRONG, &["--format", format]));
    assert!(runs.iter().all(|(code, _)| *code == 1));
    assert_snapshot!(runs.map(|(_, output)| output).join("\n"));
}

#[test]
fn warnings_fail_only_when_strict() {
    let untested = "deny = [{ command = 'frobnicate' }]";
    assert_eq!([check(untested, &[]).0, check(untested, &["--strict"]).0], [0, 1]);
    let tested = format!("{untested}\ntest = [{{ command = 'nice frobnicate', expect = 'deny' }}]");
    assert_eq!(check(&tested, &["--strict"]).0, 0);
}

#[test]
fn each_policy_gets_its_diagnostics() {
    for line in r#"
        arbitrary-code | allow = [{ command = "bash" }]
        arbitrary-code | allow = [{ command = ["ls", "python"] }]
        arbitrary-code | allow = [{ command = "*" }]
        arbitrary-code | allow = [{ command = "py*" }]
        arbitrary-code | allow = [{ command = "node -e *", exact = true }]
        arbitrary-code | allow = [{ command = "sudo *" }]
        arbitrary-code | allow = [{ command = "uv run" }]
        arbitrary-code | allow = [{ command = "bash", agent = "ci-*", mode = "plan" }]
        arbitrary-code | allow = [{ command = "bash scripts/*.sh" }]
        arbitrary-code | allow = [{ command = "npx" }]
        arbitrary-code | allow = [{ command = "eval" }]
        arbitrary-code | allow = [{ command = "source" }]
        arbitrary-code | allow = [{ regex = ".*" }]
        arbitrary-code | allow = [{ regex = "^(ls|python3) " }]
        arbitrary-code | allow = [{ regex = "^node -e" }]
        arbitrary-code | allow = [{ effect = "code" }]
        arbitrary-code | allow = [{ tool = "*" }]
                       | allow = [{ command = ["python3 -m pytest", "bash scripts/a.sh", "python3 a.py", "make"] }]
                       | allow = [{ command = "python3 --version", exact = true }, { regex = "^ls " }]
        never-wins     | allow = [{ command = "git push --force" }]
        never-wins     | allow = [{ command = "git stash drop" }]
        never-wins     | allow = [{ read = ".env" }]
        never-wins     | ask = [{ read = "docs/a/*.md" }]; deny = [{ read = "docs/**" }]
        never-wins     | allow = [{ command = "npm install" }]; ask = [{ effect = "install" }]
        never-wins     | allow = [{ tool = "mcp__db__read" }]; ask = [{ tool = "mcp__db__*" }]
        never-wins     | deny = [{ host = "a.test", except = "a.test" }]
                       | allow = [{ command = "git push --force", overrides = "git.force-push" }]
                       | allow = [{ command = "git push" }]; deny = [{ command = "git push", branch = "main" }]
                       | allow = [{ command = "curl" }]; deny = [{ command = "curl", except = "curl localhost" }]
                       | allow = [{ command = ["a", "b"] }]; deny = [{ command = "a" }]
                       | allow = [{ read = "**/*.txt" }]; deny = [{ read = "{project}/**" }]
                       | allow = [{ command = ["nice ls", "ls"], examples = ["nice ls", "ls -l"] }]
                       | deny = [{ command = "a", agent = "x-*", mode = "plan", examples = "a" }]
                       | deny = [{ command = "git push", branch = "wip/*", examples = "git push" }]
                       | deny = [{ id = "a", command = "a", examples = "b" }]; disable = "a"
        invalid        | deny = [{ command = "git\u00a0push" }]
        failed         | allow = [{ command = "git status", examples = "./git status" }]
                       | deny = [{ command = "git commit", branch = "main" }]; test = [{ command = "git commit", expect = "deny" }, { command = "git commit", branch = "b", expect = "pass" }]
                       | deny = [{ read = "~/n/*" }]; test = [{ tool = "Read", input.file_path = "a", cwd = "~/n", expect = "deny" }]
                       | deny = [{ id = "a", command = "x" }, { id = "b", command = "x" }]; test = [{ command = "x", expect = "deny", rule = "b" }]
    "#
    .trim_end()
    .lines()
    .skip(1)
    {
        let (expected, policy) = line.split_once('|').unwrap();
        assert_eq!(codes(&policy.replace("; ", "\n")), expected.trim(), "{policy}");
    }
}

#[test]
fn an_agent_s_file_is_tested_as_that_agent() {
    let scratch = Scratch::new();
    scratch.write(POLICY, "agent.docs.extends = 'docs.toml'");
    let own = "deny = [{ command = 'make', examples = 'make' }]\ntest = [{ command = 'make', expect = 'deny' }]";
    scratch.write(".claude/docs.toml", own);
    assert!(scratch.run(&["check", "--strict"]).success().contains("1 example, 1 test, 0 errors"));
}

#[test]
fn the_result_does_not_depend_on_how_or_where_the_file_was_saved() {
    for text in [MISSPELT, WRONG] {
        let clean = check(text, &[]);
        let scratch = Scratch::with_policy("deny = [{ command = 'frobnicate' }]");
        let file = "Zoë's old work/callvet.toml";
        scratch.write(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        let mut homeless = scratch.command(&["check", file]);
        homeless.env_remove("HOME");
        for run in [scratch.run(&["check", file]), scratch.feed(homeless, "")] {
            assert_eq!((run.code, run.stdout.replace(file, POLICY)), clean);
        }
    }
}

#[test]
fn a_policy_s_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write("a,b:%.toml", "\"x\\n::stop-commands::%0A\\u001b[2J\" = 1 # \u{202e}\n");
    let shown = ["text", "github"].map(|format| scratch.run(&["check", "--format", format, "a,b:%.toml"]).stdout);
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn without_a_file_it_takes_the_project_s_policy_and_then_the_user_s() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["check"]).failure().contains("callvet init"));
    assert!(scratch.run(&["check", "gone.toml"]).failure().contains("cannot read gone.toml"));
    assert!(scratch.run(&["check", ".git"]).failure().contains("cannot read .git"));
    for (written, shown) in
        [("~/.config/callvet/policy.toml", "/home/user/.config/callvet/policy.toml"), (POLICY, POLICY)]
    {
        scratch.write(written, "");
        assert!(scratch.run(&["check"]).success().starts_with(&format!("Checked {shown}:")));
    }
}

#[test]
fn findings_outlast_a_closed_pipe() {
    let scratch = Scratch::with_policy(WRONG);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(scratch.command(&["check"]).stdout(writer).status().unwrap().code(), Some(1));
}

#[test]
fn the_example_policies_pass_strictly() {
    for name in ["solo", "team", "ci"] {
        let (code, output) =
            check(&std::fs::read_to_string(format!("policies/examples/{name}.toml")).unwrap(), &["--strict"]);
        assert_eq!(code, 0, "{output}");
    }
}

#[test]
fn the_tests_and_examples_of_the_reference_hold() {
    let blocks = include_str!("../../docs/policy.md").split("```toml\n").skip(1);
    for block in blocks.map(|rest| rest.split_once("```").unwrap().0).filter(|block| !block.contains(".toml")) {
        assert_eq!(codes(block), "", "{block}");
    }
}

#[test]
fn many_untested_rules_do_not_bury_the_other_findings() {
    let scratch = Scratch::new();
    scratch.write(POLICY, ["a", "b", "c", "d", "bash"].map(|name| format!("[[allow]]\ncommand = '{name}'\n")).concat());
    assert_snapshot!(scratch.run(&["check"]).success());
    assert_eq!(scratch.run(&["check", "--json"]).json()["policies"][0]["diagnostics"].as_array().unwrap().len(), 6);
}

#[test]
fn a_test_s_files_exist() {
    let rule =
        "[[deny]]\ncommand = 'npm'\nif_exists = 'yarn.lock'\n[[test]]\ncommand = 'npm install'\nexpect = 'deny'\n";
    assert_eq!(check(&format!("{rule}files = 'yarn.lock'"), &[]).0, 0);
    assert_eq!(check(rule, &[]).0, 1);
}
