//! `callvet import`: its page, and that no rule changes direction on the way.

use callvet::internals::host::claude::permissions::{NativeRule, Root, Target};
use callvet::internals::model::Verdict;
use callvet::internals::state::example_dirs;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::world::{PROJECT, World};
use crate::support::{Dice, Scratch};

const SHARED: &str = ".claude/settings.json";

fn import(permissions: &Value) -> String {
    let scratch = Scratch::new();
    scratch.write(SHARED, json!({ "permissions": permissions }).to_string());
    scratch.run(&["import"]).success().into()
}

/// The imported rules alone.
fn world(permissions: &Value) -> World {
    World::new(&import(permissions).replace(r#"extends = ["default"]"#, "extends = []"))
}

#[test]
fn each_form_of_rule() {
    let policy = import(&json!({
        "deny": [
            "Bash(rm:*)", "Bash(git push --force *)", "Bash(git add .)", "Bash(mkfs*)", "Bash(STAGE=*)", "Bash(gh secret:*)",
            "Bash(curl * | sh)", "Bash(rm -r ~/*)", "Read(.env)", "Edit(/vendor/**)", "Write(*.pem)", "mcp__db",
            "Agent(Explore)", "WebFetch(domain:*.example.com)", "Bash(oops", 7,
        ],
        "ask": ["Edit(~/notes/)", "Bash(run_in_background:true)"],
        "allow": [
            "Bash", "*", "Bash(make:*)", "Bash(npm run lint)", "Bash(cat *)", "Bash(python3:*)", "Bash(uv run pytest:*)",
            "Edit(docs/**)", "Write(src/**)", "WebFetch(domain:docs.rs)", "WebSearch", "Skill(tidy)",
            "Bash(deploy --password hunter2hunter2)",
        ],
    }));
    World::new(&policy);
    assert_snapshot!(policy);
}

#[test]
fn an_allow_reaches_no_further_than_it_did() {
    let allow = ["Bash(make:*)", "Bash(git push:*)", "Bash(touch *)", "Edit(docs/**)", "WebFetch(domain:docs.rs)"];
    world(&json!({ "allow": allow })).check(
        r#"
        allow make all
        pass  STAGE=live make all
        allow git push origin main
        pass  git -C ../other push
        allow touch a
        pass  touch ../a
        allow Write {"file_path": "docs/a.md"}
        pass  Write {"file_path": "src/docs/a.md"}
        pass  mkdir docs/new
        allow WebFetch {"url": "https://docs.rs/regex"}
        pass  curl https://docs.rs/regex
        "#,
    );
}

#[test]
fn a_deny_reaches_as_far_as_it_did_and_spares_other_files() {
    world(&json!({ "deny": ["Edit(*.pem)", "Read(secret)", "Bash(STAGE=*)", "Bash(git push --force:*)"] })).check(
        r#"
        deny:Edit(*.pem) touch src/a.pem
        deny:Read(secret) Read {"file_path": "src/secret/a"}
        deny:Read(secret)_2 Write {"file_path": "secret"}
        deny:Bash(STAGE=*) A=1 STAGE=live make
        deny:Bash(git_push_--force:*) git push origin -f
        deny:Bash(git_push_--force:*)_2 git push --force --force=false
        pass rm -r src
        pass mv src lib
        pass grep -r x src
        "#,
    );
}

#[test]
fn an_exception_to_an_allow_is_not_lost() {
    world(&json!({ "allow": ["Edit(*.md)", "Edit(!README.md)"] })).check(r#"pass Write {"file_path": "README.md"}"#);
}

#[test]
fn a_path_with_one_slash_starts_from_its_settings() {
    let scratch = Scratch::new();
    let settings = json!({ "permissions": { "deny": ["Edit(/a/)"] } }).to_string();
    for (file, glob) in
        [("~/.claude/settings.json", "~/.claude/a/**"), (SHARED, "./a/**"), ("~/é x/s.json", "~/é x/a/**")]
    {
        scratch.write(file, &settings);
        let run = scratch.run(&["import", scratch.path(file).to_str().unwrap()]);
        assert!(run.success().contains(&format!("write = \"{glob}\"")), "{}", run.stdout);
    }
}

#[test]
fn a_rule_s_text_stays_text() {
    let rules = ["Bash(a\n[[allow]]\ncommand = \"*\")", "Edit(\u{1b}[2J\u{202e}'\"\\{x)", "x\"\n[[allow]]"];
    let policy = import(&json!({ "deny": rules }));
    assert!(!policy.contains(['\u{1b}', '\u{202e}']));
    assert!(World::new(&policy).policy.trusted.rules.iter().all(|rule| rule.verdict == Verdict::Deny));
}

#[test]
fn json_advises_removing_only_what_is_carried_over_in_full() {
    let scratch = Scratch::new();
    let permissions = json!({ "deny": ["Bash(rm *)", "Read(a)", "Bash(a | b)"], "allow": ["Bash(make)"] });
    scratch.write(SHARED, json!({ "permissions": permissions }).to_string());
    let report = scratch.run(&["import", "--json"]).json();
    let rows = report["rules"].as_array().unwrap().iter().map(|rule| json!([rule["carried"], rule["remove"]]));
    assert_eq!(rows.collect::<Value>(), json!([["yes", true], ["partly", false], ["no", false], ["yes", false]]));
}

#[test]
fn a_file_from_windows_reads_like_a_clean_one() {
    let permissions = json!({ "deny": ["Bash(rm *)"] });
    let scratch = Scratch::new();
    scratch.write(SHARED, format!("\u{feff}{:#}\n", json!({ "permissions": permissions })).replace('\n', "\r\n"));
    assert_eq!(scratch.run(&["import"]).success(), import(&permissions));
}

#[test]
fn bad_input_is_an_error_that_names_it() {
    let scratch = Scratch::new();
    scratch.write("cut.json", "{\"permissions\":");
    scratch.write("typed.json", r#"{"permissions": {"deny": "Bash"}}"#);
    let runs = [&[][..], &["absent.json"], &["cut.json"], &["typed.json"], &[".git"]];
    assert_snapshot!(runs.map(|files| scratch.run(&[&["import"], files].concat()).failure().to_owned()).concat());
}

#[test]
fn the_result_passes_check_with_its_examples() {
    let scratch = Scratch::new();
    let permissions = json!({
        "deny": ["Bash(rm:*)", "Bash(git push --force *)", "Bash(mkfs*)", "Edit(/vendor/**)", "WebFetch(domain:*.a.test)"],
        "allow": ["Bash(make:*)", "Bash(npm run lint)", "Bash(cat *)"],
    });
    scratch.write("imported.toml", import(&permissions));
    scratch.run(&["check", "--strict", "imported.toml"]).success();
}

fn words(dice: &mut Dice) -> String {
    let words = ["", "", "", " -f", " --force=false", " -C x", " push", " main", " rm", " a.b", " --", " run"];
    [dice.pick(&words), dice.pick(&words)].concat()
}

/// Random rules against near misses of themselves, by the native matcher and by the engine.
#[test]
fn no_allow_is_widened_and_no_deny_narrowed() {
    let mut dice = Dice(4);
    let mut compared = [0, 0];
    for _ in 0..60 {
        let program =
            dice.pick(&["git", "git push", "npm", "npm run", "rm", "frob", "env", "find .", "./x.sh", "make"]);
        let start = [program, &words(&mut dice)].concat();
        let command_rule = format!("Bash({start}{})", dice.pick(&["", ":*", " *", "*", " * main", " *.b *"]));
        let names = ["a", "a", "*.b", "**", "*", "a*"];
        let glob = [dice.pick(&["", "./", "/", "**/", "a/"]), dice.pick(&names), dice.pick(&["", "/", "/**", "/x.b"])];
        let path_rule = format!("Edit({})", glob.concat());

        for (verdict, count) in [Verdict::Allow, Verdict::Deny].into_iter().zip(&mut compared) {
            let world = world(&json!({ verdict.name(): [command_rule, path_rule] }));
            let target = |text| NativeRule::new(verdict, text, SHARED, &Root::Project).target;
            let (Target::Command(commands), Target::Path { pattern: paths, .. }) =
                (target(&command_rule), target(&path_rule))
            else {
                panic!("{command_rule} or {path_rule} is misread");
            };
            let mut compare = |native: bool, ours: bool, call: &str| {
                let (narrow, wide) = if verdict == Verdict::Allow { (ours, native) } else { (native, ours) };
                assert!(!narrow || wide, "{verdict} {command_rule} {path_rule} on {call}");
                *count += usize::from(narrow);
            };
            for _ in 0..12 {
                let shuffled = start.replacen(' ', dice.pick(&[" ", " ", " ", " -C x ", " -f "]), 1);
                let command =
                    [dice.pick(&["", "", "", "A=1 "]), &shuffled, dice.pick(&["", "", "x"]), &words(&mut dice)]
                        .concat();
                let evaluation = world.bash(&command);
                let first =
                    evaluation.findings.get(1).filter(|run| run.matched.iter().any(|rule| rule.verdict == verdict));
                compare(commands.matches(&command), first.is_some(), &command);

                let names = ["/a", "/a", "/x.b", "/ab", "/c"];
                let file = [PROJECT, dice.pick(&["", "/a", "/c"]), dice.pick(&["", "/a"]), dice.pick(&names)].concat();
                let ours = world.tool("Write", json!({ "file_path": file })).verdict == verdict;
                compare(paths.matches(&file, &example_dirs()), ours, &file);
            }
        }
    }
    assert!(compared.iter().all(|count| *count > 200), "too few calls matched: {compared:?}");
}
