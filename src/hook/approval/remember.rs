//! `approve --remember`: adds the narrowest rules for one call to a person's policy, and keeps all that it holds.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;

use serde::Serialize;
use toml_edit::{DocumentMut, Item, TomlError};

use crate::Guard;
use crate::authoring::{GeneratedRule, narrowest};
use crate::format::Rule;
use crate::model::{Call, Verdict};
use crate::model::{Context, Error};
use crate::state::requests::Record;
use crate::state::{EditableFile, Machine, RealDisk};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Serialize)]
pub struct Remembered {
    pub file: String,
    /// As TOML.
    pub rules: String,
}

/// `None` if the policy allows the call already. After a failure the file is as it was.
pub fn remember(machine: &Machine, record: &Record, guard: &Guard, call: &Call) -> Result<Option<Remembered>, Error> {
    let mut generated = narrowest(call, &guard.policy, &guard.dirs, &RealDisk).map_err(cannot)?;
    if generated.is_empty() {
        return Ok(None);
    }
    let path = record.policy.clone().unwrap_or_else(|| machine.user_policy());
    let file = EditableFile::read(path.clone().into())?;
    let existed = file.path.exists();
    let newline = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let own = guard.policy.trusted.rules.iter().map(AsRef::as_ref).filter(|rule| rule.origin.file == path);
    let text = with_ids(&file.text, &own.collect::<Vec<_>>(), &mut generated, newline);
    let rules = generated.iter().map(GeneratedRule::to_string).collect::<Vec<_>>().join("\n");
    let text = with_rules(&text, &rules, newline).map_err(cannot)?;
    file.replace(&text, 0o644).context(format_args!("cannot write {path}"))?;

    let after = Guard::load(machine, &record.project, record.policy.as_deref());
    if after.policy.problems.is_empty() && after.evaluate(call).verdict == Verdict::Allow {
        return Ok(Some(Remembered { file: path, rules }));
    }
    let undone =
        if existed { file.replace(&file.text, 0o644) } else { fs::canonicalize(&path).and_then(fs::remove_file) };
    undone.context(format_args!("the new rule does not work, and cannot be taken out of {path}"))?;
    Err(cannot(format_args!("a rule in {path} would not be enough to allow it")))
}

fn cannot(why: impl Display) -> Error {
    Error::with_help(
        format_args!("this call cannot be remembered: {why}"),
        "nothing changed; approve it without --remember",
    )
}

/// Gives an id to each overridden rule that goes by its line, which the next edit would move.
fn with_ids(text: &str, own: &[&Rule], generated: &mut [GeneratedRule], newline: &str) -> String {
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
        let is_header = |line: &&str| line.trim_start_matches(BYTE_ORDER_MARK).trim_start().starts_with("[[");
        if let Some(index) = index.filter(|index| lines.get(*index).is_some_and(is_header)) {
            overridden.clone_from(ids.entry(index).or_insert_with(|| fresh.next().unwrap_or_default()));
        }
    }
    let with_id = |(index, line): (usize, &str)| match ids.get(&index) {
        Some(id) => format!("{line}id = \"{id}\"{newline}"),
        None => line.into(),
    };
    lines.into_iter().enumerate().map(with_id).collect()
}

/// Tables go at the end, which leaves every byte before them alone. A file with `allow = [...]` can take none.
fn with_rules(text: &str, rules: &str, newline: &str) -> Result<String, TomlError> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut document: DocumentMut = body.parse()?;
    let Some(list) = document.get_mut("allow").and_then(Item::as_array_mut) else {
        let gap =
            newline.repeat(usize::from(!body.is_empty()) + usize::from(!body.is_empty() && !body.ends_with('\n')));
        return Ok([text, &gap, &rules.replace('\n', newline)].concat());
    };
    let added: DocumentMut = rules.parse()?;
    let tables = added.get("allow").and_then(Item::as_array_of_tables).into_iter().flatten();
    list.extend(tables.map(|table| table.clone().into_inline_table()));
    let mark = text.strip_suffix(body).unwrap_or_default();
    Ok([mark, &document.to_string().replace("\r\n", "\n").replace('\n', newline)].concat())
}
