//! The values that an expression may have.

use std::rc::Rc;

use crate::analysis::limits;
use crate::languages::powershell::tree::Script;
use crate::model::{Span, Text};

/// Alternatives kept apart. The rest count as one that is unknown.
const MAX_CHOICES: usize = 16;

/// A function or a script block.
#[derive(Clone, Debug)]
pub struct Code {
    pub script: Rc<Script>,
    /// The span for its actions, where its text is not the call's own.
    pub span: Option<Span>,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.script, &other.script)
    }
}

/// One object.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A string, or a file by its path.
    Text(Text),
    /// A number, a Boolean or any other object whose text is known, but which `+` does not join.
    Scalar(Text),
    Code(Code),
    /// A hashtable.
    Table(Rc<[(String, Value)]>),
    Type(String),
    /// The variable, function or alias has not been defined.
    Unset,
}

impl Item {
    /// Any number of objects of any kind.
    pub fn any() -> Self {
        Self::Text(Text::any())
    }

    /// `$null` as one of several items. A pipeline hands it on, and a program gets no argument for it.
    pub fn null() -> Self {
        Self::Scalar(Text::default())
    }

    pub fn text(&self) -> Text {
        match self {
            Self::Text(text) | Self::Scalar(text) => text.clone(),
            Self::Code(_) | Self::Table(_) | Self::Type(_) | Self::Unset => Text::any(),
        }
    }
}

/// The items as one string, with `separator` between them.
pub fn joined(items: &[Item], separator: &str) -> Text {
    Text::join(&items.iter().map(Item::text).collect::<Vec<_>>(), separator)
}

/// The items as a program reads them, one on each line.
pub fn lines(items: &[Item]) -> Text {
    let mut text = joined(items, "\n");
    text.push_str(if items.is_empty() { "" } else { "\n" });
    text
}

/// One or more alternatives, each a list of objects. `$null` is the empty list.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    choices: Rc<[Vec<Item>]>,
    /// It is a list even if it has one item, so `+` appends to it.
    pub is_array: bool,
}

impl Value {
    pub fn null() -> Self {
        Vec::new().into()
    }

    pub fn any() -> Self {
        Item::any().into()
    }

    pub fn into_array(self, is_array: bool) -> Self {
        Self { is_array, ..self }
    }

    pub fn choices(&self) -> &[Vec<Item>] {
        &self.choices
    }

    /// The items of all alternatives.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.choices.iter().flatten()
    }

    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        let (mut choices, mut is_array) = (Vec::new(), false);
        for value in values {
            is_array |= value.is_array;
            for choice in value.choices() {
                let choice = if choices.len() < MAX_CHOICES { choice.clone() } else { vec![Item::any()] };
                if !choices.contains(&choice) {
                    choices.push(choice);
                }
            }
        }
        if choices.is_empty() { Self::null() } else { Self { choices: choices.into(), is_array } }
    }

    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::any_of([self, other]) }
    }

    pub fn map(&self, change: impl FnMut(&Vec<Item>) -> Self) -> Self {
        Self::any_of(self.choices.iter().map(change))
    }

    /// Each item replaced by what `change` makes of it.
    pub fn map_items(&self, mut change: impl FnMut(&Item) -> Self) -> Self {
        self.map(|items| Self::concat(&items.iter().map(&mut change).collect::<Vec<_>>()))
    }

    /// What `combine` makes of one alternative from each of `values`.
    pub fn product(values: &[Self], mut combine: impl FnMut(&[Vec<Item>]) -> Self) -> Self {
        let count = values.iter().fold(1_usize, |count, value| count.saturating_mul(value.choices.len()));
        let is_small = count <= MAX_CHOICES;
        // Of too many combinations, enough are taken to try each alternative, and one in which all that vary are unknown.
        let pick = |mut number: usize| {
            let choice = |value: &Self| {
                let index = number % value.choices.len().max(1);
                number /= if is_small { value.choices.len().max(1) } else { 1 };
                value.choices.get(index).cloned().unwrap_or_default()
            };
            values.iter().map(choice).collect::<Vec<_>>()
        };
        let tried = if is_small { count } else { values.iter().map(|value| value.choices.len()).max().unwrap_or(1) };
        let vague = |value: &Self| if let [only] = value.choices() { only.clone() } else { vec![Item::any()] };
        let rest = (!is_small).then(|| values.iter().map(vague).collect());
        Self::any_of((0..tried).map(pick).chain(rest).map(|choices| combine(&choices)))
    }

    pub fn concat(values: &[Self]) -> Self {
        Self::product(values, |choices| choices.concat().into())
    }

    /// Roughly the bytes that it takes, for bounding work.
    pub fn size(&self) -> usize {
        let own = |item: &Item| match item {
            Item::Text(text) | Item::Scalar(text) => text.size(),
            Item::Table(entries) => entries.iter().map(|(key, value)| key.len() + value.size()).sum(),
            Item::Code(_) | Item::Type(_) | Item::Unset => 0,
        };
        self.items().map(|item| limits::WORD_COST + own(item)).sum()
    }
}

impl From<Vec<Item>> for Value {
    fn from(items: Vec<Item>) -> Self {
        Self { choices: [items].into(), is_array: false }
    }
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        vec![item].into()
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Item::Text(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}
