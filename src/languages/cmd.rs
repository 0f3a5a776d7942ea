//! The text of Windows's cmd, to its simple commands. Any text is valid, and nothing here recurses.
//!
//! `if`, `for` and brackets only decide whether a command runs, so the commands come as a flat list.

use super::cursor::Cursor;

/// One simple command.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Its text without redirects and escapes. Quotes and `%NAME%` are still there.
    pub text: String,
    pub redirects: Vec<Redirect>,
    /// It reads what the command before it prints.
    pub is_piped: bool,
}

/// A file that a command's stream goes to or comes from.
#[derive(Debug, PartialEq, Eq)]
pub struct Redirect {
    pub file: String,
    pub writes: bool,
    pub appends: bool,
}

/// The commands in `text`. The header of a `for`, its set and its `do` part are three commands.
pub fn parse(text: &str) -> Vec<Command> {
    let mut cursor = Cursor::new(text.trim_start_matches('\u{feff}'));
    let (mut commands, mut open, mut is_piped) = (Vec::new(), 0_usize, false);
    while cursor.peek().is_some() {
        cursor.take_while(|letter| letter.is_whitespace() || "@,;".contains(letter));
        let is_comment = cursor.rest().starts_with(':') || starts_with_word(cursor.rest(), "rem");
        if is_comment {
            cursor.line();
            continue;
        }
        let takes_block = cursor.sees(|letter| letter == '(')
            || ["if", "for", "else", "do"].iter().any(|keyword| starts_with_word(cursor.rest(), keyword));
        let mut command = Command { is_piped, ..Command::default() };
        is_piped = false;
        while let Some(letter) = cursor.bump() {
            match letter {
                '^' if cursor.eat_any(&["\r\n", "\n"]).is_some() => {}
                '^' => command.text.extend(cursor.bump()),
                '"' => command.text.extend(["\"", quoted(&mut cursor), "\""]),
                '<' | '>' => redirect(&mut cursor, &mut command, letter == '>'),
                '(' if takes_block => {
                    open += 1;
                    break;
                }
                ')' if open > 0 => {
                    open -= 1;
                    break;
                }
                '|' | '&' | '\n' => {
                    is_piped = letter == '|' && !cursor.eat("|");
                    break;
                }
                _ => command.text.push(letter),
            }
        }
        if !command.text.trim().is_empty() || !command.redirects.is_empty() {
            commands.push(command);
        }
    }
    commands
}

fn starts_with_word(text: &str, word: &str) -> bool {
    let (start, rest) = text.split_at_checked(word.len()).unwrap_or_default();
    start.eq_ignore_ascii_case(word) && rest.chars().next().is_none_or(|next| next.is_whitespace() || next == '(')
}

/// What follows an opening quote. The end of the line closes it too.
fn quoted<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let inside = cursor.take_while(|letter| !"\"\n".contains(letter));
    cursor.eat("\"");
    inside
}

/// The text up to a letter outside quotes that `ends` it, without the quotes.
fn word(cursor: &mut Cursor, ends: impl Fn(char) -> bool) -> String {
    let mut word = String::new();
    while let Some(letter) = cursor.peek().filter(|&letter| letter == '"' || !ends(letter)) {
        cursor.bump();
        if letter == '"' { word.push_str(quoted(cursor)) } else { word.push(letter) }
    }
    word
}

fn redirect(cursor: &mut Cursor, command: &mut Command, writes: bool) {
    if command
        .text
        .strip_suffix(|digit: char| digit.is_ascii_digit())
        .is_some_and(|text| text.is_empty() || text.ends_with(' '))
    {
        command.text.pop();
    }
    let appends = cursor.eat(">");
    if cursor.eat("&") {
        cursor.bump();
        return;
    }
    cursor.skip_blanks();
    let file = word(cursor, |letter| letter.is_whitespace() || "&|<>)".contains(letter));
    command.text.push(' ');
    command.redirects.extend((!file.eq_ignore_ascii_case("nul")).then_some(Redirect { file, writes, appends }));
}

/// The first word of `text` without its quotes, and the rest. `separators` end a word as a space does.
pub fn split_word<'a>(text: &'a str, separators: &str) -> Option<(String, &'a str)> {
    let is_gap = |letter: char| letter.is_whitespace() || separators.contains(letter);
    let mut cursor = Cursor::new(text.trim_start_matches(is_gap));
    cursor.peek()?;
    Some((word(&mut cursor, is_gap), cursor.rest()))
}

/// Each word of `text`, as [`split_word`] finds them.
pub fn words(text: &str, separators: &str) -> Vec<String> {
    let found = std::iter::successors(split_word(text, separators), |(_, rest)| split_word(rest, separators));
    found.map(|(word, _)| word).collect()
}
