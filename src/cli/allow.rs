//! `callvet allow`: shows the rules that would have spared a prompt, and adds them.

use serde_json::{Value, json};

use super::explain::layout::Layout;
use super::outcome::{Error, Outcome};
use super::print::{self, FAINT, HELP, STRONG, WARNING, paint};
use super::{environment, init, question};
use crate::hook::approval::allow::{Choice, Choices, Prompt, Scope, find_call, recent_calls};
use crate::host::history::Entry;
use crate::model::Verdict;
use crate::state::log::recent::RecentCall;
use crate::text::escape::visible;

const LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The call's id, from --list [default: this project's latest call that prompted]
    id: Option<String>,
    /// Allow it for the rest of its session only
    #[arg(long, conflicts_with = "everywhere")]
    session: bool,
    /// Allow it in every project
    #[arg(long)]
    everywhere: bool,
    /// Allow calls like it too, such as the same subcommand with other arguments
    #[arg(long)]
    similar: bool,
    /// Add the rule even if it overrides a built-in question or runs code that cannot be seen
    #[arg(long)]
    force: bool,
    /// Do not ask before adding it
    #[arg(long, short)]
    yes: bool,
    /// Show the rule and write nothing
    #[arg(long)]
    dry_run: bool,
    /// List this project's latest calls that were not allowed, with their ids
    #[arg(long, conflicts_with_all = ["id", "session", "everywhere", "similar", "force", "yes", "dry_run"])]
    list: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (machine, project) = (environment::machine()?, environment::current_project()?);
    if arguments.list {
        return list(&recent_calls(&machine, Some(&project))?, arguments.json);
    }
    let recent = find_call(&machine, &project, arguments.id.as_deref())?;
    let prompt = Prompt::new(&machine, &recent, arguments.scope())?;
    let page = Page { arguments, recent: &recent, caveat: prompt.caveat(), layout: Layout::new(&machine.home) };
    page.say(heading(&recent))?;
    let Some(choices) = prompt.choices()? else {
        page.paragraph(match recent.entry.verdict {
            Verdict::Allow => "callvet allowed this call. The prompt came from the agent's own rules.",
            _ => "The policy allows this call as things are now, so there is nothing to add.",
        })?;
        page.caveat.iter().try_for_each(|caveat| page.warn(caveat))?;
        return page.report(None, &[], false);
    };
    let chosen = if arguments.asks() { page.ask(&choices)? } else { Some(page.show_only(&choices)?) };
    let added = chosen.filter(|_| !arguments.dry_run);
    if let Some(choice) = added {
        prompt.add(choice)?;
    }
    page.say(if added.is_some() { "\nAdded. It counts from the next call on." } else { "\nNothing changed." })?;
    page.report(chosen, &choices.presets, added.is_some())
}

impl Arguments {
    fn scope(&self) -> Scope {
        match (self.session, self.everywhere) {
            (true, _) => Scope::Session,
            (_, true) => Scope::Everywhere,
            _ => Scope::Project,
        }
    }

    fn asks(&self) -> bool {
        !self.yes && !self.json && !self.dry_run && question::is_possible()
    }
}

/// What is printed about one call. With `--json` that is only the report.
struct Page<'a> {
    arguments: &'a Arguments,
    recent: &'a RecentCall,
    caveat: Option<String>,
    layout: Layout<'a>,
}

impl Page<'_> {
    fn say(&self, text: impl std::fmt::Display) -> Outcome {
        if self.arguments.json { Ok(()) } else { print::line(text) }
    }

    fn paragraph(&self, text: &str) -> Outcome {
        self.say(format_args!("\n{}", self.layout.paragraph(text, Default::default(), 0).join("\n")))
    }

    /// The choice that the flags name.
    fn wanted<'c>(&self, choices: &'c Choices) -> Outcome<&'c Choice> {
        let Choices { exact, similar, presets } = choices;
        let why = match (self.arguments.similar, exact, similar) {
            (false, Ok(choice), _) | (true, _, Some(choice)) => return Ok(choice),
            (true, Ok(_), None) => {
                return Err(Error::with_help("no wider rule is fit for this call", "leave out --similar"));
            }
            (_, Err(why), _) => why,
        };
        let help = match (presets.as_slice(), similar) {
            ([_, ..], _) => format!("`{}` allows it, and other calls of its kind", init::command(presets)),
            ([], Some(_)) => "`callvet allow --similar` offers a wider rule that covers it".into(),
            ([], None) => {
                "nothing changed; `callvet --explain` shows what a command does, for a rule of your own".into()
            }
        };
        Err(Error::with_help(format_args!("no rule is added for this call: {why}"), help))
    }

    fn show_only<'c>(&self, choices: &'c Choices) -> Outcome<&'c Choice> {
        let (Arguments { similar, force, dry_run, .. }, choice) = (self.arguments, self.wanted(choices)?);
        self.show("", choice, *similar)?;
        if !similar && choices.similar.is_some() {
            self.paragraph("With --similar, a wider rule would allow calls like it too.")?;
        }
        self.show_presets(choices)?;
        match choice.warnings.iter().find(|warning| warning.needs_force && !force && !dry_run) {
            Some(warning) => Err(Error::with_help(
                format_args!("the rule was not added. {}", warning.message),
                "if you want it all the same, run this again with --force",
            )),
            None => Ok(choice),
        }
    }

    /// `None` if the person wants no rule.
    fn ask<'c>(&self, choices: &'c Choices) -> Outcome<Option<&'c Choice>> {
        let is_default = |choice: &Choice| self.arguments.force || !choice.warnings.iter().any(|it| it.needs_force);
        let (choice, similar) = match (&choices.exact, &choices.similar) {
            (Ok(exact), Some(similar)) if !self.arguments.similar => {
                self.show("1. ", exact, false)?;
                self.show("2. ", similar, true)?;
                self.show_presets(choices)?;
                self.say("")?;
                let answer =
                    question::choose("Add which?", &["1", "2", "none"], if is_default(exact) { "1" } else { "none" })?;
                return Ok([("1", exact), ("2", similar)].into_iter().find(|(it, _)| *it == answer).map(|(_, it)| it));
            }
            (Err(why), Some(similar)) => {
                self.paragraph(&format!("No rule fits this call alone: {why}."))?;
                (similar, true)
            }
            _ => (self.wanted(choices)?, self.arguments.similar),
        };
        self.show("", choice, similar)?;
        self.show_presets(choices)?;
        self.say("")?;
        Ok(question::confirm("Add it?", is_default(choice) && similar == self.arguments.similar)?.then_some(choice))
    }

    fn show(&self, number: &str, Choice { addition, warnings }: &Choice, similar: bool) -> Outcome {
        let calls = if similar { "calls like this one" } else { "this call" };
        let scope = match self.arguments.scope() {
            Scope::Session => "for the rest of its session".into(),
            Scope::Project => format!("in {}, add to {}", self.recent.entry.project, addition.shown.file),
            Scope::Everywhere => format!("in every project, add to {}", addition.shown.file),
        };
        self.paragraph(&format!("{number}To allow {calls} {scope}:"))?;
        for line in addition.shown.rules.lines() {
            self.say(if line.is_empty() { String::new() } else { format!("  {}", paint(HELP, visible(line))) })?;
        }
        warnings.iter().map(|warning| &warning.message).chain(&self.caveat).try_for_each(|warning| self.warn(warning))
    }

    fn warn(&self, warning: &str) -> Outcome {
        let lines = self.layout.paragraph(warning, Default::default(), "warning: ".len());
        self.say(format_args!("{} {}", paint(WARNING, "warning:"), lines.join("\n         ")))
    }

    fn show_presets(&self, Choices { presets, .. }: &Choices) -> Outcome {
        if presets.is_empty() {
            return Ok(());
        }
        self.paragraph(&format!("Or allow all calls of its kind, in every project: {}", init::command(presets)))
    }

    fn report(&self, choice: Option<&Choice>, presets: &[&str], changed: bool) -> Outcome {
        if !self.arguments.json {
            return Ok(());
        }
        let shown = choice.map(|choice| &choice.addition.shown);
        print::json(&json!({
            "call": listing(self.recent),
            "scope": self.arguments.scope(),
            "file": shown.map(|shown| &shown.file),
            "rules": shown.map(|shown| &shown.rules),
            "warnings": choice.map_or(&[][..], |choice| &choice.warnings),
            "caveat": self.caveat,
            "presets": presets,
            "changed": changed,
        }))
    }
}

fn list(calls: &[RecentCall], json: bool) -> Outcome {
    if calls.is_empty() && !json {
        print::note("no call has prompted lately in this project");
    }
    let show = |call| if json { print::json(&listing(call)) } else { print::line(heading(call)) };
    calls.iter().take(LISTED).try_for_each(show)
}

fn heading(recent: &RecentCall) -> String {
    let (id, verdict) = (paint(STRONG, recent.id()), print::verdict(recent.entry.verdict));
    let age = print::ago(recent.seconds());
    format!("{id}  {verdict:5}  {}  {}", recent.call().one_line(), paint(FAINT, format_args!("({age})")))
}

fn listing(recent: &RecentCall) -> Value {
    let RecentCall { entry: Entry { time, verdict, tool, input, cwd, project, .. }, session, .. } = recent;
    json!({
        "id": recent.id(), "time": time, "verdict": verdict, "tool": tool, "input": input, "cwd": cwd,
        "session": session, "project": project,
    })
}
