//! The text that writes add: telling the recorder of it, and working it out once a rule needs it.

use std::rc::Rc;

use super::BudgetedDisk;
use crate::analysis::{Context, limits};
use crate::model::{Added, Replacement, Text};

/// Runs `record`, whose writes all add this.
pub fn adding(cx: &mut Context, added: &Added, record: impl FnOnce(&mut Context)) {
    let first = cx.recorder.write_count();
    record(cx);
    cx.recorder.note_added(first..cx.recorder.write_count(), added);
}

/// What a copy of the file at a resolved path adds. The call itself may have changed that file.
pub fn added_by_copy(cx: &Context, source: Option<&str>) -> Added {
    let Some(source) = source else { return Added::unknown() };
    if !cx.pending.may_exist(source) && !cx.pending.is_replaced(source) {
        return Added::CopyOf(source.into());
    }
    let written = cx.pending.contents(source).last().map(AsRef::as_ref);
    Added::text(Text::join(written.into_iter().chain([&Text::any()]), "\n"))
}

impl BudgetedDisk<'_> {
    /// The text that a write adds to `file`, which is resolved. A hole stands for what cannot be known.
    pub fn added_text(&self, added: &Added, file: Option<&str>) -> Rc<Text> {
        let old = || file.and_then(|file| self.read(file, limits::SECRET_BYTES).ok()).unwrap_or_default();
        let new = match added {
            Added::Edits(text, replacements) => {
                let old = old();
                let lines =
                    edited(&old, replacements).map_or_else(Text::any, |new| Added::new_lines(&old, &new).into());
                return Rc::new(Text::join([&**text, &lines].into_iter().filter(|part| !part.is("")), "\n"));
            }
            Added::Text(text) => return Rc::clone(text),
            Added::Contents(text) => Rc::clone(text),
            Added::CopyOf(source) => {
                Rc::new(self.read(source, limits::SECRET_BYTES).map_or_else(|_| Text::any(), Text::from))
            }
        };
        let Some(known) = new.known() else { return new };
        Rc::new(Added::new_lines(&old(), known).into())
    }
}

/// `None` if the replacements would take too long, or make too much text.
fn edited(text: &str, replacements: &[Replacement]) -> Option<String> {
    let mut room = limits::SECRET_BYTES * 64;
    replacements.iter().filter(|edit| !edit.old.is_empty()).try_fold(text.to_owned(), |text, edit| {
        let count = if edit.everywhere { text.matches(&edit.old).count() } else { 1 };
        room = room.checked_sub(text.len())?.checked_sub(count.checked_mul(edit.new.len())?)?;
        Some(text.replacen(&edit.old, &edit.new, count))
    })
}
