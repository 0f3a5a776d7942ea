//! Unified diffs: the files that one changes.

use crate::model::{Access, path};

/// Each file with what happens to it. `strip` is the count of `-p`; without one only the last name is kept.
pub fn changes(diff: &str, strip: Option<usize>) -> Vec<(String, Access)> {
    let stripped = |name: &str, strip: Option<usize>| {
        let name = name.split('\t').next()?.trim().trim_matches('"');
        let rest =
            strip.map_or(Some(path::base_name(name)), |count| name.splitn(count.saturating_add(1), '/').nth(count));
        rest.filter(|_| name != "/dev/null").map(str::to_owned)
    };
    let mut changes = Vec::new();
    let mut note = |name: Option<String>, access| changes.extend(name.map(|name| (name, access)));
    // Git writes the names of a rename without `a/` and `b/`.
    let unprefixed = strip.map(|count| count.saturating_sub(1));
    let mut previous = "";
    for line in diff.lines() {
        if let Some((old, new)) = previous.strip_prefix("--- ").zip(line.strip_prefix("+++ ")) {
            let gone = new.starts_with("/dev/null");
            note(stripped(old, strip), if gone { Access::Delete } else { Access::Write });
            note(stripped(new, strip), Access::Write);
        } else if let Some(names) = line.strip_prefix("diff --git ") {
            note(names.rfind(" b/").and_then(|at| stripped(names.get(at..)?, strip)), Access::Write);
        } else if let Some(old) = line.strip_prefix("rename from ") {
            note(stripped(old, unprefixed), Access::Move);
        }
        previous = line;
    }
    changes.dedup();
    changes
}
