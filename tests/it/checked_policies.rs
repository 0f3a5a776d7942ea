//! The hook's cache of checked policies changes no verdict.

use std::fs;
use std::path::PathBuf;

use crate::support::Scratch;

const CACHE: &str = "~/.local/state/callvet/checked";
const USER: &str = "~/.config/callvet/policy.toml";

fn policy(program: &str) -> String {
    let tested = "[[test]]\ncommand = 'ls'\nexpect = 'allow'\n";
    format!("# {}\n[[deny]]\nid = 'mine'\nregex = '^{program} -l'\n{tested}", "Long enough. ".repeat(20))
}

fn outcomes(scratch: &Scratch) -> [String; 2] {
    ["wc -l README.md", "ls -l"].map(|command| scratch.hook(&[], &scratch.bash(command)).outcome())
}

fn entry(scratch: &Scratch) -> PathBuf {
    fs::read_dir(scratch.path(CACHE)).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn only_the_hook_writes_it_and_a_hit_leaves_it_alone() {
    let scratch = Scratch::with_policy(&policy("wc"));
    [&["--explain", "ls"][..], &["check"], &["rules"]].into_iter().for_each(|words| _ = scratch.run(words).success());
    assert!(!scratch.path(CACHE).exists());
    assert_eq!(outcomes(&scratch), ["deny:mine", "allow"]);
    let written = || fs::metadata(entry(&scratch)).unwrap().modified().unwrap();
    let first = written();
    assert_eq!(outcomes(&scratch), ["deny:mine", "allow"]);
    assert_eq!(written(), first);
}

#[test]
fn an_edit_of_the_same_size_counts_at_once() {
    let scratch = Scratch::with_policy(&policy("wc"));
    assert_eq!(outcomes(&scratch), ["deny:mine", "allow"]);
    scratch.write(USER, policy("ls"));
    assert_eq!(outcomes(&scratch), ["allow", "deny:mine"]);
    scratch.write(USER, policy("(("));
    assert_eq!([outcomes(&scratch), outcomes(&scratch)].concat(), ["ask:broken"; 4]);
}

#[test]
fn a_damaged_or_unusable_entry_is_a_miss() {
    let scratch = Scratch::with_policy(&policy("wc"));
    outcomes(&scratch);
    let (file, whole) = (entry(&scratch), fs::read(entry(&scratch)).unwrap());
    let flipped = (0..whole.len()).rev().step_by(23).map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    });
    for bytes in flipped.chain([0, 7, whole.len() - 1].map(|length| whole[..length].to_vec())) {
        fs::write(&file, bytes).unwrap();
        assert_eq!(outcomes(&scratch), ["deny:mine", "allow"]);
        assert_eq!(fs::read(&file).unwrap(), whole);
    }
    fs::remove_dir_all(scratch.path(CACHE)).unwrap();
    scratch.write(CACHE, "not a folder");
    assert_eq!(outcomes(&scratch), ["deny:mine", "allow"]);
}
