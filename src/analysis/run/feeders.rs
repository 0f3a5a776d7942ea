//! `find`, `fd` and `xargs`, which feed paths and words to other commands.

use std::rc::Rc;

use super::{Running, transfers};
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::format::Role;
use crate::model::{Access, Hole, Piece, Search, Span, Text, Via};
use crate::programs::find::{self, FindStep};
use crate::programs::{Arg, Invocation};

impl Analyser<'_> {
    /// Gives what it prints.
    pub(super) fn find(&mut self, running: &Running) -> Text {
        let Running { line, state, .. } = running;
        let args = line.args();
        let plan = find::parse(&args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>());
        let mut roots: Vec<_> = plan.roots.iter().filter_map(|&index| args.get(index)).cloned().collect();
        if roots.is_empty() {
            roots.push(Arg::new(".", line.span));
        }
        for root in &roots {
            self.touch(state, root, &Touch::tree(Access::List, Search::default(), Via::Itself));
        }
        for step in &plan.steps {
            let (index, access) = match step {
                FindStep::Write(index) => (index, Access::Write),
                FindStep::Read(index) => (index, Access::Read),
                FindStep::List(index) => (index, Access::List),
                FindStep::Delete(search) => {
                    let touch = Touch::tree(Access::Delete, search.clone(), Via::Flag("-delete".into()));
                    roots.iter().for_each(|root| self.touch(state, root, &touch));
                    continue;
                }
                FindStep::Exec { words, search, in_folder } => {
                    let command = args.get(words.clone()).unwrap_or_default();
                    let batched = args.get(words.end).is_some_and(|end| end.text.is("+"));
                    let inner = State { cwd: state.cwd.clone().filter(|_| !in_folder), ..state.clone() };
                    for root in &roots {
                        let found = self.found(state, root, search);
                        let mut words = replaced(command, "{}", &found);
                        words.extend(words.last().cloned().filter(|_| batched));
                        self.wrapped(&inner, &words);
                    }
                    continue;
                }
            };
            args.get(*index).into_iter().for_each(|arg| self.touch(state, arg, &Touch::file(access, Via::Aside)));
        }
        let Some(search) = plan.printed else { return Text::any() };
        let lines: Vec<_> = roots.iter().map(|root| self.found_lines(state, root, &search)).collect();
        Text::join(&lines, "")
    }

    /// Runs the command of `fd -x`, which takes each path at `{}` or else at its end.
    pub(super) fn fd(&mut self, running: &Running) -> Text {
        let Running { found, state, line } = running;
        let words = found.rest.iter().flat_map(|rest| &rest.words);
        let mut command: Vec<_> = words.take_while(|word| !word.text.is(";")).cloned().collect();
        if !command.iter().any(|word| word.text.prefix().contains('{')) {
            command.push(Arg::new("{}", line.span));
        }
        let search = fd_search(found);
        for root in found.with_role(Role::List) {
            let entry = self.found(state, &root.arg, &search);
            self.wrapped(state, &replaced(&command, "{}", &entry));
        }
        Text::any()
    }

    /// The paths that a search of `root` prints. A reader could split a root with a space or a quote in it.
    pub(super) fn found_lines(&self, state: &State, root: &Arg, search: &Search) -> Text {
        let odd = root.text.prefix().starts_with('-')
            || root.text.prefix().contains(|letter: char| letter.is_whitespace() || "'\"\\*?[".contains(letter));
        let mut lines = self.found(state, root, search);
        lines.push_str("\n");
        if odd {
            lines.push(&Text::any());
        }
        lines
    }

    /// Any one of the paths that a search of `root` gives.
    pub(super) fn found(&self, state: &State, root: &Arg, search: &Search) -> Text {
        let root = root.known().and_then(|root| state.absolute(root));
        let root = root.or_else(|| self.frame.remote.then(|| "…".into()));
        root.map_or_else(Text::any, |root| Hole::Found { root: root.into(), search: Rc::new(search.clone()) }.into())
    }

    /// Gives what it prints.
    pub(super) fn xargs(&mut self, running: &Running) -> Text {
        let Running { found, state, line } = running;
        let Some(rest) = &found.rest else { return Text::any() };
        let placeholder = ["-I", "-i", "-J"].iter().find_map(|name| found.flag(name));
        let placeholder = placeholder.map(|flag| flag.value.as_ref().map_or_else(|| "{}".into(), Text::to_string));
        let items = self.xargs_items(running, placeholder.is_some());
        let count = found.value_of("-n").map(|count| count.known().and_then(|count| count.parse().ok()).unwrap_or(1));
        if found.has_any(&["-L"]) && items.iter().filter(|item| !item.is_many()).count() > 1 {
            self.doubt(line.span, "how xargs groups these words is not followed");
        }
        let batches = items.chunks(if placeholder.is_some() { 1 } else { count.unwrap_or(usize::MAX).max(1) });
        self.framed(
            |frame| frame.feed(Input::Inherited),
            |this| {
                for batch in batches.chain(items.is_empty().then_some(&[][..])) {
                    this.xargs_batch(state, &rest.words, placeholder.as_deref(), batch);
                }
            },
        );
        Text::any()
    }

    /// The words that it reads.
    pub(super) fn xargs_items(&mut self, running: &Running, by_line: bool) -> Vec<Arg> {
        let Running { found, line, .. } = running;
        // Of flags that contradict each other, which one counts differs from one xargs to the next.
        let at_most_one = |names: &[&str]| names.iter().filter(|name| found.has_any(&[name])).count() <= 1;
        let simple = found.has_only(&["-0", "-r", "-t", "-x", "-I", "-i", "-n", "-P", "-d", "-L"])
            && (at_most_one(&["-I", "-i", "-n", "-L"]) || is_one_at_a_time(found))
            && at_most_one(&["-0", "-d"]);
        if !simple || self.frame.stdin_shared || matches!(self.frame.stdin, Input::File(_)) {
            self.doubt(line.span, "which words xargs passes on is not certain");
        }
        let input = match &self.frame.stdin {
            Input::Text(text) => Some(Rc::clone(text)),
            Input::File(file) => self.files.contents(file).last().cloned(),
            Input::Inherited => None,
        };
        let separator = match found.value_of("-d").map(Text::to_string) {
            _ if found.has_any(&["-0"]) => Some('\0'),
            Some(text) => Some(if text == "\\n" { '\n' } else { text.parse().unwrap_or('\\') }),
            None => None,
        };
        let input = input.filter(|input| self.spend(input.size() * limits::WORD_COST / 2));
        let items = input.and_then(|input| items(&input, separator, by_line, line.span));
        items.unwrap_or_else(|| vec![Arg::unknown(line.span)])
    }

    fn xargs_batch(&mut self, state: &State, command: &[Arg], placeholder: Option<&str>, batch: &[Arg]) {
        if !self.spend(0) {
            return;
        }
        let mut words = match (placeholder, batch) {
            (Some(placeholder), [item]) if !placeholder.is_empty() => replaced(command, placeholder, &item.text),
            _ => {
                let twice = batch.iter().flat_map(|item| std::iter::repeat_n(item, 1 + usize::from(item.many)));
                command.iter().chain(twice).cloned().collect()
            }
        };
        self.spend(words.iter().map(|word| word.text.size() + limits::WORD_COST).sum());
        self.wrapped(state, &words);
        // GNU xargs leaves the program's own name as it is.
        if let Some((name, written)) = words.first_mut().zip(command.first()).filter(|(name, written)| name != written)
        {
            name.clone_from(written);
            self.wrapped(state, &words);
        }
    }
}

/// `-n 1` beside `-I` changes nothing.
fn is_one_at_a_time(found: &Invocation) -> bool {
    found.value_of("-n").is_some_and(|count| count.is("1")) && !found.has_any(&["-L"])
}

/// Roughly the entries that fd finds. Its commands are never allowed, so this only has to be good enough to restrict.
fn fd_search(found: &Invocation) -> Search {
    let mut search = Search { skips_hidden: !found.has_any(&["--hidden", "--unrestricted"]), ..Search::default() };
    search.ignore_files = super::filters::ignore_files(found);
    let is_plain = |pattern: &str| pattern.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    match (found.value_of("--extension"), found.operands.first().map_or(Some(""), Arg::known)) {
        (Some(ending), _) => search.include.push(format!("*.{ending}")),
        (None, Some("" | "." | ".*" | "*" | "^")) => {
            search.narrowed = found.has_any(&["--size", "--changed-within", "--changed-before", "--owner"]);
        }
        (None, Some(pattern)) if found.has_any(&["--glob"]) => search.include.push(pattern.into()),
        (None, Some(pattern)) if is_plain(pattern) => search.include.push(format!("*{pattern}*")),
        (None, _) => (search.narrowed, search.prune) = (true, vec![".git".into()]),
    }
    search
}

fn replaced(words: &[Arg], placeholder: &str, value: &Text) -> Vec<Arg> {
    let fits = |word: &Arg| word.text.size().saturating_mul(value.size()) <= limits::VALUE_BYTES * 4;
    let replace = |word: &Arg| if fits(word) { word.text.replace(placeholder, value) } else { Text::any() };
    words.iter().map(|word| Arg { text: replace(word), ..word.clone() }).collect()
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
    if transfers::is_every_id(input) {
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
        Piece::Hole(Hole::Token) if input.pieces().len() == 2 => Some(Some(Arg::new(Hole::Token, span))),
        Piece::Known(_) | Piece::Hole(_) => None,
    };
    input.pieces().iter().map(item).collect::<Option<Vec<_>>>().map(|items| items.into_iter().flatten().collect())
}
