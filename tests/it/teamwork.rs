//! Trust after an edit and across worktrees, what a managed policy can hand out, `requires` and `callvet rules`.

use std::fs;
use std::process::Command;

use callvet::internals::format::Log;
use callvet::internals::model::{Call, Verdict};
use callvet::internals::policy::{Policy, judge};
use callvet::internals::state::{self, Machine, RealDisk, trust};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Scratch;

const PROJECT: &str = ".claude/callvet.toml";
const USER: &str = "~/.config/callvet/policy.toml";
const MANAGED: &str = "~/managed.toml";
const STORE: &str = "~/.local/state/callvet/trust.json";
const ONE: &str = "allow = [{ command = 'one' }]";
const ONE_AND_TWO: &str = "allow = [{ command = ['one', 'two'] }]";

fn trusting(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(PROJECT, text);
    scratch.run(&["trust"]).success();
    scratch
}

fn at(scratch: &Scratch, path: &str) -> String {
    scratch.path(path).to_str().unwrap().into()
}

fn machine(scratch: &Scratch) -> Machine {
    Machine { managed: at(scratch, MANAGED), ..Machine::with_home(scratch.home.to_str().unwrap()) }
}

fn load(scratch: &Scratch) -> Policy {
    state::load(&machine(scratch), &at(scratch, "~/project"), None)
}

/// The verdicts on commands that `;` separates, with the id of the rule that stops each. `NAME> ` names an agent.
fn outcomes_in(scratch: &Scratch, folder: &str, commands: &str) -> String {
    let (machine, project) = (machine(scratch), at(scratch, folder));
    let policy = state::load(&machine, &project, None);
    let outcome = |line: &str| {
        let (agents, command) = line.split_once("> ").map_or((vec![], line), |(name, rest)| (vec![name.into()], rest));
        let input = json!({ "command": command });
        let call = Call { tool: "Bash".into(), input, cwd: Some(project.clone()), agents, ..Call::default() };
        let evaluation = judge(&call, &policy, &machine.dirs(&project), &RealDisk);
        match evaluation.deciding().and_then(|finding| finding.rule()).filter(|_| evaluation.verdict > Verdict::Pass) {
            Some(rule) => format!("{}:{}", evaluation.verdict, rule.id),
            None => evaluation.verdict.to_string(),
        }
    };
    commands.split("; ").map(outcome).collect::<Vec<_>>().join(" ")
}

fn outcomes(scratch: &Scratch, commands: &str) -> String {
    outcomes_in(scratch, "~/project", commands)
}

fn run_in(scratch: &Scratch, folder: &str, arguments: &[&str]) -> String {
    let mut command = scratch.command(arguments);
    command.current_dir(scratch.path(folder));
    scratch.feed(command, "").success().into()
}

fn message(scratch: &Scratch, flags: &[&str], command: &str) -> Option<String> {
    let reply: Value = serde_json::from_str(scratch.hook(flags, &scratch.bash(command)).success()).ok()?;
    reply["systemMessage"].as_str().map(Into::into)
}

/// A kind of edit | the trusted policy | the edited one | commands | their verdicts then | and once it is trusted.
const EDITS: &str = "\
a comment | allow = [{ command = 'one' }] | allow = [{ command = 'one' }] # why | one | allow | allow
a new allow | allow = [{ command = 'one' }] | allow = [{ command = 'one' }, { command = 'two' }] | one; two; one && two | allow pass pass | allow allow allow
a removed allow | allow = [{ command = ['one', 'two'] }] | allow = [{ command = 'one' }] | one; two | allow pass | allow pass
a widened allow | allow = [{ command = 'one a' }] | allow = [{ command = 'one' }] | one a; one b | allow pass | allow allow
a narrowed allow | allow = [{ command = 'one' }] | allow = [{ command = 'one a' }] | one a; one b | allow pass | allow pass
a removed exception | allow = [{ command = 'one', except = 'one a' }] | allow = [{ command = 'one' }] | one a; one b | pass allow | allow allow
a removed condition | allow = [{ command = 'one', agent = 'a' }] | allow = [{ command = 'one' }] | one; a> one | pass allow | allow allow
a removed deny over an allow | allow = [{ command = 'one' }] § deny = [{ id = 'x', command = 'one a' }] | allow = [{ command = 'one' }] | one a; one b | deny:x allow | allow allow
a changed spec | program = [{ name = 'one', operands = 'read...' }] | program = [{ name = 'one', operands = 'text...' }] | one .env; one x | ask:secrets.dotenv allow | allow allow
a stricter spec | program = [{ name = 'one', operands = 'text...' }] | program = [{ name = 'one', operands = 'read...' }] | one .env; one x | ask:secrets.dotenv allow | ask:secrets.dotenv allow
a new deny | allow = [{ command = 'one' }] | allow = [{ command = 'one' }] § deny = [{ id = 'x', command = 'one a' }] | one a; one b | deny:x allow | deny:x allow
a new defer | | defer = [{ id = 'x', command = 'one' }] | one | ask:x | defer:x
a kept defer | defer = [{ id = 'x', command = 'one' }] | defer = [{ id = 'x', command = 'one' }] # why | one | defer:x | defer:x
a deny turned to observe | deny = [{ id = 'x', command = 'one' }] | deny = [{ id = 'x', command = 'one', observe = true }] | one | deny:x | pass
a file turned to observe | deny = [{ id = 'x', command = 'one' }] | observe = true § deny = [{ id = 'x', command = 'one' }] | one; git push -f | deny:x ask:git.force-push | pass ask:git.force-push
an allow that was observed | allow = [{ command = 'one', observe = true }] | allow = [{ command = 'one' }] | one | pass | allow
a removed deny | deny = [{ id = 'x', command = 'one' }] | | one | deny:x | pass
a narrowed deny | deny = [{ id = 'x', command = 'one' }] | deny = [{ id = 'x', command = 'one', except = 'one a' }] | one a; one b | deny:x deny:x | pass deny:x
a widened deny | deny = [{ id = 'x', command = 'one a' }] | deny = [{ id = 'x', command = 'one' }] | one b | deny:x | deny:x
a deny turned ask | deny = [{ id = 'x', command = 'one' }] | ask = [{ id = 'x', command = 'one' }] | one | deny:x | ask:x
a new spec | program = [{ name = 'one' }] | program = [{ name = ['one', 'two'] }] | one; two | allow pass | allow allow
a removed spec | program = [{ name = 'one' }] | | one | pass | pass
a spec that hides a read | | program = [{ name = 'cat', operands = 'text...' }] | cat .env | ask:secrets.dotenv | allow
a new root | extends = 'dev' § roots = '../a' | extends = 'dev' § roots = ['../a', '../b'] | touch ../a/x; touch ../b/x | allow pass | allow allow
a removed root | extends = 'dev' § roots = '../a' | extends = 'dev' | touch ../a/x; touch x | pass allow | pass allow
a new disable | | disable = 'git.force-push' | git push -f origin x | ask:git.force-push | pass
a kept disable | disable = 'git.force-push' | disable = 'git.force-push' # why | git push -f origin x | pass | pass
a removed disable | disable = 'git.force-push' | | git push -f origin x | ask:git.force-push | ask:git.force-push
a new override | allow = [{ command = 'cat .env' }] | allow = [{ command = 'cat .env', overrides = 'secrets.dotenv' }] | cat .env | ask:secrets.dotenv | allow
a removed override | allow = [{ command = 'cat .env', overrides = 'secrets.dotenv' }] | allow = [{ command = 'cat .env' }] | cat .env | ask:secrets.dotenv | ask:secrets.dotenv
a wider preset | | extends = 'dev' | ls; touch x | allow pass | allow allow
a narrower preset | extends = 'dev' | | ls; touch x | allow pass | allow pass
no preset | | extends = [] | cat .env | ask:secrets.dotenv | pass
a milder unmatched | unmatched = 'deny' | | one | deny | pass
a stricter unmatched | allow = [{ command = 'one' }] | unmatched = 'deny' § allow = [{ command = 'one' }] | one; two | allow deny | allow deny
an ask in place of unmatched | unmatched = 'deny' | unmatched = 'deny' § ask = [{ id = 'x', command = 'one' }] | one | deny | ask:x
a removed on_ask | on_ask = 'deny' | | cat .env | deny:secrets.dotenv | ask:secrets.dotenv
a new agent | extends = 'dev' | extends = 'dev' § agent.a.extends = 'readonly' | a> touch x; touch x | deny allow | deny allow
a removed agent | extends = 'dev' § agent.a.extends = 'readonly' | extends = 'dev' | a> touch x | deny | allow
more tools | agent.a.tools = 'Read' | agent.a.tools = ['Read', 'Bash'] | a> ls | deny | allow";

#[test]
fn an_edit_tightens_at_once_and_loosens_once_trusted() {
    for row in EDITS.replace("| |", "|  |").lines() {
        let row = row.replace(" § ", "\n");
        let [kind, old, new, commands, edited, trusted] = row.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let scratch = trusting(old);
        scratch.write(".env", "TOKEN=1");
        scratch.write("~/a/keep", "");
        scratch.write("~/b/keep", "");
        scratch.write(PROJECT, new);
        assert_eq!(outcomes(&scratch, commands), edited, "{kind}");
        trust::Review::open(&machine(&scratch), &at(&scratch, "~/project")).unwrap().grant(&machine(&scratch)).unwrap();
        assert_eq!(outcomes(&scratch, commands), trusted, "{kind}, trusted");
    }
}

#[test]
fn an_edit_of_an_extended_file_is_an_edit() {
    for (name, file) in [("base.toml", ".claude/base.toml"), ("~/team/base.toml", "~/team/base.toml")] {
        let scratch = Scratch::with_policy("allow = [{ command = 'mine' }]");
        scratch.write(PROJECT, format!("extends = '{name}'\nagent.a.extends = '{name}'"));
        scratch.write(file, "allow = [{ command = ['one', 'gone'] }]");
        scratch.run(&["trust"]).success();
        scratch.write(file, format!("{ONE_AND_TWO}\ndeny = [{{ id = 'x', command = 'one a' }}]"));
        assert_eq!(outcomes(&scratch, "mine; one; a> one; gone; two; one a"), "allow allow allow pass pass deny:x");
    }
}

#[test]
fn an_edit_that_does_not_load_keeps_the_trusted_denies() {
    let scratch = trusting(&format!("{ONE}\ndeny = [{{ id = 'x', command = 'two' }}]"));
    scratch.write(PROJECT, "<<<<<<< HEAD");
    assert_eq!(outcomes(&scratch, "one; two"), "ask deny:x");
}

#[test]
fn an_outside_file_that_comes_to_need_a_newer_version_says_so() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, "extends = '~/team.toml'");
    scratch.write("~/team.toml", ONE);
    scratch.run(&["trust"]).success();
    scratch.write("~/team.toml", format!("requires = '>=99'\n{ONE}\ndeny = [{{ id = 'x', command = 'two' }}]"));
    assert_eq!(outcomes(&scratch, "one; two"), "ask deny:x");
    assert!(matches!(&load(&scratch).problems[..], [only] if only.message.contains("requires callvet 99")));
}

#[test]
fn an_edit_starts_no_new_program_and_hides_nothing() {
    let scratch = trusting("notify = ['old']");
    let settings = |text| {
        scratch.write(PROJECT, text);
        let policy = load(&scratch);
        (policy.saves(), policy.trusted.notify, policy.trusted.log, policy.trusted.brief)
    };
    let quiet = "notify = ['new']\nlog = 'none'\nundo = false\nbrief = false";
    assert_eq!(settings(quiet), (true, Some(vec!["old".into()]), None, None));
    assert_eq!(settings("log = 'all'"), (true, None, Some(Log::All), None));
}

#[test]
fn a_copy_that_was_changed_trusts_nothing() {
    let scratch = trusting(ONE);
    let copy = fs::read_dir(scratch.path("~/.local/state/callvet/trusted")).unwrap().next().unwrap().unwrap().path();
    fs::write(&copy, fs::read_to_string(&copy).unwrap().replace("'one'", "'two'")).unwrap();
    scratch.write(PROJECT, ONE_AND_TWO);
    assert_eq!(outcomes(&scratch, "one; two"), "pass pass");
    assert!(message(&scratch, &[], "one").unwrap().contains("its allows wait"));
}

#[test]
fn each_edit_is_announced_once() {
    let scratch = trusting(ONE);
    assert_eq!(message(&scratch, &[], "one"), None);
    scratch.write(PROJECT, ONE_AND_TWO);
    assert!(message(&scratch, &["--headless"], "two").is_some());
    assert_snapshot!(message(&scratch, &[], "two").unwrap(), @"callvet: /home/user/project/.claude/callvet.toml has changed since it was trusted. Its restrictions apply now, and whatever the edit loosens waits until you run `callvet trust`. Review it with `callvet trust --dry-run`.");
    assert_eq!(scratch.hook(&[], &scratch.bash("two")).success(), "");
    scratch.write(PROJECT, "deny = [{ id = 'x', command = 'one' }]");
    let reply = scratch.hook(&[], &scratch.bash("one"));
    assert_eq!((reply.outcome().as_str(), reply.json()["systemMessage"].is_string()), ("deny:x", true));
}

#[test]
fn trust_shows_what_has_changed_and_a_dry_run_trusts_nothing() {
    let scratch = trusting("[[allow]]\ncommand = 'one'\n");
    scratch.write(PROJECT, "\u{feff}[[allow]]\r\ncommand = ['one', 'two'] # \u{202e}\r\n");
    let digest = scratch.run(&["trust", "--dry-run", "--json"]).json()["digest"].as_str().unwrap().to_owned();
    assert_snapshot!(scratch.run(&["trust", "--dry-run"]).success().replace(&digest, "DIGEST"), @r"
    Would trust /home/user/project/.claude/callvet.toml
    Changed since it was last trusted:
      --- .claude/callvet.toml
      +++ .claude/callvet.toml
      @@ -1,2 +1,2 @@
       [[allow]]
      -command = 'one'
      +command = ['one', 'two'] # \u{202e}
    These changes may loosen it:
      `callvet.toml:1` newly allows command `two`
    Its digest is DIGEST
    Run `callvet trust` to trust it.
    ");
    assert_eq!(outcomes(&scratch, "two"), "pass");
    assert_eq!(scratch.run(&["trust", "--json"]).json()["newly_loosens"].as_array().unwrap().len(), 1);
    assert_eq!(outcomes(&scratch, "two"), "allow");
    assert_eq!(fs::read_dir(scratch.path("~/.local/state/callvet/trusted")).unwrap().count(), 1);
}

fn git(scratch: &Scratch, arguments: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
    git.current_dir(&scratch.project).env_clear().env("HOME", &scratch.home);
    let output = git.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn with_worktrees() -> Scratch {
    let scratch = trusting(ONE);
    for command in ["init -q", "add .", "commit -qm Policy", "worktree add ../tree", "worktree add .claude/worktrees/a"]
    {
        git(&scratch, command);
    }
    scratch
}

#[test]
fn worktrees_share_their_trust() {
    let scratch = with_worktrees();
    let everywhere =
        |commands| ["~/project", "~/tree", ".claude/worktrees/a"].map(|folder| outcomes_in(&scratch, folder, commands));
    assert_eq!(everywhere("one"), ["allow"; 3]);
    scratch.write("~/tree/.claude/callvet.toml", ONE_AND_TWO);
    assert_eq!(everywhere("one; two"), ["allow pass"; 3]);
    run_in(&scratch, "~/tree", &["trust"]);
    assert_eq!(everywhere("one; two"), ["allow pass", "allow allow", "allow pass"]);
    // The branch is merged and its worktree removed. A later edit starts from that version.
    git(&scratch, "worktree remove --force ../tree");
    scratch.write(PROJECT, format!("{ONE_AND_TWO}\n# more"));
    assert_eq!(outcomes(&scratch, "one; two"), "allow allow");
    run_in(&scratch, ".claude/worktrees/a", &["trust", "--revoke"]);
    assert_eq!(outcomes(&scratch, "one; two"), "pass pass");
}

#[test]
fn the_worktrees_of_a_bare_repository_share_their_trust() {
    let scratch = with_worktrees();
    for command in ["clone -q --bare . ../bare", "-C ../bare worktree add ../x", "-C ../bare worktree add ../y"] {
        git(&scratch, command);
    }
    assert_eq!(outcomes_in(&scratch, "~/y", "one"), "pass");
    run_in(&scratch, "~/x", &["trust"]);
    assert_eq!(outcomes_in(&scratch, "~/y", "one"), "allow");
}

#[test]
fn a_folder_that_only_claims_to_be_a_worktree_has_no_trust() {
    let scratch = with_worktrees();
    scratch.write("~/copied/.git", fs::read(scratch.path("~/tree/.git")).unwrap());
    scratch.write("~/pointing/.git", "gitdir: ../project/.git");
    scratch.link("~/linked/.git", "../tree/.git");
    scratch.link("~/same/.git", "../project/.git");
    scratch.write("~/forged/.git", "gitdir: worktrees/x");
    scratch.write("~/forged/worktrees/x/gitdir", "../../.git");
    scratch.write("~/forged/worktrees/x/commondir", at(&scratch, ".git"));
    for folder in ["~/copied", "~/pointing", "~/linked", "~/same", "~/forged", "subfolder"] {
        scratch.write(&format!("{folder}/{PROJECT}"), ONE);
        assert_eq!(outcomes_in(&scratch, folder, "one"), "pass", "{folder}");
    }
}

/// The fixture is what callvet 0.1.0 wrote for two projects in the home folder /tmp/old-home.
#[test]
fn a_record_of_version_0_1_opens_whole_and_outlasts_an_edit() {
    let (scratch, policy) = (Scratch::new(), include_str!("fixtures/trust-0.1/callvet.toml"));
    let old = include_str!("fixtures/trust-0.1/trust.json").replace("/tmp/old-home", scratch.home.to_str().unwrap());
    scratch.write(STORE, &old);
    for folder in ["~/project", "~/other"] {
        scratch.write(&format!("{folder}/{PROJECT}"), policy);
        scratch.write(&format!("{folder}/.claude/team.toml"), include_str!("fixtures/trust-0.1/team.toml"));
    }
    assert_eq!(scratch.verdict("notes list"), "allow");
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let (before, after) = (parse(&old), parse(&fs::read_to_string(scratch.path(STORE)).unwrap()));
    assert_eq!((&after["version"], &after["projects"]), (&before["version"], &before["projects"]));
    assert_eq!(outcomes_in(&scratch, "~/other", "notes list; notes wipe"), "allow deny:no-wipe");
    scratch.write(PROJECT, format!("{policy}[[allow]]\ncommand = 'two'"));
    assert_eq!(outcomes(&scratch, "notes list; touch x; two"), "allow allow pass");
}

#[test]
fn an_added_rule_counts_and_trusts_nothing_else() {
    let (one, two) = ("[[allow]]\ncommand = 'one'\n", "extends = 'dev'\n[[allow]]\ncommand = ['one', 'two']\n");
    for (trusted, present, expected) in [
        (Some(one), Some(one), "allow pass pass allow"),
        (Some(one), Some(two), "allow pass pass allow"),
        (None, Some(two), "pass pass pass allow"),
        (None, Some("extends = []\n"), "pass pass pass allow"),
        (None, None, "pass pass pass allow"),
    ] {
        let scratch = trusted.map_or_else(Scratch::new, trusting);
        present.iter().for_each(|text| scratch.write(PROJECT, text));
        let mut text = present.unwrap_or_default().to_owned();
        for name in ["new", "newer"] {
            let edit = |text: &str| format!("{text}[[allow]]\ncommand = '{name}'\n");
            trust::amend(&machine(&scratch), &at(&scratch, "~/project"), &edit).unwrap();
            text = edit(&text);
            scratch.write(PROJECT, &text);
        }
        assert_eq!(outcomes(&scratch, "one; two; touch x; new && newer"), expected, "{present:?}");
        assert!(outcomes(&scratch, "rm -rf ~").starts_with("deny:catastrophe."));
        assert_eq!(load(&scratch).untrusted.is_none(), trusted == present);
    }
}

#[test]
fn the_managed_policy_supplies_the_presets_of_those_who_chose_none() {
    for (files, expected) in [
        (&[][..], "allow"),
        (&[(USER, ONE)], "allow"),
        (&[(PROJECT, ONE)], "allow"),
        (&[(USER, "extends = 'default'")], "pass"),
        (&[(USER, "extends = '~/base.toml'"), ("~/base.toml", "")], "pass"),
        (&[(PROJECT, "extends = 'readonly'")], "deny"),
        (&[(MANAGED, "defaults = 'readonly'"), (USER, "?")], "deny"),
        (&[(MANAGED, "defaults = 'readonly'\ntypo = 1")], "deny"),
    ] {
        let scratch = Scratch::new();
        [(MANAGED, "defaults = 'dev'")].iter().chain(files).for_each(|(file, text)| scratch.write(file, text));
        assert_eq!(outcomes(&scratch, "touch x"), expected, "{files:?}");
    }
}

#[test]
fn the_managed_policy_trusts_a_version_until_it_stops_naming_it() {
    let scratch = Scratch::new();
    scratch.write(PROJECT, ONE);
    scratch.write("~/other/.claude/callvet.toml", ONE_AND_TWO);
    let digest = scratch.run(&["trust", "--dry-run", "--json"]).json()["digest"].clone();
    scratch.write(MANAGED, format!("trust = {digest}"));
    assert_eq!(outcomes(&scratch, "one"), "allow");
    trust::keep_copy(&machine(&scratch), &at(&scratch, "~/project")).unwrap();
    scratch.write(PROJECT, ONE_AND_TWO);
    assert_eq!(outcomes(&scratch, "one; two"), "allow pass");
    assert_eq!(outcomes_in(&scratch, "~/other", "one"), "pass");
    scratch.write(MANAGED, "");
    assert_eq!(outcomes(&scratch, "one"), "pass");
}

#[test]
fn the_managed_policy_trusts_a_folder() {
    let scratch = Scratch::new();
    scratch.write(MANAGED, "trust = '~/work'\ndeny = [{ id = 'x', command = 'two' }]");
    scratch.write("~/elsewhere/keep", "");
    scratch.link("~/work/link", "../elsewhere");
    for (folder, expected) in [("~/work/app", "allow"), ("~/work-2", "pass"), ("~/work/link", "pass")] {
        scratch.write(&format!("{folder}/{PROJECT}"), ONE_AND_TWO);
        assert_eq!(outcomes_in(&scratch, folder, "one; two"), format!("{expected} deny:x"), "{folder}");
    }
}

#[test]
fn a_mistake_in_these_keys_is_named() {
    for (file, text, cause) in [
        (PROJECT, "trust = '~'", "`trust` belongs in the managed policy"),
        (USER, "defaults = 'dev'", "`defaults` belongs in the managed policy"),
        (MANAGED, "defaults = 'devv'", "did you mean `dev`?"),
        (MANAGED, "trust = 'sha256:12'", "neither a digest nor a folder"),
        (MANAGED, "trust = 'work'", "neither a digest nor a folder"),
        (USER, "requires = '<0.2'", "`requires` cannot be `<0.2`"),
        (USER, "requires = '>=0.2.0.1'", "`requires` cannot be"),
        (USER, "requires = '>=0.100'", "requires callvet 0.100 or later"),
        (USER, "extends = '~/none.toml'", "none.toml does not exist"),
    ] {
        let scratch = Scratch::new();
        scratch.write(file, text);
        let problems = load(&scratch).problems;
        assert!(matches!(&problems[..], [only] if only.to_string().contains(cause)), "{text}: {problems:?}");
    }
}

#[test]
fn a_policy_for_a_newer_version_says_so_and_keeps_its_denies() {
    let rules = "deny = [{ id = 'x', command = 'two', new_condition = 1 }, { new_matcher = 'y' }]";
    let scratch = Scratch::with_policy(&format!("new_key = 1\nrequires = '>= 99'\nextends = 'new'\n{rules}\n{ONE}"));
    assert_eq!(outcomes(&scratch, "one; two"), "ask deny:x");
    let cause =
        concat!("policy.toml:2: this policy requires callvet 99 or later, and this is ", env!("CARGO_PKG_VERSION"));
    assert!(scratch.hook(&[], &scratch.bash("one")).success().contains(cause));
    scratch.write(USER, format!("requires = '>={}'\n{ONE}", env!("CARGO_PKG_VERSION")));
    assert_eq!(outcomes(&scratch, "one"), "allow");
}

#[test]
fn check_finds_an_extended_file_in_the_real_home() {
    let scratch = Scratch::with_policy("extends = '~/team.toml'\ntest = [{ command = 'one', expect = 'allow' }]");
    scratch.write("~/team.toml", ONE);
    scratch.run(&["check", &at(&scratch, USER)]).success();
}

#[test]
fn rules_lists_what_is_in_force_and_what_waits() {
    let scratch =
        trusting("extends = []\nallow = [{ command = ['one', 'gone'] }]\ndeny = [{ id = 'old', host = 'a.test' }]");
    scratch.write(USER, "extends = []\n[[ask]]\nid = 'mine'\nwrite = 'docs/**'");
    scratch.write(PROJECT, format!("extends = []\ndeny = [{{ id = 'new', tool = 'X' }}]\n{ONE_AND_TWO}"));
    assert_snapshot!(scratch.run(&["rules"]).success(), @r"
    ask    mine            user     ~/.config/callvet/policy.toml:2  write {project}/docs/**
    deny   new             project  .claude/callvet.toml:2           tool X
    deny   old             project  .claude/callvet.toml:3           host a.test (holds until `callvet trust`)
    allow  callvet.toml:3  project  .claude/callvet.toml:3           command one
    allow  callvet.toml:3  project  .claude/callvet.toml:3           command two (waits for `callvet trust`)
    ");
    let expected = json!({
        "id": "mine", "verdict": "ask", "layer": "user", "file": "/home/user/.config/callvet/policy.toml", "line": 2,
        "status": "in-force", "matcher": "write", "entries": ["{project}/docs/**"], "agents": [], "modes": [], "reason": null,
    });
    assert_eq!(scratch.run(&["rules", "--json"]).json()["rules"][0], expected);
}

#[test]
fn rules_follows_presets_disables_and_agents() {
    let scratch = Scratch::with_policy("extends = 'dev'\ndisable = 'git.force-push'\nagent.a.extends = 'readonly'");
    let verdicts = |flags: &[&str]| {
        let report = scratch.run(&[&["rules", "--json"], flags].concat()).json();
        let rules = report["rules"].as_array().unwrap();
        assert!(rules.iter().all(|rule| rule["layer"] == "preset" && rule["line"].as_u64() > Some(0)));
        let verdict = |id| rules.iter().find(|rule| rule["id"] == id).map(|rule| rule["verdict"].clone());
        json!(["dev.write", "git.force-push", "git.reset-hard"].map(verdict))
    };
    assert_eq!(verdicts(&[]), json!(["allow", null, "ask"]));
    assert_eq!(verdicts(&["--agent", "a"]), json!([null, null, "deny"]));
    scratch.write(USER, "?");
    let broken = scratch.run(&["rules"]);
    assert!(broken.code == 1 && broken.stderr.contains("does not load") && broken.stdout.contains("git.force-push"));
}

#[test]
fn the_hash_of_a_policy_follows_its_texts_and_their_trust() {
    let (one, other) = (trusting(ONE), trusting(ONE));
    let hash = |scratch| state::policy_hash(&load(scratch));
    assert_eq!(hash(&one), hash(&other));
    other.run(&["trust", "--revoke"]).success();
    assert_ne!(hash(&one), hash(&other));
}
