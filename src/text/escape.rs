//! Keeps users' text from moving the cursor, hiding itself or reordering what stands beside it.

use std::borrow::Cow;

/// `text` on one line, with each character that a terminal would act on or hide spelt out, like `\n` or `\u{202e}`.
pub fn visible(text: &str) -> Cow<'_, str> {
    replace(text, is_deceptive, |letter| letter.escape_default().collect())
}

/// Serialised JSON with the same value, safe to show. JSON's own escaping covers only the first 32 characters.
pub fn json(text: &str) -> Cow<'_, str> {
    let spell = |letter: char| letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    replace(text, |letter| letter > ' ' && is_deceptive(letter), spell)
}

/// A TOML string on one line, which shows all that it holds. TOML's own escaping leaves invisible characters be.
pub fn toml(text: &str) -> String {
    if text.contains(['\\', '"']) && !text.contains(|letter| letter == '\'' || is_deceptive(letter)) {
        return format!("'{text}'");
    }
    let spell = |letter: char| match letter {
        '"' | '\\' | '\n' | '\t' => letter.escape_default().collect(),
        _ => format!("\\U{:08X}", u32::from(letter)),
    };
    format!("\"{}\"", replace(text, |letter| matches!(letter, '"' | '\\') || is_deceptive(letter), spell))
}

/// The first `longest` characters of `text` as [`visible`] shows them, and `…` if there are more.
pub fn shortened(text: &str, longest: usize) -> String {
    let cut = text.chars().nth(longest).map(|_| '…');
    visible(&text.chars().take(longest).chain(cut).collect::<String>()).into_owned()
}

fn replace(text: &str, wanted: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&wanted) {
        return text.into();
    }
    text.chars().map(|letter| if wanted(letter) { spell(letter) } else { letter.into() }).collect::<String>().into()
}

/// Controls, line separators, marks that set the direction of text, and characters that show as nothing.
fn is_deceptive(letter: char) -> bool {
    letter.is_control()
        || matches!(letter,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_obey_is_spelt_out() {
        for (text, shown) in [
            ("café 日本 'a\\b'", "café 日本 'a\\b'"),
            ("a\r\n\tb", r"a\r\n\tb"),
            ("\x1b[2K\u{9b}\x7f", r"\u{1b}[2K\u{9b}\u{7f}"),
            ("\u{202e}txt\u{2066}\u{200b}", r"\u{202e}txt\u{2066}\u{200b}"),
        ] {
            assert_eq!(visible(text), shown);
        }
    }

    #[test]
    fn a_toml_string_keeps_its_value_and_hides_nothing() {
        for text in ["", "é", r"^a\.b", "say \"hi\"", "it's a\\b", "a\r\n\t\"\x7f\u{202e}"] {
            let quoted = toml(text);
            assert_eq!(visible(&quoted), quoted);
            assert_eq!(quoted.parse::<toml_edit::Value>().unwrap().as_str(), Some(text));
        }
    }

    #[test]
    fn escaped_json_keeps_its_value() {
        let text = "é\n\x7f\u{9b}\u{202e}\u{e0041}";
        let escaped = json(&serde_json::to_string(text).unwrap()).into_owned();
        assert_eq!(escaped, r#""é\n\u007f\u009b\u202e\udb40\udc41""#);
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), text);
    }
}
