//! Brace expansion: `a{b,c}` and `{1..3}`.

use std::borrow::Cow;

use super::parameters;
use crate::shell::tree::Part;

/// Braces within braces.
const DEPTH: usize = 32;
/// The pieces of all the words that one word expands to.
const PIECES: usize = 200_000;
const PIECE_COST: usize = 30;

/// A piece of a word after brace expansion.
#[derive(Clone, Debug)]
pub enum Atom<'a> {
    Bare(Cow<'a, str>),
    Part(&'a Part),
}

type Words<'a> = Vec<Vec<Atom<'a>>>;

impl<'a> Atom<'a> {
    pub fn of(part: &'a Part) -> Self {
        if let Part::Bare(text) = part { Self::Bare(text.into()) } else { Self::Part(part) }
    }

    fn is(&self, sign: &str) -> bool {
        matches!(self, Self::Bare(text) if text == sign)
    }

    fn size(&self) -> usize {
        1 + if let Self::Bare(text) = self { text.len() / 64 } else { 0 }
    }
}

fn has(parts: &[Part], sign: &str) -> bool {
    parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(sign)))
}

pub fn present(parts: &[Part]) -> bool {
    has(parts, "{") && has(parts, "}") && (has(parts, ",") || has(parts, ".."))
}

/// Whether a brace stays in the words. Each shell reads unbalanced braces its own way.
pub fn left_over(words: &[Vec<Atom>]) -> bool {
    words.iter().flatten().any(|atom| matches!(atom, Atom::Bare(text) if text.contains(['{', '}'])))
}

/// zsh keeps the empty word of `{$u,a}`, and substitutes first in `{1..$n}`.
pub fn zsh_differs(parts: &[Part], words: &[Vec<Atom>]) -> bool {
    let unexpanded_range = || {
        let bare: String =
            parts.iter().map(|part| if let Part::Bare(text) = part { text.as_str() } else { "x" }).collect();
        bare.split('{').skip(1).any(|inside| inside.split('}').next().is_some_and(|inside| inside.contains("..")))
    };
    let may_vanish = |word: &Vec<Atom>| word.iter().all(|atom| matches!(atom, Atom::Part(Part::Parameter(_))));
    present(parts)
        && (words.iter().any(may_vanish)
            || (words.len() > 1 && parameters::has_list(parts))
            || (words.len() > 1 && parts.iter().any(|part| matches!(part, Part::Command(_))))
            || (left_over(words) && unexpanded_range()))
}

/// bash expands braces first, so `$x{a,b}` is `$xa $xb`, and `{$,}HOME` holds `$HOME`.
pub fn forms_expansion(word: &[Atom]) -> bool {
    word.iter().zip(word.iter().skip(1).map(Some).chain([None])).any(|pair| match pair {
        (Atom::Part(Part::Parameter(parameter)), Some(Atom::Bare(next))) => {
            !parameter.braced && next.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        }
        (Atom::Bare(text), next) => {
            text.contains(['`', '\\']) || text.find('$').is_some_and(|at| at + 1 < text.len() || next.is_some())
        }
        (Atom::Part(_), _) => false,
    })
}

/// A word's unquoted text.
pub fn bare(word: &[Atom]) -> String {
    word.iter().map(|atom| if let Atom::Bare(text) = atom { text } else { "" }).collect()
}

/// Every word that `parts` stand for. `None` if there would be more than `limit`. Adds its cost to `work`.
pub fn expand<'a>(parts: &'a [Part], limit: usize, work: &mut usize) -> Option<Words<'a>> {
    if !present(parts) {
        return Some(vec![parts.iter().map(Atom::of).collect()]);
    }
    let mut atoms = Vec::new();
    for part in parts {
        let Part::Bare(text) = part else {
            atoms.push(Atom::Part(part));
            continue;
        };
        for piece in text.split_inclusive(['{', ',', '}']) {
            if atoms.len() > PIECES {
                return None;
            }
            let (plain, sign) = piece.split_at(piece.len() - usize::from(piece.ends_with(['{', ',', '}'])));
            atoms.extend([plain, sign].into_iter().filter(|text| !text.is_empty()).map(|text| Atom::Bare(text.into())));
        }
    }
    let mut braces = Braces { limit, room: PIECES };
    let words = braces.words(&atoms, 0);
    *work += (PIECES - braces.room) * PIECE_COST;
    Some(words?.into_iter().map(merged).collect())
}

fn merged(atoms: Vec<Atom>) -> Vec<Atom> {
    let mut word: Vec<Atom> = Vec::new();
    for atom in atoms {
        match (word.last_mut(), &atom) {
            (Some(Atom::Bare(text)), Atom::Bare(more)) => text.to_mut().push_str(more),
            _ => word.push(atom),
        }
    }
    word
}

struct Braces {
    limit: usize,
    room: usize,
}

impl Braces {
    fn spend(&mut self, pieces: usize) -> Option<()> {
        self.room = self.room.checked_sub(pieces)?;
        Some(())
    }

    fn words<'a>(&mut self, mut atoms: &[Atom<'a>], depth: usize) -> Option<Words<'a>> {
        let (mut words, mut at_start) = (vec![Vec::new()], true);
        while let Some((atom, rest)) = atoms.split_first() {
            // `{}` is plain text only at the start, or right after a group.
            let opens = atom.is("{") && !(at_start && rest.first().is_some_and(|next| next.is("}")));
            let group = if opens && depth < DEPTH { self.group(rest, depth)? } else { None };
            at_start = group.is_some();
            if atom.is("{") && depth >= DEPTH {
                return None;
            }
            let Some((choices, after)) = group else {
                self.spend(words.len() * atom.size())?;
                words.iter_mut().for_each(|word| word.push(atom.clone()));
                atoms = rest;
                continue;
            };
            if words.len() * choices.len() > self.limit {
                return None;
            }
            let mut longer = Vec::new();
            for (word, choice) in words.iter().flat_map(|word| choices.iter().map(move |choice| (word, choice))) {
                self.spend(word.iter().chain(choice).map(Atom::size).sum())?;
                longer.push([word.as_slice(), choice].concat());
            }
            (words, atoms) = (longer, after);
        }
        Some(words)
    }

    /// The choices of the group that `atoms` continue, and what follows it. `Some(None)` if the brace is plain text.
    fn group<'a, 'b>(&mut self, atoms: &'b [Atom<'a>], depth: usize) -> Option<Option<(Words<'a>, &'b [Atom<'a>])>> {
        let (mut level, mut start) = (0_usize, 0);
        let mut pieces = Vec::new();
        for (index, atom) in atoms.iter().enumerate() {
            self.spend(1)?;
            if atom.is("{") {
                level += 1;
            } else if level > 0 {
                level -= usize::from(atom.is("}"));
            } else if atom.is(",") {
                pieces.push(atoms.get(start..index)?);
                start = index + 1;
            } else if atom.is("}") {
                let (last, after) = (atoms.get(start..index)?, atoms.get(index + 1..)?);
                if let ([], [Atom::Bare(text)]) = (pieces.as_slice(), last)
                    && let Some(sequence) = sequence(text)
                {
                    let choices: Vec<_> =
                        sequence.take(self.limit + 1).map(|text| vec![Atom::Bare(text.into())]).collect();
                    self.spend(choices.len())?;
                    return Some(Some((choices, after)));
                }
                // Until it has seen a comma, bash reads on past a closing brace: `{a},b}` is `a}` and `b`.
                if pieces.is_empty() {
                    continue;
                }
                let mut choices = Vec::new();
                for piece in pieces.into_iter().chain([last]) {
                    choices.extend(self.words(piece, depth + 1)?);
                }
                return Some(Some((choices, after)));
            }
        }
        Some(None)
    }
}

fn sequence(text: &str) -> Option<impl Iterator<Item = String>> {
    let mut ends = text.splitn(3, "..");
    let (from, to) = (ends.next()?, ends.next()?);
    let step = ends.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    let letter =
        |end: &str| end.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|letter| i64::from(letter as u8));
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let padded = [from, to]
        .iter()
        .any(|end| end.trim_start_matches('-').len() > 1 && end.trim_start_matches('-').starts_with('0'));
    let width = if padded { from.len().max(to.len()).min(64) } else { 0 };
    Some((0..=first.abs_diff(last) / step).map(move |index| {
        let offset = i128::from(index) * i128::from(step);
        let value = i128::from(first) + if first <= last { offset } else { -offset };
        match u8::try_from(value).ok().filter(|_| letters.is_some()) {
            Some(letter) => char::from(letter).to_string(),
            None => format!("{value:0width$}"),
        }
    }))
}
