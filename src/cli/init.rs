//! `callvet init`: writes a short commented policy, or adds presets to the one that is there.

use std::collections::BTreeSet;
use std::fs;

use anstyle::Style;
use serde_json::json;

use super::explain::layout::Layout;
use super::outcome::{Error, Outcome};
use super::print::{self, FAINT, STRONG, count, paint};
use super::{environment, question};
use crate::authoring::presets;
use crate::authoring::suggest::Sample;
use crate::format::did_you_mean;
use crate::model::path;
use crate::policy::{Layer, Presets};
use crate::state::{self, PROJECT_POLICY};
use crate::text::escape::visible;
use crate::text::lists::OFFERED_PRESETS;

#[derive(clap::Args)]
pub struct Arguments {
    /// Extend these presets and packs, like dev,push, and ask nothing. A policy that exists keeps all that it has
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = preset)]
    preset: Vec<&'static str>,
    /// Write this project's .claude/callvet.toml, not your own policy
    #[arg(long)]
    project: bool,
    /// Show what each preset would have allowed of your past calls, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

/// The command line that adds presets to the user's policy.
pub fn command(presets: &[&str]) -> String {
    format!("callvet init --preset {}", presets.join(","))
}

fn preset(name: &str) -> Result<&'static str, String> {
    let all = || format!("use one of {}", Vec::from_iter(Presets::names()).join(", "));
    Presets::names().find(|own| *own == name).ok_or_else(|| did_you_mean(name, Presets::names()).unwrap_or_else(all))
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { preset: named, dry_run, json, .. } = arguments;
    let machine = environment::machine()?;
    let project = arguments.project.then(environment::current_project).transpose()?;
    let file = project.as_ref().map_or_else(|| machine.user_policy(), |project| path::join(project, PROJECT_POLICY));
    let asks = named.is_empty() && !json && !dry_run && question::is_possible();
    let exists = fs::symlink_metadata(&file).is_ok();
    if exists && named.is_empty() && !asks && !dry_run {
        let help = "edit it, or add presets to it, as with `callvet init --preset dev`";
        return Err(Error::with_help(format_args!("{file} already exists"), help));
    }
    let managed = state::load(&machine, &machine.home, None).managed.filter(|_| project.is_none()).unwrap_or_default();
    let mut implied: Vec<_> = managed.defaults.iter().map(String::as_str).collect();
    implied.extend(implied.is_empty().then_some("default"));
    let mut layer = if exists { loaded(&file)? } else { Layer::default() };
    implied.iter().filter(|_| !exists).filter_map(|name| Layer::preset(name)).for_each(|preset| layer.merge(preset));
    let history = Sample::of_transcripts(&machine, project.as_deref());
    let (mut chosen, shares) = match history {
        _ if asks => (ask(&layer, history, &Layout::new(&machine.home))?, None),
        history => (named.clone(), history.map(|history| Shares::new(&layer, history))),
    };
    let mut seen = BTreeSet::new();
    chosen.retain(|name| seen.insert(*name) && !(exists && presets::has(&layer, name)));

    let is_as_wanted = exists && chosen.is_empty();
    let changed = !dry_run && !is_as_wanted;
    if changed {
        presets::write(&machine, &file, exists, project.as_deref(), &implied, &chosen)?;
    }
    if *json {
        return print::json(&json!({ "file": file, "presets": chosen, "changed": changed, "history": shares }));
    }
    let (file, names) = (visible(&file), chosen.join(", "));
    print::line(match (changed, exists, names.is_empty()) {
        (false, ..) => format!("Nothing changed in {file}"),
        (true, true, _) => format!("Added {names} to `extends` in {file}"),
        (true, false, true) => format!("Wrote {file}"),
        (true, false, false) => format!("Wrote {file}, with {names}"),
    })?;
    if changed && project.is_some() && chosen.is_empty() {
        print::line("Until you run `callvet trust`, it can only make verdicts stricter. So can each later edit.")?;
    }
    if asks {
        print::line("After any prompt that is left, `callvet allow` adds a rule for that call.")?;
    }
    shares.map_or(Ok(()), |shares| shares.print())
}

fn loaded(file: &str) -> Outcome<Layer> {
    let (layer, _, problems) = state::load_file(file);
    let broken = |problem| Error::with_help(format_args!("the policy does not load: {problem}"), "run `callvet check`");
    problems.first().map_or(Ok(layer), |problem| Err(broken(problem)))
}

/// Asks about each offered preset that `layer` lacks, and gives those that the person wants.
fn ask(layer: &Layer, mut history: Option<Sample>, layout: &Layout) -> Outcome<Vec<&'static str>> {
    let paragraph = |text: &str, style| print::line(layout.wrap(text, style, 0).join("\n"));
    let missing = presets::missing(layer);
    if missing.is_empty() {
        print::line("The policy has every preset that spares prompts.")?;
        return Ok(missing);
    }
    let mut opening = "What may agents do without asking you? No answer lifts a rule that stops harm.".to_owned();
    opening.extend(history.as_ref().map(|history| {
        format!(" Of your last {}, callvet allows {} as it is.", count(history.read, "call"), percent(history.share()))
    }));
    paragraph(&opening, Style::new())?;
    let mut chosen = Vec::new();
    for (name, allows) in OFFERED_PRESETS.into_iter().filter(|(name, _)| missing.contains(name)) {
        print::line("")?;
        paragraph(&format!("{name}: {allows}."), Style::new())?;
        let widened = history.as_ref().map(|history| history.with_preset(name).0);
        if let Some((before, after)) = history.as_ref().zip(widened.as_ref()) {
            let (before, after) = (percent(before.share()), percent(after.share()));
            paragraph(
                &format!("With it, {after} of those calls would have been allowed. Without it, {before}."),
                FAINT,
            )?;
        }
        if question::confirm(&format!("Add {name}?"), false)? {
            chosen.push(name);
            history = widened;
        }
    }
    print::line("")?;
    Ok(chosen)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// The share of past calls that the policy allowed before this command, and with each further preset added in turn.
#[derive(serde::Serialize)]
struct Shares {
    calls: u64,
    allowed: f64,
    with: serde_json::Map<String, serde_json::Value>,
}

impl Shares {
    fn new(layer: &Layer, mut history: Sample) -> Self {
        let mut shares = Self { calls: history.read, allowed: history.share(), with: serde_json::Map::new() };
        for name in presets::missing(layer) {
            history = history.with_preset(name).0;
            shares.with.insert(name.into(), history.share().into());
        }
        shares
    }

    fn print(&self) -> Outcome {
        let heading = format!("Allowed, of your last {}", count(self.calls, "call"));
        print::line(format_args!("\n{}", paint(STRONG, heading)))?;
        print::line(format_args!("  {:>6}  before", percent(self.allowed)))?;
        self.with.iter().enumerate().try_for_each(|(index, (name, share))| {
            let (share, word) = (percent(share.as_f64().unwrap_or_default()), if index == 0 { "with" } else { "and" });
            print::line(format_args!("  {share:>6}  {word} {name}"))
        })
    }
}
