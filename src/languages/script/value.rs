//! The constants that the reader can follow.

use crate::languages::plain_path;

/// Stands for the home folder in a text. No path or command can hold this letter itself.
pub(super) const HOME: char = '\0';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Value {
    #[default]
    Unknown,
    /// Unknown text that was decoded or downloaded.
    Fetched,
    Text(String),
    /// An object like Python's `Path`, which has methods and joins with `/`.
    Path(String),
    /// A list, a table, or the arguments of a call.
    Items(Items),
    /// Something that the code did not define, by its dotted name: `os.path`, `true`.
    Name(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Items {
    pub(super) listed: Vec<Value>,
    pub(super) named: Vec<(String, Value)>,
}

impl Value {
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) => Some(text),
            Self::Unknown | Self::Fetched | Self::Items(_) | Self::Name(_) => None,
        }
    }

    pub(super) fn list(listed: impl IntoIterator<Item = Self>) -> Self {
        Self::Items(Items { listed: listed.into_iter().collect(), named: Vec::new() })
    }

    /// The words of a list in which all are known.
    pub(super) fn words(&self) -> Option<Vec<&str>> {
        match self {
            Self::Items(items) if items.named.is_empty() => items.listed.iter().map(Self::text).collect(),
            _ => None,
        }
    }

    /// The text as a step's path.
    pub(super) fn path(&self) -> Option<String> {
        let text = self.text().filter(|text| !text.is_empty())?;
        let path = match text.strip_prefix(HOME) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("~{rest}"),
            _ => plain_path(text),
        };
        (!path.contains(HOME)).then_some(path)
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self, Self::Name(name) if name.eq_ignore_ascii_case("true"))
    }

    /// Roughly the bytes that a copy takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Unknown | Self::Fetched => 0,
                Self::Text(text) | Self::Path(text) | Self::Name(text) => text.len(),
                Self::Items(items) => {
                    let named = items.named.iter().map(|(name, value)| name.len() + value.size());
                    items.listed.iter().map(Self::size).chain(named).sum()
                }
            }
    }

    /// The value without what lies more than `levels` lists down, so that `a = [a]` cannot nest without end.
    pub(super) fn flattened(self, levels: usize) -> Self {
        match self {
            Self::Items(_) if levels == 0 => Self::Unknown,
            Self::Items(Items { listed, named }) => Self::Items(Items {
                listed: listed.into_iter().map(|value| value.flattened(levels - 1)).collect(),
                named: named.into_iter().map(|(name, value)| (name, value.flattened(levels - 1))).collect(),
            }),
            other => other,
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text(left), Self::Text(right) | Self::Path(right)) => Self::Text(left + &right),
            (Self::Items(mut left), Self::Items(right)) => {
                left.listed.extend(right.listed);
                Self::Items(left)
            }
            (Self::Path(left), right) => {
                right.text().map_or(Self::Unknown, |right| Self::Path(join(left, right, true)))
            }
            _ => Self::Unknown,
        }
    }
}

impl Items {
    pub(super) fn add(&mut self, key: Option<String>, value: Value) {
        match key {
            Some(key) => self.named.push((key, value)),
            None => self.listed.push(value),
        }
    }

    /// A keyword argument, or an entry of a table of options among the arguments.
    pub(super) fn option(&self, key: &str) -> Option<&Value> {
        let tables =
            self.listed.iter().filter_map(|value| if let Value::Items(items) = value { Some(items) } else { None });
        std::iter::once(self)
            .chain(tables)
            .flat_map(|items| &items.named)
            .find_map(|(name, value)| (name == key).then_some(value))
    }

    /// The argument at `index`, or the one given by one of these keywords.
    pub(super) fn argument(&self, index: usize, keys: &[&str]) -> Option<&Value> {
        keys.iter().find_map(|key| self.option(key)).or_else(|| self.listed.get(index))
    }

    /// The listed values, with each list among them spread out and each table left out.
    pub(super) fn spread(&self) -> impl Iterator<Item = &Value> {
        self.listed.iter().flat_map(|value| match value {
            Value::Items(items) => items.listed.as_slice(),
            other => std::slice::from_ref(other),
        })
    }
}

/// Joins two paths. With `restarts`, an absolute `next` replaces the first, as in `os.path.join`.
pub(super) fn join(mut path: String, next: &str, restarts: bool) -> String {
    if path.is_empty() || (restarts && next.starts_with(['/', HOME])) {
        return next.into();
    }
    if !path.ends_with('/') && !next.starts_with('/') {
        path.push('/');
    }
    path + next
}
