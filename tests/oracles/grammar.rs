//! Random shell programs from a grammar.
//!
//! A rule's name is followed by its alternatives, indented, each with an optional weight like `3× `. «rule» expands a
//! rule; «'rule», «"rule» and «`rule» also quote it, and «ˈrule» does so for PowerShell.
//! ⏎ is a newline and ⇥ a tab. The first rule to expand is `program`.

use std::collections::HashMap;

use fastrand::Rng;

/// Separates the calls of one program. Each is judged on the disk that the one before it left.
pub const THEN: &str = " ⏭ ";

/// Rules that one program may expand freely. After that each takes its first alternative, which ends soonest.
const BUDGET: usize = 28;

pub struct Grammar(HashMap<&'static str, Vec<&'static str>>);

impl Grammar {
    pub fn new(text: &'static str) -> Self {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        let mut name = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some(alternative) = line.strip_prefix("  ") else {
                name = line;
                continue;
            };
            let (weight, text) = alternative.split_once("× ").unwrap_or(("1", alternative));
            rules.entry(name).or_default().extend(std::iter::repeat_n(text, weight.parse().unwrap()));
        }
        Self(rules)
    }

    pub fn program(&self, random: &mut Rng) -> String {
        self.expand("program", random, &mut { BUDGET })
    }

    fn expand(&self, rule: &str, random: &mut Rng, budget: &mut usize) -> String {
        let alternatives = &self.0[rule];
        let choice = alternatives[random.usize(..alternatives.len())];
        let mut rest = if *budget == 0 && choice.contains('«') { alternatives[0] } else { choice };
        *budget = budget.saturating_sub(1);
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('«') {
            let (reference, after) = after.split_once('»').unwrap();
            let (quote, rule) =
                reference.split_at(reference.find(|letter: char| letter.is_ascii_alphabetic()).unwrap());
            text.extend([before, &quoted(quote, &self.expand(rule, random, budget))]);
            rest = after;
        }
        (text + rest).replace('⏎', "\n").replace('⇥', "\t")
    }
}

fn quoted(quote: &str, text: &str) -> String {
    let escaped =
        |signs: &str| signs.chars().fold(text.to_owned(), |text, sign| text.replace(sign, &format!("\\{sign}")));
    let inside = match quote {
        "ˈ" => return format!("'{}'", text.replace('\'', "''")),
        "'" => text.replace('\'', r"'\''"),
        "\"" => escaped("\\\"$`"),
        "`" => escaped("\\`"),
        _ => text.into(),
    };
    [quote, &inside, quote].concat()
}
