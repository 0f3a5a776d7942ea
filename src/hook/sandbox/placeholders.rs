//! Keeping `git add -A` working in the sandbox.
//!
//! On Linux a hidden file, and a missing one that may not be made, appear there as device files, which git refuses to
//! add. Git is told to ignore them only while a call may run it, since later on they may be real files to commit.

use std::collections::BTreeSet;
use std::fs;

use super::excludes::Block;
use super::{is_set_up, read_record};
use crate::analysis::BudgetedDisk;
use crate::hook::response::Response;
use crate::host::claude::end;
use crate::host::claude::sandbox::{DENY_READ, DENY_WRITE, ENABLED, LOCAL_SETTINGS, RECORD_FILE};
use crate::host::hooks_file::Settings;
use crate::host::{Event, Host, Request, claude};
use crate::model::{ActionKind, Context, Effect, Error, FileKind, Verdict, path};
use crate::state::{EditableFile, RealDisk, private, requests};
use crate::text::{escape, lists};

const STALE: &str = "sandbox.stale";
const STAGING: [&str; 4] = ["add", "commit", "stage", "stash"];
const PURPOSE: &str = "what git cannot add there, until these calls end";
/// Starts a line with a call's time, session and id.
const CALL: &str = "# call ";
/// A call whose end was not reported is taken to be over after this.
const LONGEST_CALL_SECONDS: u64 = 30 * 60;

/// Where the list cannot be written, `git add -A` fails, and git says why.
pub(in crate::hook) fn before_call(request: &Request, response: &mut Response) {
    let actions = || response.evaluation.findings.iter().map(|finding| &finding.action.kind);
    let runs =
        || response.evaluation.findings.iter().filter_map(|finding| Some(&finding.action.kind.as_run()?.command));
    let git = || runs().filter(|command| command.first().is_some_and(|program| program == "git"));
    let is_confined =
        (request.host, request.event) == (Host::Claude, Event::ToolCall) && !request.call.leaves_sandbox();
    // A build may run git too. What goes to the background is more likely a server, and its end is never reported.
    let is_code =
        |kind: &ActionKind| matches!(kind, ActionKind::Effect { effect, .. } if effect.is(Effect::ProjectCode));
    let may_run_git = git().next().is_some() || (actions().any(is_code) && !end::runs_in_background(&request.call));
    let goes_ahead = is_confined && response.verdict <= Verdict::Ask && may_run_git;
    let Some(block) = goes_ahead.then(session_block).flatten() else { return };
    let Ok(patterns) = patterns(&block) else { return };
    let stages = git().any(|command| command.get(1).is_some_and(|verb| STAGING.contains(&verb.as_str())));
    if let Some(folder) = stages.then(|| emptied_folder(&block)).flatten() {
        let what = format!("git tracks files in {}, which the sandbox shows as empty", escape::visible(&folder));
        let remedy = "Ask the user to run `callvet sandbox` again";
        response.reason =
            Some(format!("callvet: {what}, so this could record them as deleted (rule {STALE}). {remedy}."));
        (response.verdict, response.rule) = (Verdict::Deny, Some(STALE));
        return;
    }
    let name = call_name(&request.ids.session, request.ids.call.as_deref());
    let own = format!("{CALL}{} {name}", requests::now());
    let _ = edit(&block, |lines| [running(&lines, &name), vec![own], patterns].concat());
}

/// A folder that `callvet sandbox` hid whole, in which git has come to track files since.
fn emptied_folder(block: &Block) -> Option<String> {
    let record = read_record(&EditableFile::read(path::join(&block.project, RECORD_FILE).into()).ok()?).ok()?;
    let disk = BudgetedDisk::new(&RealDisk);
    let repository = disk.repository(&block.project)?;
    let is_tracked = |folder: &str| repository.relative(folder).and_then(|name| repository.is_tracked(name));
    let mut folders = record.entries(DENY_READ).filter(|entry| disk.kind(entry) == Some(FileKind::Folder));
    folders.find(|folder| is_tracked(folder) == Some(true)).cloned()
}

/// Without a `call`, all of the session's calls have ended.
pub fn after_call(session: &str, call: Option<&str>) {
    let Some(block) = session_block() else { return };
    let _ = edit(&block, |lines| {
        let calls = running(&lines, &call_name(session, call));
        let patterns = lines.into_iter().filter(|line| !calls.is_empty() && !line.starts_with(CALL)).map(String::from);
        calls.iter().cloned().chain(patterns).collect()
    });
}

pub fn remove(project: &str) -> Result<(), Error> {
    Block::new(project, PURPOSE).iter().try_for_each(|block| edit(block, |_| Vec::new()))
}

fn session_block() -> Option<Block> {
    Block::new(&claude::project_folder().filter(|project| cfg!(target_os = "linux") && is_set_up(project))?, PURPOSE)
}

fn edit(block: &Block, change: impl FnOnce(Vec<&str>) -> Vec<String>) -> Result<(), Error> {
    let folder = &block.layout.common;
    let _lock = private::lock(folder.as_ref()).context(format_args!("cannot lock {folder}"))?;
    block.edit(change)?.write()
}

/// The name of a session alone is the start of the names of its calls.
fn call_name(session: &str, call: Option<&str>) -> String {
    [session].into_iter().chain(call).map(|id| private::file_name(id) + "/").collect()
}

/// The lines of the calls that may still run, but for those that `ended` names.
fn running(lines: &[&str], ended: &str) -> Vec<String> {
    let runs = |line: &str| {
        let (time, name) = line.strip_prefix(CALL)?.split_once(' ')?;
        Some(!name.starts_with(ended) && requests::now().abs_diff(time.parse().ok()?) < LONGEST_CALL_SECONDS)
    };
    lines.iter().filter(|line| runs(line) == Some(true)).map(ToString::to_string).collect()
}

fn patterns(block: &Block) -> Result<Vec<String>, Error> {
    let in_project = |name: &str| path::normalize(&path::join(&block.project, name));
    let settings = Settings::parse(&EditableFile::read(in_project(LOCAL_SETTINGS).into())?.text)?;
    if settings.value(ENABLED) != Some(true.into()) {
        return Err(Error::new("the sandbox is switched off"));
    }
    let listed = |key| settings.strings(key).into_iter().map(|entry| in_project(&entry));
    let hidden = listed(DENY_READ).filter(|file| fs::metadata(file).is_ok_and(|it| it.is_file()));
    // While another command runs, its device files are mounted on empty ones.
    let is_missing = |file: &String| fs::symlink_metadata(file).ok().is_none_or(|it| it.is_file() && it.len() == 0);
    let protected = listed(DENY_WRITE).chain(lists::SANDBOX_PLACEHOLDERS.words().map(in_project));
    let files: BTreeSet<_> = hidden.chain(protected.filter(is_missing)).collect();
    Ok(files.iter().filter_map(|file| block.pattern(file)).collect())
}
