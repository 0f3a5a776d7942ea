//! `xargs`: the words that it reads, and the commands that it builds from them.

use std::rc::Rc;

use super::find::replace_placeholder;
use crate::analysis::command::{ParsedCommand, is_id_list, run_child};
use crate::analysis::{Context, Input, Process, Scope, limits};
use crate::model::{Hole, Piece, Search, Span, Text};
use crate::programs::{Arg, Invocation};

pub fn run_xargs(cx: &mut Context, cmd: &ParsedCommand) -> Option<Text> {
    let ParsedCommand { parsed, process, line } = cmd;
    let Some(rest) = &parsed.rest else { return Some(Text::any()) };
    let placeholder = ["-I", "-i", "-J"].iter().find_map(|name| parsed.flag(name));
    let placeholder = placeholder.map(|flag| flag.value.as_ref().map_or_else(|| "{}".into(), Text::to_string));
    let items = xargs_items(cx, cmd, placeholder.is_some());
    let count = parsed.value_of("-n").map(|count| count.known().and_then(|count| count.parse().ok()).unwrap_or(1));
    if parsed.has_any(&["-L"]) && items.iter().filter(|item| !item.is_many()).count() > 1 {
        cx.recorder.block_allow(line.span, "how `xargs -L` groups these words is not analysed");
    }
    let batches = items.chunks(if placeholder.is_some() { 1 } else { count.unwrap_or(usize::MAX).max(1) });
    // A diff has been made by the time that its names arrive, or it ends without any.
    let had_racing_diff = cx.pending.has_racing_diff;
    cx.pending.has_racing_diff &= !items.iter().all(|item| item.text.has_found_path());
    cx.with_stdin(Input::Inherited, |cx| {
        for batch in batches.chain(items.is_empty().then_some(&[][..])) {
            run_batch(cx, process, &rest.words, placeholder.as_deref(), batch);
        }
    });
    cx.pending.has_racing_diff |= had_racing_diff;
    Some(Text::any())
}

/// The words that it reads.
pub fn xargs_items(cx: &mut Context, cmd: &ParsedCommand, by_line: bool) -> Vec<Arg> {
    let ParsedCommand { parsed, line, .. } = cmd;
    // Of flags that contradict each other, which one counts differs from one xargs to the next.
    let at_most_one = |names: &[&str]| names.iter().filter(|name| parsed.has_any(&[name])).count() <= 1;
    let simple = parsed.has_only(&["-0", "-r", "-t", "-x", "-I", "-i", "-n", "-P", "-d", "-L"])
        && (at_most_one(&["-I", "-i", "-n", "-L"]) || is_one_at_a_time(parsed))
        && at_most_one(&["-0", "-d"]);
    if !simple || cx.recorder.frame.stdin_shared || matches!(cx.recorder.frame.stdin, Input::File(_)) {
        cx.recorder.block_allow(line.span, "which words xargs passes on is not certain");
    }
    let input = match &cx.recorder.frame.stdin {
        Input::Text(text) => Some(Rc::clone(text)),
        Input::File(file) => cx.pending.contents(file).last().cloned(),
        Input::Inherited => None,
    };
    let separator = match parsed.value_of("-d").map(Text::to_string) {
        _ if parsed.has_any(&["-0"]) => Some('\0'),
        Some(text) => Some(if text == "\\n" { '\n' } else { text.parse().unwrap_or('\\') }),
        None => None,
    };
    if by_line && separator != Some('\0') && cx.streams.nuls > 0 {
        cx.recorder.block_allow(line.span, "a NUL in a line cuts short the word that xargs puts it in");
    }
    let input = input.filter(|input| cx.recorder.spend(input.size() * limits::WORD_COST / 2));
    let items = input.and_then(|input| items(&input, separator, by_line, line.span));
    items.unwrap_or_else(|| vec![Arg::unknown(line.span)])
}

fn run_batch(cx: &mut Context, process: &Process, command: &[Arg], placeholder: Option<&str>, batch: &[Arg]) {
    if !cx.recorder.spend(0) {
        return;
    }
    let mut words = match (placeholder, batch) {
        (Some(placeholder), [item]) if !placeholder.is_empty() => replace_placeholder(command, placeholder, &item.text),
        _ => {
            let twice = batch.iter().flat_map(|item| std::iter::repeat_n(item, 1 + usize::from(item.many)));
            command.iter().chain(twice).cloned().collect()
        }
    };
    cx.recorder.spend(words.iter().map(|word| word.text.size() + limits::WORD_COST).sum());
    run_child(cx, process, &words);
    // GNU xargs leaves the program's own name as it is.
    if let Some((name, written)) = words.first_mut().zip(command.first()).filter(|(name, written)| name != written) {
        name.clone_from(written);
        run_child(cx, process, &words);
    }
}

/// `-n 1` beside `-I` changes nothing.
fn is_one_at_a_time(parsed: &Invocation) -> bool {
    parsed.value_of("-n").is_some_and(|count| count.is("1")) && !parsed.has_any(&["-L"])
}

/// The words that xargs reads from `input`. `None` if they are not known.
fn items(input: &Text, separator: Option<char>, by_line: bool, span: Span) -> Option<Vec<Arg>> {
    if let Some(text) = input.known() {
        let words: Vec<_> = match separator {
            Some('\\') => return None,
            Some(separator) if separator != '\0' && text.contains('\0') => return None,
            Some(separator) => text.split_terminator(separator).collect(),
            None if text.contains(['\'', '"', '\\', '\0', '\r', '\u{b}', '\u{c}']) => return None,
            None if by_line => {
                text.lines().map(|line| line.trim_start_matches([' ', '\t'])).filter(|line| !line.is_empty()).collect()
            }
            None => text.split_ascii_whitespace().collect(),
        };
        return Some(words.into_iter().map(|word| Arg::new(word, span)).collect());
    }
    if input.is_number_lines() && separator.is_none() {
        return Some(vec![Arg { many: true, ..Arg::new(Hole::Token, span) }]);
    }
    if let [Piece::Hole(Hole::Token), Piece::Known(end)] = input.pieces() {
        let is_one_line = end == "\n" && separator.is_none_or(|letter| letter == '\n');
        return is_one_line.then(|| vec![Arg::new(Hole::Token, span)]);
    }
    if is_id_list(input) {
        return Some(vec![Arg { text: input.clone(), ..Arg::unknown(span) }]);
    }
    let item = |piece: &Piece| match piece {
        Piece::Known(gap) if gap == "\n" => Some(None),
        Piece::Hole(Hole::Found { root, search }) if separator.is_none_or(|letter| "\0\n".contains(letter)) => {
            let search = Search { names_split: search.names_split || separator != Some('\0'), ..Search::clone(search) };
            Some(Some(Arg {
                many: true,
                ..Arg::new(Hole::Found { root: Rc::clone(root), search: search.into() }, span)
            }))
        }
        Piece::Known(_) | Piece::Hole(_) => None,
    };
    input.pieces().iter().map(item).collect::<Option<Vec<_>>>().map(|items| items.into_iter().flatten().collect())
}
