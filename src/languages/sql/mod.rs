//! SQL given to a client: statements that lose data, and the files and commands that it or the client reaches.
//!
//! The client is not known here, so the text is read by each database's quoting rules and every finding counts.

mod lexer;
mod loss;
mod read_only;

use self::lexer::{Dialect, Item, Token};
pub use self::read_only::only_reads_sqlite;
use super::{Step, is_standard_stream, plain_path};
use crate::model::Effect;

/// How deep code in strings is followed, as in `DO $$ BEGIN EXECUTE '...'; END $$`.
const MAX_NESTING: usize = 3;

pub(super) fn steps(code: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for dialect in [Dialect::Postgres, Dialect::MySql, Dialect::Sqlite] {
        read(code, dialect, 0, &mut steps);
    }
    steps
}

/// Whether it changes the database that SQLite or DuckDB has open, or runs a file that may.
pub fn changes_database(code: &str) -> bool {
    lexer::items(code, Dialect::Sqlite).iter().any(|item| match item {
        Item::Client(name, _) => [".import", ".restore", ".read"].iter().any(|full| abbreviates(name, full, 3)),
        Item::Statement(tokens) => match tokens.as_slice() {
            [first, rest @ ..] if first.is("with") => rest.iter().any(|token| token.is("into update delete")),
            [first, rest @ ..] if first.is("create") => !rest.iter().take(3).any(|word| word.is("temp temporary")),
            [first, rest @ ..] if first.is("vacuum") => !rest.iter().any(|token| token.is("into")),
            [first, rest @ ..] if first.is("pragma") => {
                rest.iter().rev().skip(1).any(|name| name.is("user_version journal_mode"))
            }
            [first, _, rest @ ..] if first.is("copy") => rest.first().is_some_and(|next| next.is("from")),
            [first, ..] => first.is("import merge insert replace update delete drop alter truncate reindex analyze"),
            [] => false,
        },
    })
}

fn read(code: &str, dialect: Dialect, depth: usize, steps: &mut Vec<Step>) {
    let items = lexer::items(code, dialect);
    let is_end =
        |item: &Item| matches!(item, Item::Statement(tokens) if matches!(tokens.as_slice(), [only] if only.is("end")));
    let last_end = items.iter().rposition(is_end).unwrap_or_default();
    // The statements in the body of a trigger or procedure are stored, not run.
    let mut in_body = false;
    for (index, item) in items.iter().enumerate() {
        match item {
            Item::Client(name, argument) => client_command(name, argument, steps),
            Item::Statement(_) if in_body => in_body = !is_end(item),
            Item::Statement(tokens) => {
                in_body = index < last_end && opens_body(tokens);
                steps.extend(loss::loses_data(tokens).then_some(Step::Effect(Effect::DataLoss)));
                files(tokens, steps);
                if depth < MAX_NESTING {
                    code_in_strings(tokens).for_each(|code| read(&code, dialect, depth + 1, steps));
                }
            }
        }
    }
}

fn opens_body(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.is("create"))
        && tokens.iter().take(4).any(|token| token.is("trigger procedure function"))
        && tokens.iter().any(|token| token.is("begin"))
}

fn code_in_strings<'a>(tokens: &'a [Token]) -> impl Iterator<Item = String> + 'a {
    let starts_with = |keyword| tokens.first().is_some_and(|first| first.is(keyword));
    let (is_block, prepares) = (starts_with("do"), starts_with("prepare"));
    tokens.windows(2).filter_map(move |pair| match pair {
        [_, Token::Text(code)] if is_block => Some((*code).into()),
        [before, Token::Text(code)] if before.is("execute immediate") || (prepares && before.is("from")) => {
            Some(code.replace("''", "'"))
        }
        _ => None,
    })
}

/// Files and commands that a statement names, as in `COPY t TO 'x'` or SQLite's `writefile('x', ...)`.
fn files(tokens: &[Token], steps: &mut Vec<Step>) {
    let starts_with = |keyword| tokens.first().is_some_and(|first| first.is(keyword));
    let (copies, vacuums) = (starts_with("copy"), starts_with("vacuum"));
    for (index, word) in tokens.iter().enumerate() {
        let step = match tokens.get(index + 1..).unwrap_or_default() {
            [_, Token::Text(_), Token::Mark('|'), ..] => continue,
            [Token::Mark('('), Token::Text(path), ..] if word.is("readfile load_file pg_read_file") => {
                Step::Read(plain_path(path))
            }
            [Token::Mark('('), Token::Text(path), ..] if word.is("writefile") => Step::Write(plain_path(path)),
            [Token::Mark('('), ..] if word.is("load_extension") => Step::Effect(Effect::Code),
            [Token::Text(command), ..] if copies && word.is("program") => Step::Shell(command.replace("''", "'")),
            [Token::Text(path), ..] if word.is("infile") || (copies && word.is("from")) => Step::Read(plain_path(path)),
            [Token::Text(path), ..]
                if word.is("outfile dumpfile") || (copies && word.is("to")) || (vacuums && word.is("into")) =>
            {
                Step::Write(plain_path(path))
            }
            _ => continue,
        };
        steps.push(step);
    }
}

/// sqlite3 takes any start of a dot command's name, down to `least` letters.
fn abbreviates(name: &str, full: &str, least: usize) -> bool {
    name.len() > least && full.starts_with(name)
}

fn client_command(name: &str, argument: &str, steps: &mut Vec<Step>) {
    let is_dot = |full, least| abbreviates(name, full, least);
    let is = |names: &str| {
        names.split(' ').any(|known| known == name) || Token::Word(name).is(names) && !name.starts_with('\\')
    };
    if is("\\! system pager") || is_dot(".shell", 2) || is_dot(".system", 2) {
        let command = if name.starts_with('.') { unquoted(argument) } else { argument };
        steps.push(if command.is_empty() { Step::Effect(Effect::UnknownProgram) } else { Step::Shell(command.into()) });
    } else if is("\\o \\out \\g \\gx \\w \\write \\T tee") || is_dot(".output", 1) || is_dot(".once", 2) {
        steps.extend(file_or_pipe(argument, Step::Write));
    } else if is("\\i \\include \\ir \\include_relative \\. source") || is_dot(".read", 3) || is_dot(".import", 3) {
        steps.extend(file_or_pipe(argument, Step::Read));
    } else if is_dot(".backup", 3) || is_dot(".save", 3) || is_dot(".clone", 3) {
        steps.extend(argument.split_whitespace().last().and_then(|path| file_or_pipe(path, Step::Write)));
    } else if is_dot(".restore", 3) {
        steps.push(Step::Effect(Effect::DataLoss));
    } else if is_dot(".load", 3) {
        steps.push(Step::Effect(Effect::Code));
    } else if is("\\cd .cd") && !argument.is_empty() {
        steps.push(Step::ChangeFolder(unquoted(argument).into()));
    } else if is("\\copy") {
        copy(argument, steps);
    }
    if name.starts_with('\\') && !is("\\! \\copy") {
        // psql runs what stands between backticks in any other command's arguments.
        steps.extend(argument.split('`').skip(1).step_by(2).map(|command| Step::Shell(command.into())));
    }
}

/// psql's `\copy`, in which the file name needs no quotes.
fn copy(argument: &str, steps: &mut Vec<Step>) {
    let mut depth = 0_usize;
    let mut rest = argument;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        rest = after.trim_start();
        depth = (depth + word.matches('(').count()).saturating_sub(word.matches(')').count());
        if depth > 0 || !Token::Word(word).is("from to") {
            continue;
        }
        let (first, command) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        if Token::Word(first).is("program") {
            steps.push(Step::Shell(first_argument(command.trim_start()).into()));
        } else if !Token::Word(first.trim_end_matches(';')).is("stdin stdout pstdin pstdout") {
            steps.extend(file_or_pipe(rest, if Token::Word(word).is("to") { Step::Write } else { Step::Read }));
        }
        return;
    }
}

/// The clients expand `~` themselves.
fn file_or_pipe(mut argument: &str, step: fn(String) -> Step) -> Option<Step> {
    while argument.starts_with('-') {
        argument = argument.split_once(' ')?.1.trim_start();
    }
    if let Some(command) = unquoted(argument).strip_prefix('|') {
        return Some(Step::Shell(command.trim().into()));
    }
    let path = first_argument(argument);
    (!matches!(path, "" | "stdout" | "stderr") && !is_standard_stream(path)).then(|| step(path.into()))
}

fn first_argument(text: &str) -> &str {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.split(quote).next());
    quoted.or_else(|| text.split([' ', '\t', ';']).next()).unwrap_or_default()
}

/// The text without the quotes around it, if it is one quoted word.
fn unquoted(text: &str) -> &str {
    let inner = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote));
    inner('\'').or_else(|| inner('"')).unwrap_or(text)
}
