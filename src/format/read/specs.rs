//! Reading the `[[program]]` tables.

use std::collections::BTreeMap;

use super::flags::{self, Sets, role};
use super::patterns;
use super::reader::{Parsed, Reader, Section, UnlocatedError, choice, size_of_value};
use crate::format::{Behaviour, Case, Operand, Spec, Traits, Trigger, keys, spec_keys};

impl Reader<'_> {
    pub fn specs(&mut self, top: &Section) -> Vec<Spec> {
        let sets = self.flag_sets(top);
        let mut specs = Vec::new();
        for section in self.sections(top, "program") {
            specs.append(&mut self.program(&section, &sets));
        }
        let mut lines = BTreeMap::new();
        for spec in &specs {
            for name in spec.spellings() {
                if let Some(line) = lines.insert(name.clone(), spec.origin.line) {
                    let help = format!("the other is on line {line}");
                    self.problems.push(spec.origin.problem(format!("`{name}` has two specs"), Some(help)));
                }
            }
        }
        specs
    }

    /// A spec for each of the table's names.
    fn program(&mut self, section: &Section, sets: &Sets) -> Vec<Spec> {
        if self.check_keys(section, spec_keys::program(), "a program") && !section.has("name") {
            self.report(section.span.clone(), "this program has no name", r#"add one, like `name = "notes list"`"#);
        }
        let mut spec = Spec {
            flags: self.flags(section, "flags", sets),
            shared_flags: self.flags(section, "shared_flags", sets),
            origin: self.origin(section.span.clone()),
            ..Spec::default()
        };
        self.fill(&mut spec, section, spec_keys::PROGRAM);
        self.fill(&mut spec.behaviour, section, Behaviour::KEYS);
        self.fill(&mut spec.traits, section, Traits::KEYS);
        let all_flags: Vec<_> = spec.flags.iter().chain(spec.shared_flags.iter()).collect();
        self.check_flags(section, &all_flags);

        let tables = self.sections(section, "when");
        let written = section.entries.iter().filter(|entry| entry.name != "name");
        let size =
            written.map(|entry| size_of_value(entry.value)).chain(all_flags.iter().map(flags::size)).sum::<usize>()
                + tables.len() * size_of::<Case>();
        let mut names = self.filled_list(section, "name", name).unwrap_or_default();
        let cases: Vec<_> = tables.iter().map(|table| (self.case_names(table, &names), self.case(table))).collect();
        names.retain(|(name, aliases)| self.expand(section.span.clone(), size + name.len() * aliases.len()));
        let named = |(name, aliases): (String, Vec<String>)| {
            let own = cases.iter().filter(|(only, _)| only.as_ref().is_none_or(|only| only.contains(&name)));
            Spec { cases: own.map(|(_, case)| case.clone()).collect(), name, aliases, ..spec.clone() }
        };
        names.into_iter().map(named).collect()
    }

    /// Those of the spec's `names` that a case is limited to, if it is.
    fn case_names(&mut self, case: &Section, names: &[(String, Vec<String>)]) -> Option<Vec<String>> {
        let wanted = self.filled_list(case, "name", patterns::text)?;
        for word in &wanted {
            let known = choice(word, "name of this spec", names.iter().map(|(name, _)| (name.as_str(), ())));
            self.checked(case.span_of("name"), known);
        }
        Some(wanted)
    }

    fn case(&mut self, section: &Section) -> Case {
        let conditional = section.has("name") || keys::of(spec_keys::CONDITIONS).any(|key| section.has(key.name));
        if self.check_keys(section, spec_keys::when(), "a case") && !conditional {
            let help = "add `flags`, `without`, `operand` or `min_operands`";
            self.report(section.span.clone(), "this case has no condition", help);
        }
        let mut case = Case::default();
        self.fill(&mut case, section, spec_keys::CONDITIONS);
        self.fill(&mut case.behaviour, section, Behaviour::KEYS);
        self.fill(&mut case.traits, section, Traits::KEYS);
        case
    }
}

/// `notes list|ls` is the name `notes list` with the alias `ls`.
fn name(written: &str) -> Parsed<(String, Vec<String>)> {
    let mut words: Vec<_> = written.split_whitespace().collect();
    let mut spellings = words.pop().unwrap_or_default().split('|');
    words.extend(spellings.next());
    let aliases: Vec<_> = spellings.collect();
    if words.iter().chain(&aliases).any(|word| word.is_empty() || word.contains('|')) {
        let help = "give a program and its subcommands, with aliases only in the last word: `notes list|ls`";
        return Err(UnlocatedError::new(format!("`{written}` is not a command's name")).help(help));
    }
    if words.first().is_some_and(|program| program.contains('/')) {
        let help = "give the program's base name";
        return Err(UnlocatedError::new(format!("`{written}` is a path, not a command's name")).help(help));
    }
    Ok((words.join(" "), aliases.into_iter().map(Into::into).collect()))
}

pub fn operands(written: &str) -> Parsed<Vec<Operand>> {
    let operand = |word: &str| {
        let repeated = word.strip_suffix("...");
        Ok(Operand { role: role(repeated.unwrap_or(word))?, repeats: repeated.is_some() })
    };
    written.split_whitespace().map(operand).collect()
}

/// `-i -X=GET`: flags, each perhaps with a pattern for its value.
pub fn conditions(written: &str) -> Parsed<Vec<(String, Option<String>)>> {
    let mut conditions = Vec::new();
    for word in patterns::text(written)?.split_whitespace() {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if name.contains('|') || name.starts_with('@') {
            let help = "name each flag by one of its aliases, with spaces between";
            return Err(UnlocatedError::new(format!("`{word}` is not one flag")).help(help));
        }
        conditions.push((name.into(), value.map(Into::into)));
    }
    Ok(conditions)
}

/// `--all=all-ids --bare=$HOME`: flags, each with what implies it.
pub fn implied_flags(written: &str) -> Parsed<Vec<(String, Trigger)>> {
    let entry = |word: &str| match word.split_once('=').filter(|(flag, _)| flag.starts_with('-')) {
        Some((flag, "all-ids")) => Ok((flag.into(), Trigger::AllIds)),
        Some((flag, "wildcard")) => Ok((flag.into(), Trigger::Wildcard)),
        Some((flag, cause)) if let Some(name) = cause.strip_prefix('$') => {
            Ok((flag.into(), Trigger::Variable(name.into())))
        }
        _ => Err(UnlocatedError::new(format!("`{word}` does not say what implies a flag"))
            .help("write `--flag=all-ids`, `--flag=wildcard` or `--flag=$VARIABLE`")),
    };
    written.split_whitespace().map(entry).collect()
}
