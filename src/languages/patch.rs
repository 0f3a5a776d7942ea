//! Patches in the `apply_patch` format: the files that one adds, updates, moves and deletes.

use super::{Step, plain_path};

const MALFORMED: Step = Step::Unknown("the patch is malformed");

/// Every header counts, even in a malformed patch.
pub(super) fn steps(code: &str) -> Vec<Step> {
    let lines: Vec<&str> = code.trim().lines().collect();
    let lines = match lines.as_slice() {
        // Models sometimes leave a heredoc around the patch, and the tool takes it off.
        [first, inner @ .., last] if first.starts_with("<<") && last.ends_with("EOF") => inner,
        all => all,
    };
    let (body, mut well_formed) = match lines {
        [first, body @ .., last] if first.trim() == "*** Begin Patch" && last.trim() == "*** End Patch" => (body, true),
        all => (all, false),
    };
    let mut steps = Vec::new();
    let mut updated = None;
    for line in body {
        // In an update, ` *** Add File: x` may be a line of context. Taking it for a header errs on the safe side.
        let Some(marker) = line.trim().strip_prefix("*** ") else {
            well_formed &= !steps.is_empty() || line.trim().is_empty();
            continue;
        };
        let (header, path) = marker.split_once(':').unwrap_or((marker, ""));
        let path = plain_path(path.trim());
        match header {
            "End of File" => {}
            "Add File" | "Update File" | "Delete File" | "Move to" if path.is_empty() => well_formed = false,
            "Add File" => steps.push(Step::Overwrite(path)),
            "Delete File" => steps.push(Step::Delete { path, recursive: false }),
            "Update File" => {
                steps.push(Step::Write(path.clone()));
                updated = Some(path);
            }
            "Move to" => {
                well_formed &= updated.is_some();
                steps.extend(updated.take().map(Step::Move));
                steps.push(Step::Overwrite(path));
            }
            _ => well_formed &= line.starts_with(' '),
        }
    }
    if !well_formed || steps.is_empty() {
        steps.push(MALFORMED);
    }
    steps
}
