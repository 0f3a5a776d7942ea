//! What `echo` and `printf` print.

use crate::analysis::{Context, limits, uncertain_output};
use crate::model::{Hole, Piece, Text};
use crate::programs::Arg;

/// Notes an escape for NUL, which output that is not certain would no longer show.
pub fn note_nul(cx: &mut Context, args: &[Arg]) {
    cx.streams.nuls += usize::from(args.iter().any(|arg| {
        let text = arg.text.fill(|_| "");
        text.split('\\').skip(1).any(may_be_nul)
    }));
}

/// Whether an escape, without its backslash, is a number whose low byte is zero. To zsh, one without digits is.
fn may_be_nul(escape: &str) -> bool {
    let is_zero = |skip: usize, most: usize, radix: u32| {
        let digits = escape.chars().skip(skip).take(most).map_while(|digit| digit.to_digit(radix));
        digits.fold(0, |low, digit| (low * radix + digit) % 256) == 0
    };
    match escape.chars().next() {
        Some('x') => is_zero(1, 2, 16),
        Some('u') => is_zero(1, 4, 16),
        Some('U') => is_zero(1, 8, 16),
        // The leading zero is one of the three digits in a format, but not to `echo` or `%b`.
        Some('0') => is_zero(0, 3, 8) || is_zero(1, 3, 8),
        Some('4') => is_zero(0, 3, 8),
        _ => false,
    }
}

pub fn echo_output(cx: &mut Context, args: &[Arg]) -> Text {
    note_nul(cx, args);
    let is_option = |word: &str| {
        word.len() > 1 && word.starts_with('-') && word.bytes().skip(1).all(|letter| b"neE".contains(&letter))
    };
    let (options, words) = args.split_at(args.iter().take_while(|arg| arg.known().is_some_and(is_option)).count());
    let options: String = options.iter().filter_map(Arg::known).collect();
    // zsh takes a lone dash as the end of the options.
    if words.iter().any(|word| word.many) || words.first().is_some_and(|word| word.text.is("-")) {
        return Text::any();
    }
    let mut text = Text::join(words.iter().map(|word| &word.text), " ");
    // A word that vanishes takes its space with it, and `sh` may print an option: even `-n`, on macOS.
    let vanishes = |word: &Arg| {
        word.text.fill(|_| "").is_empty()
            && (word.splits || word.text.holes().any(|hole| matches!(hole, Hole::Inherited(_))))
    };
    let may_be_option = |word: &Arg| {
        let filled = word.text.fill(|hole| if matches!(hole, Hole::Any | Hole::Inherited(_)) { "n" } else { "0" });
        is_option(&filled)
    };
    let mut certain = (words.len() < 2 || !words.iter().any(vanishes))
        && !words.first().is_some_and(may_be_option)
        && (!cx.recorder.frame.posix || options.is_empty())
        && !text.pieces().windows(2).any(may_join_in_escape);
    if text.fill(|_| "").contains('\\') {
        // Without -e, bash prints a backslash as it is, while zsh and dash decode it.
        let decoded = text.known().and_then(unescaped);
        certain &= decoded.is_some() && options.contains('e') && !options.contains('E');
        text = decoded.map_or(text, Text::from);
    }
    text.push_str(if options.contains('n') { "" } else { "\n" });
    if certain { text } else { uncertain_output(cx, text) }
}

/// Whether unknown text may end in the start of an escape, which zsh's and dash's `echo` would end with what follows.
fn may_join_in_escape(pair: &[Piece]) -> bool {
    matches!(pair, [Piece::Hole(Hole::Any), Piece::Known(next)] if next.starts_with(char::is_alphanumeric))
}

/// Decodes the escapes on which `echo -e` and `printf` agree in every shell.
fn unescaped(text: &str) -> Option<String> {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let digits = |skip: usize, most: usize, radix: u32| {
            let length = after.chars().skip(skip).take(most).take_while(|digit| digit.is_digit(radix)).count();
            let code = u8::from_str_radix(after.get(skip..skip + length)?, radix).ok().filter(u8::is_ascii)?;
            Some((char::from(code), skip + length))
        };
        let (letter, length) = match after.chars().next()? {
            'n' => ('\n', 1),
            't' => ('\t', 1),
            'r' => ('\r', 1),
            '\\' => ('\\', 1),
            'x' => digits(1, 2, 16)?,
            '0' if !after.get(1..)?.starts_with(|next: char| next.is_ascii_digit()) => ('\0', 1),
            _ => return None,
        };
        plain.push(letter);
        rest = after.get(length..)?;
    }
    Some(plain + rest)
}

/// The conversion letters of a printf format.
pub fn printf_conversions(format: &str) -> String {
    let format = format.replace("%%", "");
    let letter = |rest: &str| {
        let rest = rest.trim_start_matches(|sign: char| sign.is_ascii_digit() || "-+ #.'$hlLjzt".contains(sign));
        // A width of `*` takes a number from the operands.
        rest.chars().next().map(|letter| if letter == '*' && rest.contains('n') { 'n' } else { letter })
    };
    format.split('%').skip(1).filter_map(letter).collect()
}

pub fn printf_output(format: &Arg, values: &[Arg]) -> Text {
    let known = format.known().filter(|_| !values.iter().any(Arg::is_many));
    known.and_then(|format| formatted(format, values)).unwrap_or_else(Text::any)
}

fn formatted(format: &str, values: &[Arg]) -> Option<Text> {
    let mut text = Text::default();
    let mut values = values.iter();
    loop {
        let left = values.len();
        let mut rest = format;
        while let Some((before, after)) = rest.split_once('%') {
            text.push_str(&unescaped(before)?);
            let mut value = || values.next().map(|value| value.text.clone()).unwrap_or_default();
            match after.chars().next()? {
                '%' => text.push_str("%"),
                's' => text.push(&value()),
                'b' => text.push_str(&unescaped(value().known()?)?),
                _ => return None,
            }
            rest = after.get(1..)?;
        }
        text.push_str(&unescaped(rest)?);
        if text.size() > limits::VALUE_BYTES || text.pieces().len() > limits::GLOB_MATCHES {
            return None;
        }
        if values.len() == 0 || values.len() == left {
            return Some(text);
        }
    }
}
