//! The seam between a shell and the programs that it starts.

use std::cell::RefCell;
use std::rc::Rc;

use super::bash::new_shell;
use super::command::run_program;
use super::fs::{BudgetedDisk, Workspace};
use super::{CommandLine, Context, Process, Shell, Variable};
use crate::model::{ActionKind, BaseDirs, NoDisk, Span, Text};
use crate::programs::{Arg, Catalog};

/// A front end with no syntax at all, which keeps the code that it is asked to run.
#[derive(Default)]
struct WordsOnly(RefCell<Vec<String>>);

impl Shell for WordsOnly {
    fn run_child(&self, cx: &mut Context, process: &Process, line: CommandLine) -> Text {
        run_program(cx, &mut process.clone(), line)
    }

    fn run_in_place(&self, cx: &mut Context, process: &Process, line: CommandLine) {
        self.run_child(cx, process, line);
    }

    fn run_code(&self, _: &mut Context, _: &Process, code: &Text, _: Span, _: &[Arg]) -> Text {
        self.0.borrow_mut().push(code.to_string());
        Text::any()
    }

    fn export(&self, _: &mut Context, process: &mut Process, name: &str, value: Text, _: Span) {
        process.put(name, Some(Variable { exported: true, ..Variable::list([value]) }));
    }

    fn function_depth(&self) -> usize {
        0
    }
}

fn actions_of(shell: Rc<dyn Shell>, words: &[&str]) -> Vec<ActionKind> {
    let (workspace, catalog) = (Workspace::new(BaseDirs::default(), Vec::new()), Catalog::new(&[]));
    let disk = BudgetedDisk::new(&NoDisk);
    let mut cx = Context::new(&workspace, &catalog, &disk, shell);
    let words: Vec<_> = words.iter().map(|word| Arg::new(*word, Span::default())).collect();
    run_program(&mut cx, &mut Process { cwd: Some("/app".into()), ..Process::default() }, CommandLine::inner(&words));
    cx.recorder.actions.into_iter().map(|action| action.kind).collect()
}

fn force_pushes_main(actions: &[ActionKind]) -> bool {
    actions.iter().any(|action| {
        let ActionKind::Run(run) = action else { return false };
        run.command == ["git", "push"]
            && run.flags.iter().any(|flag| flag.name == "-f" || flag.name == "--force")
            && run.branches.contains(&Some("main".into()))
    })
}

#[test]
fn plain_words_reach_the_handlers_without_bash() {
    let run = |words| actions_of(Rc::new(WordsOnly::default()), words);
    assert!(force_pushes_main(&run(&["git", "push", "--force", "origin", "main"])));
    assert!(force_pushes_main(&run(&["env", "A=1", "git", "push", "origin", "+main"])));
    assert!(!force_pushes_main(&run(&["git", "push", "origin", "main"])));
}

#[test]
fn shell_code_goes_to_the_shell_that_the_front_end_chose() {
    let (words, own) = (["sh", "-c", "git push -f origin main"], Rc::new(WordsOnly::default()));
    assert!(!force_pushes_main(&actions_of(own.clone(), &words)));
    assert_eq!(*own.0.borrow(), ["git push -f origin main"]);
    assert!(force_pushes_main(&actions_of(new_shell(), &words)));
}
