//! `callvet suggest`.

use serde_json::Value;

use crate::support::Scratch;
use crate::support::transcript::transcript;

/// A scratch project whose history holds each call of `table` twice.
fn with_history(policy: &str, table: &str) -> Scratch {
    let scratch = Scratch::with_policy(policy);
    scratch.write("history.jsonl", transcript(&scratch, table).repeat(2));
    scratch
}

fn patterns(policy: &str, table: &str) -> Vec<String> {
    let report = with_history(policy, table).run(&["suggest", "--json", "history.jsonl"]).json();
    report["rules"].as_array().unwrap().iter().map(|rule| rule["pattern"].as_str().unwrap().into()).collect()
}

#[test]
fn the_rules_save_what_they_claim() {
    let table = r#"
        approved cargo test -p one
        approved API_TOKEN=abc cargo test 2>&1 | tail
        ran      cargo test && git reset --hard
        approved git add -A && git commit -m 'Say "hi"'
        approved npm run build -- --watch
        approved uv run pytest tests
        ran      git push origin topic
        unknown  Edit {"file_path":"src/a b/c.rs"}
        approved WebFetch {"url":"https://docs.example.com/a"}
        approved mcp__tracker__list_issues {"state":"open"}"#;
    assert!(proved(table).contains("\nextends = [\"dev\"]\n"));
    insta::assert_snapshot!(proved(&format!("{table}\nrejected cargo fmt")));
}

/// What is suggested for a history, once a replay with it has shown the gain that it claims.
fn proved(table: &str) -> String {
    let scratch = with_history("", table);
    scratch.write("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    let toml = scratch.run(&["suggest", "history.jsonl"]);
    scratch.write("suggested.toml", toml.success());
    let checked = scratch.run(&["check", "suggested.toml", "--json"]).json();
    let found = checked["policies"][0]["diagnostics"].as_array().unwrap();
    // An example is a shell command, so the rule for an MCP tool has none.
    assert_eq!(found.iter().map(|it| &it["code"]).collect::<Vec<_>>(), ["untested"]);
    let claimed = scratch.run(&["suggest", "--json", "history.jsonl"]).json();
    let replay = |flags: &[&str]| scratch.run(&[&["replay", "--json", "history.jsonl"], flags].concat()).json();
    let (before, after) = (replay(&[]), replay(&["--policy", "suggested.toml"]));
    let gain = |field| {
        Value::from(after.pointer(field).unwrap().as_u64().unwrap() - before.pointer(field).unwrap().as_u64().unwrap())
    };
    assert_eq!(
        (gain("/prompts_saved"), gain("/verdicts/allow")),
        (claimed["prompts_saved"].clone(), claimed["calls_allowed"].clone())
    );
    assert_eq!(gain("/stopped"), 0);
    toml.stdout
}

#[test]
fn nothing_risky_is_proposed() {
    let table = r#"
        approved python -c 'print(1)'
        approved python tools/gen.py
        approved bash run.sh
        approved uv run python -c 'print(1)'
        approved echo 'select 1' | sqlite3 app.db
        approved someshell -q
        approved /tmp/built now
        approved sudo make install
        approved rm -r build
        approved kill 4242
        approved git -C ~/elsewhere push
        approved npm run deploy
        approved cp a ~/bin/a
        approved echo a > .github/workflows/ci.yml
        approved mytool show '*'
        approved mytool login --password hunter2
        approved mcp__tracker__delete_issue {"id":1}
        approved mcp__browser__get_value {"script":"1"}"#;
    assert_eq!(patterns("", table), [""; 0]);
}

#[test]
fn a_rule_that_would_cover_a_stopped_call_is_narrowed_or_dropped() {
    let policy = "[[ask]]\ncommand = 'cargo test --release'\n[[deny]]\nwrite = 'src/gen/**'";
    assert_eq!(patterns(policy, "approved cargo test -q\napproved cargo test --release"), ["cargo test -q"]);
    assert_eq!(patterns(policy, "approved touch src/a\nrefused touch src/gen/b"), ["{project}/src/a"]);
    assert_eq!(patterns("", "approved cargo test -q\nrejected cargo test --all"), ["cargo test -q"]);
    assert_eq!(patterns("", "approved mytool sync\nrejected mytool sync"), [""; 0]);
}

#[test]
fn a_rule_for_a_query_allows_no_change() {
    let table = "approved gh api repos/a/b\napproved gh pr view 1\napproved cargo test\nrejected touch a";
    let scratch = with_history("", table);
    scratch.write("~/.config/callvet/policy.toml", scratch.run(&["suggest", "history.jsonl"]).success());
    for (command, expected) in [
        ("gh api repos/a/b", "allow"),
        ("gh pr view 2", "allow"),
        ("gh api -X POST repos/a/b/issues", "pass"),
        ("gh api repos/a/b/issues -f title=x", "pass"),
        ("cd /tmp && cargo test", "pass"),
    ] {
        assert_eq!(scratch.verdict(command), expected, "{command}");
    }
}

fn report(policy: &str, table: &str) -> Value {
    with_history(policy, table).run(&["suggest", "--json", "history.jsonl"]).json()
}

const EVERYDAY: &str = "approved cargo test\napproved git add -A\napproved touch src/a\napproved mytool sync\n";

#[test]
fn a_preset_comes_before_the_rules_that_it_would_take() {
    let report = report("", EVERYDAY);
    assert_eq!((&report["presets"][0]["name"], &report["presets"][0]["calls_allowed"]), (&"dev".into(), &6.into()));
    assert_eq!(patterns("", EVERYDAY), ["mytool sync"]);
    assert_eq!(patterns("", "approved cargo test"), ["cargo test"]);
}

#[test]
fn a_pack_comes_before_a_rule_for_one_branch() {
    let scratch = with_history("", "approved git push origin a:a");
    scratch.write(".git/config", crate::init::ORIGIN);
    let toml = scratch.run(&["suggest", "history.jsonl"]).stdout;
    assert!(toml.ends_with("\nextends = [\"default\", \"push\"]\n"), "{toml}");
}

#[test]
fn a_preset_that_would_allow_a_refused_call_is_named_and_left_out() {
    let report = report("", &format!("{EVERYDAY}rejected cargo build"));
    assert_eq!((report["presets"].as_array().unwrap().len(), report["rules"].as_array().unwrap().len()), (0, 4));
    let toml = report["toml"].as_str().unwrap();
    assert!(toml.contains("Not `dev`: of its 8 calls (8 prompts saved), 2 met with a refusal"), "{toml}");
}

#[test]
fn the_output_can_be_appended_to_a_policy_that_has_rules() {
    let policy = "[[deny]]\ncommand = 'mytool wipe'\n";
    let scratch = with_history(policy, EVERYDAY);
    let toml = scratch.run(&["suggest", "history.jsonl"]).stdout;
    assert!(toml.contains("callvet init --preset dev"), "{toml}");
    scratch.write("~/.config/callvet/policy.toml", [policy, &toml].concat());
    assert_eq!(scratch.verdict("mytool sync"), "allow");
}

#[test]
fn where_answers_are_recorded_only_a_yes_asks_for_a_rule() {
    assert_eq!(patterns("", "approved mytool sync\nran othertool sync\nrejected thirdtool sync"), ["mytool sync"]);
    assert_eq!(patterns("", "ran othertool sync"), ["othertool sync"]);
}

#[test]
fn a_subcommand_without_a_spec_is_general_only_if_it_came_in_many_forms_and_sounds_harmless() {
    let forms = |verb| (1..=3).map(|number| format!("approved tracker {verb} {number}\n")).collect::<String>();
    assert_eq!(patterns("", &forms("show")), ["tracker show"]);
    assert_eq!(patterns("", &forms("issue show open")), ["tracker issue show"]);
    assert_eq!(patterns("", &forms("issue close")), ["tracker issue close"]);
    assert_eq!(patterns("", &forms("issue delete")).len(), 3);
    assert_eq!(patterns("", &forms("exec")), ["tracker exec 1", "tracker exec 2", "tracker exec 3"]);
    assert_eq!(patterns("", "approved tracker show 1"), ["tracker show 1"]);
}

#[test]
fn a_long_history_is_sampled_and_keeps_its_one_refusal() {
    let fetch = |outcome, host, page| format!("{outcome} WebFetch {{\"url\":\"https://{host}.example.com/{page}\"}}\n");
    let approved = (0..10_000).map(|page| fetch("approved", ["a", "b"][page % 2], page));
    let table: String = [fetch("rejected", "b", 10_000)].into_iter().chain(approved).collect();
    let scratch = Scratch::new();
    scratch.write("history.jsonl", transcript(&scratch, &table));
    let report = scratch.run(&["suggest", "--json", "history.jsonl"]).json();
    assert_eq!((&report["calls"], &report["estimated"]), (&10_001.into(), &true.into()));
    let [rule] = report["rules"].as_array().unwrap().as_slice() else { panic!("{report}") };
    assert_eq!(rule["pattern"], "a.example.com");
    assert!(rule["calls_allowed"].as_u64().unwrap().abs_diff(5_000) < 250, "{rule}");
}
