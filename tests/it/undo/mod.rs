//! Saving and undo, through the real binary. A command is only text for the hook: each test does by itself what the
//! command would.

mod checkpoints;
mod commands;
mod indirect;
mod links;
mod locks;
mod moves;
mod paths;
mod repositories;
mod store;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::scratch::Run;

/// A real repository with a committed, a changed, an untracked and an ignored file, in a host's session.
struct Project {
    scratch: Scratch,
    calls: Cell<u32>,
    session: Cell<u32>,
    reports_ends: bool,
}

type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Deref for Project {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Project {
    fn new(reports_ends: bool) -> Self {
        let project = Self { scratch: Scratch::new(), calls: Cell::new(0), session: Cell::new(1), reports_ends };
        project.git(&["init", "-q"]);
        project.write(".gitignore", ".env\n*.db\nnode_modules/\n");
        project.write("src/lib.rs", "committed\n");
        project.write("src/app.rs", "one\n");
        project.commit();
        project.write("src/app.rs", "one\ntwo\n");
        project.write("notes.md", "an idea\n");
        project.write(".env", "TOKEN=swordfish\n");
        project
    }

    /// With the post-call events, and without.
    fn both() -> [Self; 2] {
        [Self::new(true), Self::new(false)]
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        // A recent git would go on writing to .git in the background.
        git.args(["-c", "maintenance.auto=false"]).args(arguments);
        git.current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        let output = git.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn commit(&self) {
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", "Work"]);
    }

    /// A repository inside the project, with one committed file.
    fn inner_repository(&self, folder: &str) {
        self.write(&format!("{folder}/own.txt"), "only here\n");
        for words in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Own"]] {
            self.git(&[&["-C", folder], words].concat());
        }
    }

    fn next(&self, tool: &str, input: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        let mut payload = self.payload(tool, input);
        payload["tool_use_id"] = format!("call-{}", self.calls.get()).into();
        payload["session_id"] = format!("session-{}", self.session.get()).into();
        payload
    }

    /// Runs the hook before a command that it does not deny, and gives the payload.
    #[track_caller]
    fn begin(&self, command: &str) -> Value {
        let payload = self.next("Bash", json!({ "command": command }));
        assert_ne!(self.hook(&[], &payload).verdict(), "deny", "{command}");
        payload
    }

    /// What the person is shown when the call has ended.
    #[track_caller]
    fn end(&self, mut payload: Value) -> Option<String> {
        payload["hook_event_name"] = "PostToolUse".into();
        let run = self.reports_ends.then(|| self.hook(&[], &payload)).filter(|run| !run.success().is_empty())?;
        assert_eq!(run.json().as_object().unwrap().len(), 1, "{run:?}");
        run.json()["systemMessage"].as_str().map(masked)
    }

    #[track_caller]
    fn call(&self, command: &str, effect: impl FnOnce()) -> Option<String> {
        let payload = self.begin(command);
        effect();
        self.end(payload)
    }

    /// Checks that the whole home folder is as before, once the call has been undone.
    #[track_caller]
    fn round_trip(&self, command: &str, effect: impl FnOnce()) {
        let before = self.home_tree();
        self.call(command, effect);
        assert_ne!(self.home_tree(), before, "{command} changed nothing");
        self.undo(&[]);
        assert_eq!(self.home_tree(), before, "{command}");
    }

    #[track_caller]
    fn undo(&self, arguments: &[&str]) -> Run {
        let run = self.run(&[&["undo"], arguments].concat());
        assert_eq!(run.code, 0, "{run:?}");
        run
    }

    /// The listed calls, newest first.
    fn changes(&self) -> Vec<Value> {
        self.run(&["changes", "--json"]).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each listed call as `deleted a, created b`.
    fn listed(&self) -> Vec<String> {
        let change = |change: &Value| {
            let path = change["path"].as_str().unwrap().replace("/home/user/project/", "");
            format!("{} {path}", change["change"].as_str().unwrap())
        };
        let call = |call: &Value| call["changes"].as_array().unwrap().iter().map(change).collect::<Vec<_>>().join(", ");
        self.changes().iter().map(call).collect()
    }

    fn id(&self, age: usize) -> String {
        self.changes()[age]["id"].as_str().unwrap().into()
    }

    fn remove(&self, path: &str) {
        let path = self.path(path);
        if fs::symlink_metadata(&path).unwrap().is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
            .unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), Permissions::from_mode(mode)).unwrap();
    }

    /// A file over every limit, which takes no room.
    fn huge(&self, path: &str) {
        fs::File::create(self.path(path)).unwrap().set_len(2 << 30).unwrap();
    }

    fn tree(&self) -> Tree {
        let mut tree = tree(&self.project);
        tree.retain(|path, _| !path.starts_with(self.path(".git")));
        tree
    }

    /// The project and what lies around it in the home folder.
    fn home_tree(&self) -> Tree {
        let mut tree = tree(&self.home);
        tree.retain(|path, _| !path.starts_with(self.path(".git")) && !path.starts_with(self.path("~/.local")));
        tree
    }

    fn store(&self) -> PathBuf {
        self.path("~/.local/state/callvet/saved")
    }

    /// The store's file that has these bytes.
    fn object(&self, bytes: &str) -> Option<PathBuf> {
        tree(&self.store()).into_iter().find(|(_, (_, found))| found == bytes.as_bytes()).map(|(path, _)| path)
    }
}

/// Each entry's mode, with its bytes or its target. A huge file counts by its size.
fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let metadata = fs::symlink_metadata(&path).unwrap();
        let bytes = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if metadata.len() > 100 << 20 => metadata.len().to_string().into(),
            Err(_) => fs::read(&path).unwrap_or_default(),
        };
        found.extend(if metadata.is_dir() { tree(&path) } else { Tree::new() });
        found.insert(path, (metadata.permissions().mode(), bytes));
    }
    found
}

/// `text` without its calls' ids and times.
fn masked(text: &str) -> String {
    let text = regex::Regex::new(r"\b[0-9a-f]{8}\b").unwrap().replace_all(text, "ID");
    regex::Regex::new(r"\d{4}-\S+Z").unwrap().replace_all(&text, "TIME").into()
}
