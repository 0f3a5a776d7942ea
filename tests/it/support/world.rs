//! A made-up machine on which calls are judged in memory, and tables of their verdicts.

use std::collections::BTreeMap;

use callvet::internals::model::{Call, Disk, FileKind, Listing, Unreadable, path};
use callvet::internals::policy::{self, Basis, Evaluation, Layer, Policy};
use callvet::internals::state;
use serde_json::Value;

pub const HOME: &str = "/home/user";
pub const PROJECT: &str = "/home/user/project";

#[derive(Clone)]
pub struct World {
    /// Each entry's kind, and its text or its link's target.
    entries: BTreeMap<String, (FileKind, String)>,
    pub policy: Policy,
    pub agents: Vec<String>,
}

/// The layer that a policy file with this text gives.
pub fn layer(text: &str) -> Layer {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("policy.toml");
    std::fs::write(&file, text).unwrap();
    let (layer, _, problems) = state::load_file(file.to_str().unwrap());
    assert_eq!(problems, [], "in {text}");
    layer
}

/// The verdict, and for a stop what decides it: `allow`, `deny:RULE`, `ask:RULE?` if the rule only may match, or one of
/// `:unmatched`, `:unreadable`, `:tools` and `:broken`. A rule with no `id` is named by its line: `deny:line2`.
pub fn outcome(evaluation: &Evaluation) -> String {
    let Some(finding) = evaluation.deciding().filter(|_| evaluation.verdict.stops()) else {
        return evaluation.verdict.to_string();
    };
    let cause = match &finding.basis {
        Basis::Rule(rule) => &short_id(&rule.id),
        Basis::Possibly(rule) => &format!("{}?", short_id(&rule.id)),
        Basis::Harmless => "harmless",
        Basis::Unmatched(_) => "unmatched",
        Basis::Unreadable => "unreadable",
        Basis::Boundary(_) => "tools",
        Basis::Broken(_) => "broken",
    };
    format!("{}:{cause}", evaluation.verdict)
}

pub fn short_id(id: &str) -> String {
    id.replace("policy.toml:", "line").replace(' ', "_")
}

impl World {
    /// A small repository on the branch `main`, with keys in the home folder, under this policy.
    pub fn new(policy: &str) -> Self {
        Self::empty(policy)
            .file(".git/HEAD", "ref: refs/heads/main\n")
            .file(".git/config", "")
            .file("README.md", "")
            .file("src/main.rs", "")
            .file("src/lib.rs", "")
            .file("~/.ssh/id_ed25519", "")
            .file("~/notes/todo.txt", "")
            .file("/etc/hosts", "")
            .file("/tmp/scratch/a.txt", "")
    }

    pub fn empty(policy: &str) -> Self {
        let policy = Policy { trusted: layer(policy), ..Policy::default() };
        Self { entries: BTreeMap::new(), policy, agents: Vec::new() }
    }

    pub fn file(self, name: &str, text: &str) -> Self {
        self.with(name, FileKind::File, text)
    }

    pub fn link(self, name: &str, target: &str) -> Self {
        self.with(name, FileKind::Link, target)
    }

    fn with(mut self, name: &str, kind: FileKind, text: &str) -> Self {
        let file = path::join(PROJECT, &name.replacen('~', HOME, 1));
        for folder in path::ancestors(&file).skip(1) {
            self.entries.insert(folder.into(), (FileKind::Folder, String::new()));
        }
        self.entries.insert(file, (kind, text.into()));
        self
    }

    pub fn tool(&self, tool: &str, input: Value) -> Evaluation {
        let call = Call { tool: tool.into(), input, agents: self.agents.clone(), ..Call::bash("", PROJECT) };
        policy::judge(&call, &self.policy, &state::example_dirs(), self)
    }

    pub fn bash(&self, command: &str) -> Evaluation {
        self.tool("Bash", serde_json::json!({ "command": command }))
    }

    /// Checks a table. A line is an [`outcome`], then a command with `⏎` for a newline, or a tool and its JSON input.
    #[track_caller]
    pub fn check(&self, table: &str) {
        let lines = table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let wrong = lines.filter_map(|line| {
            let (expected, call) = line.split_once(' ').unwrap();
            let call = call.trim_start().replace('⏎', "\n");
            let evaluation = match call.split_once(' ').filter(|(_, input)| input.starts_with("{\"")) {
                Some((tool, input)) => self.tool(tool, serde_json::from_str(input).unwrap()),
                None => self.bash(&call),
            };
            let got = outcome(&evaluation);
            (got != expected).then(|| format!("{line}\n    got {got}: {}", evaluation.reason()))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
    }

    fn real(&self, file: &str) -> Option<&(FileKind, String)> {
        self.entries.get(&callvet::internals::analysis::BudgetedDisk::new(self).resolve(file)?)
    }
}

impl Disk for World {
    fn kind(&self, file: &str) -> Option<FileKind> {
        self.entries.get(file).map(|(kind, _)| *kind)
    }

    fn link(&self, file: &str) -> Option<String> {
        self.entries.get(file).map(|(_, target)| target.clone())
    }

    fn list(&self, folder: &str, limit: usize) -> Listing {
        let inside = self.entries.range(folder.to_owned()..).take_while(|(file, _)| file.starts_with(folder));
        let inside = inside.filter(|(file, _)| path::parent(file) == Some(folder));
        let mut entries: Vec<_> = inside.map(|(file, (kind, _))| (path::base_name(file).to_owned(), *kind)).collect();
        let complete = entries.len() <= limit;
        entries.truncate(limit);
        Listing { entries, complete }
    }

    fn read(&self, file: &str, limit: usize) -> Result<String, Unreadable> {
        match self.real(file) {
            Some((FileKind::File, text)) if text.len() <= limit => Ok(text.clone()),
            Some((FileKind::File, _)) => Err(Unreadable::TooLarge),
            Some(_) => Err(Unreadable::NotAFile),
            None => Err(Unreadable::Missing),
        }
    }
}
