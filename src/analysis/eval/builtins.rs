//! The builtins that steer the shell or read their operands as code. Those that only print have specs.

use super::conditions::conditional_result;
use super::simple::{Line, arguments};
use crate::analysis::expand::blurred;
use crate::analysis::paths::Touch;
use crate::analysis::state::{ARGUMENTS, Flow, State, Variable};
use crate::analysis::{Analyser, limits};
use crate::model::{Access, Effect, Span, Text, Via, path};
use crate::programs::{Arg, environment};
use crate::shell::tree::Word;
use crate::text::lists;

#[rustfmt::skip]
fn is_builtin(name: &str) -> bool {
    matches!(
        name,
        "cd" | "chdir" | "pushd" | "popd" | "export" | "declare" | "typeset" | "local" | "readonly"
        | "integer" | "unset" | "read" | "mapfile" | "readarray" | "getopts" | "printf" | "let" | "test" | "["
        | "set" | "shift" | "eval" | "source" | "." | "trap" | "alias" | "exit" | "logout" | "return" | "break"
        | "continue" | "wait" | "jobs" | "umask" | "shopt" | "setopt" | "unsetopt" | "emulate" | "enable"
        | "hash" | "rehash" | "unalias" | "disown" | "ulimit" | "fc" | "compgen" | "bind" | "complete"
    )
}

impl Analyser<'_> {
    pub(in crate::analysis) fn builtin_or_program(&mut self, line: Line, state: State) -> Flow {
        // Each wrapper copies the words of the command that it wraps.
        if !self.spend(line.words.len() * limits::WORD_COST * 3) {
            return Flow::either(state, Text::any());
        }
        let word = line.name();
        let outside = path::base_name(word);
        let name = if matches!(outside, "test" | "[" | "printf") && environment::is_system_program(word) {
            outside
        } else {
            word
        };
        if !is_builtin(name) {
            return self.program(line, state);
        }
        let owner = self.builtin_run(line, name, &state);
        self.framed(|frame| frame.owner = Some(owner), |this| this.builtin(name, line, state))
    }

    fn builtin(&mut self, name: &str, line: Line, mut state: State) -> Flow {
        let (args, span) = (line.args(), line.span);
        let mut output = Text::default();
        if lists::BASH_ONLY_BUILTINS.has(name) {
            self.only_in_bash(span);
        }
        match name {
            "cd" | "chdir" | "pushd" | "popd" => return self.change_folder(name, line, state),
            "eval" => return self.eval(line, state),
            "source" | "." => return self.source(line, state),
            "exit" | "logout" | "return" | "break" | "continue" => return self.jump(name, line, state),
            "export" | "declare" | "typeset" | "local" | "readonly" | "integer" => {
                output = self.declare(&mut state, name, line)
            }
            "unset" => self.unset(&mut state, args),
            "read" | "mapfile" | "readarray" | "getopts" => self.read(&mut state, name, line),
            "printf" => output = self.printf(&mut state, args),
            "let" => args.iter().for_each(|arg| self.arithmetic(&mut state, &arg.text, arg.span)),
            "test" | "[" => self.test(&mut state, args, false),
            "set" => output = self.set_options(&mut state, line),
            "shift" => self.shift(&mut state, line),
            "trap" => self.trap(&state, args),
            "alias" => {
                self.doubt(span, "an alias changes what later words mean");
                for (arg, (_, value)) in args.iter().filter_map(|arg| Some((arg, arg.assignment()?))) {
                    self.subshell(|this| this.code(&value, arg.span, state.clone()));
                }
            }
            "wait" | "jobs" | "disown" | "umask" | "ulimit" | "rehash" => {
                let harmless =
                    |arg: &Arg| !arg.text.prefix().starts_with('-') || matches!(arg.known(), Some("-l" | "-a" | "-n"));
                // `wait $pid` is common, and at worst sets a variable.
                if !args.iter().all(harmless) || (name == "jobs" && args.iter().any(|arg| arg.text.is_open())) {
                    self.doubt(span, format!("these options of `{name}` are not followed"));
                }
                output = Text::any();
            }
            _ => {
                self.doubt(span, format!("`{name}` changes how the shell reads or runs later commands"));
                let runs_code = |arg: &Arg| matches!(arg.known(), Some("-C" | "-W" | "-x" | "-c" | "-f"));
                if name == "fc"
                    || (name == "hash" && args.iter().any(|arg| !arg.text.is("-r")))
                    || args.iter().any(runs_code)
                {
                    self.unseen(Effect::UnknownProgram, span);
                }
                output = Text::any();
            }
        }
        Flow::either(state, output)
    }

    fn set_options(&mut self, state: &mut State, line: Line) -> Text {
        let mut args = line.args();
        if args.is_empty() {
            self.effect(Effect::Environment, None, line.span, Via::Itself);
        }
        while let Some((option, rest)) = args.split_first() {
            let Some(letters) = option.known().and_then(|word| word.strip_prefix(['-', '+'])) else {
                if option.text.starts_open() {
                    self.doubt(option.span, "an unknown word could set any option of the shell");
                }
                state.put(ARGUMENTS, Some(arguments(args)));
                break;
            };
            args = rest;
            if matches!(letters, "-" | "") {
                if letters == "-" || !args.is_empty() {
                    state.put(ARGUMENTS, Some(arguments(args)));
                }
                break;
            }
            let mut named = "";
            if let Some((name, rest)) = args.split_first().filter(|_| letters.contains('o')) {
                (named, args) = (name.known().unwrap_or("?"), rest);
            }
            let on = option.text.prefix().starts_with('-');
            if letters.contains('e') || named == "errexit" {
                state.errexit = on;
            }
            if letters.contains('u') || named == "nounset" {
                state.nounset = on;
            }
            let plain_name =
                matches!(named, "" | "errexit" | "nounset" | "pipefail" | "xtrace" | "verbose" | "errtrace");
            if !plain_name || letters.contains(|letter| !"euxvoE".contains(letter)) {
                self.doubt(option.span, "this option changes how the shell reads or runs later commands");
            }
        }
        Text::any()
    }

    fn shift(&mut self, state: &mut State, line: Line) {
        line.args().iter().for_each(|arg| self.arithmetic(state, &arg.text, arg.span));
        let count = line.args().first().map_or(Some(1), |arg| arg.known()?.parse().ok());
        if line.args().len() > 1 || count.is_none() {
            self.doubt(line.span, "zsh could shift an array here");
        }
        let Some(now) = state.variable(ARGUMENTS).cloned() else { return };
        let shifted = match count.filter(|_| now.counted).map(|count| now.values.get(count..)) {
            Some(Some(rest)) => Variable { values: rest.into(), ..now },
            // dash gives up here, and other shells shift nothing.
            Some(None) => return self.jumps.may_exit(state),
            None if now.values.iter().all(|value| value.known().is_none()) => Variable { counted: false, ..now },
            None => Variable { counted: false, values: now.values.iter().map(blurred).collect(), ..now },
        };
        self.spend(shifted.values.iter().map(|value| value.size() + limits::WORD_COST).sum());
        state.put(ARGUMENTS, Some(shifted));
    }

    /// `[[ ... ]]`, whose words are neither split nor globbed.
    pub(super) fn conditional(&mut self, mut state: State, words: &[Word], span: Span) -> Flow {
        let mut args = Vec::new();
        let mut conditional = false;
        for word in words {
            let before = state.clone();
            let text = self.string(&mut state, word);
            if conditional {
                state.merge(&before);
            }
            conditional |= text.is("&&") || text.is("||");
            args.push(Arg::new(text, word.span));
        }
        if args.iter().any(|arg| arg.text.is("=~")) {
            for name in ["BASH_REMATCH", "MATCH", "match"] {
                state.put(name, Some(Variable::uncounted(Text::any())));
            }
        }
        let before = state.clone();
        self.framed(|frame| frame.pin(span), |this| this.test(&mut state, &args, true));
        state.merge(&before);
        self.decide(Flow::either(state, Text::default()), words, &before, conditional_result(words, &args))
    }

    fn test(&mut self, state: &mut State, args: &[Arg], keyword: bool) {
        const ON_FILE: &str = "-a -b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";
        const ON_NUMBERS: [&str; 6] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
        let is_operator =
            |arg: &Arg| matches!(arg.known(), Some("=" | "==" | "!=" | "]")) || arg.text.prefix().starts_with('-');
        for (index, arg) in args.iter().enumerate() {
            let (before, after) = (index.checked_sub(1).and_then(|index| args.get(index)), args.get(index + 1));
            // `[ $x ]` and `[ "$x" "$y" ]` could be `[ -v 'a[$(cmd)]' ]`.
            let could_name = arg.splits || (arg.text.starts_open() && after.is_some_and(|after| !is_operator(after)));
            if could_name && !keyword {
                self.doubt(arg.span, "an unknown word could be any operator of `test`");
            }
            let list = Touch::file(Access::List, Via::Itself);
            match (arg.known().unwrap_or_default(), after) {
                ("-v" | "-R", Some(name)) => drop(self.variable_name(state, &name.text, name.span)),
                ("-t", Some(number)) if number.text.is_open() || keyword => {
                    self.arithmetic(state, &number.text, number.span)
                }
                ("-nt" | "-ot" | "-ef", _) => {
                    before.into_iter().chain(after).for_each(|file| self.touch(state, file, &list))
                }
                (operator, _) if keyword && ON_NUMBERS.contains(&operator) => {
                    before.into_iter().chain(after).for_each(|side| self.arithmetic(state, &side.text, side.span));
                }
                (operator, Some(file)) if ON_FILE.split(' ').any(|known| known == operator) && !is_operator(file) => {
                    self.touch(state, file, &list);
                }
                _ => {}
            }
        }
    }
}
