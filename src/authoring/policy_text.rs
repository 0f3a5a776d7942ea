//! Additions to a policy's text that keep its comments, layout, line endings and byte-order mark.

use std::collections::BTreeMap;

use toml_edit::{Document, DocumentMut, Item, TomlError};

use super::GeneratedRule;
use crate::format::Rule;
use crate::text::escape;

const BYTE_ORDER_MARK: char = '\u{feff}';

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The byte-order mark, if there is one, and the rest.
fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len())
}

/// Gives an id to each overridden rule that goes by its line, which the next edit would move.
pub fn with_ids(text: &str, own: &[&Rule], generated: &mut [GeneratedRule]) -> String {
    let by_line = |rule: &Rule| rule.id.ends_with(&format!(".toml:{}", rule.origin.line));
    // The new lines would in turn move a rule that the file already names by its line.
    if own.iter().any(|rule| by_line(rule) && text.contains(&rule.id)) {
        return text.into();
    }
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut ids = BTreeMap::new();
    let mut fresh = (1..).map(|number| format!("rule-{number}")).filter(|id| !text.contains(id));
    for overridden in generated.iter_mut().flat_map(|rule| &mut rule.overrides) {
        let rule = own.iter().find(|rule| rule.id == *overridden && by_line(rule));
        let index = rule.map(|rule| rule.origin.line.saturating_sub(1));
        let is_header = |line: &&str| split_mark(line).1.trim_start().starts_with("[[");
        if let Some(index) = index.filter(|index| lines.get(*index).is_some_and(is_header)) {
            overridden.clone_from(ids.entry(index).or_insert_with(|| fresh.next().unwrap_or_default()));
        }
    }
    let with_id = |(index, line): (usize, &str)| match ids.get(&index) {
        Some(id) => format!("{line}id = \"{id}\"{}", newline(text)),
        None => line.into(),
    };
    lines.into_iter().enumerate().map(with_id).collect()
}

/// Tables go at the end, which leaves every byte before them alone. A file with `allow = [...]` can take none.
pub fn with_rules(text: &str, rules: &str) -> Result<String, TomlError> {
    let ((mark, body), newline) = (split_mark(text), newline(text));
    let mut document: DocumentMut = body.parse()?;
    let Some(list) = document.get_mut("allow").and_then(Item::as_array_mut) else {
        let gap =
            newline.repeat(usize::from(!body.is_empty()) + usize::from(!body.is_empty() && !body.ends_with('\n')));
        return Ok([text, &gap, &rules.replace('\n', newline)].concat());
    };
    let added: DocumentMut = rules.parse()?;
    let tables = added.get("allow").and_then(Item::as_array_of_tables).into_iter().flatten();
    list.extend(tables.map(|table| table.clone().into_inline_table()));
    Ok([mark, &document.to_string().replace("\r\n", "\n").replace('\n', newline)].concat())
}

/// These texts as the entries of a TOML array.
pub fn entries(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| escape::toml(text.as_ref())).collect::<Vec<_>>().join(", ")
}

/// Adds `presets` at the end of `extends`. A file that leaves the key out has the `implied` ones, and keeps them.
pub fn with_presets(text: &str, implied: &[&str], presets: &[&str]) -> Result<String, TomlError> {
    let ((mark, body), added) = (split_mark(text), entries(presets));
    let document = Document::parse(body)?;
    let extends = document.get("extends");
    let (at, new) = match (extends.and_then(Item::span), extends.and_then(Item::as_array)) {
        (Some(span), Some(list)) => match list.iter().last().and_then(|last| last.span()) {
            Some(last) => (last.end..last.end, format!(", {added}")),
            None => (span.start + 1..span.start + 1, added),
        },
        (Some(span), None) => (span.clone(), format!("[{}, {added}]", body.get(span).unwrap_or_default())),
        (None, _) => {
            // An editor looks for `#:schema` on the first line.
            let directives =
                body.split_inclusive('\n').take_while(|line| line.starts_with("#:") && line.ends_with('\n'));
            let start = directives.map(str::len).sum();
            (start..start, format!("extends = [{}, {added}]{}", entries(implied), newline(text)))
        }
    };
    let mut body = body.to_owned();
    body.replace_range(at, &new);
    Ok([mark, &body].concat())
}
