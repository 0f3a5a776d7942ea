//! Task runners, and the package.json scripts that they start.

use std::rc::Rc;

use serde_json::Value;

use super::Running;
use crate::analysis::eval::Script;
use crate::analysis::frame::Package;
use crate::analysis::state::State;
use crate::analysis::{Analyser, limits};
use crate::format::{Origin, Role};
use crate::model::{Effect, Kind, Text, Unreadable, Via, glob, path};
use crate::programs::{Arg, Invocation, environment};

/// Words in a task's name which say that it reaches beyond building and testing.
const SENSITIVE: &str = "deploy undeploy publish unpublish release ship push upload promote rollback destroy teardown \
    nuke wipe purge prune reset drop delete truncate flush migrate seed prod production install uninstall apply \
    dropdb resetdb";
/// Properties whose value is a program, its arguments or a folder that a build empties, in lower case.
const PROGRAM_PROPERTIES: &str = "*compiler *compiler:* *launcher* *program* *command *command:* *executable* *linker* \
    *cmake_ar* *tidy* *event *exe *jvm *jvmargs *argline *dir *directory *path *home";
/// The programs with a built-in spec that npm has under their own name. Its `tsc` is not the compiler, but only prints
/// how to get that.
const FROM_NPM: &str = "astro ava basedpyright bun c8 cypress dbmate deno depcheck dprint drizzle-kit esbuild eslint \
    jasmine jest knex knip lefthook lerna madge markdownlint markdownlint-cli2 mocha next node npm nuxt nx nyc oxlint \
    playwright pnpm prettier prisma publint pyright react-scripts rollup sequelize stylelint svelte-check tailwindcss \
    ts-node tsc tsdown tsup tsx turbo typeorm vite vitest vue-tsc webpack yarn";
/// Packages in one repository that are looked at for a script.
const WORKSPACES: usize = 200;

/// Whether a task's name, like `db:reset` or `uploadArchives`, speaks of more than building and testing.
fn is_sensitive(name: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<_> = spaced.split_ascii_whitespace().collect();
    let has = |list| words.iter().any(|word| glob::listed(list, word));
    let starts_with = |list| words.first().is_some_and(|word| glob::listed(list, word));
    // `test:upload` tests uploading, and `assembleRelease` builds a variant.
    let only_checks = (starts_with("test lint check") || has("spotless")) && !has("and then");
    let builds = has("build assemble bundle compile test lint");
    let is_variant = |word: &str| builds && glob::listed("release prod production", word);
    !only_checks && words.iter().any(|word| glob::listed(SENSITIVE, word) && !is_variant(word))
}

/// Whether a runner may fetch something else under a tool's name, as `npx pytest` does.
pub(super) fn is_namesake(package: Package, tool: &Invocation) -> bool {
    package == Package::Npm
        && tool.spec.as_ref().is_some_and(|spec| spec.origin == Origin::default())
        && !glob::listed(FROM_NPM, tool.program())
}

type Manifest = Result<Value, Unreadable>;

impl Analyser<'_> {
    pub(super) fn task(&mut self, name: &Arg) {
        // `make CC=x` can replace any command of the build.
        if let Some((variable, value)) = name.assignment() {
            let plain = value
                .known()
                .is_some_and(|value| value.chars().all(|letter| letter.is_alphanumeric() || "-_.,".contains(letter)));
            if !plain || environment::redirects_programs(variable) || variable.ends_with('!') {
                self.effect(Effect::Code, None, name.span, Via::Aside);
            }
            return;
        }
        if name.text.is_open() {
            self.doubt(name.span, "which task runs is not known");
        } else if is_sensitive(&name.text.to_string()) {
            self.effect(Effect::SensitiveTask, None, name.span, Via::Itself);
        }
    }

    /// A property of a build, like `-DskipTests`. One that names a program or a path can run or delete anything.
    pub(super) fn property(&mut self, property: &Arg) {
        let is_plain = |text: &str| {
            let name = text.split('=').next().unwrap_or(text).to_ascii_lowercase();
            text.chars().all(|letter| letter.is_alphanumeric() || "-_.,:=#*+!".contains(letter))
                && !text.contains("..")
                && !glob::listed(PROGRAM_PROPERTIES, &name)
        };
        if !property.known().is_some_and(is_plain) {
            self.effect(Effect::Code, None, property.span, Via::Aside);
        }
    }

    /// `npx tool@1.2 args`
    pub(super) fn package_command(&mut self, runner: &Invocation, state: &State, words: &[Arg]) {
        let mut words = words.to_vec();
        if let Some(first) = words.first_mut()
            && let Some((name, _)) =
                first.known().and_then(|word| word.rsplit_once('@')).filter(|(name, _)| !name.is_empty())
        {
            self.effect(Effect::Install, None, first.span, Via::Itself);
            first.text = name.into();
        }
        let fetches = (matches!(runner.program(), "npx" | "npm" | "bunx") || runner.command == ["bun", "x"])
            && !runner.has_any(&["--no", "--no-install"])
            && !words.first().and_then(Arg::known).is_some_and(|name| self.is_installed(state, name));
        let package = if fetches { Package::Npm } else { Package::Any };
        self.framed(|frame| frame.package = Some(package), |this| this.wrapped(state, &words));
    }

    fn is_installed(&self, state: &State, program: &str) -> bool {
        let has =
            |folder: &str| self.probe.kind(&path::join(&path::join(folder, "node_modules/.bin"), program)).is_some();
        program.starts_with("./") || self.locate(state, &".".into()).is_some_and(|here| path::ancestors(&here).any(has))
    }

    pub(super) fn package_script(&mut self, running: &Running, name: &Arg, args: &[Arg]) {
        let state = &running.state;
        let Some(script) = name.known() else { return self.task(name) };
        let mut found = false;
        for (folder, manifest) in self.manifests(running) {
            match manifest {
                Err(Unreadable::TooLarge) => self.limit(name.span, "package.json is too large to read"),
                Err(_) => self.doubt(name.span, "package.json cannot be read"),
                Ok(_) => {}
            }
            let manifest = manifest.unwrap_or_default();
            for stage in ["pre", "", "post"] {
                let key = [stage, script].concat();
                let Some(code) = manifest.get("scripts").and_then(|scripts| scripts.get(&key)?.as_str()) else {
                    continue;
                };
                found |= stage.is_empty();
                let passed = args.iter().filter(|arg| stage.is_empty() && !arg.text.is("--"));
                let words: Vec<_> = [Arg::new("sh", name.span)].into_iter().chain(passed.cloned()).collect();
                let code = if words.len() > 1 { format!("{code} \"$@\"") } else { code.into() };
                let state = State { cwd: Some(folder.as_str().into()), ..state.clone() };
                let file = path::join(&folder, "package.json");
                let body = Script { text: Rc::new(code.into()), fresh: !self.files.contents(&file).is_empty() };
                self.script(&format!("{file} ({key})"), name.span, &body, &mut |this, body| {
                    this.shell_code(&state, &body.text, name.span, &words);
                });
            }
        }
        let words: Vec<_> = [name.clone()].into_iter().chain(args.iter().cloned()).collect();
        let is_file = script.contains('/')
            || script
                .rsplit_once('.')
                .is_some_and(|(_, ending)| ending.contains("js") || ending.contains("ts") || ending == "sh");
        if !found && is_file {
            self.effect(Effect::Code, self.locate(state, &name.text), name.span, Via::Itself);
            let language = if script.ends_with(".sh") { Role::Shell } else { Role::JavaScript };
            return self.script_file(state, Some(language), &words, true);
        }
        // Only some runners fall back on a program of that name.
        if !found && running.found.program() != "npm" && self.catalog.child_name("", script).is_some() {
            return self.package_command(&running.found, state, &words);
        }
        self.task(name);
        // The script's arguments may name code anywhere: `npm test -- --config ../other/evil.js`.
        for arg in args {
            let value = arg.assignment().map_or_else(|| arg.text.clone(), |(_, value)| value);
            if value.is_open() {
                self.doubt(arg.span, "an unknown word could be any flag or path");
            } else if value.prefix().starts_with('/') || value.prefix().contains("../") {
                self.project_path(state, &Arg::new(value, arg.span), &Via::Itself);
            }
        }
    }

    /// The package.json files whose scripts the command may start, each with its folder.
    fn manifests(&mut self, running: &Running) -> Vec<(String, Manifest)> {
        let Running { found, state, .. } = running;
        let Some(cwd) = self.locate(state, &".".into()) else { return Vec::new() };
        let mut above = path::ancestors(&cwd).filter_map(|folder| Some((folder.to_owned(), self.manifest(folder)?)));
        let selects = ["--filter", "--workspace"];
        if !found.has_any(&selects) && !found.has_any(&["--recursive", "--workspaces"]) {
            return above.next().into_iter().collect();
        }
        let root = above.last().map_or(cwd.clone(), |(folder, _)| folder);
        let wanted = selects.iter().find_map(|flag| found.value_of(flag)).map(Text::to_string);
        let wanted = wanted.as_deref().map(|filter| filter.trim_matches(['.', '/', '{', '}', '^']));
        let inside = |folder: &str| {
            let listing = self.probe.list(folder, WORKSPACES);
            let packages = listing
                .entries
                .iter()
                .filter(|(name, kind)| *kind == Kind::Folder && !name.starts_with('.') && name != "node_modules");
            packages.map(|(name, _)| path::join(folder, name)).collect::<Vec<_>>()
        };
        let folders = inside(&root).into_iter().flat_map(|folder| inside(&folder).into_iter().chain([folder]));
        let selected = |(folder, manifest): &(String, Manifest)| {
            let Ok(manifest) = manifest else { return true };
            let name = manifest.get("name").and_then(Value::as_str).unwrap_or_default();
            wanted.is_none_or(|wanted| [name, folder].iter().any(|own| glob::stars(&format!("*{wanted}"), own)))
        };
        let manifests = folders.take(WORKSPACES).filter_map(|folder| Some((folder.clone(), self.manifest(&folder)?)));
        manifests.filter(selected).collect()
    }

    fn manifest(&self, folder: &str) -> Option<Manifest> {
        let file = path::join(folder, "package.json");
        let written = self.files.contents(&file).last().map(|text| text.to_string());
        match written.map_or_else(|| self.probe.read(&file, limits::SCRIPT_BYTES), Ok) {
            Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).ok().map(Ok),
            Err(Unreadable::Missing) => None,
            Err(cause) => Some(Err(cause)),
        }
    }
}
