//! Reading the log: its entries, each with what later notes say of it.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use crate::host::history::{Audit, Entry, Line, Lines, NoteKind};
use crate::model::{Context, Error, Verdict};

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Entry>,
    pub damaged_lines: u64,
    /// The indices of the entries, by session.
    sessions: HashMap<Option<String>, Vec<usize>>,
}

/// `files` come oldest first.
pub fn read(files: &[PathBuf]) -> Result<Contents, Error> {
    let mut contents = Contents::default();
    for file in files {
        let unreadable = format!("cannot read {}", file.display());
        let mut lines = Lines::new(BufReader::new(File::open(file).context(&unreadable)?));
        while lines.advance().context(&unreadable)? > 0 {
            let whole = lines.text().and_then(Line::parse);
            contents.damaged_lines += u64::from(whole.is_none() && lines.text() != Some(""));
            for line in whole.map_or_else(|| Line::recover(lines.bytes()), |line| vec![line]) {
                match line {
                    Line::Entry(entry) => contents.add(*entry),
                    Line::Note(note) => contents.apply(note.event, &note.audit),
                }
            }
        }
    }
    Ok(contents)
}

impl Contents {
    fn add(&mut self, entry: Entry) {
        self.sessions.entry(entry.audit.session.clone()).or_default().push(self.entries.len());
        self.entries.push(entry);
    }

    fn apply(&mut self, kind: NoteKind, note: &Audit) {
        for index in self.sessions.get(&note.session).into_iter().flatten().rev() {
            let Some(Entry { audit, verdict, .. }) = self.entries.get_mut(*index) else { continue };
            match (kind, &note.call_id) {
                (NoteKind::Answer, _) if audit.request == note.request => audit.answer.clone_from(&note.answer),
                (NoteKind::Outcome, Some(_)) if audit.call_id == note.call_id => audit.outcome = note.outcome,
                // The host names no call, so it is the latest that could prompt.
                (NoteKind::Outcome, None) if matches!(verdict, Verdict::Ask | Verdict::Pass) => {
                    audit.outcome = audit.outcome.or(note.outcome);
                    return;
                }
                (NoteKind::Answer | NoteKind::Outcome, _) => {}
            }
        }
    }
}
