//! Git's settings: those that a command gives with `-c` or the environment, its aliases, and those that it prints.

use super::super::Running;
use crate::analysis::{Analyser, Frame};
use crate::git::{Config, Setting};
use crate::model::{Effect, Text, Via};
use crate::programs::{Arg, Invocation};
use crate::text::settings::holds_secret;
use crate::text::{glob, lists};

fn is_inert(setting: &str) -> bool {
    let Some((key, value)) = setting.split_once('=') else { return false };
    let mut inert = lists::GIT_INERT_SETTINGS.words().filter_map(|own| own.split_once('='));
    inert.any(|(keys, values)| glob::stars(keys, &key.to_ascii_lowercase()) && glob::stars(values, value))
}

/// Which settings a command prints, if it prints any.
fn printed_settings(found: &Invocation) -> Option<Box<dyn Fn(&Setting) -> bool>> {
    let key = found.operands.first().and_then(Arg::known);
    let urls = |remote: Option<&str>| -> Box<dyn Fn(&Setting) -> bool> {
        let keys = format!("remote.{}.*url", remote.unwrap_or("*"));
        Box::new(move |setting| glob::stars(&keys, &setting.key) || glob::stars("url.*insteadof", &setting.key))
    };
    match found.names().get(1..)? {
        ["remote"] if found.has_any(&["-v"]) => Some(urls(None)),
        ["remote", "get-url" | "show"] => Some(urls(key.filter(|_| found.operands.len() == 1))),
        ["lfs", "env"] => Some(Box::new(|setting| glob::listed("remote.*url lfs.*url", &setting.key))),
        ["ls-remote"] if found.has_any(&["--get-url"]) => Some(urls(None)),
        ["config"] | ["config", "list" | "get"]
            if found.effects.is_empty() && !found.has_any(&["--file", "--blob"]) =>
        {
            let scope = ["system", "global", "local"].into_iter().find(|scope| found.has_any(&[&format!("--{scope}")]));
            let by_regex = found.has_any(&["--get-regexp", "--regexp"]);
            let regex = key
                .filter(|_| by_regex)
                .and_then(|key| regex::RegexBuilder::new(key).case_insensitive(true).build().ok());
            // `--get-urlmatch http URL` prints a whole section.
            let by_url = found.has_any(&["--get-urlmatch", "--url"]);
            let wanted = key.filter(|_| !by_regex && !by_url).map(Config::canonical);
            Some(Box::new(move |setting| {
                scope.is_none_or(|scope| scope == setting.scope)
                    && regex.as_ref().is_none_or(|regex| regex.is_match(&setting.key))
                    && wanted.as_ref().is_none_or(|wanted| *wanted == setting.key)
            }))
        }
        _ => None,
    }
}

impl Analyser<'_> {
    pub(super) fn git_settings(&mut self, running: &Running) {
        self.given_settings(running);
        self.skipped_hooks(running);
        self.printed_credentials(running);
        self.configured_alias(running);
    }

    fn given_settings(&mut self, Running { found, state, line }: &Running) {
        let settings = || found.values.iter().filter(|value| value.via == Via::Flag("git -c".into()));
        if let Some(setting) = settings().find(|value| !value.arg.known().is_some_and(is_inert)) {
            self.effect(Effect::Code, self.locate(state, &".".into()), line.span, setting.via.clone());
        }
        for (arg, (key, value)) in settings().filter_map(|value| Some((&value.arg, value.arg.assignment()?))) {
            let key = key.to_ascii_lowercase();
            if lists::GIT_COMMAND_KEYS.has(&key) {
                let mut code = if value.prefix().starts_with('!') { value.skip(1) } else { value.clone() };
                if key.starts_with("alias.") {
                    let program = (!value.prefix().starts_with('!')).then(|| Text::from("git"));
                    let args = found.operands.iter().skip(1).map(|arg| &arg.text);
                    code = Text::join(program.iter().chain([&code]).chain(args), " ");
                }
                self.shell_code(state, &code, arg.span, &[]);
            }
        }
    }

    fn skipped_hooks(&mut self, Running { found, state, line }: &Running) {
        let moves_hooks = |value: &Text| value.prefix().to_ascii_lowercase().starts_with("core.hookspath=");
        let switched =
            state.variables.iter().any(|(name, variable)| variable.exported && lists::GIT_HOOK_SWITCHES.has(name));
        if !found.effects.is_empty()
            && (switched
                || found
                    .flags
                    .iter()
                    .filter_map(|flag| flag.value.as_ref().filter(|_| flag.name.starts_with("git ")))
                    .any(moves_hooks))
        {
            self.effect(Effect::SkipHooks, self.locate(state, &".".into()), line.span, Via::Aside);
        }
    }

    fn printed_credentials(&mut self, Running { found, state, line }: &Running) {
        let Some(is_printed) = printed_settings(found) else { return };
        let Some(folder) = self.locate(state, &".".into()) else { return };
        // Outside a repository the user's own settings are still printed.
        let repository = self.disk.repository(&folder).unwrap_or_else(|| self.disk.git.outside(&folder));
        let Some(config) = repository.config() else {
            return self.doubt(line.span, "git's configuration cannot be read, and may hold a credential");
        };
        let spell = |Setting { key, value, .. }: &Setting| match value {
            Some(value) if !found.has_any(&["--name-only"]) => format!("{key}={value}"),
            _ => key.clone(),
        };
        if config.settings.iter().any(|setting| is_printed(setting) && holds_secret(&spell(setting))) {
            self.effect(Effect::Credentials, None, line.span, Via::Itself);
        }
    }

    /// `git ship` meets the rules for the `git push` that it stands for.
    fn configured_alias(&mut self, Running { found, state, line }: &Running) {
        let Some((name, args)) = found.operands.split_first().filter(|_| found.subcommand().is_none()) else { return };
        let key = |name| format!("alias.{name}");
        let alias = |name| Some(self.repository(state)?.config()?.get(&key(name))?.to_owned());
        let Some(alias) = name.known().and_then(alias) else { return };
        // Git refuses an alias that leads back to itself.
        let label = format!("the alias `{}`", name.text);
        if self.frame.inside.as_ref().is_some_and(|inside| inside.label() == label) {
            return;
        }
        let code = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from) + " \"$@\"";
        let mut state = state.clone();
        if let Some(top) = self.top(&state).filter(|_| alias.starts_with('!')) {
            state.cwd = Some(top.into());
        }
        let words: Vec<_> = [name].into_iter().chain(args).cloned().collect();
        let enter = |frame: &mut Frame| {
            frame.suppose(&label);
            frame.lenient = true;
        };
        self.framed(enter, |this| this.shell_code(&state, &code.into(), line.span, &words));
    }
}
