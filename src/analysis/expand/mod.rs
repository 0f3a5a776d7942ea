//! Words to arguments: braces, tildes, substitutions, splitting and globs, over values that may be unknown.

mod arithmetic;
mod braces;
mod expression;
mod fields;
mod globs;
mod operators;
mod parameters;
mod stand_ins;

pub(super) use fields::pattern;
pub(super) use operators::blurred;

use super::frame::Input;
use super::state::State;
use super::{Analyser, Frame, limits};
use crate::model::{Hole, Piece, Span, Text, path};
use crate::programs::Arg;
use crate::shell::tree::{List, Part, Word};
use braces::Atom;
use fields::Fields;

/// Where in a word a tilde is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tildes {
    AtStart,
    /// After each `:` too, as in an assignment's value.
    InValue,
    /// The same, in what follows `NAME=`.
    AfterName,
}

impl Analyser<'_> {
    /// A command's words. The `NAME=value` operands of `export` and its kin are not split.
    pub(super) fn command_words(&mut self, state: &mut State, words: &[Word]) -> Vec<Arg> {
        let declares = matches!(words.first().map(|word| word.parts.as_slice()), Some([Part::Bare(name)])
            if matches!(name.as_str(), "export" | "declare" | "typeset" | "local" | "readonly"));
        self.word_list(state, words, declares)
    }

    pub(super) fn words(&mut self, state: &mut State, words: &[Word]) -> Vec<Arg> {
        self.word_list(state, words, false)
    }

    fn word_list(&mut self, state: &mut State, words: &[Word], declares: bool) -> Vec<Arg> {
        let mut args = Vec::with_capacity(words.len());
        let mut has_glob = false;
        for word in words {
            let (changes, start) = (self.files.changes(), args.len());
            match word.parts.first() {
                Some(Part::Bare(start)) if declares && assigns(start) && !braces::present(&word.parts) => {
                    args.push(Arg::new(self.assigned(state, word, Tildes::AfterName), word.span));
                }
                Some(Part::Bare(start)) if declares && assigns(start) && self.frame.zsh => {
                    self.doubt(word.span, "bash expands the braces in this assignment and zsh does not");
                    self.word(state, word, &mut args);
                }
                _ => self.word(state, word, &mut args),
            }
            // The shell matches globs once every substitution has run.
            if has_glob && changes != self.files.changes() {
                self.doubt(word.span, "an earlier glob may match a file that this word creates");
            }
            has_glob |= args.iter().skip(start).any(|arg| arg.glob.is_some());
        }
        args
    }

    fn word(&mut self, state: &mut State, word: &Word, args: &mut Vec<Arg>) {
        if !self.spend(0) {
            return args.push(Arg::unknown(word.span));
        }
        let Some(alternatives) = braces::expand(&word.parts, limits::BRACE_WORDS, &mut self.work) else {
            self.limit(word.span, "braces expand to too many words");
            self.string(state, word);
            return args.push(Arg::unknown(word.span));
        };
        if self.frame.zsh && braces::zsh_differs(&word.parts, &alternatives) {
            self.doubt(word.span, "zsh expands these braces differently");
        }
        if alternatives.len() > 1 {
            self.only_in_bash(word.span);
        }
        for atoms in &alternatives {
            if !self.spend(limits::WORD_COST * atoms.len().max(1)) {
                return args.push(Arg::unknown(word.span));
            }
            if braces::present(&word.parts) && braces::forms_expansion(atoms) {
                self.doubt(word.span, "bash expands what these braces put together");
                self.embedded_code(state, &braces::bare(atoms).into(), word.span);
                args.push(Arg::unknown(word.span));
            }
            self.split(state, atoms, word.span, args);
        }
    }

    /// Adds the arguments that one word gives, once its braces are expanded.
    fn split(&mut self, state: &mut State, atoms: &[Atom], span: Span, args: &mut Vec<Arg>) {
        let mut fields = Fields::splitting(state);
        // Only bash expands the tilde of any word that looks like an assignment.
        let has_tilde = || atoms.iter().any(|atom| matches!(atom, Atom::Bare(text) if text.contains('~')));
        let like_assignment = matches!(atoms.first(), Some(Atom::Bare(start)) if assigns(start) && has_tilde());
        if like_assignment {
            self.doubt(span, "only bash expands this `~`, and not after braces");
        }
        self.atoms(state, atoms, if like_assignment { Tildes::AfterName } else { Tildes::AtStart }, span, &mut fields);
        let (mut zsh_differs, expanded_glob) = (fields.zsh_differs, fields.expanded_glob);
        for field in fields.finish() {
            if !self.spend(field.text.size() + limits::WORD_COST) {
                return args.push(Arg::unknown(span));
            }
            let (plain, before) = (expanded_glob.then(|| field.text.clone()), args.len());
            self.globbed(state, field, span, args);
            zsh_differs |= plain.is_some_and(|plain| args.iter().skip(before).any(|arg| arg.text != plain));
        }
        if zsh_differs && self.frame.zsh {
            self.doubt(span, "bash splits or globs this variable and zsh does not");
        }
    }

    /// A word as one string, neither split nor globbed.
    pub(super) fn string(&mut self, state: &mut State, word: &Word) -> Text {
        self.unsplit(state, word, Tildes::AtStart).text
    }

    /// The same, for an assignment or its value.
    pub(super) fn assigned(&mut self, state: &mut State, word: &Word, tildes: Tildes) -> Text {
        self.unsplit(state, word, tildes).text
    }

    fn unsplit(&mut self, state: &mut State, word: &Word, tildes: Tildes) -> fields::Field {
        let mut fields = Fields::whole();
        let atoms: Vec<_> = word.parts.iter().map(Atom::of).collect();
        self.atoms(state, &atoms, tildes, word.span, &mut fields);
        let field = fields.finish().pop().unwrap_or_default();
        self.spend(field.text.size() + limits::WORD_COST);
        field
    }

    fn atoms(&mut self, state: &mut State, atoms: &[Atom], tildes: Tildes, span: Span, fields: &mut Fields) {
        for (index, atom) in atoms.iter().enumerate() {
            let mut text = match atom {
                Atom::Part(part) => {
                    self.part(state, part, false, fields);
                    continue;
                }
                Atom::Bare(text) => text.as_ref(),
            };
            if let Some(equals) = text.find('=').filter(|_| index == 0 && tildes == Tildes::AfterName) {
                let (name, value) = text.split_at(equals + 1);
                fields.bare(&name.into());
                text = value;
            }
            let pieces = text.split_inclusive(|letter| letter == ':' && tildes != Tildes::AtStart);
            for (place, piece) in pieces.enumerate() {
                let rest = match (index, place) {
                    (1.., 0) => {
                        if self.frame.zsh && piece.starts_with('~') && fields.is_blank() {
                            self.doubt(span, "zsh expands a `~` after something empty and bash does not");
                        }
                        piece
                    }
                    _ => self.after_tilde(state, piece, index + 1 == atoms.len(), span, fields),
                };
                fields.bare(&self.restored(rest));
            }
        }
    }

    /// Expands a tilde at the start of `text`, and gives the rest.
    fn after_tilde<'t>(
        &mut self,
        state: &State,
        text: &'t str,
        ends_word: bool,
        span: Span,
        fields: &mut Fields,
    ) -> &'t str {
        if !text.starts_with('~') {
            return text;
        }
        let Some(end) = text.find(['/', ':']).or(ends_word.then_some(text.len())) else {
            if self.frame.zsh {
                self.doubt(span, "zsh may expand this `~` and bash does not");
            }
            return text;
        };
        let (tilde, rest) = text.split_at(end);
        fields.quoted(&self.tilde(state, tilde, span));
        rest
    }

    fn tilde(&mut self, state: &State, tilde: &str, span: Span) -> Text {
        let home = &self.workspace.dirs.home;
        match tilde.get(1..).unwrap_or_default() {
            "" if state.variable("HOME").is_some_and(|home| home.values.is_empty()) => home.as_str().into(),
            "" => self.value(state, "HOME", span),
            "+" if !self.frame.posix && state.variable("PWD").is_none() => self.value(state, "PWD", span),
            user => {
                self.doubt(span, format!("what `{tilde}` stands for is not certain"));
                match user {
                    "-" => self.value(state, "OLDPWD", span),
                    _ if user == path::base_name(home) && !self.frame.remote => home.as_str().into(),
                    "root" => "/root".into(),
                    _ => Hole::setting(tilde.to_string()).into(),
                }
            }
        }
    }

    fn part(&mut self, state: &mut State, part: &Part, quoted: bool, fields: &mut Fields) {
        let span = match part {
            Part::Parameter(parameter) if parameter.operator.is_some() || parameter.subscript.is_some() => {
                parameter.span
            }
            Part::Arithmetic(word) => word.span,
            _ => return self.expand_part(state, part, quoted, fields),
        };
        // These hold words of their own, and so take stack as commands do.
        if self.deeper(span, |this| this.expand_part(state, part, quoted, fields)).is_none() {
            fields.expansion(&Text::any(), quoted);
        }
    }

    fn expand_part(&mut self, state: &mut State, part: &Part, quoted: bool, fields: &mut Fields) {
        match part {
            Part::Bare(text) if !quoted => fields.bare(&self.restored(text)),
            Part::Bare(text) | Part::Quoted(text) => fields.quoted(&self.restored(text)),
            Part::Bytes => fields.quoted(&Text::any()),
            Part::Double(parts) => {
                // `"$@"` gives no word at all when there are no arguments.
                if !matches!(parts.as_slice(), [Part::Parameter(parameter)] if parameters::spreads(parameter)) {
                    fields.quoted(&Text::default());
                }
                parts.iter().for_each(|part| self.part(state, part, true, fields));
            }
            Part::Parameter(parameter) => self.parameter(state, parameter, quoted, fields),
            Part::Command(list) => {
                let output = self.captured(state, list);
                fields.expanded_glob |= !quoted && fields.would_glob(&output);
                fields.expansion(&output, quoted);
            }
            Part::MayFail => self.jumps.may_abort(state),
            Part::Process { output: writes, list } => fields.quoted(&self.process(state, list, *writes).into()),
            Part::Arithmetic(word) => {
                let text = self.quoted_string(state, word);
                let value = self.arithmetic_value(state, &text, word.span);
                fields.expansion(&value.into(), quoted);
            }
            Part::Array(elements) => {
                self.array(state, elements);
                fields.quoted(&"()".into());
            }
            Part::Invalid(error, parts) => {
                self.syntax_error(error);
                parts.iter().for_each(|part| self.part(state, part, true, &mut Fields::whole()));
                fields.expansion(&Text::any(), quoted);
            }
        }
    }

    /// The value of `$(...)`.
    fn captured(&mut self, state: &State, list: &List) -> Text {
        let (guesses, nuls) = (self.guesses, self.nuls);
        let mut output = self.substitute(state, list, |frame| frame.stdin_shared = true);
        let known = output.fill(|_| "");
        let span = list.first().and_then(|item| item.first.commands.first()).map(|command| command.span);
        if self.frame.zsh && (known.contains('\0') || self.nuls != nuls) {
            self.doubt(span.unwrap_or_default(), "zsh keeps the NUL that this prints, which cuts an argument short");
        }
        if known.contains('\0') || output.size() > limits::VALUE_BYTES {
            return Text::any();
        }
        if self.guesses == guesses || !output.is_open() {
            return trimmed(&output);
        }
        if known.trim().is_empty() {
            let inherited = output.holes().find(|hole| matches!(hole, Hole::Inherited(_)));
            return inherited.cloned().unwrap_or(Hole::Any).into();
        }
        self.doubt(span.unwrap_or_default(), "what this prints is not certain");
        output.trim_newlines();
        output
    }

    /// The name that stands for `<(...)`, or `>(...)` if the command `writes` to it.
    fn process(&mut self, state: &State, list: &List, writes: bool) -> String {
        let printed = self.substitute(state, list, |frame| {
            frame.concurrent = true;
            frame.feed(if writes { Input::unknown() } else { frame.stdin.clone() });
            frame.stdin_shared = true;
        });
        self.jumps.stray_output |= writes && !printed.is("");
        // The real number differs. This one only keys the output, and is too large to be a real descriptor.
        self.files.made_up += 1;
        let name = format!("/dev/fd/{}", 1_000_000_000 + self.files.made_up);
        self.files.fill(&name, if writes { Text::any() } else { printed });
        name
    }

    fn substitute(&mut self, state: &State, list: &List, enter: impl FnOnce(&mut Frame)) -> Text {
        self.substitutions += 1;
        let enter = |frame: &mut Frame| {
            enter(frame);
            // bash, unlike other shells, turns `set -e` off in here.
            (frame.package, frame.tested) = (None, true);
        };
        self.framed(enter, |this| this.subshell(|this| this.list(list, state.clone().into())))
    }
}

/// Output without its last newlines, and without those that are last if the holes after them are empty.
fn trimmed(output: &Text) -> Text {
    let may_vanish = |piece: &&Piece| match piece {
        Piece::Known(text) => text.bytes().all(|byte| byte == b'\n'),
        Piece::Hole(hole) => matches!(hole, Hole::Any | Hole::Inherited(_)),
    };
    let pieces = output.pieces();
    let (head, tail) = pieces.split_at(pieces.len() - pieces.iter().rev().take_while(may_vanish).count());
    let mut text = Text::default();
    for piece in head {
        match piece {
            Piece::Known(known) => text.push_str(known),
            Piece::Hole(hole) => text.push_hole(hole.clone()),
        }
    }
    text.trim_newlines();
    for piece in tail {
        if let Piece::Hole(hole) = piece {
            text.push_hole(hole.clone());
        }
    }
    text
}

/// Whether text begins like `NAME=`.
fn assigns(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| {
        let name = name.strip_suffix('+').unwrap_or(name);
        !name.is_empty()
            && !name.starts_with(|first: char| first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
