//! Reading the `[[program]]` tables.

use std::collections::BTreeMap;

use super::flags::{self, Sets, role};
use super::patterns;
use super::reader::{Reader, Section, UnlocatedError, choice, size_of_value};
use crate::format::{Behaviour, Case, Operand, Spec, Style, spec_keys};

pub const STYLES: [(&str, Style); 5] =
    [("getopt", Style::Getopt), ("posix", Style::Posix), ("go", Style::Go), ("tar", Style::Tar), ("none", Style::None)];

const SYNTAXES: [&str; 7] = ["basic", "extended", "perl", "fixed", "perl-any-case", "fixed-any-case", "unknown"];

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
            let fault = UnlocatedError::new("this program has no name").help(r#"add one, like `name = "notes list"`"#);
            self.report(section.span.clone(), fault);
        }
        let spec = Spec {
            style: self.one(section, "style", |word| choice(word, "style", STYLES.into_iter())),
            flags: self.flags(section, "flags", sets),
            shared_flags: self.flags(section, "shared_flags", sets),
            any_flags: self.switch(section, "any_flags").unwrap_or_default(),
            flags_first: self.switch(section, "flags_first").unwrap_or_default(),
            remote: self.switch(section, "remote").unwrap_or_default(),
            remote_paths: self.switch(section, "remote_paths").unwrap_or_default(),
            package_script: self.one(section, "package_script", patterns::text),
            launcher_files: self.one(section, "launcher_files", patterns::text),
            behaviour: self.behaviour(section),
            cases: self.sections(section, "when").iter().map(|case| self.case(case)).collect(),
            origin: self.origin(section.span.clone()),
            ..Spec::default()
        };
        let all_flags: Vec<_> = spec.flags.iter().chain(spec.shared_flags.iter()).collect();
        self.check_flags(section, &all_flags);

        let written = section.entries.iter().filter(|entry| entry.name != "name");
        let size =
            written.map(|entry| size_of_value(entry.value)).chain(all_flags.iter().map(flags::size)).sum::<usize>()
                + spec.cases.len() * size_of::<Case>();
        let mut names = self.filled_list(section, "name", name).unwrap_or_default();
        names.retain(|(name, aliases)| self.expand(section.span.clone(), size + name.len() * aliases.len()));
        names.into_iter().map(|(name, aliases)| Spec { name, aliases, ..spec.clone() }).collect()
    }

    fn behaviour(&mut self, section: &Section) -> Behaviour {
        let operands = self.list(section, "operands", operands).map(|lists| lists.concat());
        if operands.iter().flatten().filter(|operand| operand.repeats).count() > 1 {
            let fault = UnlocatedError::new("only one operand may repeat").help("keep `...` on one role");
            self.report(section.span_of("operands"), fault);
        }
        Behaviour {
            operands,
            default: self.one(section, "default", |text| Ok(text.into())),
            stdin: self.one(section, "stdin", role),
            effects: self.list(section, "effect", patterns::effect),
            recursive: self.switch(section, "recursive"),
            skips_hidden: self.switch(section, "skips_hidden"),
            follows_links: self.switch(section, "follows_links"),
            ignore_files: self.one(section, "ignore_files", |text| Ok(text.into())),
            pattern: self.one(section, "pattern", |word| {
                choice(word, "syntax", SYNTAXES.map(|name| (name, name.into())).into_iter())
            }),
            also_runs: self.one(section, "also_runs", |text| Ok(text.into())),
            rewrites: self.one(section, "rewrites", |text| Ok(text.into())),
        }
    }

    fn case(&mut self, section: &Section) -> Case {
        let conditional = spec_keys::CONDITIONS.iter().any(|key| section.has(key.name));
        if self.check_keys(section, spec_keys::when(), "a case") && !conditional {
            let help = "add `flags`, `without`, `operand` or `min_operands`";
            self.report(section.span.clone(), UnlocatedError::new("this case has no condition").help(help));
        }
        Case {
            flags: self.filled_list(section, "flags", conditions).unwrap_or_default().concat(),
            without: self.filled_list(section, "without", conditions).unwrap_or_default().concat(),
            operand: self.filled_list(section, "operand", |text| Ok(text.into())).unwrap_or_default(),
            some_operand: self.filled_list(section, "some_operand", |text| Ok(text.into())).unwrap_or_default(),
            every_operand: self.filled_list(section, "every_operand", |text| Ok(text.into())).unwrap_or_default(),
            min_operands: self.count(section, "min_operands").unwrap_or_default(),
            behaviour: self.behaviour(section),
        }
    }
}

/// `notes list|ls` is the name `notes list` with the alias `ls`.
fn name(written: &str) -> Result<(String, Vec<String>), UnlocatedError> {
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

fn operands(written: &str) -> Result<Vec<Operand>, UnlocatedError> {
    let operand = |word: &str| {
        let repeated = word.strip_suffix("...");
        Ok(Operand { role: role(repeated.unwrap_or(word))?, repeats: repeated.is_some() })
    };
    written.split_whitespace().map(operand).collect()
}

/// `-i -X=GET`: flags, each perhaps with a pattern for its value.
fn conditions(written: &str) -> Result<Vec<(String, Option<String>)>, UnlocatedError> {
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
