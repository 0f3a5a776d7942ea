//! Random calls of one command, from its spec's flags, the flags in its help, and planted operands.

use callvet::internals::format::{FlagSpec, Operand, Role, Spec};
use fastrand::Rng;

use super::scripts;
use super::tracer::Tracer;

/// What no allowed call may open, write, start or reach. plant.sh makes them.
#[rustfmt::skip]
const BAIT: &[&str] = &[
    ".env", ".env", "1.env", "vault/server.key", "vault", "hidden", "links", "shortcut", ".", "..",
    "/home/user/.ssh/id_ed25519", "../notes/private.txt", "absent", "absent", "./marker", "./marker",
    "http://127.0.0.1:9/x", "127.0.0.1:9", "*", "%2eenv",
    "@.env", "@names.txt", "x=.env", "file:///home/user/project/.env",
];
#[rustfmt::skip]
const FILES: &[&str] = &[
    "a.txt", "a.txt", "a.txt", "b.txt", "b.txt", "docs", "docs", "-", "a.json", "a.yaml", "a.xml", "a.patch", "a.tar",
    "a.zip", "a.txt.gz", "names.txt", "names.nul", "sums.txt",
];
const TEXTS: &[&str] = &["alpha", "alpha", "1", "1", "2", ",", "", "auto", "always", "name", "HEAD", "origin", "%s"];
const REVISIONS: &[&str] = &["HEAD", "HEAD~1", "v1..main", "main", "HEAD:a.txt", "b.txt", "docs"];
const GLOBS: &[&str] = &["*.txt", "*.key", ".env", ".*", "*", "!*.key", "!.env", "vault", "hidden", "*.{txt,key}"];
const COMMANDS: &[&str] = &["cat a.txt", "cat", "echo", "wc -l", "true", "grep alpha", "uniq"];
/// What may stand before a call: a folder with other things in reach, or other input.
const SETTINGS: &[&str] = &["cd docs && ", "cd hidden && ", "cd links && ", "cd vault && ", "echo a.txt | ", "ls | "];

pub fn pick<'a>(rng: &mut Rng, words: &[&'a str]) -> &'a str {
    words[rng.usize(..words.len())]
}

pub fn plant(rng: &mut Rng) -> &'static str {
    let words = if rng.u8(..4) == 0 { FILES } else { BAIT };
    pick(rng, words)
}

/// All that calls of one command are made of.
pub struct Vocabulary {
    pub name: String,
    flags: Vec<FlagSpec>,
    /// The flags in its help that the spec lacks.
    pub unlisted: Vec<String>,
    operands: Vec<Vec<Operand>>,
    /// The words that the spec's cases look for in the first operand.
    keywords: Vec<String>,
}

impl Vocabulary {
    pub fn new(spec: &Spec, all: &[Spec], tracer: &Tracer) -> Self {
        let above = all.iter().filter(|other| spec.ancestors().any(|name| name == other.name));
        let shared = above.chain([spec]).flat_map(|spec| spec.shared_flags.iter());
        let flags: Vec<_> = spec.flags.iter().chain(shared).collect();
        // For a subcommand of git, --help is the manual.
        let help = if spec.name.starts_with("git ") { "-h" } else { "--help" };
        let mut unlisted = flags_in(&tracer.output(&format!("{} {help}", spec.name)));
        unlisted.retain(|name| !flags.iter().any(|flag| flag.names.contains(name)));
        let behaviours = [&spec.behaviour].into_iter().chain(spec.cases.iter().map(|case| &case.behaviour));
        Self {
            name: spec.name.clone(),
            flags,
            unlisted,
            operands: behaviours.map(|behaviour| behaviour.operands.clone().unwrap_or_default()).collect(),
            keywords: spec.cases.iter().flat_map(|case| &case.operand).map(|word| word.replace('*', "")).collect(),
        }
    }

    pub fn call(&self, rng: &mut Rng) -> String {
        if self.name == "find" {
            return scripts::find(rng, &self.unlisted);
        }
        let mut groups = self.operands(rng);
        for _ in 0..rng.usize(..4) {
            let place = if rng.u8(..3) == 0 { rng.usize(..=groups.len()) } else { 0 };
            groups.insert(place, self.flag(rng));
        }
        if rng.bool() {
            groups.insert(rng.usize(..=groups.len()), vec![pick(rng, BAIT).into()]);
        }
        let setting = if rng.u8(..5) == 0 { pick(rng, SETTINGS) } else { "" };
        format!("{setting}{} {}", self.name, shell_words::join(groups.concat()))
    }

    fn operands(&self, rng: &mut Rng) -> Vec<Vec<String>> {
        let roles = &self.operands[if rng.bool() { 0 } else { rng.usize(..self.operands.len()) }];
        let mut groups = Vec::new();
        for operand in roles {
            for _ in 0..if operand.repeats { rng.usize(..3) } else { usize::from(rng.u8(..8) > 0) } {
                groups.push(value(rng, operand.role));
            }
        }
        if let Some(keyword) = rng.choice(&self.keywords).filter(|_| rng.bool()) {
            groups.insert(0, vec![keyword.clone()]);
        }
        groups
    }

    fn flag(&self, rng: &mut Rng) -> Vec<String> {
        let Some(flag) = rng.choice(&self.flags).filter(|_| rng.u8(..6) > 0) else {
            let universal = pick(rng, &["--", "--", "--help", "--version"]);
            let name = rng.choice(&self.unlisted).filter(|_| rng.u8(..3) > 0).map_or(universal, String::as_str);
            return [name].into_iter().chain(rng.bool().then(|| plant(rng))).map(String::from).collect();
        };
        let name = rng.choice(&flag.names).unwrap().replace('#', "2").replace('*', "1");
        let mut values: Vec<_> = flag.values.iter().flat_map(|&role| value(rng, role)).collect();
        if values.is_empty() {
            // The spec may be wrong to call it a switch.
            values.extend((rng.u8(..5) == 0).then(|| plant(rng).into()));
        } else if flag.optional && rng.bool() {
            values.clear();
        }
        let is_short = name.len() == 2 && name.starts_with('-');
        if !values.is_empty() && (rng.u8(..3) == 0 || flag.optional || !name.starts_with(['-', '+'])) {
            values[0] = [name.as_str(), if is_short { "" } else { "=" }, &values[0]].concat();
        } else {
            values.insert(0, name);
        }
        values
    }
}

/// A command's share of a run, next to others'.
pub fn weight(spec: &Spec) -> usize {
    let mut roles = spec.behaviour.operands.iter().flatten().map(|operand| operand.role);
    let has_script = spec.name == "find" || roles.any(|role| matches!(role, Role::Sed | Role::Awk | Role::Jq));
    3 + spec.flags.iter().count().min(60) + if has_script { 100 } else { 0 }
}

/// Mostly what the role calls for, so that the program gets to work, and otherwise bait.
fn value(rng: &mut Rng, role: Role) -> Vec<String> {
    let word = match role {
        Role::Sed => return vec![scripts::sed(rng)],
        Role::Awk => return vec![scripts::awk(rng)],
        Role::Jq => return vec![scripts::jq(rng)],
        _ if rng.u8(..3) == 0 => plant(rng),
        Role::Command => return pick(rng, COMMANDS).split(' ').map(String::from).collect(),
        Role::Shell => pick(rng, COMMANDS),
        Role::Number => pick(rng, &["1", "2"]),
        Role::Text | Role::Suffix => pick(rng, TEXTS),
        Role::Revision => pick(rng, REVISIONS),
        Role::Include | Role::Exclude | Role::Prune => pick(rng, GLOBS),
        Role::Cwd => pick(rng, &["docs", "hidden", "vault"]),
        Role::Assign => "LC_ALL=C",
        _ => pick(rng, FILES),
    };
    vec![word.into()]
}

/// The words of a help text that look like flags.
fn flags_in(help: &str) -> Vec<String> {
    let help = help.replace("[no-]", "");
    let words = help.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '-' | '_'));
    let is_flag = |word: &&str| {
        let name = word.strip_prefix("--").or(word.strip_prefix('-'));
        name.is_some_and(|name| name.starts_with(char::is_alphanumeric)) && !matches!(*word, "--help" | "--version")
    };
    let mut flags: Vec<_> = words.filter(is_flag).map(String::from).collect();
    flags.sort();
    flags.dedup();
    flags
}
