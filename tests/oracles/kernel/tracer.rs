//! Runs calls under strace in the planted home, and shows that home to the analysis.

use std::path::Path;
use std::process::Output;

use callvet::internals::model::{Disk, FileKind, Listing, Unreadable};
use callvet::internals::state::RealDisk;

use super::trace::{self, Trace};
use crate::sandbox::{self, HOME, Planted, SHARED};

/// Each process gets a log of its own, in which no line is cut by another's. They are then merged by time.
const STRACE: &str = r#"
    strace -ff --seccomp-bpf -qq -y --timestamps=unix,ns --signal=none --output=/output/log --trace="$1" bash -c "$2"
    cd /output && grep -r --text --include='log.*' '' | sort -t: -k2,2
"#;

pub struct Tracer {
    planted: Planted,
}

impl Tracer {
    /// The error says what this machine lacks.
    pub fn new() -> Result<Self, String> {
        sandbox::require(&["strace", "git"])?;
        let planted = Planted::new(include_str!("plant.sh"), &[]);
        sandbox::try_out(&mut planted.command(&["strace", "--output=/dev/null", "true"]))?;
        Ok(Self { planted })
    }

    /// What a command prints on both of its streams.
    pub fn output(&self, command: &str) -> String {
        let output = self.run(&["timeout", "--signal=KILL", "5", "bash", "-c", command], "");
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
    }

    /// Runs the calls one after another in a fresh home.
    pub fn trace(&self, calls: &[&str]) -> Vec<Trace> {
        let input: String = calls.iter().map(|call| format!("{call}\0")).collect();
        let output = self.run(&["bash", "-c", STRACE, "strace", &trace::watched(), include_str!("run.sh")], &input);
        let traces = trace::parse(&String::from_utf8_lossy(&output.stdout));
        assert_eq!(traces.len(), calls.len(), "the run broke off in {:?}", calls.get(traces.len()));
        traces
    }

    fn run(&self, words: &[&str], input: &str) -> Output {
        assert_cmd::Command::from_std(self.planted.command(words)).write_stdin(input).output().unwrap()
    }

    /// Where a path of the sandbox lies for this process.
    fn outside(&self, path: &str) -> String {
        let root = self.planted.path().display();
        match path.strip_prefix(HOME) {
            Some(rest) => format!("{root}/home{rest}"),
            None if SHARED.split_whitespace().any(|shared| Path::new(path).starts_with(shared)) => path.into(),
            None if matches!(path, "/" | "/home" | "/tmp") => root.to_string(),
            None => format!("{root}/absent"),
        }
    }
}

/// Calls are judged on the disk that they will meet.
impl Disk for Tracer {
    fn kind(&self, path: &str) -> Option<FileKind> {
        RealDisk.kind(&self.outside(path))
    }

    fn link(&self, path: &str) -> Option<String> {
        RealDisk.link(&self.outside(path))
    }

    fn list(&self, path: &str, limit: usize) -> Listing {
        RealDisk.list(&self.outside(path), limit)
    }

    fn read(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        RealDisk.read(&self.outside(path), limit)
    }
}
