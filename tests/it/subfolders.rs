//! Sessions that start below the folder of their project's policy.

use serde_json::json;

use crate::support::Scratch;

const POLICY: &str = r#"
extends = ["dev"]

[[deny]]
id = "vendor"
write = ["vendor/**", "../sibling/**"]

[[deny]]
id = "plan"
command = ["show docs/plan.md", "show apps"]

[[allow]]
command = "./bin/gen"
"#;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".claude/callvet.toml", POLICY);
    scratch.write("apps/web/file", "");
    scratch
}

/// Each line is a verdict, with `:` and the deciding rule for a stop, and then a command.
#[track_caller]
fn check(scratch: &Scratch, start: &str, cases: &str) {
    for (expected, command) in cases.lines().filter_map(|case| case.trim().split_once(' ')) {
        let (mut hook, mut payload) = (scratch.command(&[]), scratch.bash(command));
        hook.env("CLAUDE_PROJECT_DIR", scratch.path(start));
        payload["cwd"] = json!(scratch.path(start));
        let run = scratch.feed(hook, payload.to_string());
        assert_eq!(run.outcome(), expected, "{command}: {}", run.stdout);
    }
}

#[test]
fn the_policy_holds_with_its_paths_where_it_means_them() {
    let scratch = scratch();
    let always = "
        deny:vendor touch ../../vendor/a
        deny:vendor touch ~/sibling/a
        deny:plan show ../../docs/plan.md
        deny:plan show ../../apps
        ask:guard.settings echo > ../../.claude/callvet.toml
        pass touch ../../a
        pass ./bin/gen";
    check(&scratch, "apps/web", &format!("{always}\npass touch vendor/a\npass ../../bin/gen"));
    scratch.run(&["trust"]).success();
    check(&scratch, "apps/web", &format!("{always}\nallow touch vendor/a\nallow ../../bin/gen"));
    scratch.link("~/web", scratch.path("apps/web"));
    check(&scratch, "~/web", "deny:vendor touch ~/project/vendor/a");
}

#[test]
fn the_user_s_own_rules_keep_to_the_session_s_folder() {
    let scratch = scratch();
    scratch.write("~/.config/callvet/policy.toml", "extends = 'dev'\n[[deny]]\nid = 'mine'\nwrite = 'out/**'");
    check(&scratch, "apps/web", "deny:mine touch out/a\nallow touch a\npass touch ../a");
}

#[test]
fn a_nested_policy_cannot_lift_the_one_around_it() {
    let scratch = scratch();
    scratch.run(&["trust"]).success();
    scratch.write(
        "apps/.claude/callvet.toml",
        "disable = 'vendor'\n[[deny]]\nid = 'vendor'\ntool = 'X'\n[[deny]]\nid = 'inner'\nwrite = 'web/b'",
    );
    let cases = "deny:vendor touch ../../vendor/a\ndeny:inner touch b\npass touch a\npass ../../bin/gen";
    check(&scratch, "apps/web", cases);
    let mut trust = scratch.command(&["trust"]);
    trust.current_dir(scratch.path("apps/web"));
    scratch.feed(trust, "").success();
    check(&scratch, "apps/web", cases);
}

#[test]
fn a_submodule_is_only_restricted_and_another_repository_is_left_alone() {
    let scratch = scratch();
    scratch.run(&["trust"]).success();
    scratch.write("vendor/lib/.git", "gitdir: ../../.git/modules/lib");
    check(&scratch, "vendor/lib", "deny:vendor touch a");
    scratch.write("apps/web/.git", "gitdir: ../../.git/modules/web");
    check(&scratch, "apps/web", "pass touch a");
    scratch.write("vendor/clone/.git/HEAD", "ref: refs/heads/main\n");
    check(&scratch, "vendor/clone", "pass touch a");
}

#[test]
fn a_worktree_s_subfolder_has_the_worktree_s_policy() {
    let scratch = Scratch::new();
    scratch.write("~/.claude/callvet.toml", "[[deny]]\ntool = '*'");
    scratch.write("~/tree/.git", format!("gitdir: {}", scratch.path(".git/worktrees/tree").display()));
    scratch.write("~/tree/.claude/callvet.toml", POLICY);
    scratch.write("~/tree/app/file", "");
    check(&scratch, "~/tree/app", "deny:vendor touch ../vendor/a\nallow ls");
}
