//! sed scripts: the files that `r`, `R`, `w` and `W` name, and the commands that `e` runs.

use super::cursor::Cursor;
use super::{Step, is_standard_stream, plain_path};
use crate::model::{Effect, Hole, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Gnu,
    /// A label takes the rest of its line, semicolons included, and blanks may follow the backslash of `a\`.
    Bsd,
}

/// The steps of both readings. What comes before an error counts, since `w` empties its file as it is parsed.
pub(super) fn steps(code: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let [gnu, _bsd] = [Dialect::Gnu, Dialect::Bsd].map(|dialect| {
        Reader { text: Cursor::new(code), dialect, steps: &mut steps, added: &mut Text::default() }.script()
    });
    if gnu.is_none() {
        steps.push(Step::Unknown("the sed script cannot be parsed"));
    }
    steps
}

/// The text that a script puts in: its replacements and what `a`, `i` and `c` insert, each on a line.
pub fn added_by_sed(code: &str) -> Text {
    let (mut steps, mut added) = (Vec::new(), Text::default());
    let parsed =
        Reader { text: Cursor::new(code), dialect: Dialect::Gnu, steps: &mut steps, added: &mut added }.script();
    if parsed.is_none() || !steps.is_empty() {
        added.push_hole(Hole::Any);
    }
    added
}

/// Its methods give `None` at a syntax error.
struct Reader<'a> {
    text: Cursor<'a>,
    dialect: Dialect,
    steps: &'a mut Vec<Step>,
    added: &'a mut Text,
}

impl Reader<'_> {
    fn script(&mut self) -> Option<()> {
        loop {
            self.text.take_while(|letter| letter == ';' || letter.is_ascii_whitespace());
            if self.text.peek().is_none() {
                return Some(());
            }
            self.address()?;
            if self.text.eat(",") {
                self.address()?;
            }
            self.text.take_while(|letter| matches!(letter, '!' | ' ' | '\t'));
            self.command()?;
        }
    }

    fn address(&mut self) -> Option<()> {
        self.text.skip_blanks();
        if self.text.eat("\\") || self.text.peek() == Some('/') {
            let delimiter = self.delimiter()?;
            self.regex(delimiter)?;
            self.text.take_while(|letter| matches!(letter, 'I' | 'M' | ' ' | '\t'));
        } else {
            self.text.take_while(|letter| matches!(letter, '0'..='9' | '$' | '~' | '+' | ' ' | '\t'));
        }
        Some(())
    }

    fn command(&mut self) -> Option<()> {
        match self.text.bump()? {
            '{' => {}
            '#' => drop(self.text.line()),
            '}' | '=' | 'd' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => self.end()?,
            'l' | 'q' | 'Q' => {
                self.text.take_while(|letter| matches!(letter, '0'..='9' | ' ' | '\t'));
                self.end()?;
            }
            ':' | 'b' | 't' | 'T' | 'v' => self.label()?,
            'a' | 'i' | 'c' => {
                let (text, _) = self.text_argument();
                self.added.push_str(&(text + "\n"));
            }
            'r' | 'R' => self.file(Step::Read)?,
            'w' | 'W' => self.file(Step::Overwrite)?,
            'e' => self.execute(),
            's' => self.substitute()?,
            'y' => {
                let delimiter = self.delimiter()?;
                self.plain(delimiter)?;
                self.plain(delimiter)?;
                self.added.push_hole(Hole::Any);
                self.end()?;
            }
            _ => return None,
        }
        Some(())
    }

    fn end(&mut self) -> Option<()> {
        self.text.skip_blanks();
        matches!(self.text.peek(), None | Some(';' | '\n' | '}' | '#')).then_some(())
    }

    fn label(&mut self) -> Option<()> {
        self.text.skip_blanks();
        if self.dialect == Dialect::Bsd {
            self.text.line();
            return Some(());
        }
        // Releases of GNU sed differ on whether `#`, `}` and a carriage return end a label.
        let label = self.text.take_while(|letter| !matches!(letter, ';' | ' ' | '\t' | '\n'));
        let label = if self.text.peek() == Some('\n') { label.trim_end_matches('\r') } else { label };
        (!label.trim_end_matches('}').contains(|letter: char| "#}".contains(letter) || letter.is_control()))
            .then_some(())
    }

    /// The text of `a`, `i`, `c` or `e`, and whether it holds an escape. It ends at a newline that is not escaped.
    fn text_argument(&mut self) -> (String, bool) {
        self.text.skip_blanks();
        let mut ahead = self.text;
        if ahead.eat("\\") {
            if self.dialect == Dialect::Bsd {
                ahead.skip_blanks();
            }
            ahead.eat("\n");
            // GNU takes the first letter as it stands, even a backslash.
            if self.text.rest().starts_with("\\\\") {
                ahead.bump();
            }
            self.text = ahead;
        }
        self.text.unescape_through('\n')
    }

    fn execute(&mut self) {
        let (command, escaped) = self.text_argument();
        if self.dialect == Dialect::Bsd {
            return;
        }
        self.steps.push(if command.trim().is_empty() {
            Step::Effect(Effect::UnknownProgram)
        } else {
            Step::Shell(command)
        });
        if escaped {
            self.steps.push(Step::Unknown("sed runs a command that is written with escapes"));
        }
    }

    /// A file name takes the rest of the line, semicolons and braces too.
    fn file(&mut self, step: fn(String) -> Step) -> Option<()> {
        self.text.skip_blanks();
        let path = Some(self.text.line()).filter(|path| !path.is_empty())?;
        if !is_standard_stream(path) {
            self.steps.push(step(plain_path(path)));
        }
        Some(())
    }

    fn substitute(&mut self) -> Option<()> {
        let delimiter = self.delimiter()?;
        self.regex(delimiter)?;
        let replacement = self.plain(delimiter)?;
        self.added.push(&replacement);
        self.added.push_str("\n");
        let flags = self.text.take_while(|flag| flag.is_ascii_digit() || "gpiImMe \t".contains(flag));
        if flags.contains('e') {
            self.steps.push(Step::Effect(Effect::UnknownProgram));
        }
        if self.text.eat("w") { self.file(Step::Overwrite) } else { self.end() }
    }

    fn delimiter(&mut self) -> Option<char> {
        self.text.bump().filter(|&letter| letter.is_ascii() && !"\n\\[]".contains(letter))
    }

    /// A replacement, or one side of `y`. `&`, `\1` and escapes like `\U` leave a hole.
    fn plain(&mut self, delimiter: char) -> Option<Text> {
        let mut text = Text::default();
        loop {
            match self.text.bump()? {
                '\n' => return None,
                '\\' => match self.text.bump()? {
                    'n' => text.push_str("\n"),
                    't' => text.push_str("\t"),
                    letter if letter.is_ascii_alphanumeric() => text.push_hole(Hole::Any),
                    letter => text.push_str(letter.encode_utf8(&mut [0; 4])),
                },
                letter if letter == delimiter => return Some(text),
                '&' => text.push_hole(Hole::Any),
                letter => text.push_str(letter.encode_utf8(&mut [0; 4])),
            }
        }
    }

    fn regex(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.text.bump()? {
                '\n' => return None,
                '\\' => drop(self.text.bump()?),
                '[' => self.bracket()?,
                letter if letter == delimiter => return Some(()),
                _ => {}
            }
        }
    }

    /// The rest of a bracket expression, in which neither the delimiter nor a backslash is special.
    fn bracket(&mut self) -> Option<()> {
        self.text.eat("^");
        self.text.eat("]");
        loop {
            match self.text.bump()? {
                '\n' => return None,
                ']' => return Some(()),
                '[' => {
                    if let Some(mark) = self.text.eat_any(&[":", ".", "="]) {
                        // Only a plain name ends at the same place in every sed.
                        let name = self.text.take_while(|letter| letter.is_alphanumeric() || letter == '-');
                        (!name.is_empty() && self.text.eat(mark) && self.text.eat("]")).then_some(())?;
                    }
                }
                _ => {}
            }
        }
    }
}
