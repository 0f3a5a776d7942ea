//! The public API, as another program uses it.

use std::process::Command;

use callvet::{Call, Decision, Guard, LoadError, Verdict};
use serde_json::json;

use crate::support::Scratch;

const POLICY: &str = "[[deny]]\nid = 'frozen'\nwrite = 'frozen/**'\nreason = 'Leave it.'\n";

fn decide(guard: &Guard, command: &str) -> Decision {
    guard.decide(&Call::bash(command, guard.project()))
}

fn outcome(decision: &Decision) -> (Verdict, &str) {
    (decision.verdict, decision.rule.as_ref().map_or("", |rule| &rule.id))
}

#[test]
fn a_decision_carries_its_evidence() {
    let scratch = Scratch::new();
    let guard = Guard::from_toml(&scratch.project, POLICY).unwrap();
    let command = "ls; touch frozen/a";
    let decision = decide(&guard, command);
    assert_eq!(outcome(&decision), (Verdict::Deny, "frozen"));
    assert!(decision.reason.unwrap().contains("Leave it."));
    let write = decision.findings.iter().find(|finding| finding.kind == "write").unwrap();
    assert_eq!(write.target.as_deref(), scratch.path("frozen/a").to_str());
    assert!(command[write.span.clone().unwrap()].ends_with("frozen/a"));
    assert_eq!(write.rule.as_ref().map(|rule| (rule.line, rule.preset)), Some((1, false)));

    let edit = Call::new("Edit", json!({ "file_path": scratch.path("frozen/b") }), guard.project());
    assert_eq!(outcome(&guard.decide(&edit)), (Verdict::Deny, "frozen"));
    let unknown = decide(&guard, "./unknown");
    assert_eq!((unknown.verdict, unknown.reason), (Verdict::Pass, None));
}

#[test]
fn a_file_and_its_text_judge_alike() {
    let (scratch, text) = (Scratch::new(), "\u{feff}extends = ['./rules.toml']\r\n");
    scratch.write("rules.toml", POLICY);
    scratch.write("policy.toml", text);
    let project = scratch.project.join("../project/");
    for guard in [Guard::from_file(&project, scratch.path("policy.toml")), Guard::from_toml(&project, text)] {
        let guard = guard.unwrap();
        assert_eq!(Some(guard.project()), scratch.project.to_str());
        assert_eq!(outcome(&decide(&guard, "touch frozen/a")), (Verdict::Deny, "frozen"));
    }
}

#[test]
fn each_decision_sees_the_disk_as_it_is() {
    let scratch = Scratch::new();
    let guard = Guard::from_toml(&scratch.project, POLICY).unwrap();
    assert!(!decide(&guard, "touch alias/a").verdict.stops());
    scratch.link("alias", "frozen");
    assert_eq!(outcome(&decide(&guard, "touch alias/a")), (Verdict::Deny, "frozen"));
}

#[test]
fn a_relative_folder_is_unknown() {
    let scratch = Scratch::new();
    let guard = Guard::from_toml(&scratch.project, "extends = ['dev']").unwrap();
    assert_eq!(decide(&guard, "touch a").verdict, Verdict::Allow);
    assert_ne!(guard.decide(&Call::bash("touch a", &guard.project()[1..])).verdict, Verdict::Allow);
}

#[test]
fn what_does_not_load_is_an_error_that_says_where() {
    fn crosses_threads<T: Send + Sync + 'static>() {}
    crosses_threads::<(LoadError, Decision, Call)>();

    let scratch = Scratch::new();
    let Err(LoadError::Policy(errors)) = Guard::from_toml(&scratch.project, "\nextends = ['defualt']") else {
        panic!()
    };
    let found: Vec<_> = errors.iter().map(|error| (error.line(), error.help())).collect();
    assert_eq!(found, [(Some(2), Some("did you mean `default`?"))]);
    let missing = Guard::from_file(&scratch.project, scratch.path("none.toml")).unwrap_err();
    assert!(missing.to_string().contains("none.toml: this file does not exist"), "{missing}");
    assert!(matches!(Guard::from_toml(scratch.path("none"), ""), Err(LoadError::Path { .. })));
}

/// The test runs itself again, since only a new process can have another home.
#[test]
fn a_project_gets_the_layers_that_the_hook_would_use() {
    const PROJECT: &str = "CALLVET_TEST_PROJECT";
    if let Ok(project) = std::env::var(PROJECT) {
        let guard = Guard::for_project(project).unwrap();
        assert_eq!(outcome(&decide(&guard, "touch frozen/a")), (Verdict::Deny, "frozen"));
        assert_eq!(outcome(&decide(&guard, "deploy")), (Verdict::Ask, "deploy"));
        assert_eq!(decide(&guard, "untrusted").verdict, Verdict::Pass);
        return;
    }
    let scratch = Scratch::with_policy(POLICY);
    scratch.write(
        ".claude/callvet.toml",
        "ask = [{ id = 'deploy', command = 'deploy' }]\nallow = [{ command = 'untrusted' }]",
    );
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--exact", "library::a_project_gets_the_layers_that_the_hook_would_use"]);
    test.env_clear().env("HOME", &scratch.home).env(PROJECT, &scratch.project);
    assert!(scratch.feed(test, "").success().contains("1 passed"));
}
