//! Uses of a file like `.env` that show no value, such as `source .env`, and the later commands that would.

use super::conditions::is_literal;
use super::variables::{export_variable, set_variable};
use crate::analysis::bash::Bash;
use crate::analysis::bash::flow::Flow;
use crate::analysis::bash::state::State;
use crate::analysis::command::{
    block_allow_if_missing, dotenv_text, is_live_variable, lists_names, prints_assignments,
};
use crate::analysis::fs::{PathAccess, locate, record_path};
use crate::analysis::{CommandLine, Input, Process};
use crate::languages::dotenv::{self, Assignment};
use crate::model::{Access, Action, ActionKind, Effect, External, Hole, PathUse, Span, Text, Via, path};
use crate::programs::Arg;
use crate::shell::tree::{Command, Descriptor, Form, Item, Part, Redirect, Target, Word};
use crate::text::lists;

/// Loads a file of plain assignments, whose values count as unknown. `None` for any other file.
pub fn source_dotenv(bash: &mut Bash, file: &Arg, before: &State) -> Option<Flow> {
    let text = dotenv_text(bash.cx, before, file)?;
    let assignments = load_assignments(bash, before, file, &text, before.allexport)?;
    record_path(bash.cx, before, file, &PathAccess { masked: true, ..PathAccess::file(Access::Read, Via::Itself) });
    // These are the only assignments under `set -a` whose export is followed.
    let mut state = State { allexport: false, ..before.clone() };
    for own in assignments {
        let assign = if own.exported || before.allexport { export_variable } else { set_variable };
        assign(bash, &mut state, own.name, loaded_value(&own), file.span);
    }
    state.allexport = before.allexport;
    Some(Flow::any_of([state, before.clone()].map(|state| Flow::either(state, Text::any()))))
}

/// Makes the words of `export $(grep -v '^#' .env | xargs)` the file's assignments. Their actions start at `first`.
pub fn expand_exported_dotenv(bash: &mut Bash, written: &[Word], words: &mut Vec<Arg>, state: &State, first: usize) {
    if let [_, operand] = written
        && let [Part::Command(list)] = operand.parts.as_slice()
        && let [Item { first: pipeline, rest, background: false, .. }] = list.as_slice()
        && CommandLine::inner(words).name() == "export"
        && rest.is_empty()
        && !state.functions.contains_key("export")
        && state.variable("IFS").is_none()
        && let Some(PipedDotenv { read, file, text, stages }) = piped_dotenv(bash, &pipeline.commands, first)
        && prints_assignments(&stages, &text)
        && let Some(assignments) = load_assignments(bash, state, &file, &text, true)
    {
        mask_read(bash, read);
        let word = |own: &Assignment| Text::join([&own.name.into(), &loaded_value(own)], "=");
        words.truncate(1);
        words.extend(assignments.iter().map(|own| Arg::new(word(own), operand.span)));
    }
}

/// Exporting a variable as it was inherited counts as no change, which is untrue of a live system's address.
fn loaded_value(Assignment { name, value, .. }: &Assignment) -> Text {
    if is_live_variable(name, value) { Hole::setting(*name) } else { Hole::variable(*name) }.into()
}

/// Records what follows from loading a file, if it only assigns. Its variables are secrets from here on.
fn load_assignments<'a>(
    bash: &mut Bash,
    state: &State,
    file: &Arg,
    text: &'a str,
    exports_all: bool,
) -> Option<Vec<Assignment<'a>>> {
    let assignments = dotenv::assignments(text).filter(|all| all.iter().all(|own| own.is_inert))?;
    if bash.cx.recorder.actions.iter().any(starts_tracing) {
        return None;
    }
    // A file that is not there yet may hold anything by then.
    let effect = if text.is_empty() { Effect::Code } else { Effect::ProjectScript };
    bash.cx.recorder.effect(effect, locate(bash.cx, state, &file.text), file.span, Via::Itself);
    let is_live = |own: &Assignment| (exports_all || own.exported) && is_live_variable(own.name, own.value);
    if lists::LIVE_WORDS.has_word_of(path::base_name(file.text.prefix())) || assignments.iter().any(is_live) {
        bash.block_allow(file.span, "its variables may point later commands at a live system");
    }
    bash.cx.streams.secret_variables.extend(assignments.iter().map(|own| own.name.into()));
    Some(assignments)
}

/// `set -x` and `bash -v` print each assignment.
fn starts_tracing(action: &Action) -> bool {
    let ActionKind::Run(run) = &action.kind else { return false };
    let traces = |word: &Text| {
        let letters = word.prefix().strip_prefix('-').unwrap_or_default();
        letters.contains(['x', 'v']) || word.is("xtrace") || word.is("verbose")
    };
    let is_shell = |name: &String| name == "set" || lists::INTERPRETERS.value_of(name) == Some("shell");
    run.command.first().is_some_and(is_shell) && run.words.iter().any(traces)
}

fn holds_secret(bash: &Bash, text: &Text) -> bool {
    text.holes().any(|hole| match hole {
        // `${NAME:-default}` is a setting.
        Hole::Inherited(External::Variable(name) | External::Setting(name)) => {
            bash.cx.streams.secret_variables.contains(name.trim_end_matches(":-"))
        }
        _ => false,
    })
}

/// `[ "$KEY" = abc ]` tells something of the value, and `[ -n "$KEY" ]` only that there is one.
pub fn record_tested_secrets(bash: &mut Bash, args: &[Arg]) {
    let before = std::iter::once(None).chain(args.iter().map(Arg::known));
    for (arg, _) in args.iter().zip(before).filter(|(_, before)| !matches!(before, Some("-n" | "-z"))) {
        record_compared_secret(bash, &arg.text, arg.span);
    }
}

pub fn record_compared_secret(bash: &mut Bash, text: &Text, span: Span) {
    if holds_secret(bash, text) {
        bash.cx.recorder.effect(Effect::Credentials, None, span, Via::Aside);
    }
}

/// Notes a command that shows a loaded value. Its own actions start at `first`.
///
/// One like `echo` or `cat` has no other use for a value, whereas `psql "$DATABASE_URL"` has.
pub fn record_shown_secrets(bash: &mut Bash, line: CommandLine, first: usize) {
    if bash.cx.streams.secret_variables.is_empty() {
        return;
    }
    let actions = bash.cx.recorder.actions.get(first..).unwrap_or_default();
    let is_piped = matches!(&bash.frame().stdin, Input::Text(text) if holds_secret(bash, text));
    let is_given = is_piped || line.args().iter().any(|arg| holds_secret(bash, &arg.text));
    let only_prints = !actions.is_empty()
        && actions.iter().all(|action| match &action.kind {
            ActionKind::Run(run) => run
                .command
                .first()
                .is_some_and(|name| lists::INPUT_BUILTINS.has(name) || bash.cx.catalog.child_name("", name).is_some()),
            kind => !matches!(kind, ActionKind::Effect { .. }),
        });
    let prints_all = |action: &Action| matches!(action.kind, ActionKind::Effect { effect: Effect::Environment, .. });
    if (is_given && only_prints) || actions.iter().any(prints_all) {
        bash.cx.recorder.effect(Effect::Credentials, None, line.span, Via::Aside);
    }
}

/// Marks the read in `cut -d= -f1 .env` or `cat .env | wc -l` as one that shows no value. Its actions start at `first`.
pub fn mask_name_listing(bash: &mut Bash, commands: &[Command], first: usize) {
    if let Some(PipedDotenv { read, file, text, stages }) = piped_dotenv(bash, commands, first)
        && lists_names(&stages, &text)
    {
        mask_read(bash, read);
        block_allow_if_missing(bash.cx, &Process::default(), &file);
    }
}

fn mask_read(bash: &mut Bash, index: usize) {
    if let Some(Action { kind: ActionKind::Path(read), .. }) = bash.cx.recorder.actions.get_mut(index) {
        read.masked = true;
    }
}

/// A pipeline whose first command reads a file like `.env`.
struct PipedDotenv {
    /// The index of that read among the actions.
    read: usize,
    file: Arg,
    text: String,
    /// Each command's words without the file, or none where it may do more than they say.
    stages: Vec<Vec<Text>>,
}

fn piped_dotenv(bash: &Bash, commands: &[Command], first: usize) -> Option<PipedDotenv> {
    let actions = bash.cx.recorder.actions.get(first..).unwrap_or_default();
    let dotenv_read = |(at, action): (usize, &Action)| match &action.kind {
        ActionKind::Path(PathUse { access: Access::Read, resolved: Some(file), tree: None, glob: false, .. }) => {
            lists::DOTENV_FILES.has(path::base_name(file)).then(|| (at, Arg::new(file.as_str(), action.span)))
        }
        _ => None,
    };
    // The read of `< .env` comes before its command, and that of an operand after it.
    let (at, file) = actions.iter().enumerate().take(2).find_map(dotenv_read)?;
    let runs = actions.iter().filter_map(|action| match &action.kind {
        ActionKind::Run(run) => Some((action.span, run)),
        _ => None,
    });
    let stages = commands.iter().zip(runs).enumerate().map(|(stage, (command, (span, run)))| {
        let is_harmless = |redirect: &Redirect| match (&redirect.descriptor, &redirect.target) {
            (Descriptor::Default, Target::Read(word)) => stage == 0 && at == 0 && is_literal(word),
            (Descriptor::Number(2), Target::Write(word) | Target::CopyOutput(word)) => is_literal(word),
            _ => false,
        };
        let is_plain = matches!(&command.form, Form::Simple { assignments, words } if assignments.is_empty() && words.iter().all(is_literal))
            && span == command.span
            && command.redirects.iter().all(is_harmless)
            && run.unexplained.is_none()
            && run.environment_change.is_none();
        let operands = usize::from(stage == 0 && at == 1);
        run.words.get(..run.words.len().saturating_sub(operands)).filter(|_| is_plain).unwrap_or_default().to_vec()
    });
    let mut stages: Vec<_> = stages.collect();
    stages.resize(commands.len(), Vec::new());
    let text = dotenv_text(bash.cx, &Process::default(), &file)?;
    Some(PipedDotenv { read: first + at, file, text, stages })
}
