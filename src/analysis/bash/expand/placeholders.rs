//! Partly known code goes through the parser with a placeholder character for each hole.

use crate::analysis::bash::Bash;
use crate::model::{Hole, Text};

/// The first of the private-use characters that are placeholders for holes while partly known code is parsed.
const FIRST_PLACEHOLDER: u32 = 0x10_0000;
const MAX_PLACEHOLDERS: usize = 0xFFF0;

/// Text for the parser, with a placeholder character for each hole.
pub fn insert_placeholders(bash: &mut Bash, text: &Text) -> String {
    let mut placeholders = Vec::new();
    for hole in text.holes() {
        bash.spend(bash.progress.holes.len());
        let index = bash.progress.holes.iter().position(|known| known == hole).unwrap_or_else(|| {
            bash.progress.holes.push(hole.clone());
            bash.progress.holes.len() - 1
        });
        let offset = u32::try_from(index.min(MAX_PLACEHOLDERS)).unwrap_or_default();
        placeholders.push(char::from_u32(FIRST_PLACEHOLDER + offset).map(String::from).unwrap_or_default());
    }
    let mut placeholders = placeholders.iter();
    text.fill(|_| placeholders.next().map_or("", String::as_str))
}

/// Parsed text with its placeholders turned back into holes.
pub fn restore_holes(bash: &Bash, text: &str) -> Text {
    if bash.progress.holes.is_empty() || text.is_ascii() {
        return text.into();
    }
    let mut restored = Text::default();
    for letter in text.chars() {
        match u32::from(letter).checked_sub(FIRST_PLACEHOLDER) {
            Some(index) => restored.push_hole(bash.progress.holes.get(index as usize).cloned().unwrap_or(Hole::Any)),
            None => restored.push_str(letter.encode_utf8(&mut [0; 4])),
        }
    }
    restored
}
