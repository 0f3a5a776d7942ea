//! Which programs leave every file as it is, whatever their arguments.

use super::Catalog;
use crate::format::Role;

impl Catalog {
    /// True of `cat`, and not of `sort`, which has `-o`. `command` is a program with its subcommands.
    pub fn only_reads(&self, command: &[String]) -> bool {
        let Some((word, parents)) = command.split_last() else { return false };
        let reads = |role: &Role| {
            use Role::{Exclude, Include, List, Number, Prune, Read, Text, TextOrRead};
            matches!(role, Text | Number | List | Read | TextOrRead | Include | Exclude | Prune)
        };
        self.child(&parents.join(" "), word).is_some_and(|spec| {
            let mut behaviours = spec.cases.iter().map(|case| &case.behaviour).chain([&spec.behaviour]);
            !self.has_children(&spec.name)
                && spec.flags.iter().all(|flag| flag.values.iter().all(reads) && flag.effects.is_empty())
                && behaviours.all(|behaviour| {
                    behaviour.operands.iter().flatten().map(|operand| &operand.role).chain(&behaviour.stdin).all(reads)
                        && behaviour.effect.as_ref().is_none_or(Vec::is_empty)
                        && behaviour.rewrites.is_none()
                        && behaviour.also_runs.is_none()
                })
        })
    }
}
