//! The inside of `Bash(...)`, which Claude Code compares with the text of one command.

#[derive(Clone, Debug, PartialEq)]
pub struct CommandPattern {
    /// The text around its wildcards, each of which spans spaces. There is at least one piece.
    pub pieces: Vec<String>,
    /// A space and anything else may follow, as in `ls:*` and `ls *`.
    pub more: bool,
}

impl CommandPattern {
    pub fn new(content: &str) -> Self {
        // Before `:*`, a star is only itself.
        if let Some(prefix) = content.strip_suffix(":*") {
            return Self { pieces: vec![prefix.trim().into()], more: true };
        }
        let mut pieces: Vec<String> = Vec::new();
        for piece in content.trim().split('*') {
            match pieces.last_mut().filter(|last| last.ends_with('\\')) {
                Some(last) => {
                    last.pop();
                    last.extend(["*", piece]);
                }
                None => pieces.push(piece.into()),
            }
        }
        match pieces.as_slice() {
            [prefix, end] if end.is_empty() && prefix.ends_with(' ') => {
                Self { pieces: vec![prefix.trim_end().into()], more: true }
            }
            _ => Self { pieces, more: false },
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        let Some((first, others)) = self.pieces.split_first() else { return false };
        let Some(rest) = text.strip_prefix(first) else { return false };
        let Some((last, middle)) = others.split_last() else {
            return rest.is_empty() || (self.more && rest.starts_with(' '));
        };
        let rest = middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
        rest.is_some_and(|rest| rest.ends_with(last))
    }

    /// A command that it matches.
    pub fn sample(&self) -> String {
        self.pieces.join("x")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_the_client() {
        for (pattern, text, expected) in [
            ("ls:*", "ls", true),
            ("ls *", "ls", true),
            ("ls *", "ls -l a", true),
            ("ls *", "lsof", false),
            ("ls*", "lsof", true),
            ("make test:*", "make test:unit", false),
            ("touch b*:*", "touch bx", false),
            ("touch e", "touch e f", false),
            ("chmod * f *", "chmod +x f", false),
            ("git * main", "git push origin main", true),
            ("a*a", "a", false),
            (r"rm \*", "rm x", false),
            (r"rm \*", "rm *", true),
        ] {
            assert_eq!(CommandPattern::new(pattern).matches(text), expected, "{pattern} on {text}");
        }
    }
}
