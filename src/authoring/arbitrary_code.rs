//! Whether allowing a command pattern would allow arbitrary code. The specs tell, by their roles and effects.

use crate::format::{Behaviour, Role, Spec};
use crate::model::{Effect, Span, Via, path};
use crate::programs::{self, Arg, Catalog, Invocation};

/// Why an allow for the pattern `words` lets an agent run code of its own choosing, if it does.
///
/// `python` and `uv run` do. `python tools/gen.py` and `uv run pytest` do not, since they say what is run.
pub fn runs_arbitrary_code(words: &[String], exact: bool, catalog: &Catalog) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let name = path::base_name(program);
    if name.contains('*') {
        return Some(format!("`{program}` stands for many programs"));
    }
    let arguments: Vec<_> = arguments.iter().map(|word| Arg::new(word.as_str(), Span::default())).collect();
    let found = programs::read(catalog, name, &arguments);
    let why = || Some(format!("`{}` runs whatever code or command it is given", found.command.join(" ")));
    let is_open = |arg: &Arg| arg.known().is_none_or(|word| word.contains('*') || matches!(word, "-" | "/dev/stdin"));
    // The shell does these itself, so no spec describes them.
    if matches!(name, "eval" | "source" | ".") {
        return why().filter(|_| (name == "eval" && !exact) || arguments.first().map_or(!exact, is_open));
    }
    if found.help {
        return None;
    }
    if let Some(rest) = &found.rest {
        if programs::wraps(rest.role) {
            let inner: Vec<_> = rest.words.iter().map(|word| word.text.to_string()).collect();
            return runs_arbitrary_code(&inner, exact, catalog);
        }
        return why().filter(|_| is_code(rest.role) && rest.words.first().is_none_or(is_open));
    }
    let mut code = found.values.iter().filter(|value| is_code(value.role)).peekable();
    // More flags or words can add to inline code, as a second `perl -e` does.
    if code.peek().is_some() {
        return why().filter(|_| !exact || code.any(|value| is_open(&value.arg)));
    }
    let open_ended = !exact || found.operands.iter().any(is_open);
    let by_flag = found.effects.iter().any(|(effect, via)| *effect == Effect::Code && *via != Via::Itself);
    if found.behaviour.stdin.is_some_and(is_code) || (open_ended && (by_flag || takes_code(&found.behaviour))) {
        return why();
    }
    subcommand_with_code(&found, catalog).filter(|_| open_ended)
}

/// `docker` covers `docker run`.
fn subcommand_with_code(found: &Invocation, catalog: &Catalog) -> Option<String> {
    let name = found.command.join(" ");
    if !catalog.has_children(&name) || found.operands.first().is_some_and(|word| !word.text.prefix().contains('*')) {
        return None;
    }
    let is_runner = |spec: &Spec| spec.ancestors().any(|parent| parent == name) && takes_code(&spec.behaviour);
    let runner_spec = Catalog::builtin().into_iter().find(is_runner)?;
    Some(format!("`{}` runs whatever code or command it is given", runner_spec.name))
}

fn takes_code(behaviour: &Behaviour) -> bool {
    behaviour.operands.iter().flatten().any(|operand| is_code(operand.role))
        || behaviour.stdin.is_some_and(is_code)
        || behaviour.effect.iter().flatten().any(|effect| matches!(effect, Effect::Code | Effect::ProjectScript))
}

fn is_code(role: Role) -> bool {
    use Role::{Keys, Script, Shell, ShellScript};
    programs::wraps(role) || crate::languages::is_general(role) || matches!(role, Shell | ShellScript | Script | Keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_arbitrary(pattern: &str, exact: bool) -> bool {
        runs_arbitrary_code(&shell_words::split(pattern).unwrap(), exact, &Catalog::default()).is_some()
    }

    #[test]
    fn a_pattern_must_say_what_is_run() {
        let open = "*, py*, bash, /bin/sh -c, python3, python -m, node -e, python *.py, python -, sudo, env, xargs, \
            npx, uv run, uv run python, timeout 5 bash, ssh host, docker, claude, perl -e 1, eval x, source, . *";
        for pattern in open.split(", ") {
            assert!(is_arbitrary(pattern, false), "{pattern}");
        }
        let fixed =
            "ls, cargo test, git commit, npm run build, python tools/gen.py, python -m pytest, uv run pytest, . env.sh";
        for pattern in fixed.split(", ") {
            assert!(!is_arbitrary(pattern, false), "{pattern}");
        }
        assert!(is_arbitrary("bash", true) && !is_arbitrary("docker", true) && !is_arbitrary("node --version", true));
    }
}
