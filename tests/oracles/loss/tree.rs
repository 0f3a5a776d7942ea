//! Everything in the sandbox's home and temp folders, held in memory: to compare, and to put back without a process.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::sandbox::HOME;

/// callvet's policy and state.
pub const OWN_FOLDERS: [&str; 2] = ["/home/user/.config", "/home/user/.local"];

#[derive(Clone, PartialEq)]
enum Node {
    Folder {
        mode: u32,
    },
    Link(PathBuf),
    /// `same_as` is the first name of a file with several hard links.
    File {
        mode: u32,
        bytes: Vec<u8>,
        modified: SystemTime,
        same_as: Option<PathBuf>,
    },
    Special,
}

/// Ends the line about a path that is there, and should not be.
pub const LEFT_OVER: &str = "is left over";

#[derive(Clone, Default)]
pub struct Tree(BTreeMap<PathBuf, Node>);

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Does `work` while the path has the permissions in `needed`.
fn unlocked<T>(path: &Path, mode: u32, needed: u32, work: impl FnOnce() -> T) -> T {
    if mode & needed == needed {
        return work();
    }
    set_mode(path, mode | needed);
    let result = work();
    set_mode(path, mode);
    result
}

impl Tree {
    pub fn read() -> Self {
        let (mut tree, mut names) = (Self::default(), HashMap::new());
        [HOME, "/tmp"].iter().for_each(|top| tree.add(Path::new(top), &mut names));
        tree
    }

    fn add(&mut self, path: &Path, names: &mut HashMap<(u64, u64), PathBuf>) {
        let found = fs::symlink_metadata(path).unwrap();
        let mode = found.mode() & 0o7777;
        let node = if found.is_dir() {
            unlocked(path, mode, 0o500, || {
                let mut entries: Vec<_> = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
                entries.retain(|entry| !OWN_FOLDERS.iter().any(|own| entry.as_os_str() == *own));
                entries.sort();
                entries.iter().for_each(|entry| self.add(entry, names));
            });
            Node::Folder { mode }
        } else if found.is_symlink() {
            Node::Link(fs::read_link(path).unwrap())
        } else if found.is_file() {
            let first = names.entry((found.dev(), found.ino())).or_insert_with(|| path.into());
            let same_as = (first != path).then(|| first.clone());
            let bytes = unlocked(path, mode, 0o400, || fs::read(path).unwrap());
            Node::File { mode, bytes, modified: found.modified().unwrap(), same_as }
        } else {
            Node::Special
        };
        self.0.insert(path.into(), node);
    }

    /// How `found` differs from this tree, in the paths that `counts`. Times and hard links are not compared.
    pub fn differences(&self, found: &Self, counts: impl Fn(&Path) -> bool) -> Vec<String> {
        let changed = self.0.iter().filter_map(|(path, node)| Some((path, difference(node, found.0.get(path))?)));
        let added = found.0.keys().filter(|path| !self.0.contains_key(*path)).map(|path| (path, LEFT_OVER.into()));
        let line = |(path, what): (&PathBuf, String)| {
            format!("{} {what}", path.to_string_lossy().replacen(HOME, "~", 1).escape_debug())
        };
        changed.chain(added).filter(|(path, _)| counts(path)).map(line).collect()
    }

    /// Makes the disk, which is now as `found`, like this tree again, with its files' times and hard links.
    pub fn restore(&self, found: &Self) {
        let is_folder = |node: &Node| matches!(node, Node::Folder { .. });
        let stays = |path: &Path| match (self.0.get(path), found.0.get(path)) {
            (Some(wanted), Some(node)) => wanted == node || (is_folder(wanted) && is_folder(node)),
            _ => false,
        };
        for (path, node) in &found.0 {
            if matches!(node, Node::Folder { mode } if mode & 0o700 != 0o700) {
                set_mode(path, 0o700);
            }
        }
        for (path, node) in found.0.iter().rev().filter(|(path, _)| !stays(path)) {
            if is_folder(node) { fs::remove_dir(path) } else { fs::remove_file(path) }.unwrap();
        }
        for (path, node) in &self.0 {
            match node {
                // Its first name may be a new file by now.
                Node::File { same_as: Some(first), .. } if !stays(path) || !stays(first) => {
                    stays(path).then(|| fs::remove_file(path).unwrap());
                    fs::hard_link(first, path).unwrap();
                }
                _ if stays(path) => {}
                Node::Folder { .. } => fs::create_dir(path).unwrap(),
                Node::Link(target) => symlink(target, path).unwrap(),
                Node::File { mode, bytes, modified, .. } => {
                    let mut file = File::create_new(path).unwrap();
                    file.write_all(bytes).and_then(|()| file.set_modified(*modified)).unwrap();
                    set_mode(path, *mode);
                }
                Node::Special => panic!("{} cannot be made again", path.display()),
            }
        }
        for (path, node) in self.0.iter().rev() {
            if let Node::Folder { mode } = node
                && (mode & 0o700 != 0o700 || found.0.get(path) != Some(node))
            {
                set_mode(path, *mode);
            }
        }
    }
}

fn difference(wanted: &Node, found: Option<&Node>) -> Option<String> {
    match (wanted, found) {
        (_, None) => Some("is missing".into()),
        (Node::File { bytes, .. }, Some(Node::File { bytes: now, .. })) if bytes != now => {
            Some("has other bytes".into())
        }
        (Node::File { mode, .. }, Some(Node::File { mode: now, .. }))
        | (Node::Folder { mode }, Some(Node::Folder { mode: now })) => {
            (mode != now).then(|| format!("has mode {now:o}, not {mode:o}"))
        }
        (Node::Link(target), Some(Node::Link(now))) if target.as_os_str() == now.as_os_str() => None,
        (Node::Link(target), _) => Some(format!("is not the link to {}", target.display())),
        (Node::Special, Some(Node::Special)) => None,
        _ => Some("is of another kind".into()),
    }
}
