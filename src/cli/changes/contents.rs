//! The difference that a call made to one path, without any secret.

use std::path::Path;
use std::time::Duration;

use indicatif::HumanBytes;
use similar::TextDiff;

use super::words::spelt;
use crate::state::saved::{Change, ChangedCall, History, Node};
use crate::text::redact;

const LARGEST_BYTES: u64 = 1 << 20;
/// After this the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Difference {
    /// What lines cannot show.
    pub remarks: Vec<String>,
    /// The hunks of a unified diff.
    pub hunks: Option<String>,
}

/// `is_secret` says whether an agent would be stopped from reading that text at that path.
pub fn difference(
    history: &History,
    call: &ChangedCall,
    change: &Change,
    is_secret: &dyn Fn(&Path, &str) -> bool,
) -> Difference {
    let Change { path, before, after, unsaved } = change;
    let mut remarks = Vec::from_iter(unsaved.map(|why| format!("not saved, because {}", why.text())));
    match (before, after) {
        (Node::File(old), Node::File(new)) if old.mode != new.mode => remarks.push(modes(old.mode, new.mode)),
        (Node::Folder { mode: old }, Node::Folder { mode: new }) => remarks.push(modes(*old, *new)),
        (Node::File(_), Node::File(_) | Node::Absent) | (Node::Absent, Node::File(_) | Node::Folder { .. }) => {}
        (Node::Folder { .. }, Node::Absent) => {}
        _ => remarks.push(format!("was {}, then {}", described(before), described(after))),
    }
    let files = [before.file(), after.file()];
    if unsaved.is_some()
        || matches!(files, [None, None])
        || matches!(files, [Some(old), Some(new)] if old.has_bytes_of(new))
    {
        return Difference { remarks, hunks: None };
    }
    let sizes = files.map(|file| file.map_or(0, |file| file.size));
    let sized = |what: &str| format!("{what}: {} before, {} after", HumanBytes(sizes[0]), HumanBytes(sizes[1]));
    let text = |node: &Node| match node.file() {
        None => Ok(String::new()),
        Some(file) if file.size > LARGEST_BYTES => Err(sized("too large to show")),
        Some(file) => {
            let bytes = history.bytes(call, path, file).ok_or("its contents cannot be read back")?;
            String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| sized("not text"))
        }
    };
    let hunks = text(before).and_then(|old| {
        let new = text(after)?;
        if is_secret(path, &old) || is_secret(path, &new) {
            return Err("its contents are secret, and are not shown".into());
        }
        let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new).unified_diff().to_string();
        Ok(diff.split_inclusive('\n').map(redact::text).collect::<String>())
    });
    remarks.extend(hunks.as_ref().err().cloned());
    Difference { remarks, hunks: hunks.ok() }
}

fn modes(old: u32, new: u32) -> String {
    format!("mode {old:o} became {new:o}")
}

fn described(node: &Node) -> String {
    match node {
        Node::Absent | Node::Skipped => "absent".into(),
        Node::File(_) => "a file".into(),
        Node::Link(target) => format!("a symlink to {}", spelt(target)),
        Node::Folder { .. } => "a folder".into(),
        Node::Special => "a FIFO, socket or device".into(),
    }
}
