//! The managed, user and project layers, and how far each is believed.

use std::env;

use super::files;
use super::machine::{Machine, PROJECT_POLICY};
use super::projects::{self, PolicyFolder};
use super::sources::{Setting, Source, Tree};
use super::trust::{self, Digest};
use crate::format::{Diagnostic, Document, Origin};
use crate::model::{BaseDirs, path};
use crate::policy::{Layer, Policy, Restricting};

/// A policy file with all that it extends: the layer, each file's document, the first being its own, and the problems.
/// If there are any, the layer holds only what could be read.
pub type Loaded = (Layer, Vec<Document>, Vec<Diagnostic>);

/// The policy in force for a session in `project`. An `explicit` file stands in for the user's and the projects'.
pub fn load(machine: &Machine, project: &str, explicit: Option<&str>) -> Policy {
    let setting = setting(&machine.home, project);
    let mut policy = Policy::default();
    let managed = Tree::read(&machine.managed, Setting { implies_default: false, ..setting });
    policy.managed = managed.map(|tree| checked(tree, &mut policy.problems).unwrap_or_else(|broken| *broken));

    // The layers that can only add stops, each with whether it is trusted.
    let mut restricting = Vec::new();
    let user = explicit.map_or_else(|| read_user(machine, setting), |file| Some(read_named(file, setting)));
    let user = user.map(|tree| checked(tree, &mut policy.problems));
    // What loads and is trusted, without any stand-in.
    let mut sound = user.iter().flatten().next().cloned();
    policy.trusted = sound.clone().unwrap_or_else(default);
    let has_user = user.is_some();
    restricting.extend(user.and_then(Result::err).map(|broken| (*broken, true)));

    let folders = if explicit.is_none() { projects::policy_folders(project) } else { Vec::new() };
    for PolicyFolder { path: folder, is_own } in folders {
        let Some((tree, trusted)) = read_project(machine, Setting { project: &folder, ..setting }) else { continue };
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
    loaded(read_named(file, setting(&dirs.home, &dirs.project)))
}

/// A project's policy as it would be if trusted, with the digest of the very bytes that were read.
pub fn load_project(machine: &Machine, project: &str) -> Option<(Loaded, Digest)> {
    let tree = Tree::read(&path::join(project, PROJECT_POLICY), setting(&machine.home, project))?;
    let digest = digest(&tree);
    Some((loaded(tree), digest))
}

/// The user's layer alone, if they have a policy that loads.
pub fn load_user(machine: &Machine, project: &str) -> Option<Layer> {
    checked(read_user(machine, setting(&machine.home, project))?, &mut Vec::new()).ok()
}

/// The made-up machine on which examples and tests run.
pub fn example_dirs() -> BaseDirs {
    let machine = Machine { managed: "/etc/callvet/policy.toml".into(), ..Machine::with_home("/home/user") };
    Machine { binary: Some("/home/user/.cargo/bin/callvet".into()), ..machine }.dirs("/home/user/project")
}

fn setting<'a>(home: &'a str, project: &'a str) -> Setting<'a> {
    Setting { home, project, implies_default: true, confined: false }
}

fn default() -> Layer {
    Layer::preset("default").unwrap_or_default()
}

/// The tree's layer, or only its restrictions if it has problems.
fn checked(mut tree: Tree, problems: &mut Vec<Diagnostic>) -> Result<Layer, Box<Layer>> {
    let layer = if tree.problems.is_empty() { Ok(tree.layer) } else { Err(tree.restrictions.into()) };
    problems.append(&mut tree.problems);
    layer
}

fn read_user(machine: &Machine, setting: Setting) -> Option<Tree> {
    // A configuration folder that links into dotfiles which have moved is not the same as having no policy.
    let broken_folder = || files::find(&machine.config, &Origin::whole_file(&machine.config)).err().map(Tree::broken);
    Tree::read(&machine.user_policy(), setting).or_else(broken_folder)
}

/// A file that was named on the command line, perhaps from the working folder.
fn read_named(file: &str, setting: Setting) -> Tree {
    let folder = if file.starts_with('/') { Ok("/".into()) } else { env::current_dir() };
    match folder {
        Ok(folder) => Tree::require(&files::locate(&folder.to_string_lossy(), file), setting),
        Err(cause) => {
            let what = format!("is relative to a working folder that cannot be found: {cause}");
            Tree::broken(files::problem(file, &Origin::whole_file(file), &what, "give an absolute path"))
        }
    }
}

/// The project's policy, and whether it is trusted.
fn read_project(machine: &Machine, setting: Setting) -> Option<(Tree, bool)> {
    let file = path::join(setting.project, PROJECT_POLICY);
    let confined = Tree::read(&file, Setting { confined: true, ..setting })?;
    let Some(pinned) = trust::pinned(machine, setting.project) else { return Some((confined, false)) };
    let is_pinned = |tree: &Tree| tree.problems.is_empty() && digest(tree) == pinned;
    if confined.problems.is_empty() {
        let trusted = is_pinned(&confined);
        return Some((confined, trusted));
    }
    // Its only fault may be a file from outside the project, which trust permits.
    Some(Tree::read(&file, setting).filter(is_pinned).map_or((confined, false), |whole| (whole, true)))
}

fn digest(tree: &Tree) -> Digest {
    Digest::of(&tree.mentions, tree.sources.iter().map(|source| source.text.as_str()))
}

fn loaded(tree: Tree) -> Loaded {
    let whole = |source: &Source| Document {
        rules: source.rules.iter().map(|rule| rule.as_ref().clone()).collect(),
        specs: source.specs.iter().map(|spec| spec.as_ref().clone()).collect(),
        ..source.document.clone()
    };
    (tree.layer, tree.sources.iter().map(|source| whole(source)).collect(), tree.problems)
}
