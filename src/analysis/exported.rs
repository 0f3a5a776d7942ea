//! The variables that a call has changed for the programs that it starts.

use super::state::{State, Variable};
use crate::model::Text;
use crate::programs::environment;

/// With more variables or a longer value than this they count as unknown, which bounds the cost of each command.
const MAX_VARIABLES: usize = 64;
const MAX_VALUE_BYTES: usize = 1024;

impl State {
    /// Each as `NAME=value`, or as `NAME` if it was unset.
    pub(super) fn changed_variables(&self) -> Vec<Text> {
        if self.variables.len() > MAX_VARIABLES {
            return vec![Text::any()];
        }
        // `RAILS_ENV=production; rails` needs no `export` if the name was inherited. `cd` sets the last two.
        let reaches_programs = |name: &str, variable: &Variable| {
            let is_capitals = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
            (variable.exported || is_capitals || environment::redirects_programs(name))
                && !["PWD", "OLDPWD"].contains(&name)
        };
        let spell = |name: &str, variable: &Variable| match &*variable.values {
            [] => name.into(),
            // Whether the program sees this value depends on the environment.
            _ if !variable.exported || variable.export_varies => Text::any(),
            [value] if variable.counted && value.size() <= MAX_VALUE_BYTES => Text::join([&name.into(), value], "="),
            _ => Text::any(),
        };
        let changed = self.variables.iter().filter(|(name, variable)| reaches_programs(name, variable));
        changed.map(|(name, variable)| spell(name, variable)).collect()
    }
}
