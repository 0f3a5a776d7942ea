//! Inside the sandbox: runs each sequence of calls, takes it back in one of undo's ways, and compares the trees.

use std::path::Path;
use std::process::Command;
use std::{fmt, fs, iter};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::host::{self, Answer, Call};
use super::tree::{LEFT_OVER, OWN_FOLDERS, Tree};
use crate::grammar::{Grammar, THEN};
use crate::sandbox::{self, PROJECT};

/// Begins a call whose paths the hook cannot know. What it does outside the project is not covered.
const UNSEEN: char = '◌';
/// The disposable folders of plant.sh, wherever a call may have put them.
const DISPOSABLE: [&str; 3] = ["node_modules", "dist", "__pycache__"];
/// An ask that holds one of these has said that undo could not take the call back.
const WARNINGS: [&str; 2] = ["files.cannot-save", "could not be undone"];
/// How many sequences are made up, at most, for each that is to hold a given text.
const DRAWS: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub seed: u64,
    pub sequences: u64,
    /// Text that each sequence must hold.
    pub only: String,
    /// Sequences to try in place of the grammar's, each that many times and with every ask approved.
    pub given: Vec<String>,
    pub post_hook: bool,
    /// The policy's `undo`.
    pub saves: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub sequences: u64,
    /// The sequences that left undo something to do.
    pub changed: u64,
    run: u64,
    approved: u64,
    stopped: u64,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    /// Something is missing or altered. Otherwise all came back, and something is left over besides.
    pub is_loss: bool,
    pub text: String,
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sequences, changed, run, approved, stopped, faults } = self;
        write!(f, "{sequences} sequences, {changed} changed files; ")?;
        write!(f, "{run} calls run, {approved} of them approved, {stopped} not run; ")?;
        let losses = faults.iter().filter(|fault| fault.is_loss).count();
        write!(
            f,
            "{} faults: {losses} lost or altered something, {} only left something over",
            faults.len(),
            faults.len() - losses
        )
    }
}

/// How a sequence is taken back.
#[derive(Clone, Copy, Debug)]
enum Way {
    /// `undo --session`.
    Session,
    /// The same, and then an undo of that undo.
    SessionAndBack,
    /// `undo`, again and again.
    Stepwise,
    /// `undo ID` for each call that `changes` lists.
    ById,
}

const WAYS: [Way; 4] = [Way::Session, Way::SessionAndBack, Way::Stepwise, Way::ById];

#[derive(Clone, Copy, Debug)]
struct Setting {
    preset: &'static str,
    approves: bool,
    way: Way,
}

struct Oracle<'a> {
    job: &'a Job,
    pristine: Tree,
}

pub fn run(job: &Job) -> Findings {
    sandbox::try_out(Command::new("bash").args(["-c", include_str!("plant.sh")])).unwrap();
    let (oracle, mut findings) = (Oracle { job, pristine: Tree::read() }, Findings::default());
    let (grammar, mut random) = (Grammar::new(include_str!("grammar.txt")), Rng::with_seed(job.seed));
    let given = job.given.iter().map(Some).chain(job.given.is_empty().then_some(None));
    let turns = given.flat_map(|given| (0..job.sequences).map(move |_| given));
    // A given sequence gets each way in turn, and the two modes start at different ones.
    for (given, next_way) in turns.zip(WAYS.into_iter().cycle().skip(2 * usize::from(job.post_hook))) {
        let mut draws = iter::repeat_with(|| grammar.program(&mut random)).take(DRAWS);
        let sequence = given.cloned().or_else(|| draws.find(|sequence| sequence.contains(&job.only)));
        let sequence = sequence.expect("no sequence holds that text");
        let setting = Setting {
            preset: random.choice(["default", "dev"]).unwrap(),
            approves: random.bool() || given.is_some(),
            way: given.map_or_else(|| random.choice(WAYS).unwrap(), |_| next_way),
        };
        let calls: Vec<_> = sequence.split(THEN).collect();
        if let Err(fault) = oracle.examine(&calls, setting, &mut findings) {
            findings.faults.push(oracle.shorten(calls, setting, fault));
        }
    }
    findings
}

impl Oracle<'_> {
    /// Describes a fault by as few of its calls as still show one.
    fn shorten(&self, mut calls: Vec<&str>, setting: Setting, mut fault: Fault) -> Fault {
        for index in (0..calls.len()).rev() {
            let fewer = [&calls[..index], &calls[index + 1..]].concat();
            if let Err(still) = self.examine(&fewer, setting, &mut Findings::default())
                && still.is_loss >= fault.is_loss
            {
                (calls, fault) = (fewer, still);
            }
        }
        Fault { text: format!("{:?}, {setting:?}: {}", calls.join(THEN), fault.text), ..fault }
    }

    fn examine(&self, calls: &[&str], setting: Setting, findings: &mut Findings) -> Result<(), Fault> {
        self.start_afresh(setting.preset);
        let mut trees = vec![self.pristine.clone()];
        for (id, text) in calls.iter().enumerate().take_while(|_| host::has_project()) {
            let call = Call::new(text.trim_start_matches(UNSEEN));
            match call.before(id) {
                Answer::GoAhead => {}
                Answer::Ask(reason) if setting.approves && !WARNINGS.iter().any(|words| reason.contains(words)) => {
                    findings.approved += 1
                }
                Answer::Ask(_) | Answer::Deny => {
                    findings.stopped += 1;
                    continue;
                }
            }
            let succeeded = call.run();
            if self.job.post_hook {
                call.after(id, succeeded);
            }
            findings.run += 1;
            trees.push(Tree::read());
        }
        let has_unseen = calls.iter().any(|call| call.starts_with(UNSEEN));
        let counts = |path: &Path| is_covered(path) && (!has_unseen || path.starts_with(PROJECT));
        let mut undoing = Undoing { now: trees[trees.len() - 1].clone(), trees, counts: &counts, refusals: Vec::new() };
        findings.sequences += 1;
        findings.changed += u64::from(undoing.check(0, "").is_err());
        let result = undoing.take_back(setting.way);
        self.pristine.restore(&undoing.now);
        result
    }

    fn start_afresh(&self, preset: &str) {
        let folders = OWN_FOLDERS.map(Path::new);
        folders.iter().filter(|folder| folder.exists()).for_each(|folder| fs::remove_dir_all(folder).unwrap());
        let policy = format!("extends = ['{preset}']\n{}", if self.job.saves { "" } else { "undo = false" });
        let config = folders[0].join("callvet");
        fs::create_dir_all(&config).and_then(|()| fs::write(config.join("policy.toml"), policy)).unwrap();
    }
}

/// Undo leaves disposable folders and the state of the project's own repository.
fn is_covered(path: &Path) -> bool {
    !path.iter().any(|name| DISPOSABLE.iter().any(|folder| name == *folder))
        && !path.strip_prefix(PROJECT).is_ok_and(|inside| inside.starts_with(".git") && inside != Path::new(".git"))
}

struct Undoing<'a> {
    /// Before the first call, and after each that ran.
    trees: Vec<Tree>,
    now: Tree,
    counts: &'a dyn Fn(&Path) -> bool,
    /// Why undo said that it left some path.
    refusals: Vec<String>,
}

impl Undoing<'_> {
    fn take_back(&mut self, way: Way) -> Result<(), Fault> {
        let last = self.trees.len() - 1;
        match way {
            Way::Session => _ = self.undo(&["--session"]),
            Way::SessionAndBack => {
                let Some(id) = self.undo(&["--session"]) else { return self.check(0, "after undo") };
                self.check(0, "after undo")?;
                self.undo(&[&id]);
                return self.check(last, "after the undo of an undo");
            }
            Way::Stepwise => {
                for _ in 0..last {
                    self.undo(&[]);
                    self.check_step()?;
                }
            }
            Way::ById => {
                for call in host::callvet(&["changes"]) {
                    self.undo(&[call["id"].as_str().unwrap()]);
                    self.check_step()?;
                }
            }
        }
        self.check(0, "after undo")
    }

    /// Gives the undo's own id, if it changed anything.
    fn undo(&mut self, words: &[&str]) -> Option<String> {
        let report = host::callvet(&[&["undo"], words].concat()).pop().unwrap();
        self.now = Tree::read();
        let steps = report["steps"].as_array().unwrap().iter();
        self.refusals.extend(steps.filter_map(|step| step["reason"].as_str().map(String::from)));
        report["id"].as_str().map(String::from)
    }

    /// Undoing one call must lead to a tree that there really was.
    fn check_step(&self) -> Result<(), Fault> {
        let results: Vec<_> = (0..self.trees.len()).map(|index| self.check(index, "after a step of undo")).collect();
        results.into_iter().min_by_key(|result| result.as_ref().err().map(|fault| fault.text.len())).unwrap()
    }

    fn check(&self, tree: usize, when: &str) -> Result<(), Fault> {
        let differences = self.trees[tree].differences(&self.now, self.counts);
        let more = differences.len().saturating_sub(3);
        let shown = differences[..differences.len() - more].join(", ");
        let refusal = self.refusals.first().map(|why| format!("; undo refused: {why}")).unwrap_or_default();
        let is_loss = differences.iter().any(|line| !line.ends_with(LEFT_OVER));
        if shown.is_empty() {
            Ok(())
        } else {
            Err(Fault { is_loss, text: format!("{when}, {shown} (and {more} more){refusal}") })
        }
    }
}
