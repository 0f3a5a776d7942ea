//! What `\w`, `\d`, `\s` and `(?i)` stand for in a user's regex.
//!
//! regex-syntax keeps its Unicode tables as thousands of pointers, which the loader would have to relocate before
//! every call. So it is built without them, and the classes are spelt out here from plain text.

use std::mem::replace;

use regex_syntax::ast::{
    self, Ast, ClassBracketed, ClassPerlKind, ClassSet, ClassSetItem, ClassSetRange, ClassSetUnion, ClassUnicodeKind,
    Flag, Flags, FlagsItem, FlagsItemKind, Group, GroupKind, Literal, LiteralKind, Span,
};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, Hir, HirKind};

/// More would not compile, and would fill the memory first.
const MAX_RANGES: usize = 500_000;

/// A class is the first and last character of each of its ranges.
pub struct Alphabet {
    pub word: &'static str,
    pub digit: &'static str,
    pub space: &'static str,
    /// The letters that differ only in case, with spaces between the sets.
    pub cases: &'static str,
}

struct Speller<'a> {
    alphabet: &'a Alphabet,
    /// How many ranges it has written.
    spelt: usize,
}

#[derive(Clone, Copy)]
struct Mode {
    any_case: bool,
    unicode: bool,
}

impl Alphabet {
    /// Exact on ASCII text, and far quicker to compile than all of Unicode.
    pub const ASCII: Self = Self {
        word: "09AZ__az",
        digit: "09",
        space: "\t\r  ",
        cases: "Aa Bb Cc Dd Ee Ff Gg Hh Ii Jj Kk\u{212a} Ll Mm Nn Oo Pp Qq Rr Ss\u{17f} Tt Uu Vv Ww Xx Yy Zz",
    };

    /// The error says what is wrong with the regex.
    pub fn parse(&self, source: &str) -> Result<Hir, String> {
        let mut tree = ast::parse::Parser::new().parse(source).map_err(|error| error.kind().to_string())?;
        let mut speller = Speller { alphabet: self, spelt: 0 };
        speller.spell(&mut tree, &mut Mode { any_case: false, unicode: true });
        if speller.spelt > MAX_RANGES {
            return Err("it is too large".into());
        }
        Translator::new().translate(source, &tree).map_err(|error| error.kind().to_string())
    }
}

impl Speller<'_> {
    /// Flags hold to the end of their group, so `mode` is that of the group around `tree`.
    fn spell(&mut self, tree: &mut Ast, mode: &mut Mode) {
        let span = *tree.span();
        let item = match tree {
            Ast::Flags(set) => return *mode = mode.with(Some(&set.flags)),
            Ast::Group(group) => {
                let mut inner = mode.with(group.flags());
                return self.spell(&mut group.ast, &mut inner);
            }
            Ast::Repetition(repetition) => return self.spell(&mut repetition.ast, mode),
            Ast::Alternation(branches) => return branches.asts.iter_mut().for_each(|tree| self.spell(tree, mode)),
            Ast::Concat(parts) => return parts.asts.iter_mut().for_each(|tree| self.spell(tree, mode)),
            _ if !mode.unicode || self.spelt > MAX_RANGES => return,
            Ast::Literal(literal) if mode.any_case => ClassSetItem::Literal(Literal::clone(literal)),
            Ast::ClassPerl(class) => ClassSetItem::Perl(ast::ClassPerl::clone(class)),
            Ast::ClassUnicode(class) => ClassSetItem::Unicode(ast::ClassUnicode::clone(class)),
            Ast::ClassBracketed(class) => ClassSetItem::Bracketed(class.clone()),
            Ast::Empty(_) | Ast::Literal(_) | Ast::Dot(_) | Ast::Assertion(_) => return,
        };
        let mut class = bracketed(span, false, vec![item]);
        self.spell_set(&mut class.kind, mode.any_case);
        let items = [FlagsItemKind::Negation, FlagsItemKind::Flag(Flag::CaseInsensitive)];
        let kind = GroupKind::NonCapturing(Flags { span, items: items.map(|kind| FlagsItem { span, kind }).into() });
        *tree = Ast::group(Group { span, kind, ast: Box::new(Ast::class_bracketed(class)) });
    }

    fn spell_set(&mut self, set: &mut ClassSet, any_case: bool) {
        match set {
            ClassSet::Item(item) => self.spell_item(item, any_case),
            ClassSet::BinaryOp(both) => {
                self.spell_set(&mut both.lhs, any_case);
                self.spell_set(&mut both.rhs, any_case);
            }
        }
    }

    /// Other cases join a class before it is negated: `(?i)[^a]` matches neither `a` nor `A`.
    fn spell_item(&mut self, item: &mut ClassSetItem, any_case: bool) {
        let (negated, ranges) = match item {
            _ if self.spelt > MAX_RANGES => return,
            ClassSetItem::Bracketed(class) => return self.spell_set(&mut class.kind, any_case),
            ClassSetItem::Union(all) => return all.items.iter_mut().for_each(|item| self.spell_item(item, any_case)),
            ClassSetItem::Perl(class) => (class.negated, self.ranges(&class.kind)),
            ClassSetItem::Unicode(class) => match property(&class.kind) {
                Some(kind) => (class.is_negated(), self.ranges(&kind)),
                None => return,
            },
            ClassSetItem::Literal(one) if any_case => (false, self.with_cases(vec![(one.c, one.c)])),
            ClassSetItem::Range(range) if any_case => (false, self.with_cases(vec![(range.start.c, range.end.c)])),
            ClassSetItem::Ascii(class) if any_case => {
                (replace(&mut class.negated, false), self.with_cases(posix(item)))
            }
            ClassSetItem::Empty(_) | ClassSetItem::Literal(_) | ClassSetItem::Range(_) | ClassSetItem::Ascii(_) => {
                return;
            }
        };
        self.spelt += ranges.len();
        let span = *item.span();
        let literal = |c| Literal { span, kind: LiteralKind::Verbatim, c };
        let range =
            |(start, end)| ClassSetItem::Range(ClassSetRange { span, start: literal(start), end: literal(end) });
        *item = ClassSetItem::Bracketed(Box::new(bracketed(span, negated, ranges.into_iter().map(range).collect())));
    }

    fn ranges(&self, kind: &ClassPerlKind) -> Vec<(char, char)> {
        let mut ends = match kind {
            ClassPerlKind::Word => self.alphabet.word.chars(),
            ClassPerlKind::Digit => self.alphabet.digit.chars(),
            ClassPerlKind::Space => self.alphabet.space.chars(),
        };
        std::iter::from_fn(|| ends.next().zip(ends.next())).collect()
    }

    fn with_cases(&self, ranges: Vec<(char, char)>) -> Vec<(char, char)> {
        let cases =
            if ranges.iter().all(|(_, end)| end.is_ascii()) { Alphabet::ASCII.cases } else { self.alphabet.cases };
        let is_in = |letter| ranges.iter().any(|&(start, end)| (start..=end).contains(&letter));
        let others = cases.split(' ').filter(|set| set.chars().any(is_in)).flat_map(str::chars);
        others.map(|letter| (letter, letter)).chain(ranges.iter().copied()).collect()
    }
}

impl Mode {
    fn with(self, flags: Option<&Flags>) -> Self {
        let state = |flag| flags?.flag_state(flag);
        Self {
            any_case: state(Flag::CaseInsensitive).unwrap_or(self.any_case),
            unicode: state(Flag::Unicode).unwrap_or(self.unicode),
        }
    }
}

fn bracketed(span: Span, negated: bool, items: Vec<ClassSetItem>) -> ClassBracketed {
    ClassBracketed { span, negated, kind: ClassSet::union(ClassSetUnion { span, items }) }
}

/// The ranges of a class like `[:upper:]`.
fn posix(item: &ClassSetItem) -> Vec<(char, char)> {
    let tree = Ast::class_bracketed(bracketed(*item.span(), false, vec![item.clone()]));
    match Translator::new().translate("", &tree).map(Hir::into_kind) {
        Ok(HirKind::Class(Class::Unicode(set))) => set.iter().map(|range| (range.start(), range.end())).collect(),
        _ => Vec::new(),
    }
}

/// The two Unicode properties that are known, under any of their names.
fn property(kind: &ClassUnicodeKind) -> Option<ClassPerlKind> {
    let loose = |name: &str| name.to_lowercase().trim_start_matches("is").replace([' ', '_', '-'], "");
    let name = match kind {
        ClassUnicodeKind::Named(name) => name,
        ClassUnicodeKind::NamedValue { name, value, .. } if matches!(&*loose(name), "gc" | "generalcategory") => value,
        ClassUnicodeKind::NamedValue { .. } | ClassUnicodeKind::OneLetter(_) => return None,
    };
    match loose(name).as_str() {
        "nd" | "digit" | "decimalnumber" => Some(ClassPerlKind::Digit),
        "space" | "wspace" | "whitespace" => Some(ClassPerlKind::Space),
        _ => None,
    }
}
