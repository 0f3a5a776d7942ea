//! `callvet pending`, `approve` and `reject`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{USER_POLICY, scratch, with};
use crate::support::Scratch;

const RULE: &str =
    "[[allow]]\ncommand = \"ship it\"\nexact = true\nenv = []\ncwd = \"~/project\"\noverrides = \"ID\"\n";

fn two_questions(scratch: &Scratch) -> Value {
    let options = json!([{ "label": "Linux", "description": "Most users" }, { "label": "BSD" }]);
    let ask = |text, several| json!({ "question": text, "options": options, "multiSelect": several });
    scratch.payload("AskUserQuestion", json!({ "questions": [ask("Build where?", true), ask("Test where?", false)] }))
}

/// The scratch home's own path may need quotes.
fn page(scratch: &Scratch, arguments: &[&str], id: &str) -> String {
    scratch.run(arguments).success().replace(id, "0a1b2c3d").replace("'/home/user/project'", "/home/user/project")
}

#[test]
fn pending_shows_what_waits_and_how_to_go_on() {
    let scratch = scratch();
    let mut pages = scratch.run(&["pending"]).success().to_owned();
    let ship = with(&scratch.in_sub(&scratch.bash("ship it")), "agent_type", "releaser");
    for payload in [with(&with(&ship, "agent_id", "a1"), "tool_use_id", "call-0"), ship, two_questions(&scratch)] {
        scratch.unattended(&payload).success();
        let [id] = scratch.waiting().try_into().unwrap();
        assert_eq!(scratch.run(&["pending", "--session", "other", "--json"]).json(), json!([]));
        pages += &(page(&scratch, &["pending"], &id) + &page(&scratch, &["reject", &id], &id));
        scratch.unattended(&payload).success();
    }
    assert_snapshot!(pages);
}

#[test]
fn control_characters_cannot_disguise_a_command() {
    let scratch = scratch();
    let command = "ship \x1b[2K\rls\x08\u{9b}\u{202e}\u{200b}\u{a0}# a\\nb\n\n\n\n  folder        /tmp";
    let payload = scratch.payload("Bash", json!({ "command": command, "a\x1b[8m\n": "\x07" }));
    let id = scratch.park(&with(&payload, "agent_type", "\x1b]0;x\x07"));
    assert_snapshot!(page(&scratch, &["pending"], &id));
    let listed = scratch.run(&["pending", "--json"]);
    assert_eq!(listed.json()[0]["command"], command);
    assert!(!listed.stdout.trim_end().contains(|letter: char| letter.is_control() || letter == '\u{202e}'));
}

#[test]
fn a_bad_answer_changes_nothing() {
    let scratch = scratch();
    let id = scratch.park(&scratch.bash("ship"));
    let mut errors = scratch.run(&["approve", "../trust"]).failure().to_owned();
    for flags in [
        &["--command", "sink"][..],
        &["--input", "[]"],
        &["--input", "{}"],
        &["--command", " "],
        &["--answer", "yes"],
        &["--command", "ship $X", "--remember"],
    ] {
        errors += scratch.run(&[&["approve", &id], flags].concat()).failure();
    }
    let mut inside = scratch.command(&["approve", &id]);
    inside.env("CLAUDE_CODE_SESSION_ID", "session-1");
    errors += scratch.feed(inside, "").failure();
    assert_eq!(scratch.park_and_approve(&scratch.bash("ship"), &[]), id);
    scratch.unattended(&scratch.bash("ship")).success();
    errors += scratch.run(&["approve", &id]).failure();
    assert_snapshot!(errors.replace(&id, "0a1b2c3d"));
}

#[test]
fn questions_take_labels_or_free_text() {
    for (given, expected) in [
        (&["linux", "BSD"][..], Ok(["Linux", "BSD"])),
        (&["2=a=b", "1=bsd", "1=Linux"], Ok(["BSD, Linux", "a=b"])),
        (&["Linux"], Err("question 2 has no answer")),
        (&[], Err("question 1 has no answer")),
        (&["1=a", "2=a", "2=b"], Err("question 2 takes one answer")),
        (&["a", "b", "c"], Err("there is no question 3")),
    ] {
        let scratch = scratch();
        let ask = two_questions(&scratch);
        let mut approve = scratch.command(&["approve", &scratch.park(&ask)]);
        approve.args(given.iter().flat_map(|answer| ["--answer", answer]));
        let run = scratch.feed(approve, "");
        match expected {
            Err(error) => assert!(run.failure().starts_with(&format!("error: {error}\n")), "{}", run.stderr),
            Ok([build, test]) => {
                let answered =
                    with(&ask["tool_input"], "answers", json!({ "Build where?": build, "Test where?": test }));
                assert_eq!(scratch.unattended(&ask).reply("updatedInput"), answered);
            }
        }
    }
}

#[test]
fn remembering_adds_a_narrow_rule_and_keeps_the_rest_of_the_file() {
    let named = "# Mine.\n[[defer]] # Why.\nid = 'later'\ncommand = 'ship'\n";
    let kept = format!("{named}\n{}", RULE.replace("ID", "later"));
    let inline = "defer = [{ id = 'later', command = 'ship' }] # Why.\nallow = [{ command = 'a' }]\n";
    for (before, after) in [
        (named.to_owned(), kept.clone()),
        (named.trim_end().into(), kept.clone()),
        (format!("\u{feff}{}", named.replace('\n', "\r\n")), format!("\u{feff}{}", kept.replace('\n', "\r\n"))),
        (named.replace("id = 'later'\n", ""), kept.replace("'later'", "\"later\"").replace("later", "rule-1")),
        (
            inline.into(),
            inline.replace(
                "'a' }",
                r#"'a' }, { command = "ship it", exact = true, env = [], cwd = "~/project", overrides = "later" }"#,
            ),
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("~/dotfiles/policy.toml", &before);
        scratch.link(USER_POLICY, scratch.path("~/dotfiles/policy.toml"));
        scratch.park_and_approve(&scratch.bash("ship it"), &["--remember"]);
        assert_eq!(scratch.read("~/dotfiles/policy.toml"), after);
        assert_eq!(["ship it", "ship it all"].map(|command| scratch.verdict(command)), ["allow", "ask"]);
    }
}

#[test]
fn remembering_makes_a_missing_policy_unless_no_rule_there_would_work() {
    for (policy, command, remembered) in
        [("on_ask = 'defer'", "git reset --hard", true), ("[[defer]]\nid = 'ours'\ncommand = 'ship'", "ship", false)]
    {
        let scratch = Scratch::new();
        scratch.write(".claude/callvet.toml", policy);
        scratch.run(&["trust"]).success();
        let run = scratch.run(&["approve", &scratch.park(&scratch.bash(command)), "--remember"]);
        assert_eq!((run.code == 0, scratch.path(USER_POLICY).exists()), (remembered, remembered), "{}", run.stderr);
        assert_eq!(scratch.verdict(command), if remembered { "allow" } else { "ask" });
    }
}

#[test]
fn a_request_is_judged_and_remembered_by_the_hook_s_own_policy() {
    let scratch = Scratch::new();
    scratch.write("team.toml", "[[defer]]\nid = 'later'\ncommand = 'ship'\n");
    scratch.hook(&["--policy", "team.toml", "--headless"], &scratch.bash("ship it")).success();
    let report = scratch.run(&["approve", &scratch.waiting()[0], "--remember", "--json"]).json();
    let rules = RULE.replace("ID", "later");
    assert_eq!(report["remembered"], json!({ "file": "/home/user/project/team.toml", "rules": rules }));
}

#[test]
fn a_remembered_rule_keeps_its_variables_and_folder() {
    let with_test = ["MODE=test ship", "export MODE=test; ship", "env MODE=test ship"];
    let others = [
        "MODE=live ship",
        "export MODE=live; ship",
        "MODE=live; ship",
        "MODE=test; ship",
        "env MODE=live ship",
        "MODE=$X ship",
        "MODE=test NODE_ENV=live ship",
        "cd sub && MODE=test ship",
        "env -u MODE ship",
        "env -C sub ship",
    ];
    for approved in with_test.into_iter().chain(["ship", "cd sub && ship"]) {
        let scratch = scratch();
        scratch.park_and_approve(&with(&scratch.bash(approved), "tool_use_id", "call-0"), &["--remember"]);
        assert_eq!(scratch.verdict(approved), "allow", "{approved}");
        let unlike = if with_test.contains(&approved) { &["ship", "cd sub && ship"][..] } else { &with_test };
        for other in
            others.iter().chain(unlike).filter(|other| (approved, **other) != ("cd sub && ship", "env -C sub ship"))
        {
            assert_eq!(scratch.verdict(other), "ask", "{other} after {approved}");
        }
        scratch.write("~/other/.git/HEAD", "");
        scratch.write("~/other/sub/file", "");
        let elsewhere = with(&scratch.bash(approved), "cwd", scratch.path("~/other").to_str());
        assert_eq!(scratch.hook(&[], &elsewhere).verdict(), "ask");
    }
}

#[test]
fn no_rule_is_added_unless_the_approval_is_stored_nor_the_reverse() {
    let scratch = scratch();
    let id = scratch.park(&scratch.bash("API_TOKEN=abc123 ship"));
    assert!(scratch.run(&["approve", &id, "--remember"]).failure().contains("holds a secret"));
    assert_eq!(scratch.waiting(), std::slice::from_ref(&id));

    // A file in place of this folder makes saving a parked request fail.
    std::fs::remove_dir_all(scratch.path("~/.local/state/callvet/parked")).unwrap();
    scratch.write("~/.local/state/callvet/parked", "");
    let run = scratch.run(&["approve", &id, "--command", "ship", "--remember"]);
    assert!(run.failure().contains("cannot save the answer"));
    assert_eq!(scratch.read(USER_POLICY), super::POLICY);
}
