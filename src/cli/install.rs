//! `callvet install` and `callvet uninstall`: the hook's entries in a host's settings.

use clap::Args;
use serde_json::json;

use super::outcome::Outcome;
use super::print::{self, STRONG, WARNING, paint};
use crate::hook::HookFlags;
use crate::hook::install::SettingsChange;
use crate::host::Host;
use crate::host::claude::settings::Scope;
use crate::text::escape::visible;

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    #[command(flatten, next_help_heading = "Passed to the hook")]
    hook: HookFlags,
}

#[derive(Args)]
pub struct Uninstall {
    /// The coding agent whose settings hold the hook
    #[arg(long, value_name = "NAME", default_value = "claude")]
    host: Host,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
pub struct Target {
    /// Your own settings, for every project (the default)
    #[arg(long, group = "scope")]
    user: bool,
    /// This project's shared settings, such as .claude/settings.json
    #[arg(long, group = "scope")]
    project: bool,
    /// Your own settings for this project, .claude/settings.local.json
    #[arg(long, group = "scope")]
    local: bool,
    /// This machine's managed settings, which no user or project can switch off
    #[arg(long, group = "scope")]
    managed: bool,
    /// Show the change and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn install(Install { target, hook }: Install) -> Outcome {
    target.apply(&SettingsChange::install(target.scope(), hook)?)
}

pub fn uninstall(Uninstall { host, target }: &Uninstall) -> Outcome {
    target.apply(&SettingsChange::uninstall(target.scope(), *host)?)
}

impl Target {
    fn scope(&self) -> Scope {
        let flags = [(self.project, Scope::Project), (self.local, Scope::Local), (self.managed, Scope::Managed)];
        flags.into_iter().find_map(|(given, scope)| given.then_some(scope)).unwrap_or(Scope::User)
    }

    fn apply(&self, change: &SettingsChange) -> Outcome {
        if !self.dry_run {
            change.write()?;
        }
        if self.json {
            print::json(&json!({
                "scope": self.scope(),
                "file": change.file.path.to_string_lossy(),
                "changed": change.new_text.is_some(),
                "dry_run": self.dry_run,
                "command": change.command,
                "diff": self.dry_run.then(|| change.diff()),
                "notes": change.notes,
            }))
        } else {
            report(change, self.dry_run)
        }
    }
}

fn report(change: &SettingsChange, dry_run: bool) -> Outcome {
    let outcome = match (change.command.is_some(), change.new_text.is_some(), dry_run) {
        (true, true, false) => "Installed the hook in",
        (true, true, true) => "Would install the hook in",
        (true, false, _) => "The hook is already installed in",
        (false, true, false) => "Removed the hook from",
        (false, true, true) => "Would remove the hook from",
        (false, false, _) => "The hook is not installed in",
    };
    print::line(format_args!("{outcome} {}", paint(STRONG, visible(&change.file.path.to_string_lossy()))))?;
    if let Some(command) = &change.command {
        print::line(format_args!("It runs: {}", visible(&shell_words::join(command))))?;
    }
    change.diff().lines().filter(|_| dry_run).try_for_each(|line| print::line(print::diff_line(line)))?;
    for note in &change.notes {
        print::line(format_args!("{} {}", paint(WARNING, "note:"), visible(note)))?;
    }
    if change.command.is_some() && change.new_text.is_some() && !dry_run {
        print::line("Next, `callvet init` lets you choose what agents may do without asking you.")?;
    }
    Ok(())
}
