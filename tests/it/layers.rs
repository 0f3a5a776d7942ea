//! Loading the managed, user and project policies from a real disk.

use std::process::Command;

use callvet::internals::format::Log;
use callvet::internals::model::{Disk, FileKind, Unreadable, Verdict};
use callvet::internals::policy::{Layer, Policy, Presets};
use callvet::internals::state::{self, Machine, RealDisk};

use crate::support::Scratch;

const USER: &str = "~/.config/callvet/policy.toml";
const PROJECT: &str = ".claude/callvet.toml";
const MANAGED: &str = "~/managed.toml";

type Change = fn(&Scratch);

fn with(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch
}

fn at(scratch: &Scratch, path: &str) -> String {
    scratch.path(path).to_str().unwrap().into()
}

fn load_with(scratch: &Scratch, explicit: Option<&str>) -> Policy {
    let machine = Machine { managed: at(scratch, MANAGED), ..Machine::with_home(scratch.home.to_str().unwrap()) };
    state::load(&machine, scratch.project.to_str().unwrap(), explicit)
}

fn load(scratch: &Scratch) -> Policy {
    load_with(scratch, None)
}

fn preset(name: &str) -> Presets {
    Layer::preset(name).unwrap().presets
}

fn ids(layer: &Layer) -> Vec<&str> {
    layer.rules.iter().map(|rule| rule.id.as_str()).collect()
}

fn fifo(scratch: &Scratch, path: &str) {
    assert!(Command::new("mkfifo").arg(scratch.path(path)).status().unwrap().success());
}

#[track_caller]
fn assert_broken(policy: &Policy, cause: &str) {
    assert!(matches!(&policy.problems[..], [only] if only.to_string().contains(cause)), "{:?}", policy.problems);
}

#[test]
fn with_no_file_the_policy_is_default() {
    let policy = load(&Scratch::new());
    assert_eq!(policy.trusted.presets, preset("default"));
    assert!(policy.managed.is_none() && policy.untrusted.is_none() && policy.problems.is_empty());
}

#[test]
fn a_file_beats_what_it_extends_and_among_those_the_strictest_counts() {
    use Verdict::{Ask, Defer, Deny, Pass};
    for (text, expected) in [
        ("extends = ['readonly', './ask.toml']", [Some(Deny), None, Some(Deny)]),
        ("extends = 'readonly'\nunmatched = 'pass'\non_ask = 'defer'", [Some(Pass), Some(Defer), None]),
        ("extends = 'pass.toml'", [Some(Pass), None, None]),
        ("extends = ['pass.toml', 'ask.toml']", [Some(Ask), None, None]),
    ] {
        let ask = ("~/.config/callvet/ask.toml", "unmatched = 'ask'\ndeny = [{ id = 'once', tool = 'X' }]");
        let pass = ("~/.config/callvet/pass.toml", "extends = '../callvet/ask.toml'\nunmatched = 'pass'");
        let layer = load(&with(&[(USER, text), ask, pass])).trusted;
        assert_eq!([layer.unmatched, layer.on_ask, layer.on_preset_ask], expected, "{text}");
        assert_eq!(ids(&layer).len(), usize::from(text.contains(".toml")), "{text}");
    }
}

#[test]
fn a_broken_layer_becomes_default_and_the_others_stay() {
    for (text, cause) in [
        ("extends = 'devv'", "did you mean `dev`?"),
        ("extends = 'rules/git'", "does not exist"),
        ("extends = 'policy.toml'", "extending itself"),
        ("extends = '../callvet'", "not a regular file"),
        ("disable = 'default.raed'", "did you mean `default.read`?"),
        ("allow = [{ tool = 'X', overrides = 'project' }]", "no rule has the id `project`"),
        ("disable = 'dev.write'\nallow = [{ id = 'dev.write', tool = 'X' }]", "both a preset's rule"),
        ("extends = '../../managed.toml'\nask = [{ id = 'managed', tool = 'X' }]", "used twice"),
        (&"#".repeat(5 << 20), "too large"),
    ] {
        let project = (PROJECT, "deny = [{ id = 'project', tool = 'X' }]");
        let policy = load(&with(&[(USER, text), project, (MANAGED, "deny = [{ id = 'managed', tool = 'X' }]")]));
        assert_broken(&policy, cause);
        assert_eq!((policy.trusted.presets, policy.trusted.rules.len()), (preset("default"), 0));
        assert_eq!(ids(&policy.untrusted.unwrap()), ["project"]);
        let managed = policy.managed.unwrap();
        assert_eq!((managed.presets, ids(&managed)), (Presets::default(), vec!["managed"]));
    }
    let policy = load(&with(&[(MANAGED, "?")]));
    assert!(policy.managed.unwrap().rules.is_empty() && policy.problems.len() == 1);
}

#[test]
fn what_is_no_policy_file_is_a_problem() {
    let cases: [(Change, &str); 5] = [
        (|scratch| scratch.link(USER, "gone"), "is a link to gone"),
        (|scratch| scratch.link("~/.config/callvet", "gone"), "is a link to gone"),
        (|scratch| scratch.link(USER, "policy.toml"), "cannot be read"),
        (|scratch| scratch.write(USER, b"\n# caf\xe9"), "not UTF-8 text, from line 2"),
        (|scratch| fifo(scratch, MANAGED), "not a regular file"),
    ];
    for (prepare, cause) in cases {
        let scratch = Scratch::new();
        prepare(&scratch);
        assert_broken(&load(&scratch), cause);
    }
}

#[test]
fn an_explicit_file_stands_in_for_user_and_project() {
    let text = "extends = 'dev'\nroots = ['../lib', '~/x']\n[agent.a]\nextends = 'a.toml'";
    let scratch = with(&[(USER, "?"), (PROJECT, "?"), ("é f/p.toml", text), ("é f/a.toml", "ask = [{ tool = 'X' }]")]);
    let Policy { trusted, untrusted, problems, .. } = load_with(&scratch, Some(&at(&scratch, "é f/p.toml")));
    assert!(problems.is_empty() && untrusted.is_none() && trusted.rules.is_empty());
    assert_eq!(trusted.roots, [at(&scratch, "~/lib"), at(&scratch, "~/x")]);
    assert_eq!(trusted.files, [at(&scratch, "é f/p.toml"), at(&scratch, "é f/a.toml")]);
    assert_eq!(ids(trusted.agents[0].extends.as_ref().unwrap()), ["a.toml:1"]);
    assert_broken(&load_with(&scratch, Some(&at(&scratch, "none.toml"))), "this file does not exist");

    let (layer, documents, _) = state::load_file(&at(&scratch, "é f/p.toml"));
    assert_eq!(layer.roots, ["/home/user/lib", "/home/user/x"]);
    assert_eq!(documents.iter().map(|document| document.rules.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn a_project_has_its_say_only_once_trusted() {
    let scratch = with(&[(PROJECT, "extends = []\nnotify = ['bell']\nlog = 'none'\nbrief = false")]);
    let Policy { trusted, untrusted, .. } = load(&scratch);
    assert_eq!(trusted.presets, preset("default"));
    for layer in [trusted, untrusted.unwrap()] {
        assert_eq!((layer.notify, layer.log, layer.brief), (None, None, None));
    }
    scratch.run(&["trust"]).success();
    let Policy { trusted, untrusted, .. } = load(&scratch);
    assert!(untrusted.is_none() && trusted.presets == Presets::default());
    assert_eq!((trusted.notify, trusted.log, trusted.brief), (Some(vec!["bell".into()]), Some(Log::None), Some(false)));
    scratch.write(USER, "extends = 'dev'");
    assert_eq!(load(&scratch).trusted.presets, preset("dev"));
}

#[test]
fn an_untrusted_project_reads_nothing_from_outside() {
    for name in ["../../outside.toml", "link.toml", "up/outside.toml"] {
        let scratch = with(&[(PROJECT, &format!("extends = '{name}'")), ("~/outside.toml", "extends = 'dev'")]);
        scratch.link(".claude/link.toml", "../../outside.toml");
        scratch.link(".claude/up", "../..");
        assert_broken(&load(&scratch), "outside the project");
        scratch.run(&["trust"]).success();
        assert_eq!(load(&scratch).trusted.presets, preset("dev"));
        scratch.write("~/outside.toml", "TOKEN=1");
        assert_broken(&load(&scratch), if name.starts_with("..") { "TOKEN" } else { "outside the project" });
        // An edit cannot have another file quoted.
        scratch.write("~/secret.toml", "TOKEN=1");
        scratch.write(PROJECT, "extends = '~/secret.toml'");
        assert_broken(&load(&scratch), "outside the project");
    }
}

#[test]
fn any_change_is_noticed() {
    let changes: [Change; 5] = [
        |scratch| scratch.write(PROJECT, "extends = 'dev'"),
        |scratch| scratch.write("b.toml", "# b!"),
        |scratch| drop(scratch.run(&["trust", "--revoke"])),
        |scratch| scratch.write("~/.local/state/callvet/trust.json", "{"),
        |scratch| {
            std::fs::remove_file(scratch.path("link.toml")).unwrap();
            scratch.link("link.toml", "b.toml");
        },
    ];
    for change in changes {
        let text = "extends = ['../a.toml', '../b.toml']\nagent.x.extends = '../link.toml'";
        let scratch = with(&[(PROJECT, text), ("a.toml", "# a"), ("b.toml", "# b")]);
        scratch.link("link.toml", "a.toml");
        scratch.run(&["trust"]).success();
        assert!(load(&scratch).untrusted.is_none());
        change(&scratch);
        assert!(load(&scratch).untrusted.is_some());
    }
}

#[test]
fn the_project_is_the_nearest_folder_with_a_sign() {
    let scratch = with(&[("app/.claude/callvet.toml", ""), ("tree/.git", "gitdir: ../.git/worktrees/tree")]);
    for (cwd, project) in [("src/deep", "~/project"), ("app/src/", "app"), ("tree", "tree")] {
        assert_eq!(state::find_project(&at(&scratch, cwd)), at(&scratch, project));
    }
    assert_eq!(state::find_project("/no/such/folder"), "/no/such/folder");
}

#[test]
fn the_disk_is_read_within_limits() {
    let scratch = with(&[("d/file", "1234")]);
    scratch.link("d/link", "file");
    fifo(&scratch, "d/fifo");
    for (name, kind, limit, contents) in [
        ("d/link", Some(FileKind::Link), 4, Ok("1234".into())),
        ("d/file", Some(FileKind::File), 3, Err(Unreadable::TooLarge)),
        ("d/fifo", Some(FileKind::Special), 4, Err(Unreadable::NotAFile)),
        ("d", Some(FileKind::Folder), 4, Err(Unreadable::NotAFile)),
        ("d/file/x", None, 4, Err(Unreadable::Missing)),
    ] {
        let path = at(&scratch, name);
        assert_eq!((RealDisk.kind(&path), RealDisk.read(&path, limit)), (kind, contents), "{name}");
    }
    for (name, limit, count, complete) in
        [("d", 3, 3, true), ("d", 2, 2, false), ("d/fifo", 9, 0, true), ("x", 9, 0, true)]
    {
        let listing = RealDisk.list(&at(&scratch, name), limit);
        assert_eq!((listing.entries.len(), listing.complete), (count, complete), "{name}");
    }
}
