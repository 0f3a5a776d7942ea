//! Git's settings: those that a command gives with `-c` or the environment, its aliases, and those that it prints.

use super::open_repository;
use super::pathspecs::repository_top;
use crate::analysis::command::{ParsedCommand, run_with_sh};
use crate::analysis::fs::working_folder;
use crate::analysis::{CommandLine, Context, Process, Scope};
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

type SettingFilter = Box<dyn Fn(&Setting) -> bool>;

/// Which settings a command prints, if it prints any.
fn printed_settings(parsed: &Invocation) -> Option<SettingFilter> {
    let key = parsed.operands.first().and_then(Arg::known);
    let urls = |remote: Option<&str>| -> SettingFilter {
        let keys = format!("remote.{}.*url", remote.unwrap_or("*"));
        Box::new(move |setting| glob::stars(&keys, &setting.key) || glob::stars("url.*insteadof", &setting.key))
    };
    match parsed.names().get(1..)? {
        ["remote"] if parsed.has_any(&["-v"]) => Some(urls(None)),
        ["remote", "get-url" | "show"] => Some(urls(key.filter(|_| parsed.operands.len() == 1))),
        ["lfs", "env"] => Some(Box::new(|setting| glob::listed("remote.*url lfs.*url", &setting.key))),
        // Given no remote, it prints the URL that it takes.
        ["ls-remote"] if parsed.has_any(&["--get-url"]) || parsed.operands.is_empty() => Some(urls(None)),
        ["config"] | ["config", "list" | "get"]
            if parsed.effects.is_empty() && !parsed.has_any(&["--file", "--blob"]) =>
        {
            let scope =
                ["system", "global", "local"].into_iter().find(|scope| parsed.has_any(&[&format!("--{scope}")]));
            let by_regex = parsed.has_any(&["--get-regexp", "--regexp"]);
            let regex = key
                .filter(|_| by_regex)
                .and_then(|key| regex::RegexBuilder::new(key).case_insensitive(true).build().ok());
            // `--get-urlmatch http URL` prints a whole section.
            let by_url = parsed.has_any(&["--get-urlmatch", "--url"]);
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

pub fn record_git_settings(cx: &mut Context, cmd: &ParsedCommand) {
    record_given_settings(cx, cmd);
    record_skipped_hooks(cx, cmd);
    record_printed_credentials(cx, cmd);
    run_configured_alias(cx, cmd);
}

fn record_given_settings(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let settings = || parsed.values.iter().filter(|value| value.via == Via::Flag("git -c".into()));
    if let Some(setting) = settings().find(|value| !value.arg.known().is_some_and(is_inert)) {
        cx.recorder.effect(Effect::Code, working_folder(cx, process), line.span, setting.via.clone());
    }
    for (arg, (key, value)) in settings().filter_map(|value| Some((&value.arg, value.arg.assignment()?))) {
        let key = key.to_ascii_lowercase();
        if lists::GIT_COMMAND_KEYS.has(&key) {
            let mut code = if value.prefix().starts_with('!') { value.skip(1) } else { value.clone() };
            let mut words = &[][..];
            if key.starts_with("alias.") {
                let program = (!value.prefix().starts_with('!')).then(|| Text::from("git"));
                code = Text::join(program.iter().chain([&code, &"\"$@\"".into()]), " ");
                words = alias_words(parsed, line);
            }
            run_with_sh(cx, process, &code, arg.span, words);
        }
    }
}

/// An alias's name and all the words after it, flags included.
fn alias_words<'a>(parsed: &Invocation, line: &CommandLine<'a>) -> &'a [Arg] {
    let name = line.words.iter().position(|word| Some(word) == parsed.operands.first());
    name.and_then(|at| line.words.get(at..)).unwrap_or_default()
}

/// The value that `GIT_CONFIG_KEY_0` and `GIT_CONFIG_VALUE_0`, or a later pair, give a key.
fn environment_setting(process: &Process, key: &str) -> Option<String> {
    process.variables.iter().find_map(|(name, variable)| {
        let number = name.strip_prefix("GIT_CONFIG_KEY_")?;
        variable.first().known().filter(|own| own.eq_ignore_ascii_case(key))?;
        process.variable(&format!("GIT_CONFIG_VALUE_{number}"))?.first().known().map(String::from)
    })
}

fn record_skipped_hooks(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let moves_hooks = |value: &Text| value.prefix().to_ascii_lowercase().starts_with("core.hookspath=");
    let switched =
        process.variables.iter().any(|(name, variable)| variable.exported && lists::GIT_HOOK_SWITCHES.has(name));
    let settings = parsed.flags.iter().filter(|flag| flag.name.starts_with("git "));
    if !parsed.effects.is_empty() && (switched || settings.flat_map(|flag| &flag.value).any(moves_hooks)) {
        cx.recorder.effect(Effect::SkipHooks, working_folder(cx, process), line.span, Via::Aside);
    }
}

fn record_printed_credentials(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let Some(is_printed) = printed_settings(parsed) else { return };
    let Some(folder) = working_folder(cx, process) else { return };
    // Outside a repository the user's own settings are still printed.
    let repository = cx.disk.repository(&folder).unwrap_or_else(|| cx.disk.git.outside(&folder));
    let Some(config) = repository.config() else {
        return cx.recorder.block_allow(line.span, "git's configuration cannot be read, and may hold a credential");
    };
    let spell = |Setting { key, value, .. }: &Setting| match value {
        Some(value) if !parsed.has_any(&["--name-only"]) => format!("{key}={value}"),
        _ => key.clone(),
    };
    if config.settings.iter().any(|setting| is_printed(setting) && holds_secret(&spell(setting))) {
        cx.recorder.effect(Effect::Credentials, None, line.span, Via::Itself);
    }
}

/// `git ship` meets the rules for the `git push` that it stands for.
fn run_configured_alias(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let words = alias_words(parsed, line);
    let Some(name) = words.first().filter(|_| parsed.subcommand().is_none()) else { return };
    let Some(key) = name.known().map(|name| format!("alias.{name}")) else { return };
    let configured = || Some(open_repository(cx, process)?.config()?.get(&key)?.to_owned());
    let Some(alias) = environment_setting(process, &key).or_else(configured) else { return };
    // Git refuses an alias that leads back to itself.
    let label = format!("the alias `{}`", name.text);
    if cx.recorder.frame.inside.as_ref().is_some_and(|inside| inside.label() == label) {
        return;
    }
    let code = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from) + " \"$@\"";
    let mut process = process.clone();
    if let Some(top) = repository_top(cx, &process).filter(|_| alias.starts_with('!')) {
        process.cwd = Some(top.into());
    }

    cx.with_lenient_guess(&label, |cx| run_with_sh(cx, &process, &code.into(), line.span, words));
}
