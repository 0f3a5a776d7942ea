//! Revisions, and the files that commits hold or change.

use std::collections::{BTreeMap, BTreeSet};

use gix::diff::tree::recorder::Change;
use gix::objs::{Kind, TreeRefIter};
use gix::revision::plumbing::Spec;
use gix::revision::walk::Sorting;
use gix::{ObjectId, Repository};

use super::Pathspecs;
use crate::model::GitLog;

pub(super) const RECENT_COMMITS: usize = 30;

pub(super) type Files = BTreeSet<String>;

/// What a walk through commits found.
#[derive(Default)]
pub(super) struct Changes {
    pub certain: Files,
    pub possible: Files,
    pub complete: bool,
}

fn parse(repository: &Repository, revision: &str) -> Option<Spec> {
    Some(repository.rev_parse(revision).ok()?.detach())
}

/// The object that any tags lead to.
fn peel(repository: &Repository, id: ObjectId) -> Option<(ObjectId, Kind)> {
    match repository.find_header(id).ok()?.kind() {
        Kind::Tag => repository.find_object(id).ok()?.peel_tags_to_end().ok().map(|object| (object.id, object.kind)),
        kind => Some((id, kind)),
    }
}

fn parents(repository: &Repository, commit: ObjectId) -> Option<Vec<ObjectId>> {
    Some(repository.find_commit(peel(repository, commit)?.0).ok()?.parent_ids().map(gix::Id::detach).collect())
}

/// A commit's tree. A tree that is named by itself may be any folder, so the paths in it are not known.
fn root_tree(repository: &Repository, id: ObjectId) -> Option<ObjectId> {
    match peel(repository, id)? {
        (id, Kind::Commit) => Some(repository.find_commit(id).ok()?.tree_id().ok()?.detach()),
        (id, _) => id.is_empty_tree().then_some(id),
    }
}

/// The commits that `git diff` compares for one word, the newer last.
fn endpoints(repository: &Repository, revision: &str) -> Option<Vec<ObjectId>> {
    if revision == "HEAD" && repository.head().ok()?.is_unborn() {
        return Some(vec![ObjectId::empty_tree(repository.object_hash())]);
    }
    Some(match parse(repository, revision)? {
        Spec::Include(id) | Spec::Exclude(id) => vec![id],
        Spec::Range { from, to } => vec![from, to],
        Spec::Merge { theirs, ours } => vec![*merge_bases(repository, theirs, ours)?.first()?, ours],
        Spec::IncludeOnlyParents(id) => parents(repository, id)?,
        Spec::ExcludeParents(id) => [parents(repository, id)?, vec![id]].concat(),
    })
}

fn merge_bases(repository: &Repository, one: ObjectId, other: ObjectId) -> Option<Vec<ObjectId>> {
    let bases = repository.merge_bases_many(peel(repository, one)?.0, &[peel(repository, other)?.0]).ok()?;
    Some(bases.into_iter().map(gix::Id::detach).collect())
}

/// The files that differ between two commits. A rename is both of its names.
fn differences(repository: &Repository, old: ObjectId, new: ObjectId) -> Option<Files> {
    let tree = |id| repository.find_tree(root_tree(repository, id)?).ok();
    let (old, new, hash) = (tree(old)?, tree(new)?, repository.object_hash());
    let (mut recorder, state) = (gix::diff::tree::Recorder::default(), gix::diff::tree::State::default());
    let [old, new] = [&old, &new].map(|tree| TreeRefIter::from_bytes(&tree.data, hash));
    gix::diff::tree(old, new, state, &repository.objects, &mut recorder).ok()?;
    let file = |change| match change {
        Change::Addition { entry_mode, path, .. }
        | Change::Deletion { entry_mode, path, .. }
        | Change::Modification { entry_mode, path, .. } => (!entry_mode.is_tree()).then(|| path.to_string()),
    };
    Some(recorder.records.into_iter().filter_map(file).collect())
}

pub(super) fn between(repository: &Repository, revisions: &[String]) -> Option<Files> {
    let ids: Vec<_> = revisions.iter().map(|revision| endpoints(repository, revision)).collect::<Option<_>>()?;
    let ids = ids.concat();
    let (new, others) = ids.split_last()?;
    let each: Vec<_> = others.iter().map(|old| differences(repository, *old, *new)).collect::<Option<_>>()?;
    Some(each.into_iter().flatten().collect())
}

/// The files of a revision by their paths. A folder whose tree is as `known` has it is one entry, ending in a slash.
pub(super) fn tree(
    repository: &Repository,
    revision: &str,
    known: &BTreeMap<String, ObjectId>,
) -> Option<BTreeMap<String, ObjectId>> {
    let root = root_tree(repository, *endpoints(repository, revision)?.first()?)?;
    let (mut files, mut folders) = (BTreeMap::new(), vec![(String::new(), root)]);
    while let Some((folder, id)) = folders.pop() {
        if known.get(&folder) == Some(&id) {
            files.insert(folder, id);
            continue;
        }
        for entry in repository.find_tree(id).ok()?.decode().ok()?.entries {
            let name = format!("{folder}{}", entry.filename);
            if entry.mode.is_tree() {
                folders.push((name + "/", entry.oid.into()));
            } else {
                files.insert(name, entry.oid.into());
            }
        }
    }
    Some(files)
}

/// The blob that a revision names, if that is what it names.
pub(super) fn blob(repository: &Repository, revision: &str) -> Option<Option<ObjectId>> {
    let Spec::Include(id) = parse(repository, revision)? else { return Some(None) };
    peel(repository, id).map(|(id, kind)| (kind == Kind::Blob).then_some(id))
}

/// The commits that a walk starts from, and those whose ancestors it leaves out.
fn tips(repository: &Repository, log: &GitLog) -> Option<[Vec<ObjectId>; 2]> {
    let (mut tips, mut hidden) = (Vec::new(), Vec::new());
    for revision in &log.revisions {
        let (from, without) = match parse(repository, revision)? {
            Spec::Include(id) => (vec![id], Vec::new()),
            Spec::Exclude(id) => (Vec::new(), vec![id]),
            Spec::Range { from, to } => (vec![to], vec![from]),
            Spec::Merge { theirs, ours } => (vec![theirs, ours], merge_bases(repository, theirs, ours)?),
            Spec::IncludeOnlyParents(id) => (parents(repository, id)?, Vec::new()),
            Spec::ExcludeParents(id) => (vec![id], parents(repository, id)?),
        };
        tips.extend(from);
        hidden.extend(without);
    }
    if log.all_refs {
        for reference in repository.references().ok()?.all().ok()? {
            tips.extend(reference.ok()?.try_id().map(gix::Id::detach));
        }
    }
    let commits = |ids: Vec<ObjectId>| {
        let peeled: Vec<_> = ids.into_iter().map(|id| peel(repository, id)).collect::<Option<_>>()?;
        Some(peeled.into_iter().filter(|(_, kind)| *kind == Kind::Commit).map(|(id, _)| id).collect())
    };
    Some([commits(tips)?, commits(hidden)?])
}

/// What one commit changes, and whether it is a merge.
fn changed_by(repository: &Repository, commit: ObjectId, log: &GitLog) -> Option<(Files, bool)> {
    let mut parents = parents(repository, commit)?;
    // At the edge of a shallow clone the parents are missing, and git shows every file as new.
    if parents.is_empty() || !parents.iter().all(|parent| repository.has_object(parent)) {
        parents = vec![ObjectId::empty_tree(repository.object_hash())];
    }
    if parents.len() > 1 && log.skips_merges {
        return Some((Files::new(), true));
    }
    let each: Vec<_> = parents.iter().map(|parent| differences(repository, *parent, commit)).collect::<Option<_>>()?;
    let combine = |one: Files, other: Files| if log.each_parent { &one | &other } else { &one & &other };
    Some((each.into_iter().reduce(combine)?, parents.len() > 1))
}

/// What the commits of a log change, newest first, as far as `budget` commits go.
pub(super) fn log(repository: &Repository, log: &GitLog, pathspecs: &Pathspecs, budget: usize) -> Option<Changes> {
    let [tips, hidden] = tips(repository, log)?;
    let (walks, is_whole) = (!log.no_walk || !hidden.is_empty(), hidden.is_empty() && log.max_count.is_none());
    let commits: Box<dyn Iterator<Item = Option<ObjectId>>> = if walks {
        let walk = repository.rev_walk(tips.clone()).sorting(Sorting::ByCommitTime(Default::default()));
        Box::new(walk.with_hidden(hidden).use_commit_graph(false).all().ok()?.map(|commit| Some(commit.ok()?.id)))
    } else {
        Box::new(tips.clone().into_iter().map(Some))
    };
    let mut changes = Changes { complete: true, ..Changes::default() };
    let (mut left, mut is_exact) = (log.max_count.unwrap_or(usize::MAX), true);
    for (seen, commit) in commits.enumerate() {
        if left == 0 && is_exact {
            break;
        }
        if seen == budget {
            changes.complete = false;
            break;
        }
        let (mut files, is_merge) = changed_by(repository, commit?, log)?;
        files.retain(|file| pathspecs.matches(file));
        // Given paths, git leaves out the side of a merge that it can do without, and so counts other commits.
        is_exact &= !(walks && is_merge && pathspecs.is_limited());
        let is_skipped = (is_merge && log.skips_merges) || (files.is_empty() && pathspecs.is_limited());
        let list = if is_exact { &mut changes.certain } else { &mut changes.possible };
        list.extend(files);
        left = left.saturating_sub((!is_skipped).into());
    }
    // Some commit of a whole history added each file that is there now.
    if let Some(tip) = tips.first().filter(|_| walks && is_whole && !changes.complete && budget > RECENT_COMMITS) {
        changes.certain.extend(differences(repository, ObjectId::empty_tree(repository.object_hash()), *tip)?);
    }
    Some(changes)
}
