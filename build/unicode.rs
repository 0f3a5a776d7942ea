//! Writes all of Unicode as an `Alphabet`, from the tables that regex-syntax has at build time.

use std::collections::BTreeSet;
use std::error::Error;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// The Rust expression for it.
pub fn alphabet() -> Result<String, Box<dyn Error>> {
    let (word, digit, space) = (ends(r"\w")?, ends(r"\d")?, ends(r"\s")?);
    let has_cases = |letter: &char| letter.is_lowercase() || letter.is_uppercase();
    let sets = (char::MIN..=char::MAX).filter(has_cases).map(cases).filter(|set| set.chars().count() > 1);
    let cases = Vec::from_iter(sets.collect::<BTreeSet<_>>()).join(" ");
    Ok(format!("Alphabet {{ word: {word:?}, digit: {digit:?}, space: {space:?}, cases: {cases:?} }}"))
}

fn ends(class: &str) -> Result<String, Box<dyn Error>> {
    match regex_syntax::parse(class)?.kind() {
        HirKind::Class(Class::Unicode(set)) => Ok(set.iter().flat_map(|range| [range.start(), range.end()]).collect()),
        _ => Err(format!("{class} is no class").into()),
    }
}

fn cases(letter: char) -> String {
    let mut set = ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]);
    set.case_fold_simple();
    set.iter().flat_map(|range| range.start()..=range.end()).collect()
}
