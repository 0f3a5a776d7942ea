//! The managed, user and project layers, and how far each is trusted.

use std::env;
use std::rc::Rc;

use super::files;
use super::machine::{Machine, PROJECT_POLICY};
use super::projects::{self, PolicyFolder};
use super::sources::{Digest, LoadOptions, PolicyTree, Source};
use super::trust::Versions;
use crate::format::{Diagnostic, Document, Observed, Origin};
use crate::model::{BaseDirs, path};
use crate::policy::{Layer, Policy, PolicyText, ProjectPolicy, Restricting, Trust};

/// A policy file with all that it extends: the layer, each file's document, the first being its own, and the problems.
/// If there are any, the layer holds only what could be read.
pub type Loaded = (Layer, Vec<Document>, Vec<Diagnostic>);

/// A policy that the caller supplies, in place of the user's and the project's.
#[derive(Clone, Copy)]
pub enum NamedPolicy<'a> {
    File(&'a str),
    /// TOML, read as if it were a file at the top of the project.
    Text(&'a str),
}

/// The policy in force for a session in `project`. A `file` stands in for the user's and the project's.
pub fn load(machine: &Machine, project: &str, file: Option<&str>) -> Policy {
    load_named(machine, project, file.map(NamedPolicy::File))
}

pub fn load_named(machine: &Machine, project: &str, explicit: Option<NamedPolicy>) -> Policy {
    let cache = machine.caches_policies.then_some(machine);
    let options = LoadOptions { cache, ..default_options(&machine.home, project) };
    let mut policy = load_layers(machine, explicit, options);
    if policy.layers().any(|layer| layer.observed != Observed::Nothing) {
        policy.observed =
            Some(load_layers(machine, explicit, LoadOptions { enforces_observed: true, ..options }).into());
    }
    policy
}

fn load_layers(machine: &Machine, explicit: Option<NamedPolicy>, options: LoadOptions) -> Policy {
    let LoadOptions { project, enforces_observed, cache, .. } = options;
    let mut policy = Policy::default();
    let managed = Administered::read_into(machine, options, &mut policy);
    let options = LoadOptions { defaults: managed.defaults(), ..options };

    // The layers that can only add stops, each with whether it is trusted.
    let mut restricting = Vec::new();
    let user = match explicit {
        None => read_user(machine, options),
        Some(NamedPolicy::File(file)) => Some(read_named(file, options)),
        Some(NamedPolicy::Text(text)) => Some(PolicyTree::parse(&path::join(project, "<text>"), text, options)),
    };
    let user = user.map(|tree| checked(tree, "user", true, &mut policy));
    // What loads and is trusted, without any stand-in.
    let mut sound = user.iter().flatten().next().cloned();
    policy.trusted = sound.clone().unwrap_or_else(|| options.default_layer());
    let has_user = user.is_some();
    restricting.extend(user.and_then(Result::err).map(|broken| (*broken, true)));

    let folders = if explicit.is_none() { projects::policy_folders(project) } else { Vec::new() };
    for PolicyFolder { path: folder, is_own } in folders {
        let options = LoadOptions { enforces_observed, cache, ..managed.project_options(machine, &folder, has_user) };
        let Some(Versions { present, trust, earlier }) = Versions::read(machine, managed.trust(), options) else {
            continue;
        };
        // An untrusted version builds on the user's policy alone, and not on the trusted version.
        let mut base = if has_user && !trust.is_whole() { policy.trusted.clone() } else { Layer::default() };
        let (is_edited, user_roots) = (matches!(trust, Trust::Edited { .. }), policy.trusted.roots.clone());
        for (tree, trusted) in earlier.map(|tree| (tree, true)).into_iter().chain([(present, trust.is_whole())]) {
            let is_rules_only = tree.is_rules_only();
            let mut layer = checked(tree, "project", trusted, &mut policy);
            if folder != project {
                let layer = layer.as_mut().unwrap_or_else(|broken| broken);
                projects::anchor(layer, machine.dirs(&folder), &user_roots);
            }
            let layer = match layer {
                Ok(layer) if is_own && !has_user => with_presets(layer, options),
                Ok(layer) if is_own => layer,
                Ok(layer) => {
                    restricting.push((layer, trusted));
                    continue;
                }
                Err(broken) => {
                    restricting.push((*broken, false));
                    if !is_own {
                        continue;
                    }
                    options.default_layer()
                }
            };
            if trusted {
                sound.get_or_insert_default().merge(layer.clone());
                if !is_rules_only && !has_user {
                    policy.trusted = Layer::default();
                }
                policy.trusted.merge(layer);
            } else {
                base.merge(layer);
                add_untrusted(&mut policy, std::mem::take(&mut base), is_edited);
            }
        }
        if is_own {
            policy.project = Some(ProjectPolicy { folder, trust });
        }
    }
    policy.managed = managed.0;
    let with_sound = |(own, trusted): (Layer, bool)| {
        let mut layer = sound.clone().unwrap_or_default();
        // Another policy's rule may have the same id.
        let is_own = |id: &String| own.rules.iter().any(|rule| rule.id == *id);
        layer.disabled.retain(|id| !is_own(id));
        layer.rules.retain(|rule| !rule.overrides.iter().any(is_own));
        layer.merge(own);
        Restricting { layer, trusted }
    };
    policy.restricting = restricting.into_iter().map(with_sound).collect();
    policy
}

/// A project's policy whose presets are all observed does not take the place of the built-in rules.
fn with_presets(mut layer: Layer, options: LoadOptions) -> Layer {
    if layer.observes_its_presets() {
        layer.merge(options.default_layer());
    }
    layer
}

/// Settings that decide no verdict stay as they were trusted, but an edit can log more and can remove the notifier.
fn add_untrusted(policy: &mut Policy, layer: Layer, is_edited: bool) {
    let trusted = &mut policy.trusted;
    if is_edited && layer.log.unwrap_or_default() > trusted.log.unwrap_or_default() {
        trusted.log = layer.log;
    }
    if is_edited && layer.notify.is_none() && policy.problems.is_empty() {
        trusted.notify = None;
    }
    policy.untrusted = Some(Layer { log: trusted.log, brief: trusted.brief, notify: trusted.notify.clone(), ..layer });
}

/// The managed policy, if there is one, for what it says about the other layers.
pub(super) struct Administered(Option<Layer>);

impl Administered {
    pub fn read(machine: &Machine, project: &str) -> Self {
        Self::read_into(machine, default_options(&machine.home, project), &mut Policy::default())
    }

    fn read_into(machine: &Machine, options: LoadOptions, policy: &mut Policy) -> Self {
        let tree = PolicyTree::read(&machine.managed, LoadOptions { implies_default: false, ..options });
        Self(tree.map(|tree| checked(tree, "managed", true, policy).unwrap_or_else(|broken| *broken)))
    }

    pub fn trust(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |layer| &layer.trust)
    }

    fn defaults(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |layer| &layer.defaults)
    }

    /// A user who has a policy has chosen their presets, so a project's file does not bring the managed ones back.
    pub fn project_options<'a>(&'a self, machine: &'a Machine, project: &'a str, has_user: bool) -> LoadOptions<'a> {
        let defaults = if has_user { &[] } else { self.defaults() };
        LoadOptions { defaults, may_administer: false, ..default_options(&machine.home, project) }
    }
}

/// The SHA-256, in hex, of the files that make up `policy`, with their layers and trust. Their paths have no part in it.
pub fn policy_hash(policy: &Policy) -> String {
    let parts = policy.files.iter().flat_map(|file| [file.layer, file.text.as_str()]);
    Digest::of(&Vec::from_iter(policy.files.iter().map(|file| usize::from(file.trusted))), parts).0
}

/// One policy file, whatever the machine: its `roots` are those that it would have in [`example_dirs`].
/// A file that it extends from `~` is still looked for in the real home folder.
pub fn load_file(file: &str) -> Loaded {
    let tree = read_anywhere(file, |options| options);
    let whole = |source: &Source| Document {
        rules: source.rules.iter().map(|rule| rule.as_ref().clone()).collect(),
        specs: source.specs.iter().map(|spec| spec.as_ref().clone()).collect(),
        ..source.document.clone()
    };
    (tree.layer, tree.sources.iter().map(|source| whole(source)).collect(), tree.problems)
}

/// The layer of [`load_file`] with what it observes enforced, as its examples and tests take it.
pub fn load_file_enforced(file: &str) -> Layer {
    read_anywhere(file, |options| LoadOptions { enforces_observed: true, ..options }).layer
}

/// The layer of [`load_file`] as the managed policy would be read, in which no `extends` means no preset.
pub fn load_file_as_managed(file: &str) -> Layer {
    read_anywhere(file, |options| LoadOptions { implies_default: false, ..options }).layer
}

fn read_anywhere(file: &str, adjust: fn(LoadOptions) -> LoadOptions) -> PolicyTree {
    let (dirs, machine) = (example_dirs(), Machine::from_env());
    let options = LoadOptions {
        real_home: machine.as_ref().map_or(&dirs.home, |machine| &machine.home),
        may_administer: !file.ends_with(PROJECT_POLICY) && machine.iter().all(|machine| machine.user_policy() != file),
        ..default_options(&dirs.home, &dirs.project)
    };
    read_named(file, adjust(options))
}

/// The user's layer alone, if they have a policy that loads.
pub fn load_user(machine: &Machine, project: &str) -> Option<Layer> {
    let managed = Administered::read(machine, project);
    let tree = read_user(machine, managed.project_options(machine, project, false))?;
    tree.problems.is_empty().then_some(tree.layer)
}

/// The made-up machine on which examples and tests run.
pub fn example_dirs() -> BaseDirs {
    let machine = Machine { managed: "/etc/callvet/policy.toml".into(), ..Machine::with_home("/home/user") };
    Machine { binary: Some("/home/user/.cargo/bin/callvet".into()), ..machine }.dirs("/home/user/project")
}

fn default_options<'a>(home: &'a str, project: &'a str) -> LoadOptions<'a> {
    LoadOptions {
        home,
        real_home: home,
        project,
        implies_default: true,
        may_administer: true,
        ..LoadOptions::default()
    }
}

/// The tree's layer, or only its restrictions if it has problems. Its files and problems are noted in `policy`.
fn checked(mut tree: PolicyTree, layer: &'static str, trusted: bool, policy: &mut Policy) -> Result<Layer, Box<Layer>> {
    policy.files.extend(tree.sources.iter().map(|source| PolicyText {
        layer,
        trusted,
        path: source.document.file.clone(),
        text: Rc::clone(&source.text),
    }));
    let layer = if tree.problems.is_empty() { Ok(tree.layer) } else { Err(tree.restrictions.into()) };
    policy.problems.append(&mut tree.problems);
    layer
}

fn read_user(machine: &Machine, options: LoadOptions) -> Option<PolicyTree> {
    // A configuration folder that links into dotfiles which have moved is not the same as having no policy.
    let broken_folder =
        || files::find(&machine.config, &Origin::whole_file(&machine.config)).err().map(PolicyTree::broken);
    PolicyTree::read(&machine.user_policy(), LoadOptions { may_administer: false, ..options }).or_else(broken_folder)
}

/// A file that was named on the command line, perhaps from the working folder.
fn read_named(file: &str, options: LoadOptions) -> PolicyTree {
    let folder = if file.starts_with('/') { Ok("/".into()) } else { env::current_dir() };
    match folder {
        Ok(folder) => PolicyTree::require(&files::locate(&folder.to_string_lossy(), file), options),
        Err(cause) => {
            let what = format!("is relative to a working folder that cannot be found: {cause}");
            PolicyTree::broken(files::problem(file, &Origin::whole_file(file), &what, "give an absolute path"))
        }
    }
}
