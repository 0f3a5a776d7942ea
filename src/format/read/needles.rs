//! The literals that spare compiling a regex: ASCII text that lacks them cannot match.
//!
//! Every call reads the user's regexes, so the everyday syntax is read here in one pass, without building a tree.

/// Well within the nesting that regex-syntax takes.
const MAX_DEPTH: usize = 32;
const FLAGS: [&str; 7] = ["i", "s", "m", "is", "si", "im", "mi"];
const POSIX_CLASSES: &str = "alnum alpha blank digit lower punct space upper word xdigit";

/// Lists of lower-case literals. A match in ASCII text contains one from each list.
type Needles = Vec<Vec<String>>;

/// `Some` only if the regex is valid. `None` may also mean that its syntax is rare.
pub fn needles(source: &str) -> Option<Needles> {
    let mut rest = Rest(source.as_bytes());
    rest.branches(0).filter(|_| rest.0.is_empty())
}

struct Rest<'a>(&'a [u8]);

enum Atom {
    /// One beyond ASCII is no needle: under `(?i)` the kelvin sign matches `k`.
    Letter(u8),
    Other(Needles),
}

impl Rest<'_> {
    fn take(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    /// Skips flags that change no needle.
    fn flags(&mut self, open: &[u8], close: u8) -> bool {
        let Some(inside) = self.0.strip_prefix(open) else { return false };
        let rest = FLAGS.iter().find_map(|flags| inside.strip_prefix(flags.as_bytes())?.strip_prefix(&[close]));
        rest.map(|rest| self.0 = rest).is_some()
    }

    fn branches(&mut self, depth: usize) -> Option<Needles> {
        let first = self.sequence(depth)?;
        if !self.0.starts_with(b"|") {
            return Some(first);
        }
        // Of a branch's lists, the one whose shortest needle is longest rules out the most.
        let best = |lists: Needles| lists.into_iter().max_by_key(|list| list.iter().map(String::len).min());
        let mut any = best(first);
        while self.eat(b"|") {
            any = any.zip(best(self.sequence(depth)?)).map(|(mut all, mut more)| {
                all.append(&mut more);
                all
            });
        }
        Some(any.into_iter().collect())
    }

    fn sequence(&mut self, depth: usize) -> Option<Needles> {
        let (mut lists, mut run) = (Vec::new(), String::new());
        loop {
            if self.flags(b"(?", b')') {
                continue;
            }
            let ends = matches!(self.0, [] | [b'|' | b')', ..]);
            let piece = if ends { (Atom::Other(Vec::new()), None) } else { (self.atom(depth)?, self.repetition()?) };
            let mut more = match piece {
                (Atom::Letter(letter), None) => {
                    run.push(letter.to_ascii_lowercase().into());
                    continue;
                }
                (Atom::Letter(_), Some(_)) | (_, Some(0)) => Vec::new(),
                (Atom::Other(more), _) => more,
            };
            if !run.trim().is_empty() {
                lists.push(vec![run.clone()]);
            }
            run.clear();
            lists.append(&mut more);
            if ends {
                return Some(lists);
            }
        }
    }

    fn atom(&mut self, depth: usize) -> Option<Atom> {
        match self.take()? {
            b'*' | b'+' | b'?' | b'{' => return None,
            b'.' | b'^' | b'$' => {}
            b'[' => self.class()?,
            b'(' if depth < MAX_DEPTH => {
                let _ = self.eat(b"?:") || self.flags(b"?", b':');
                return self.branches(depth + 1).filter(|_| self.eat(b")")).map(Atom::Other);
            }
            b'(' => return None,
            b'\\' => match self.take()? {
                sign if is_escapable(sign) => return Some(Atom::Letter(sign)),
                letter if is_class(letter) || b"bBAz".contains(&letter) => {}
                _ => return None,
            },
            byte if byte.is_ascii() => return Some(Atom::Letter(byte)),
            _ => {}
        }
        Some(Atom::Other(Vec::new()))
    }

    /// How often the atom before it occurs at least, if it is repeated.
    fn repetition(&mut self) -> Option<Option<u32>> {
        let least = if self.eat(b"*") || self.eat(b"?") {
            0
        } else if self.eat(b"+") {
            1
        } else if self.eat(b"{") {
            let least = self.number()?;
            let most = if self.eat(b",") && !self.0.starts_with(b"}") { self.number()? } else { least };
            (least <= most && self.eat(b"}")).then_some(least)?
        } else {
            return Some(None);
        };
        self.eat(b"?");
        Some(Some(least))
    }

    fn number(&mut self) -> Option<u32> {
        let digits = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(self.0.split_off(..digits)?).ok()?.parse().ok()
    }

    /// Skips a class that has no set operation, and no class but POSIX ones inside it.
    fn class(&mut self) -> Option<()> {
        self.eat(b"^");
        let inside = self.0.len();
        loop {
            let is_first = self.0.len() == inside;
            self.0 = match self.0 {
                [b']', rest @ ..] | [b'-', b']', rest @ ..] if !is_first => {
                    self.0 = rest;
                    return Some(());
                }
                [b'[', b':', rest @ ..] => {
                    let after = |name: &str| rest.strip_prefix(name.as_bytes())?.strip_prefix(b":]");
                    POSIX_CLASSES.split(' ').find_map(after)?
                }
                [b'-', b'-', ..] | [b'&', b'&', ..] | [b'~', b'~', ..] | [b'[' | b']', ..] => return None,
                [b'-', rest @ ..] if is_first => rest,
                [low, b'-', high, rest @ ..] if low.is_ascii_alphanumeric() && high.is_ascii_alphanumeric() => {
                    (low <= high).then_some(rest)?
                }
                [b'\\', next, rest @ ..] if is_escapable(*next) || is_class(*next) => rest,
                [] | [b'\\' | b'-', ..] => return None,
                [_, rest @ ..] => rest,
            };
        }
    }
}

/// Whether a backslash makes it literal.
fn is_escapable(byte: u8) -> bool {
    byte == b' ' || (byte.is_ascii_punctuation() && !matches!(byte, b'<' | b'>'))
}

/// Whether after a backslash it stands for some character that is no needle.
fn is_class(byte: u8) -> bool {
    b"wWdDsSnrt".contains(&byte)
}

#[cfg(test)]
mod tests {
    use regex_automata::nfa::thompson::{Compiler, pikevm::PikeVM};

    use super::needles;
    use crate::format::Alphabet;

    #[test]
    fn the_literals_that_a_match_needs_are_found() {
        for (regex, expected) in [
            (r"(?i)\bdrop\s+TABLE", "drop & table"),
            (r"^(Curl|w.get) .*x", "curl|get & x"),
            (r"a(bcd)?e+", "a"),
            (r"(?is:ab){2,}?c{0,3}", "ab"),
            (r"rm[[:space:]a-z_-]+\.env", "rm & .env"),
            ("(?i)x\u{212a}yz", "x & yz"),
            (r"(secret)*", ""),
            (r"long|\d", ""),
        ] {
            let lists: Vec<_> = needles(regex).unwrap().iter().map(|list| list.join("|")).collect();
            assert_eq!(lists.join(" & "), expected, "{regex}");
        }
    }

    #[test]
    fn what_it_reads_is_valid_and_every_match_holds_its_needles() {
        let pieces = r"a b B ab K é - - . ^ $ | ( ( ) ) (?: (?i) (?x) (?i: (? [ [ [^ ] ] a-b b-a [:word:] [:x:] && ~ * + ? { } ,
            {0} {2} {1,} {2,1} 1 \ \b \w \. \< \n \x \p{L}";
        let pieces: Vec<_> = pieces.split_whitespace().collect();
        let (mut random, mut matches) = (fastrand::Rng::with_seed(0), 0);
        for _ in 0..40_000 {
            let regex: String = (0..random.usize(1..8)).filter_map(|_| random.choice(&pieces).copied()).collect();
            let Some(needles) = needles(&regex) else { continue };
            let tree = Alphabet::ASCII.parse(&regex).expect(&regex);
            let machine = PikeVM::new_from_nfa(Compiler::new().build_from_hir(&tree).unwrap()).unwrap();
            let mut cache = machine.create_cache();
            for _ in (0..8).filter(|_| !needles.is_empty()) {
                let text: String =
                    (0..6).filter_map(|_| random.choice("aabbBk-.1]".chars().collect::<Vec<_>>())).collect();
                if machine.is_match(&mut cache, &text) {
                    let is_held = |needle: &String| text.to_lowercase().contains(needle);
                    assert!(needles.iter().all(|list| list.iter().any(is_held)), "{regex} {text}");
                    matches += 1;
                }
            }
        }
        assert!(matches > 1000, "{matches}");
    }
}
