//! The condition `content`: a regex on the text that a write adds.

use super::conditions::Reading;
use super::{CallMatcher, Match};
use crate::format::Rule;
use crate::model::{Action, ActionKind, Piece, Text};

impl CallMatcher<'_> {
    pub(super) fn content(&self, rule: &Rule, action: &Action, reading: Reading) -> Match {
        let (ActionKind::Path(path), false) = (&action.kind, rule.content.is_empty()) else { return Match::Yes };
        let texts = action.added.iter().map(|added| self.anchors.disk.added_text(added, path.resolved.as_deref()));
        reading.combine(texts.map(|text| self.text_match(rule, &text, reading)))
    }

    /// The whole text is tried, and then each line, so that `^` and `$` work on lines however they end.
    fn text_match(&self, rule: &Rule, text: &Text, reading: Reading) -> Match {
        let unknown = Match::possible_if(text.known().is_none());
        if reading == Reading::Narrow && unknown > Match::No {
            return unknown;
        }
        let known =
            text.pieces().iter().filter_map(|piece| if let Piece::Known(part) = piece { Some(part) } else { None });
        let parts = known.flat_map(|part| [part.as_str()].into_iter().chain(part.lines()));
        parts.map(|part| self.rules.regexes.matches(&rule.content, part)).fold(unknown, Match::max)
    }
}
