//! The named values that a build tool is given, in any spelling: `OUT=x`, `--out x`, `--config out=x,port=1`.

use super::ParsedCommand;
use crate::format::Role;
use crate::model::{External, Hole, Piece, Span, Text};
use crate::programs::{self, Arg};
use crate::text::lists;

pub struct Setting {
    /// As written.
    pub name: String,
    /// The name in lower case and without punctuation, so that `--outDir` and `OUT_DIR` are the same.
    pub key: String,
    pub value: Text,
    pub source: Source,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// An exported variable, or an operand like make's `NAME=value`.
    Variable,
    Flag,
    /// A flag whose spec says whether it writes to its value.
    Declared,
}

impl Setting {
    pub fn new(name: &str, value: Text, source: Source, span: Span) -> Self {
        Self { name: name.into(), key: lists::words(name).concat(), value, source, span }
    }
}

/// The command's words, without those of a command that it wraps, which is judged by itself.
pub fn own_words<'a>(ParsedCommand { parsed, line, .. }: &ParsedCommand<'a>) -> &'a [Arg] {
    let wrapped = parsed.rest.as_ref().filter(|rest| programs::wraps(rest.role)).map_or(0, |rest| rest.words.len());
    line.args().get(..line.args().len().saturating_sub(wrapped)).unwrap_or_default()
}

pub fn named_settings(cmd: &ParsedCommand) -> Vec<Setting> {
    let ParsedCommand { parsed, process, line } = cmd;
    let mut all = Vec::new();
    let wraps = parsed.rest.as_ref().is_some_and(|rest| programs::wraps(rest.role));
    for (name, variable) in process.variables.iter().filter(|(_, variable)| variable.exported && !wraps) {
        let value = variable.first();
        if !matches!(value.pieces(), [Piece::Hole(Hole::Inherited(External::Variable(own)))] if own == name) {
            all.push(Setting::new(name, value, Source::Variable, line.span));
        }
    }
    let source = |value: &Arg| {
        let is_path = |role| role == Role::Cwd || programs::is_path(role);
        let mut flagged = parsed.values.iter().filter(|own| own.position.is_none() && is_path(own.role));
        if flagged.any(|own| own.arg.span == value.span) { Source::Declared } else { Source::Flag }
    };
    let takes_no_value = |name: &str| {
        name.starts_with("--no-") || parsed.flag(name).is_some_and(|flag| flag.declared && flag.value.is_none())
    };
    let words = own_words(cmd);
    for (index, word) in words.iter().enumerate() {
        let is_flag = word.text.prefix().starts_with('-');
        let next = words.get(index + 1).filter(|next| is_flag && !next.text.prefix().starts_with('-'));
        match (word.assignment(), word.known().zip(next)) {
            (Some((name, value)), _) => {
                all.push(Setting::new(name, value, if is_flag { source(word) } else { Source::Variable }, word.span));
            }
            (None, Some((name, next))) if !takes_no_value(name) => {
                all.push(Setting::new(name, next.text.clone(), source(next), next.span));
            }
            (None, _) => {}
        }
    }
    // A value may be attached to a short flag: `-Pprod`.
    for flag in parsed.flags.iter().filter(|flag| flag.declared) {
        all.extend(flag.value.clone().map(|value| Setting::new(&flag.name, value, Source::Declared, line.span)));
    }
    let nested = all.iter().filter_map(|outer| Some((outer.value.known()?, outer.span))).flat_map(|(value, span)| {
        let pairs = value.split([',', ';', '&', '?', ' ']).filter_map(|pair| pair.split_once('='));
        pairs.map(move |(name, value)| Setting::new(name, value.into(), Source::Flag, span))
    });
    let nested: Vec<_> = nested.collect();
    all.extend(nested);
    all
}
