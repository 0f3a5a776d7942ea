//! How far a project's policy is trusted, and granting that trust.
//!
//! After an edit, calls are judged by both the trusted version and the present one, and the stricter verdict counts.
//! So no kind of edit needs a case of its own: whatever tightens applies at once, and whatever loosens waits.

mod store;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use self::store::{Checkout, Store, read_copy};
use super::disk::real_path;
use super::load::Administered;
use super::machine::{Machine, PROJECT_POLICY};
use super::sources::{Digest, LoadOptions, PolicyTree, Snapshot};
use super::{load_user, private};
use crate::format::DIGEST_PREFIX;
use crate::model::{Error, path};
use crate::policy::{Layer, Trust};

/// A project's policy as it is now, and how far it is trusted.
pub(super) struct Versions {
    pub present: PolicyTree,
    pub trust: Trust,
    /// The trusted version, if that is another.
    pub earlier: Option<PolicyTree>,
}

/// A project's policy that loads, ready to be shown and then trusted byte for byte as it was read.
pub struct Review {
    /// Its layer as it would be if trusted.
    pub present: Version,
    /// The version that was trusted before it was edited.
    pub earlier: Option<Version>,
    /// The user's own layer, if they have a policy.
    pub user: Option<Layer>,
    pub trust: Trust,
    /// How the managed policy's `trust` names it.
    pub digest: String,
    project: String,
    snapshot: Snapshot,
}

pub struct Version {
    pub layer: Layer,
    /// One for each of the layer's `files`.
    pub texts: Vec<String>,
}

impl Versions {
    /// `None` if the folder `options.project` has no policy. `managed` is the managed policy's `trust`.
    pub fn read(machine: &Machine, managed: &[String], options: LoadOptions) -> Option<Self> {
        let file = path::join(options.project, PROJECT_POLICY);
        let confined = PolicyTree::read(&file, LoadOptions { confined: true, ..options })?;
        let alone = |present, trust| Some(Self { present, trust, earlier: None });
        // A record that cannot be read trusts nothing.
        let store = Store::read(machine).unwrap_or_default();
        if store.is_empty() && managed.is_empty() {
            return alone(confined, Trust::Untrusted);
        }
        // Its only fault may be a file from outside the project, which trust permits.
        let whole = (!confined.problems.is_empty()).then(|| PolicyTree::read(&file, options)).flatten();
        let (whole, broken) = match whole {
            Some(whole) if !whole.problems.is_empty() => (None, Some(whole)),
            whole => (whole, None),
        };
        let present = whole.as_ref().unwrap_or(&confined);
        let (loads, digest) = (present.problems.is_empty(), present.digest());
        if loads && store.has(options.project, &digest) {
            return alone(whole.unwrap_or(confined), Trust::Trusted { is_copied: true });
        }

        let checkout = Checkout::of(options.project);
        let digests = managed_digests(managed);
        let versions = store.versions(&checkout, &digests);
        if loads && (versions.contains(&&digest) || digests.contains(&digest)) {
            let is_copied = store.has_copy(&checkout, &digest);
            return alone(whole.unwrap_or(confined), Trust::Trusted { is_copied });
        }
        if loads && is_in_managed_folder(machine, managed, &checkout) {
            return alone(whole.unwrap_or(confined), Trust::ByFolder);
        }
        if versions.is_empty() {
            return alone(confined, Trust::Untrusted);
        }
        let earlier = nearest(machine, &versions, &present.snapshot());
        let earlier = earlier.map(|copy| copy.load(&file, options)).filter(|tree| tree.problems.is_empty());
        if earlier.as_ref().is_some_and(PolicyTree::is_rules_only) {
            return Some(Self { present: confined, trust: Trust::Untrusted, earlier });
        }
        // An error quotes its file, so an outside one must be known as a policy. A link in the project can lead anywhere.
        let is_known = |file: &String| {
            let was_trusted = earlier.as_ref().is_some_and(|tree| tree.layer.files.contains(file));
            let is_outside = [options.project, &checkout.folder].iter().all(|own| path::beneath(file, own).is_none());
            confined.layer.files.contains(file) || (was_trusted && is_outside)
        };
        let broken = broken.filter(|tree| tree.layer.files.iter().all(is_known));
        let trust = Trust::Edited { digest: digest.0, is_copied: earlier.is_some() };
        Some(Self { present: whole.or(broken).unwrap_or(confined), trust, earlier })
    }
}

fn managed_digests(managed: &[String]) -> Vec<Digest> {
    managed.iter().filter_map(|entry| Some(Digest(entry.strip_prefix(DIGEST_PREFIX)?.into()))).collect()
}

fn is_in_managed_folder(machine: &Machine, managed: &[String], checkout: &Checkout) -> bool {
    let folders = managed.iter().filter(|entry| !entry.starts_with(DIGEST_PREFIX));
    folders
        .filter_map(|folder| real_path(&path::with_home(&machine.home, folder)))
        .any(|folder| [&checkout.folder, &checkout.repository].iter().any(|own| path::beneath(own, &folder).is_some()))
}

/// Worktrees may have trusted different versions. An edit started from the one that differs in the fewest lines.
fn nearest(machine: &Machine, versions: &[&Digest], present: &Snapshot) -> Option<Snapshot> {
    fn lines(snapshot: &Snapshot) -> BTreeSet<&str> {
        snapshot.texts.iter().flat_map(|text| text.lines()).collect()
    }
    let copies = versions.iter().filter_map(|digest| read_copy(machine, digest));
    copies.min_by_key(|copy| lines(copy).symmetric_difference(&lines(present)).count())
}

impl Review {
    pub fn open(machine: &Machine, project: &str) -> Result<Self, Error> {
        let file = path::join(project, PROJECT_POLICY);
        let (managed, user) = (Administered::read(machine, project), load_user(machine, project));
        let options = managed.project_options(machine, project, user.is_some());
        let Some((tree, versions)) =
            PolicyTree::read(&file, options).zip(Versions::read(machine, managed.trust(), options))
        else {
            return Err(Error::with_help(format_args!("{file} does not exist"), "`callvet init --project` writes one"));
        };
        if let Some(problem) = tree.problems.first() {
            let help = "a policy that does not load cannot be trusted; `callvet check` lists every problem";
            return Err(Error::with_help(problem, help));
        }
        let version = |tree: PolicyTree| Version { texts: tree.snapshot().texts, layer: tree.layer };
        Ok(Self {
            snapshot: tree.snapshot(),
            digest: [DIGEST_PREFIX, &tree.digest().0].concat(),
            present: version(tree),
            earlier: versions.earlier.filter(|tree| !tree.is_rules_only()).map(version),
            user,
            trust: versions.trust,
            project: project.into(),
        })
    }

    pub fn grant(&self, machine: &Machine) -> Result<(), Error> {
        let checkout = Checkout::of(&self.project);
        update(machine, |store| store.pin(machine, &checkout, &self.snapshot))?;
        // Left behind, they would only keep a return to one of those versions from being announced.
        let _ = fs::remove_dir_all(announcements(machine, &checkout));
        Ok(())
    }
}

/// Ends the user's trust in all worktrees of the project, and says whether there was any.
pub fn revoke(machine: &Machine, project: &str) -> Result<bool, Error> {
    update(machine, |store| Ok(store.forget(&Checkout::of(project), |_| true)))
}

/// Makes `edit` to the trusted version of a project's policy file, for a caller who then makes it to the file itself.
/// What the edit adds counts at once, and nothing else becomes trusted.
pub fn amend(machine: &Machine, project: &str, edit: &dyn Fn(&str) -> String) -> Result<(), Error> {
    let (managed, checkout) = (Administered::read(machine, project), Checkout::of(project));
    let options = managed.project_options(machine, project, true);
    let mut policy = match Versions::read(machine, managed.trust(), options) {
        Some(Versions { trust: Trust::ByFolder, .. }) => return Ok(()),
        Some(Versions { trust: Trust::Trusted { .. }, present: tree, .. } | Versions { earlier: Some(tree), .. }) => {
            tree.snapshot()
        }
        Some(_) => Snapshot::rules_only(),
        // Another branch may have the file, and keeps its trust.
        None => {
            let (store, empty) = (Store::read(machine).unwrap_or_default(), Snapshot::empty_file());
            nearest(machine, &store.versions(&checkout, &[]), &empty).unwrap_or(empty)
        }
    };
    policy.texts.iter_mut().take(1).for_each(|text| *text = edit(text));
    if let Some(problem) = policy.load(&path::join(project, PROJECT_POLICY), options).problems.first() {
        let message = format!("the rule does not fit the version of the policy that you trusted: {}", problem.message);
        return Err(Error::with_help(message, "review the policy and run `callvet trust`, then try again"));
    }
    update(machine, |store| store.pin(machine, &checkout, &policy))
}

/// Copies a trusted policy that has no copy yet, so that its trust outlasts an edit. It trusts nothing new.
pub fn keep_copy(machine: &Machine, project: &str) -> Result<(), Error> {
    let managed = Administered::read(machine, project);
    match Versions::read(machine, managed.trust(), managed.project_options(machine, project, true)) {
        Some(Versions { present, trust: Trust::Trusted { is_copied: false }, .. }) => {
            update(machine, |store| store.copy(machine, &Checkout::of(project), &present.snapshot()))
        }
        _ => Ok(()),
    }
}

/// Notes that the edit called `name` is being announced, and says whether this is the first time.
pub fn is_news(machine: &Machine, project: &str, name: &str) -> bool {
    let folder = announcements(machine, &Checkout::of(project));
    let mark = || File::create_new(folder.join(private::file_name(name)));
    private::create_folder(&folder).and_then(|()| mark()).is_ok()
}

fn announcements(machine: &Machine, checkout: &Checkout) -> PathBuf {
    Path::new(&machine.state).join("announced").join(Digest::of(&[], [checkout.repository.as_str()].into_iter()).0)
}

fn update<T>(machine: &Machine, change: impl FnOnce(&mut Store) -> io::Result<T>) -> Result<T, Error> {
    Store::update(machine, change).map_err(|cause| {
        let message = format!("cannot update {}: {cause}", Store::file(machine));
        Error::with_help(message, "if it is damaged, remove it and trust your projects again")
    })
}
