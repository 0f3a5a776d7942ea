//! A spec's flags, packed into one string so that decoding a spec with hundreds of them is a single copy.

use serde::{Deserialize, Serialize};

use super::Role;
use crate::model::Effect;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FlagSpec {
    pub names: Vec<String>,
    /// The role of each value that it takes.
    pub values: Vec<Role>,
    /// Its one value may be left out, and must be attached.
    pub optional: bool,
    pub effects: Vec<Effect>,
}

/// A line for each flag, like `|-o|--output| ?5!2`: its names between bars, then its roles and effects by number.
/// A name holds neither a bar nor white space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flags(String);

impl Flags {
    pub fn iter(&self) -> impl Iterator<Item = FlagSpec> {
        self.0.lines().map(unpack)
    }

    /// The first flag with this name.
    pub fn find(&self, name: &str) -> Option<FlagSpec> {
        self.containing(&["|", name, "|"].concat(), name).next()
    }

    /// The PowerShell parameter with this name, given without its dash, in any letter case and perhaps cut short.
    pub fn parameter(&self, name: &str) -> Option<FlagSpec> {
        let (text, name) = (self.0.to_ascii_lowercase(), name.to_ascii_lowercase());
        let at = text.find(&format!("|-{name}|")).or_else(|| text.find(&format!("|-{name}")));
        self.around(at.filter(|_| !name.is_empty() && !name.contains('|'))?)
    }

    /// The flags with a name that begins like this.
    pub fn starting(&self, start: &str) -> Vec<FlagSpec> {
        let mut flags: Vec<_> = self.containing(&["|", start].concat(), start).collect();
        flags.dedup();
        flags
    }

    /// The first flag that must have one value, of this role.
    pub fn taking(&self, role: Role) -> Option<FlagSpec> {
        self.around(self.0.find(&format!("| {}!", role as usize))?)
    }

    fn containing(&self, needle: &str, name: &str) -> impl Iterator<Item = FlagSpec> {
        let is_name = !name.contains(|letter: char| letter == '|' || letter.is_whitespace());
        let text = if is_name && self.0.contains(needle) { self.0.as_str() } else { "" };
        text.match_indices(needle).filter_map(|(at, _)| self.around(at))
    }

    /// The flag on the line that holds this offset.
    fn around(&self, at: usize) -> Option<FlagSpec> {
        let start = self.0.get(..at)?.rfind('\n').map_or(0, |newline| newline + 1);
        self.0.get(start..)?.lines().next().map(unpack)
    }
}

impl FromIterator<FlagSpec> for Flags {
    fn from_iter<I: IntoIterator<Item = FlagSpec>>(flags: I) -> Self {
        let numbers = |numbers: Vec<usize>| numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let line = |flag: FlagSpec| {
            let roles = numbers(flag.values.iter().map(|role| *role as usize).collect());
            let effects = numbers(flag.effects.iter().map(|effect| *effect as usize).collect());
            format!("|{}| {}{roles}!{effects}\n", flag.names.join("|"), if flag.optional { "?" } else { "" })
        };
        Self(flags.into_iter().map(line).collect())
    }
}

fn numbers(list: &str) -> impl Iterator<Item = usize> {
    list.split_terminator(',').filter_map(|number| number.parse().ok())
}

fn unpack(line: &str) -> FlagSpec {
    let (names, details) = line.split_once(' ').unwrap_or_default();
    let (roles, effects) = details.split_once('!').unwrap_or_default();
    FlagSpec {
        names: names.split_terminator('|').skip(1).map(Into::into).collect(),
        values: numbers(roles.trim_start_matches('?')).filter_map(|at| Some(Role::NAMED.get(at)?.1)).collect(),
        optional: roles.starts_with('?'),
        effects: numbers(effects).filter_map(|at| Effect::ALL.get(at).copied()).collect(),
    }
}
