//! What is at stake in a path.

use serde::{Deserialize, Serialize};

/// What would be lost with a path. All from `Changed` on are kinds of `Uncommitted`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PathState {
    Absent,
    /// Tracked, and as the last commit has it.
    Committed,
    /// Build output, a cache, dependencies or an empty folder.
    Disposable,
    /// Only rules name it: a path has one of its kinds.
    Uncommitted,
    /// Edited, staged, untracked, or outside any repository.
    Changed,
    Ignored,
    /// Untracked or ignored, and made by this session.
    Created,
    /// In temp, and in neither the project nor the home folder.
    Temporary,
    Unknown,
    /// Changed, ignored or created, in a call that replaces or removes more than can be saved.
    TooLarge,
}

impl PathState {
    pub const NAMED: [(&str, Self); 10] = [
        ("absent", Self::Absent),
        ("committed", Self::Committed),
        ("disposable", Self::Disposable),
        ("uncommitted", Self::Uncommitted),
        ("changed", Self::Changed),
        ("ignored", Self::Ignored),
        ("created", Self::Created),
        ("temporary", Self::Temporary),
        ("unknown", Self::Unknown),
        ("too-large", Self::TooLarge),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, state)| *state == self).map_or("", |(name, _)| name)
    }

    /// Whether a rule that names one of `wanted` means this state.
    pub fn is_among(self, wanted: &[Self]) -> bool {
        wanted.contains(&self) || (self > Self::Uncommitted && wanted.contains(&Self::Uncommitted))
    }
}
