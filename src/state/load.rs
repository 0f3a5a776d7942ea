//! The managed, user and project layers, and how far each is trusted.

use std::env;

use super::files;
use super::machine::{Machine, PROJECT_POLICY};
use super::projects::{self, PolicyFolder};
use super::sources::{LoadOptions, PolicyTree, Source};
use super::trust::{self, Digest};
use crate::format::{Diagnostic, Document, Origin};
use crate::model::{BaseDirs, path};
use crate::policy::{Layer, Policy, Restricting};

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
    let options = default_options(&machine.home, project);
    let mut policy = Policy::default();
    let managed = PolicyTree::read(&machine.managed, LoadOptions { implies_default: false, ..options });
    policy.managed = managed.map(|tree| checked(tree, &mut policy.problems).unwrap_or_else(|broken| *broken));

    // The layers that can only add stops, each with whether it is trusted.
    let mut restricting = Vec::new();
    let user = match explicit {
        None => read_user(machine, options),
        Some(NamedPolicy::File(file)) => Some(read_named(file, options)),
        Some(NamedPolicy::Text(text)) => Some(PolicyTree::parse(&path::join(project, "<text>"), text, options)),
    };
    let user = user.map(|tree| checked(tree, &mut policy.problems));
    // What loads and is trusted, without any stand-in.
    let mut sound = user.iter().flatten().next().cloned();
    policy.trusted = sound.clone().unwrap_or_else(default);
    let has_user = user.is_some();
    restricting.extend(user.and_then(Result::err).map(|broken| (*broken, true)));

    let folders = if explicit.is_none() { projects::policy_folders(project) } else { Vec::new() };
    for PolicyFolder { path: folder, is_own } in folders {
        let Some((tree, trusted)) = read_project(machine, LoadOptions { project: &folder, ..options }) else {
            continue;
        };
        let mut layer = checked(tree, &mut policy.problems);
        if folder != project {
            let layer = layer.as_mut().unwrap_or_else(|broken| broken);
            projects::anchor(layer, machine.dirs(&folder), &policy.trusted.roots);
        }
        let layer = match layer {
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
                default()
            }
        };
        let mut both = if has_user { policy.trusted.clone() } else { Layer::default() };
        if trusted {
            sound.get_or_insert_default().merge(layer.clone());
            both.merge(layer);
            policy.trusted = both;
        } else {
            both.merge(layer);
            let Layer { log, brief, ref notify, .. } = policy.trusted;
            policy.untrusted = Some(Layer { log, brief, notify: notify.clone(), ..both });
        }
    }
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

/// One policy file, whatever the machine: its `roots` are those that it would have in [`example_dirs`].
pub fn load_file(file: &str) -> Loaded {
    let dirs = example_dirs();
    loaded(read_named(file, default_options(&dirs.home, &dirs.project)))
}

/// A project's policy as it would be if trusted, with the digest of the very bytes that were read.
pub fn load_project(machine: &Machine, project: &str) -> Option<(Loaded, Digest)> {
    let tree = PolicyTree::read(&path::join(project, PROJECT_POLICY), default_options(&machine.home, project))?;
    let digest = digest(&tree);
    Some((loaded(tree), digest))
}

/// The user's layer alone, if they have a policy that loads.
pub fn load_user(machine: &Machine, project: &str) -> Option<Layer> {
    checked(read_user(machine, default_options(&machine.home, project))?, &mut Vec::new()).ok()
}

/// The made-up machine on which examples and tests run.
pub fn example_dirs() -> BaseDirs {
    let machine = Machine { managed: "/etc/callvet/policy.toml".into(), ..Machine::with_home("/home/user") };
    Machine { binary: Some("/home/user/.cargo/bin/callvet".into()), ..machine }.dirs("/home/user/project")
}

fn default_options<'a>(home: &'a str, project: &'a str) -> LoadOptions<'a> {
    LoadOptions { home, project, implies_default: true, confined: false }
}

fn default() -> Layer {
    Layer::preset("default").unwrap_or_default()
}

/// The tree's layer, or only its restrictions if it has problems.
fn checked(mut tree: PolicyTree, problems: &mut Vec<Diagnostic>) -> Result<Layer, Box<Layer>> {
    let layer = if tree.problems.is_empty() { Ok(tree.layer) } else { Err(tree.restrictions.into()) };
    problems.append(&mut tree.problems);
    layer
}

fn read_user(machine: &Machine, options: LoadOptions) -> Option<PolicyTree> {
    // A configuration folder that links into dotfiles which have moved is not the same as having no policy.
    let broken_folder =
        || files::find(&machine.config, &Origin::whole_file(&machine.config)).err().map(PolicyTree::broken);
    PolicyTree::read(&machine.user_policy(), options).or_else(broken_folder)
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

/// The project's policy, and whether it is trusted.
fn read_project(machine: &Machine, options: LoadOptions) -> Option<(PolicyTree, bool)> {
    let file = path::join(options.project, PROJECT_POLICY);
    let confined = PolicyTree::read(&file, LoadOptions { confined: true, ..options })?;
    let Some(pinned) = trust::pinned(machine, options.project) else { return Some((confined, false)) };
    let is_pinned = |tree: &PolicyTree| tree.problems.is_empty() && digest(tree) == pinned;
    if confined.problems.is_empty() {
        let trusted = is_pinned(&confined);
        return Some((confined, trusted));
    }
    // Its only fault may be a file from outside the project, which trust permits.
    Some(PolicyTree::read(&file, options).filter(is_pinned).map_or((confined, false), |whole| (whole, true)))
}

fn digest(tree: &PolicyTree) -> Digest {
    Digest::of(&tree.mentions, tree.sources.iter().map(|source| source.text.as_str()))
}

fn loaded(tree: PolicyTree) -> Loaded {
    let whole = |source: &Source| Document {
        rules: source.rules.iter().map(|rule| rule.as_ref().clone()).collect(),
        specs: source.specs.iter().map(|spec| spec.as_ref().clone()).collect(),
        ..source.document.clone()
    };
    (tree.layer, tree.sources.iter().map(|source| whole(source)).collect(), tree.problems)
}
