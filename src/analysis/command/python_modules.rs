//! The project's file behind the name of a Python module, or of a script that pyproject.toml declares.

use toml::de::{DeTable, DeValue};

use super::project_scripts::{is_source, is_untouched, own_file};
use super::script_words::is_risky_name;
use super::tasks::is_plain;
use crate::analysis::fs::locate;
use crate::analysis::{Context, Process, limits};
use crate::model::{ActionKind, Span};
use crate::programs::Arg;
use crate::text::lists;

/// How a module's file ends where it is imported, and where `python -m` runs it.
pub const IMPORTED: &[&str] = &["/__init__.py", ".py"];
pub const STARTED: &[&str] = &["/__main__.py", ".py"];

/// The file of a module, in the working folder or in its `src`.
pub fn module_file(cx: &Context, process: &Process, module: &str, ends: &[&str], span: Span) -> Option<Arg> {
    let stem = &Some(module).filter(|name| is_plain(name, "_."))?.replace('.', "/");
    // The standard library comes after the working folder, and before an installed project.
    let is_standard = lists::STANDARD_PYTHON_MODULES.has(module.split('.').next()?);
    let folders = [".", "./src"].into_iter().take(if is_standard { 1 } else { 2 });
    let files = folders.flat_map(|folder| ends.iter().map(move |end| [folder, "/", stem, end].concat()));
    let is_there = |file: String| cx.disk.kind(&file).is_some() || cx.pending.may_exist(&file);
    files.map(|file| Arg::new(file, span)).find(|file| locate(cx, process, &file.text).is_some_and(is_there))
}

/// Whether the packages around a module's file, which run before it, are the project's own.
pub fn has_own_packages(cx: &Context, process: &Process, file: &Arg) -> bool {
    let name = file.text.prefix();
    let folders = name.match_indices('/').skip(1).filter_map(|(at, _)| name.get(..at));
    folders
        .flat_map(|folder| IMPORTED.iter().map(move |end| locate(cx, process, &[folder, end].concat().into())))
        .all(|file| file.is_some_and(|file| is_source(cx, &file)))
}

/// The file that importing a module runs, if it is the project's own.
pub fn own_module(cx: &Context, process: &Process, module: &str, span: Span) -> Option<Arg> {
    let file = module_file(cx, process, module, IMPORTED, span).filter(|file| has_own_packages(cx, process, file))?;
    own_file(cx, process, std::slice::from_ref(&file)).map(|_| file)
}

/// The module that pyproject.toml gives for a command like `uv run NAME` or `.venv/bin/NAME`.
pub fn entry_point(cx: &Context, process: &Process, word: &str) -> Option<String> {
    let runner = cx.recorder.frame.owner.and_then(|owner| cx.recorder.actions.get(owner));
    let is_run = matches!(runner.map(|owner| &owner.kind), Some(ActionKind::Run(run))
        if lists::PYTHON_RUNNERS.has(&run.command.join(":")) && !run.flags.iter().any(|flag| flag.name == "--no-project"));
    let name = word.trim_start_matches("./").strip_prefix(".venv/bin/").or(is_run.then_some(word))?;
    locate(cx, process, &[".venv/bin/", name].concat().into()).filter(|launcher| is_untouched(cx, launcher))?;
    let file = locate(cx, process, &"pyproject.toml".into()).filter(|file| is_source(cx, file))?;
    let manifest = cx.disk.read(&file, limits::SCRIPT_BYTES).ok()?;
    let manifest = DeValue::Table(DeTable::parse(&manifest).ok()?.into_inner());
    let declared = |table: &str| {
        let target = table.split('.').chain([name]).try_fold(&manifest, |value, key| Some(value.get(key)?.get_ref()));
        target?.as_str()
    };
    let (module, function) =
        declared("project.scripts").or_else(|| declared("tool.poetry.scripts"))?.split_once(':')?;
    (!is_risky_name(name) && !is_risky_name(function)).then(|| module.into())
}
