//! The other commands and flags that a command amounts to, by its spec, so that their rules restrict it too.

use super::ParsedCommand;
use super::children::{run_as_guess, run_with_sh};
use super::transfers::is_every_id;
use crate::analysis::{Context, Scope};
use crate::format::Trigger;
use crate::model::{Piece, Run, Text};
use crate::programs::Arg;

/// Judges the command that the spec says this one amounts to, which can only restrict.
pub fn run_equivalent(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let Some(code) = parsed.behaviour.also_runs.as_deref() else { return };
    let wrapped = parsed.rest.iter().flat_map(|rest| &rest.words);
    let words: Vec<_> = line.words.iter().take(1).chain(&parsed.operands).chain(wrapped).cloned().collect();

    cx.with_lenient_guess(&format!("`{}`", parsed.command.join(" ")), |cx| {
        run_with_sh(cx, process, &code.into(), line.span, &words)
    });
}

/// Whether the text ends in a wildcard for all the objects under a prefix.
fn is_every_object(text: &Text) -> bool {
    matches!(text.pieces().last(), Some(Piece::Known(end)) if end.ends_with("/*") || end.ends_with("**"))
}

/// `docker rm $(docker ps -aq)` is `docker rm --all`, and `gsutil rm gs://a/**` is `gsutil rm --recursive`.
pub fn imply_flags(ParsedCommand { parsed, process, .. }: &ParsedCommand, run: &mut Run) {
    let operands = || parsed.operands.iter().map(|operand| &operand.text);
    let implied = parsed.traits.implied_flags.iter().flatten().filter(|(_, trigger)| match trigger {
        Trigger::AllIds => operands().any(is_every_id),
        Trigger::Wildcard => operands().any(is_every_object),
        Trigger::Variable(name) => process.variables.contains_key(name.as_str()),
    });
    run.flags.extend(implied.map(|(flag, _)| parsed.implied(flag)));
}

/// A rule on `docker run` or `docker compose` restricts `docker container run` or `docker-compose` too.
pub fn run_same_as(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let Some((command, own_words)) = parsed.same_as() else { return };
    let Some((own, rest)) = line.args().split_at_checked(own_words) else { return };
    if own.iter().all(|word| !word.text.prefix().starts_with('-')) {
        let command = command.split_whitespace().map(|word| Arg::new(word, line.span));
        run_as_guess(cx, process, &command.chain(rest.iter().cloned()).collect::<Vec<_>>());
    }
}
