//! GNU parallel: its template, filled in with each combination of its arguments, is shell code.

use super::xargs::xargs_items;
use crate::analysis::command::{ParsedCommand, run_child, run_with_sh};
use crate::analysis::fs::record_file;
use crate::analysis::{Context, limits};
use crate::model::{Access, Effect, Span, Text, Via, path};
use crate::programs::{Arg, Invocation};
use crate::text::lists;

/// The command with its replacement strings. `None` if a part of it is not known.
fn template(parsed: &Invocation, words: &[Arg]) -> Option<String> {
    let words: Vec<_> = words.iter().map(Arg::known).collect::<Option<_>>()?;
    // Quoting changes nothing in words that hold no shell syntax.
    let is_plain = |word: &&str| word.chars().all(|letter| letter.is_alphanumeric() || "-_=./{}%".contains(letter));
    let template = (!parsed.has_any(&["--quote"]) || words.iter().all(is_plain)).then(|| words.join(" "))?;
    match parsed.value_of("-I").map(Text::known) {
        None | Some(Some("{}")) => Some(template),
        Some(own) => Some(template.replace(own.filter(|own| !own.is_empty() && !template.contains('{'))?, "{}")),
    }
}

/// Each way to take one argument from each source, unless there are too many.
fn combinations<'a>(sources: &[&'a [Arg]]) -> Option<Vec<Vec<&'a Arg>>> {
    const MAX_SOURCES: usize = 16;
    (sources.len() <= MAX_SOURCES).then_some(sources)?.iter().try_fold(vec![Vec::new()], |jobs, source| {
        let longer = jobs.iter().flat_map(|job| source.iter().map(move |arg| [job.as_slice(), &[arg]].concat()));
        (jobs.len() * source.len() <= limits::GLOB_MATCHES).then(|| longer.collect())
    })
}

/// What `{}`, `{.}`, `{/}`, `{//}` or `{/.}` makes of an argument.
fn part<'a>(value: &'a str, kind: &str) -> Option<&'a str> {
    let stem =
        |name: &'a str| name.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(name, |(stem, _)| stem);
    match kind {
        "" => Some(value),
        "." => Some(stem(value)),
        "/" => Some(path::base_name(value)),
        "/." => Some(stem(path::base_name(value))),
        "//" => Some(value.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })),
        _ => None,
    }
}

/// One job's shell code, in which an argument that is not known is `"$1"` and so on. `None` if it cannot be told.
fn job_code(template: &str, job: &[&Arg]) -> Option<String> {
    let template = if template.contains('{') { template.to_owned() } else { format!("{template} {{}}") };
    // With a replacement string in the first word, the arguments are code and are not quoted.
    let is_code = template.split_whitespace().next()?.split('=').next()?.contains('{');
    let word = |index: usize, kind: &str| match job.get(index)?.known() {
        Some(value) if is_code => part(value, kind).map(String::from),
        Some(value) => part(value, kind).map(|value| format!("'{}'", value.replace('\'', r#"'"'"'"#))),
        None if is_code || !kind.is_empty() || template.contains(['\'', '"', '\\']) => None,
        None => Some(format!("\"${{{}}}\"", index + 1)),
    };
    let mut pieces = template.split('{');
    let mut code = pieces.next()?.to_owned();
    for piece in pieces {
        let (field, after) = piece.split_once('}')?;
        let (number, kind) = field.split_at(field.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(field.len()));
        let filled = match number.parse::<usize>() {
            Ok(number) => word(number.checked_sub(1)?, kind)?,
            Err(_) if matches!(kind, "#" | "%") => "1".into(),
            Err(_) => (0..job.len()).map(|index| word(index, kind)).collect::<Option<Vec<_>>>()?.join(" "),
        };
        code.extend([filled.as_str(), after]);
    }
    Some(code)
}

pub fn run_parallel(cx: &mut Context, cmd: &ParsedCommand, words: &[Arg]) {
    let ParsedCommand { process, line, .. } = cmd;
    let Some(jobs) = parallel_jobs(cx, cmd, words) else {
        cx.recorder.unknown_effect(Effect::UnknownProgram, line.span);
        run_child(cx, process, words);
        return;
    };
    for (code, arguments) in jobs {
        run_with_sh(cx, process, &code.into(), line.span, &arguments);
    }
}

/// Each job's code with its `$0`, `$1` and so on.
fn parallel_jobs(cx: &mut Context, cmd: &ParsedCommand, words: &[Arg]) -> Option<Vec<(String, Vec<Arg>)>> {
    let ParsedCommand { parsed, process, line } = cmd;
    let files_start = words.iter().position(|word| word.text.is("::::") || word.text.is("::::+"));
    let (words, files) = words.split_at(files_start.unwrap_or(words.len()));
    let is_followed = parsed.has_only(&lists::PARALLEL_PLAIN_FLAGS.words().collect::<Vec<_>>());
    if !is_followed || files.iter().skip(1).any(|word| word.text.prefix().starts_with(":::")) {
        return None;
    }
    for file in files.iter().skip(1) {
        record_file(cx, process, file, Access::Read, &Via::Itself);
    }
    let mut groups = words.split(|word| word.text.is(":::") || word.text.is(":::+"));
    let template = template(parsed, groups.next()?)?;
    let unknown = [Arg::unknown(line.span)];
    let mut sources: Vec<_> = parsed.uses("--arg-file").map(|_| unknown.as_slice()).chain(groups).collect();
    sources.extend(files.iter().skip(1).map(|_| unknown.as_slice()));
    let lines = if sources.is_empty() { xargs_items(cx, cmd, true) } else { Vec::new() };
    if sources.is_empty() {
        sources.push(&lines);
    }
    let mut jobs = combinations(&sources)?;
    // These put several arguments in one command.
    if parsed.has_any(&["-n", "-N", "-L", "-X", "-m"]) {
        jobs.push(sources.iter().copied().flatten().collect());
    }
    // Each replacement string can take a copy of every argument.
    let fields = template.matches('{').count() + 1;
    let cost = |job: &Vec<&Arg>| template.len() + fields * job.iter().map(|arg| arg.text.size()).sum::<usize>();
    let with_code = |job: Vec<&Arg>| {
        let code = job_code(&template, &job)?;
        let arguments = job.into_iter().map(|arg| Arg::new(arg.text.clone(), arg.span));
        Some((code, [Arg::new("sh", Span::default())].into_iter().chain(arguments).collect()))
    };
    cx.recorder.spend(jobs.iter().map(cost).sum()).then(|| jobs.into_iter().map(with_code).collect())?
}
