//! Git's configuration: the system's, the user's, the repository's and the worktree's, with what they include.
//!
//! gix parses each file. Includes are followed here, since gix would open them itself, unguarded, and misses `[Include]`.

use gix::bstr::{BString, ByteSlice};
use gix::config::file::Metadata;
use gix::glob::wildmatch::Mode;

use super::{Parts, Repository, User, optional_file};
use crate::model::{Disk, FileKind, path};

const FILE_BYTES: usize = 1 << 20;
/// Git's own limit on includes within includes.
const DEPTH: usize = 10;
const FILES: usize = 100;
/// Where the system's file is depends on how git was installed: by the system, from source, or by Homebrew.
const SYSTEM_FILES: [&str; 3] = ["/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig"];

/// One line of `git config --list`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// In lower case, but for the subsection.
    pub key: String,
    /// `None` for a key without `=`, which is true.
    pub value: Option<String>,
    /// `system`, `global`, `local` or `worktree`.
    pub scope: &'static str,
}

#[derive(Debug, Default)]
pub struct Config {
    /// In the order read, so that the last one wins.
    pub settings: Vec<Setting>,
    /// Another branch would have other settings.
    pub depends_on_branch: bool,
}

impl Config {
    /// A key as [`Setting`] spells it: `Remote.Up.URL` is `remote.Up.url`.
    pub fn canonical(key: &str) -> String {
        let Some(((section, _), (start, name))) = key.split_once('.').zip(key.rsplit_once('.')) else {
            return key.to_ascii_lowercase();
        };
        let subsection = start.get(section.len()..).unwrap_or_default();
        format!("{}{subsection}.{}", section.to_ascii_lowercase(), name.to_ascii_lowercase())
    }

    fn named(&self, key: &str) -> impl DoubleEndedIterator<Item = &Setting> + use<'_> {
        let key = Self::canonical(key);
        self.settings.iter().filter(move |setting| setting.key == key)
    }

    pub fn all(&self, key: &str) -> impl DoubleEndedIterator<Item = &str> + use<'_> {
        self.named(key).filter_map(|setting| setting.value.as_deref())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next_back()
    }

    /// `None` if it is not set, or is no boolean.
    pub fn boolean(&self, key: &str) -> Option<bool> {
        let Some(value) = &self.named(key).next_back()?.value else { return Some(true) };
        gix::config::Boolean::try_from(BString::from(value.as_str())).ok().map(|value| value.0)
    }
}

impl User {
    fn files(&self) -> impl Iterator<Item = String> {
        let xdg = self.folder.iter().map(|folder| path::join(folder, "config"));
        xdg.chain(self.home.iter().map(|home| path::join(home, ".gitconfig")))
    }

    /// A path in a setting. `None` for `~user/x` and `%(prefix)/x`, which only git can place.
    pub(super) fn expand(&self, file: &str) -> Option<String> {
        match file.strip_prefix("~/") {
            Some(rest) => Some(path::join(self.home.as_ref()?, rest)),
            None => (!file.starts_with('~') && !file.starts_with("%(") && !file.starts_with(":(")).then(|| file.into()),
        }
    }
}

fn parse(disk: &dyn Disk, file: &str, scope: &'static str) -> Option<Vec<Setting>> {
    let bytes = optional_file(disk, file, FILE_BYTES)?;
    let parsed = gix::config::File::from_bytes_no_includes(&bytes, Metadata::api(), Default::default()).ok()?;
    let mut settings = Vec::new();
    for section in parsed.sections() {
        let header = section.header();
        let mut start = header.name().to_string().to_ascii_lowercase();
        if let Some(subsection) = header.subsection_name().map(ToString::to_string) {
            start = [start, if header.is_legacy() { subsection.to_ascii_lowercase() } else { subsection }].join(".");
        }
        for (name, value) in section.body() {
            let is_bare = value.is_empty() && section.value_implicit(&name) == Some(None);
            let key = format!("{start}.{}", name.to_ascii_lowercase());
            settings.push(Setting { key, value: (!is_bare).then(|| value.to_string()), scope });
        }
    }
    Some(settings)
}

struct Loader<'r, 'a> {
    repository: &'r Repository<'a>,
    config: Config,
    files: usize,
    /// Every remote's URL, which `hasconfig:` looks at wherever it is set. A first pass finds them.
    urls: Vec<String>,
    wants_urls: bool,
}

impl Loader<'_, '_> {
    fn load(&mut self) -> Option<()> {
        for (file, scope) in self.repository.config_files() {
            if scope != "worktree" || self.config.boolean("extensions.worktreeConfig") == Some(true) {
                self.file(&file, scope, 0)?;
            }
        }
        Some(())
    }

    fn file(&mut self, file: &str, scope: &'static str, depth: usize) -> Option<()> {
        self.files += 1;
        if depth > DEPTH || self.files > FILES {
            return None;
        }
        let folder = path::parent(file)?;
        for setting in parse(self.repository.disk, file, scope)? {
            let included = match setting.key.strip_prefix("includeif.").and_then(|key| key.strip_suffix(".path")) {
                Some(condition) => self.holds(condition, file)?,
                None => setting.key == "include.path",
            };
            let target = if included { Some(self.repository.user.expand(setting.value.as_ref()?)?) } else { None };
            self.config.settings.push(setting);
            if let Some(target) = target {
                self.file(&path::join(folder, &target), scope, depth + 1)?;
            }
        }
        Some(())
    }

    /// Whether the condition of an `includeIf` in `file` is met.
    fn holds(&mut self, condition: &str, file: &str) -> Option<bool> {
        let matches = |pattern: &str, text: &str, mode: Mode| {
            let pattern = [pattern, if pattern.ends_with('/') { "**" } else { "" }].concat();
            gix::glob::wildmatch(pattern.as_bytes().as_bstr(), text.into(), mode | Mode::NO_MATCH_SLASH_LITERAL)
        };
        let (Parts { layout, user, .. }, disk) = (&**self.repository, self.repository.disk);
        match condition.split_once(':') {
            Some((kind @ ("gitdir" | "gitdir/i"), pattern)) => {
                let pattern = match pattern.strip_prefix("./") {
                    Some(rest) => path::join(path::parent(file)?, rest),
                    None => user.expand(pattern)?,
                };
                let pattern = if pattern.starts_with('/') { pattern } else { format!("**/{pattern}") };
                let mode = if kind == "gitdir" { Mode::empty() } else { Mode::IGNORE_CASE };
                let met = matches(&pattern, &layout.git_folder, mode);
                // Git also tries the path by which the shell came there, which may lead through a link.
                let is_link = |folder: &str| folder.starts_with('/') && disk.kind(folder) == Some(FileKind::Link);
                let linked = || path::ancestors(pattern.trim_end_matches('/')).any(is_link);
                let from_linked_file = condition.contains(":./") && is_link(file);
                (met || !(from_linked_file || linked())).then_some(met)
            }
            Some(("onbranch", pattern)) => {
                self.config.depends_on_branch = true;
                let branch = self.repository.branch()?;
                Some(!branch.is_empty() && matches(pattern, &branch, Mode::empty()))
            }
            Some(("hasconfig", rest)) if let Some(pattern) = rest.strip_prefix("remote.*.url:") => {
                self.wants_urls = true;
                Some(self.urls.iter().any(|url| matches(pattern, url, Mode::empty())))
            }
            _ => Some(false),
        }
    }
}

impl Repository<'_> {
    /// Each with its scope, in the order in which git reads them.
    fn config_files(&self) -> Vec<(String, &'static str)> {
        let system = SYSTEM_FILES.map(|file| (file.into(), "system"));
        let local = (path::join(&self.layout.common, "config"), "local");
        let worktree = (path::join(&self.layout.git_folder, "config.worktree"), "worktree");
        system.into_iter().chain(self.user.files().map(|file| (file, "global"))).chain([local, worktree]).collect()
    }

    /// False if no setting has this lower-case word in its key, which is far cheaper to tell than to parse them.
    pub(super) fn may_configure(&self, word: &str) -> bool {
        let mentions = |bytes: Vec<u8>| {
            let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
            text.contains(word) || text.contains("include")
        };
        self.config.get().is_some()
            || self
                .config_files()
                .iter()
                .any(|(file, _)| optional_file(self.disk, file, FILE_BYTES).is_none_or(mentions))
    }

    pub fn config(&self) -> Option<&Config> {
        let pass = |urls| {
            let mut loader = Loader { repository: self, config: Config::default(), files: 0, urls, wants_urls: false };
            loader.load().map(|()| (loader.config, loader.wants_urls))
        };
        let load = || {
            let (config, wants_urls) = pass(Vec::new())?;
            if !wants_urls {
                return Some(config);
            }
            let is_url = |setting: &Setting| setting.key.starts_with("remote.") && setting.key.ends_with(".url");
            Some(pass(config.settings.into_iter().filter(is_url).filter_map(|setting| setting.value).collect())?.0)
        };
        self.config.get_or_init(load).as_ref()
    }

    pub fn hash_kind(&self) -> Option<gix::hash::Kind> {
        self.config()?.get("extensions.objectFormat").unwrap_or("sha1").parse().ok()
    }
}
