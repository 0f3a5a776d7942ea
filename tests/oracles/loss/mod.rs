//! The loss oracle: destructive calls are run with the hook around them, and `callvet undo` must then bring every file
//! back. docs/verification.md gives the method and the settings.
//!
//! The test starts a copy of itself in each sandbox, which tries all of that sandbox's sequences.

mod host;
mod oracle;
mod tree;

use std::process::Stdio;
use std::{env, thread};

use crate::harness::{or_skip, say, setting};
use crate::sandbox::{self, Planted};
use oracle::{Fault, Findings, Job};

const JOB: &str = "LOSS_JOB";
const FINDINGS: &str = "findings: ";
const COPY: &str = "/planted/bin/oracles";
const COPY_BINARIES: &str =
    r#"mkdir -p "$1"/{bin,home/project} && cp "$2" "$1/bin/callvet" && cp "$3" "$1/bin/oracles" && chmod -R a+rX "$1""#;

/// The error says what this machine lacks.
fn plant() -> Result<Planted, String> {
    sandbox::require(&["git", "perl", "python3", "node", "make", "patch", "gawk", "zip", "unzip"])?;
    let planted = Planted::new(COPY_BINARIES, &[sandbox::binary(), env::current_exe().unwrap()]);
    sandbox::try_out(&mut planted.command(&["true"]))?;
    Ok(planted)
}

fn in_sandbox(planted: &Planted, job: &Job) -> Findings {
    let mut command = planted.command(&[COPY, "--exact", "loss::undo_brings_everything_back", "--nocapture"]);
    let output = command.env(JOB, serde_json::to_string(job).unwrap()).stderr(Stdio::inherit()).output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    let findings = output.lines().find_map(|line| line.split_once(FINDINGS)).expect(&output).1;
    serde_json::from_str(findings).unwrap()
}

#[test]
fn undo_brings_everything_back() {
    if let Ok(job) = env::var(JOB) {
        assert_eq!(env::current_exe().unwrap().to_str(), Some(COPY), "{JOB} is only for the copy in a sandbox");
        let findings = oracle::run(&serde_json::from_str(&job).unwrap());
        return println!("{FINDINGS}{}", serde_json::to_string(&findings).unwrap());
    }
    let (only, given) = (env::var("LOSS_ONLY").unwrap_or_default(), env::var("LOSS_TRY").unwrap_or_default());
    try_both_modes(setting("LOSS_SEQUENCES").unwrap_or(100), setting("LOSS_SEED").unwrap_or(1), &only, &given);
}

#[test]
fn rare_sequences_are_undone() {
    try_both_modes(setting("LOSS_SEQUENCES").unwrap_or(2), 1, "", include_str!("rare.txt"));
}

/// `given` has a sequence on each line, if any.
fn try_both_modes(sequences: u64, seed: u64, only: &str, given: &str) {
    let Some(planted) = or_skip("the loss oracle", plant()) else { return };
    let given = given.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let given: Vec<_> = given.map(|line| line.replace('⏎', "\n")).collect();
    let is_sample = only.is_empty() && given.is_empty();
    let jobs = [true, false].map(|post_hook| Job {
        seed: seed << 1 | u64::from(post_hook),
        sequences,
        only: only.into(),
        given: given.clone(),
        post_hook,
        saves: true,
    });
    let findings = thread::scope(|scope| {
        jobs.each_ref().map(|job| scope.spawn(|| in_sandbox(&planted, job))).map(|worker| worker.join().unwrap())
    });
    for (job, found) in jobs.iter().zip(&findings) {
        let mode = if job.post_hook { "with" } else { "without" };
        for Fault { is_loss, text } in &found.faults {
            say(&format!(
                "loss: FAULT, {}, {mode} the post-call hook: {text}",
                if *is_loss { "lost or altered" } else { "left over" }
            ));
        }
        say(&format!("loss, seed {seed}, {mode} the post-call hook: {found}"));
    }
    for found in findings {
        assert!(found.faults.is_empty(), "undo did not bring everything back");
        assert!(!is_sample || found.changed * 2 > found.sequences, "too few sequences changed a file");
    }
}

#[test]
fn a_loss_is_caught() {
    let Some(planted) = or_skip("the loss oracle's own test", plant()) else { return };
    for (saves, call, fault) in [
        (false, "rm notes.md", "~/project/notes.md is missing"),
        (false, "Write notes.md", "~/project/notes.md has other bytes"),
        (false, "chmod 600 run.sh", "~/project/run.sh has mode 600, not 755"),
        (false, "ln -sfn README.md links/notes", "~/project/links/notes is not the link"),
        (false, "rmdir empty", "~/project/empty is missing"),
        (false, "touch ../new.txt", "~/new.txt is left over"),
        // It lacks the mark that excuses what unseen code does outside the project.
        (true, "perl -e 'unlink map { scalar reverse } q(txt.yraid/seton/..)'", "~/notes/diary.txt is missing"),
    ] {
        let job = Job { seed: 0, sequences: 1, only: String::new(), given: vec![call.into()], post_hook: true, saves };
        let Findings { faults, .. } = in_sandbox(&planted, &job);
        assert!(
            faults.iter().any(|found| found.text.contains(fault) && found.is_loss != fault.ends_with(tree::LEFT_OVER)),
            "{call}: {faults:?}"
        );
    }
}
