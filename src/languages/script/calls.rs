//! What a call with known arguments does, as steps, and the value that it gives.

use super::library::{self, CallKind};
use super::reader::Reader;
use super::requests;
use super::value::{self, HOME, Items, Value};
use crate::languages::{Step, is_standard_stream, sql};
use crate::model::{Effect, path};
use crate::text::lists;

const DATA_LOSS: Step = Step::Effect(Effect::DataLoss);

impl Reader {
    pub(super) fn call(&mut self, name: &str, arguments: Items) -> Value {
        match library::function(self.table, name) {
            Some(kind) => self.perform(kind, &arguments).unwrap_or_default(),
            None => self.method(Value::Unknown, name.rsplit('.').next().unwrap_or(name), arguments),
        }
    }

    pub(super) fn method(&mut self, owner: Value, name: &str, mut arguments: Items) -> Value {
        if !self.spend(owner.text().map_or(0, str::len)) {
            return Value::Unknown;
        }
        match (owner, name) {
            (owner @ Value::Path(_), _) => {
                arguments.listed.insert(0, owner);
                library::path_method(name).and_then(|kind| self.perform(kind, &arguments)).unwrap_or_default()
            }
            (Value::Fetched, "read" | "decode" | "toString" | "text" | "strip" | "trim" | "body") => Value::Fetched,
            // `fetch(url).then(text).then(eval)`
            (Value::Fetched, "then") => {
                let runs = arguments.listed.first() == Some(&Value::Name("eval".into()));
                self.steps.extend(runs.then_some(Step::Effect(Effect::UnknownProgram)));
                Value::Fetched
            }
            (_, "compile" | "decompress") if arguments.listed.first() == Some(&Value::Fetched) => Value::Fetched,
            (Value::Text(text), "split") if arguments.listed.iter().all(|separator| separator.text() == Some(" ")) => {
                Value::list(text.split_whitespace().map(|word| Value::Text(word.into())))
            }
            (Value::Text(text), "strip" | "trim") if arguments.listed.is_empty() => Value::Text(text.trim().into()),
            _ => {
                self.database(name, &arguments);
                self.client_method(name, &arguments);
                Value::Unknown
            }
        }
    }

    fn database(&mut self, method: &str, arguments: &Items) {
        let first = arguments.listed.first();
        let text = first.and_then(Value::text);
        self.in_memory_database |= text == Some(":memory:");
        let loses = match method {
            "flushall" | "flushdb" | "flushAll" | "flushDb" | "drop_database" => true,
            "dropDatabase" | "drop" | "dropAllUsers" if self.mongo => true,
            "deleteMany" | "updateMany" | "remove" if self.mongo => {
                first.is_none_or(|filter| *filter == Value::list([]))
            }
            "runCommand" | "adminCommand" if self.mongo => {
                ["drop", "dropDatabase"].iter().any(|key| arguments.option(key).is_some())
            }
            _ => {
                lists::SQL_METHODS.has(method)
                    && !self.in_memory_database
                    && text.is_some_and(|text| sql::steps(text).contains(&DATA_LOSS))
            }
        };
        self.steps.extend(loses.then_some(DATA_LOSS));
    }

    pub(super) fn home(&self) -> Value {
        if self.home_changed { Value::Unknown } else { Value::Text(HOME.into()) }
    }

    fn perform(&mut self, kind: CallKind, arguments: &Items) -> Option<Value> {
        let first = arguments.argument(0, &["file", "path", "src"]);
        let second = arguments.argument(1, &["dst"]);
        let joined = |restarts| {
            arguments.spread().try_fold(String::new(), |path, next| Some(value::join(path, next.text()?, restarts)))
        };
        match kind {
            CallKind::Run | CallKind::System | CallKind::Eval if first == Some(&Value::Fetched) => {
                self.steps.push(Step::Effect(Effect::UnknownProgram));
            }
            CallKind::Fetch => return Some(Value::Fetched),
            CallKind::Request => return Some(self.request(arguments)),
            CallKind::Read | CallKind::Open if first.and_then(Value::text).is_some_and(requests::is_url) => {
                return Some(self.request(arguments));
            }
            CallKind::Connect => {
                self.opened_socket = true;
                self.request(arguments);
            }
            CallKind::Run | CallKind::System | CallKind::Spawn | CallKind::Replace => self.command(kind, arguments)?,
            CallKind::Eval => {
                let code = first?.text().filter(|code| self.spend(code.len()))?;
                self.read(code);
            }
            CallKind::Delete | CallKind::DeleteTree => {
                let recursive =
                    kind == CallKind::DeleteTree || arguments.option("recursive").is_some_and(Value::is_true);
                self.touch(first, |path| Step::Delete { path, recursive });
            }
            CallKind::DeleteEach | CallKind::DeleteEachTree if arguments.option("noop").is_some_and(Value::is_true) => {
            }
            CallKind::DeleteEach | CallKind::DeleteEachTree => {
                let recursive = kind == CallKind::DeleteEachTree;
                arguments.spread().for_each(|path| self.touch(Some(path), |path| Step::Delete { path, recursive }));
            }
            CallKind::Move | CallKind::Copy => {
                self.touch(first, if kind == CallKind::Move { Step::Move } else { Step::Read });
                self.touch(second, Step::Overwrite);
            }
            CallKind::Read => self.touch(first, Step::Read),
            CallKind::Write => self.touch(first, Step::Write),
            CallKind::Overwrite if ["flag", "mode", "append"].iter().any(|name| arguments.option(name).is_some()) => {
                self.touch(first, Step::Write);
            }
            CallKind::Overwrite => self.touch(first, Step::Overwrite),
            CallKind::Open => self.open(first, arguments.argument(1, &["mode"]).map_or(Some("r"), Value::text)?),
            CallKind::PerlOpen => self.perl_open(arguments)?,
            CallKind::ChangeFolder => self.change_folder(first),
            CallKind::Resolve => return joined(true).map(Value::Text),
            CallKind::Join => return joined(false).map(Value::Text),
            CallKind::NewPath => {
                return joined(true).map(|path| Value::Path(if path.is_empty() { ".".into() } else { path }));
            }
            // Ruby's second argument is the folder to start from.
            CallKind::ExpandHome if self.home_changed || second.is_some() => {}
            CallKind::ExpandHome => {
                let path = path::with_home(&HOME.to_string(), first?.text()?);
                return Some(if let Some(Value::Path(_)) = first { Value::Path(path) } else { Value::Text(path) });
            }
            CallKind::Home => return Some(self.home()),
            CallKind::HomePath => return self.home().text().map(|home| Value::Path(home.into())),
            CallKind::CurrentFolder => return Some(Value::Text(".".into())),
            CallKind::Variable => return (first?.text()? == "HOME").then(|| self.home()),
            CallKind::Same => return first.cloned(),
            CallKind::ToText => return Some(Value::Text(first?.text()?.into())),
            CallKind::SplitWords => {
                return Some(Value::list(shell_words::split(first?.text()?).ok()?.into_iter().map(Value::Text)));
            }
            CallKind::Import => return Some(library::module(first?.text()?)),
        }
        None
    }

    fn known_path(&self, path: Option<&Value>) -> Option<String> {
        path?.path().filter(|path| !self.cwd_unknown || path.starts_with(['/', '~']))
    }

    fn touch(&mut self, path: Option<&Value>, step: impl FnOnce(String) -> Step) {
        let step = self.known_path(path).map(step);
        self.steps.extend(step.filter(|step| match step {
            Step::Read(path) | Step::Write(path) | Step::Overwrite(path) => !is_standard_stream(path),
            _ => true,
        }));
    }

    fn change_folder(&mut self, folder: Option<&Value>) {
        // `.` is what the current folder was when the code asked for it, which may be long ago.
        let folder = self.known_path(folder).filter(|folder| folder != ".");
        self.cwd_unknown = folder.is_none();
        self.steps.extend(folder.map(Step::ChangeFolder));
    }

    fn open(&mut self, path: Option<&Value>, mode: &str) {
        // An encoding may follow, as in `r:ascii`.
        let mode = mode.split(':').next().unwrap_or(mode);
        if mode.contains(['r', '<']) {
            self.touch(path, Step::Read);
        }
        if mode.contains('w') || matches!(mode.trim(), ">" | "+>") {
            self.touch(path, Step::Overwrite);
        } else if mode.contains(['a', 'x', '+', '>']) {
            self.touch(path, Step::Write);
        }
    }

    /// `open F, ">", "x"`, `open F, ">x"` and `open F, "ls |"`.
    fn perl_open(&mut self, arguments: &Items) -> Option<()> {
        let [_, mode, rest @ ..] = arguments.listed.as_slice() else { return None };
        let mode = mode.text()?.trim();
        if !rest.is_empty() && mode.contains('|') {
            return self.command(CallKind::System, &Items { listed: rest.to_vec(), named: Vec::new() });
        } else if !rest.is_empty() {
            self.open(rest.first().filter(|_| !mode.contains('&')), mode);
        } else if let Some(command) = mode.strip_prefix('|').or_else(|| mode.strip_suffix('|')) {
            self.shell(&Value::Text(command.trim().into()), &Items::default());
        } else {
            let path = mode.trim_start_matches(['<', '>', '+']);
            let mode = mode.strip_suffix(path).filter(|mode| !mode.is_empty()).unwrap_or("<");
            self.open(Some(&Value::Text(path.trim().into())).filter(|_| !path.starts_with('&')), mode);
        }
        Some(())
    }

    fn command(&mut self, kind: CallKind, arguments: &Items) -> Option<()> {
        let uses_shell = arguments.option("shell").is_some_and(|shell| shell.is_true() || shell.text().is_some());
        let words: Vec<&str> = match kind {
            CallKind::Run => match arguments.argument(0, &["args", "cmd", "command"])? {
                // With a shell, Python runs only the first word.
                Value::Items(words) if uses_shell => return self.shell(words.listed.first()?, arguments),
                words @ Value::Items(_) => words.words()?,
                code => return self.shell(code, arguments),
            },
            CallKind::Replace => arguments.spread().skip(1).map(Value::text).collect::<Option<_>>()?,
            CallKind::Spawn => {
                let more = arguments.option("args").or_else(|| arguments.listed.get(1));
                let more = more.filter(|more| !matches!(more, Value::Items(options) if options.listed.is_empty()));
                let mut words = vec![arguments.listed.first()?.text()?];
                words.extend(more.map_or(Some(Vec::new()), Value::words)?);
                if uses_shell {
                    return self.shell(&Value::Text(words.join(" ")), arguments);
                }
                words
            }
            _ => match arguments.spread().collect::<Vec<_>>().as_slice() {
                [code] => return self.shell(code, arguments),
                words => words.iter().map(|word| word.text()).collect::<Option<_>>()?,
            },
        };
        if self.folder_change(arguments).is_some() || words.iter().any(|word| word.contains(HOME)) {
            let quoted: Vec<String> = words.iter().map(|word| quote(word)).collect();
            self.shell(&Value::Text(quoted.join(" ")), arguments)
        } else {
            self.steps.extend((!words.is_empty()).then(|| Step::Argv(words.into_iter().map(Into::into).collect())));
            Some(())
        }
    }

    pub(super) fn shell(&mut self, code: &Value, options: &Items) -> Option<()> {
        let code = code.text().filter(|code| !code.trim().is_empty())?.replace(HOME, "${HOME}");
        self.steps.push(Step::Shell(self.folder_change(options).unwrap_or_default() + &code));
        Some(())
    }

    /// Shell code that goes to the folder in which a command runs, if that is not the script's known one.
    fn folder_change(&self, options: &Items) -> Option<String> {
        let given = options.option(if self.language.is_perlish() { "chdir" } else { "cwd" });
        let folder = match given.and_then(Value::text).filter(|_| self.known_path(given).is_some()) {
            Some(folder) => quote(folder),
            None if given.is_some() || self.cwd_unknown => "\"${unknown}\"".into(),
            None => return None,
        };
        Some(format!("cd {folder} || exit\n"))
    }
}

/// One shell word.
fn quote(word: &str) -> String {
    if word.is_empty() {
        return "''".into();
    }
    let quote = |part: &str| match part {
        "" => String::new(),
        _ if part.contains(['{', '~']) => format!("'{}'", part.replace('\'', "'\\''")),
        _ => shell_words::quote(part).into_owned(),
    };
    word.split(HOME).map(quote).collect::<Vec<_>>().join("\"$HOME\"")
}
