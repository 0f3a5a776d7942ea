//! `callvet check` on rules that can never match.

use crate::support::Scratch;

fn check(rule: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("policy.toml", format!("[[deny]]\n{rule}\n"));
    scratch.run(&["check", "--json", "policy.toml"]).json().to_string()
}

#[test]
fn a_misspelling_is_reported_with_the_nearest_spelling() {
    for (rule, meant) in [
        ("command = 'git psuh'", "push"),
        ("command = 'sudo terraform destory'", "destroy"),
        ("command = 'kubctl delete'", "kubectl"),
        ("command = 'git push --froce'", "--force"),
        ("tool = 'WebFecth'", "WebFetch"),
        ("tool = 'mcp__github'", "mcp__github__*"),
        ("tool = 'Write'\ninput = { path = 'a' }", "file_path"),
        ("command = 'git push'\nbranch = 'refs/heads/main'", "main"),
    ] {
        let report = check(rule);
        assert!(report.contains("never-matches") && report.contains(&format!("did you mean `{meant}`?")), "{report}");
    }
}

#[test]
fn a_name_that_is_merely_unknown_is_not() {
    for rule in [
        "command = ['git lfs', 'yarn lint', 'aws sqs', 'cnpm install', 'python2', 'my-tool --forse', 'make instal']",
        "command = ['git push --force-with-lease', 'npm run biuld', 'docker scan', 'rm --no-preserve-root']",
        "tool = ['mcp__a__b', 'mcp__a__*', 'SomeNewTool', 'TaskGet', 'run_in_terminal', 'read_bash']",
    ] {
        let report = check(rule);
        assert!(!report.contains("never-matches"), "{report}");
    }
}
