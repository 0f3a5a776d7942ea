//! Following `extends` from one policy file, and flattening all that it reaches into a layer.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::mem::take;
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Machine, checked, files};
use crate::format::{AgentTable, Diagnostic, Document, Name, Observed, Origin, Rule, Spec, check_ids, did_you_mean};
use crate::model::{Unreadable, Verdict, path};
use crate::policy::{Agent, Layer, Presets};

/// How many times the files of one layer may extend a file.
const MAX_INCLUDES: usize = 256;

/// A file's device and inode.
type Identity = (u64, u64);

/// What a layer's files are read against.
#[derive(Clone, Copy, Default)]
pub struct LoadOptions<'a> {
    pub home: &'a str,
    /// Where `~` leads in `extends`, even if `home` is made up.
    pub real_home: &'a str,
    pub project: &'a str,
    /// A file that leaves out `extends` gets `default`.
    pub implies_default: bool,
    /// The presets that the first file gets in place of that `default`. Empty for no change.
    pub defaults: &'a [String],
    /// It may be the managed policy, so its first file may have `defaults` and `trust`.
    pub may_administer: bool,
    /// No file may lie outside the project.
    pub confined: bool,
    /// What is marked `observe` counts like the rest, to find out what it would decide.
    pub enforces_observed: bool,
    /// The machine whose cache of checked files is used.
    pub cache: Option<&'a Machine>,
}

/// A file that was read. Its rules and specs have moved out of `document`.
pub struct Source {
    pub text: Rc<String>,
    pub document: Document,
    pub rules: Vec<Rc<Rule>>,
    pub specs: Vec<Rc<Spec>>,
    identity: Identity,
}

/// A file with all that it extends. If there are problems, `layer` holds only what could be read.
#[derive(Default)]
pub struct PolicyTree {
    pub layer: Layer,
    /// If there are problems, `layer` without anything by which its files loosen a verdict.
    pub restrictions: Layer,
    pub sources: Vec<Rc<Source>>,
    /// Which of `sources` each mention of a file led to, in order. A link can change this without changing a byte.
    pub mentions: Vec<usize>,
    pub problems: Vec<Diagnostic>,
}

/// The SHA-256, in hex, of which file each `extends` entry led to, and of each file's length and text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(pub String);

/// All that a [`PolicyTree`] took from the disk, from which it can be built again.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// None at all if this is no file, but only some rules that were added to one.
    mentions: Vec<usize>,
    pub texts: Vec<String>,
}

struct Walk<'a> {
    options: LoadOptions<'a>,
    /// Stands in for the disk.
    snapshot: Option<&'a Snapshot>,
    tree: PolicyTree,
    /// The files whose `extends` are being followed.
    open: Vec<Identity>,
    /// The settings of each file that is in the layer being built, which is an agent's while `in_agent`.
    merged: BTreeMap<Identity, Layer>,
    in_agent: bool,
    restrictions_only: bool,
}

impl LoadOptions<'_> {
    /// What applies where no policy says otherwise.
    pub fn default_layer(&self) -> Layer {
        let managed = self.defaults.iter().filter_map(|name| Layer::preset(name)).reduce(|mut all, preset| {
            all.merge(preset);
            all
        });
        managed.or_else(|| Layer::preset("default")).unwrap_or_default()
    }
}

impl Digest {
    pub fn of<'a>(mentions: &[usize], texts: impl Iterator<Item = &'a str>) -> Self {
        let mut hasher = Sha256::new();
        for &number in [mentions.len()].iter().chain(mentions) {
            hasher.update((number as u64).to_le_bytes());
        }
        for text in texts {
            hasher.update((text.len() as u64).to_le_bytes());
            hasher.update(text);
        }
        let digits = hasher.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Self(digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect())
    }
}

impl Snapshot {
    pub fn empty_file() -> Self {
        Self { mentions: vec![0], texts: vec![String::new()] }
    }

    /// The start of a list of rules that extends nothing. No file has its digest.
    pub fn rules_only() -> Self {
        Self { mentions: Vec::new(), ..Self::empty_file() }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.mentions, self.texts.iter().map(String::as_str))
    }

    /// Builds the tree again, as the policy at the absolute path `file`.
    pub fn load(&self, file: &str, options: LoadOptions) -> PolicyTree {
        match (self.mentions.as_slice(), self.texts.as_slice()) {
            ([], [rules]) => PolicyTree::parse(file, rules, LoadOptions { implies_default: false, ..options }),
            _ => PolicyTree::build(options, Some(self), |walk| walk.copied(self, file, &Origin::whole_file(file))),
        }
    }
}

impl PolicyTree {
    /// Reads the policy at the absolute path `file`. `None` if nothing is there.
    pub fn read(file: &str, options: LoadOptions) -> Option<Self> {
        let origin = Origin::whole_file(file);
        let metadata = match files::find(file, &origin) {
            Ok(found) => found?,
            Err(problem) => return Some(Self::broken(problem)),
        };
        Some(Self::build(options, None, |walk| walk.file(file, &metadata, &origin)))
    }

    /// Reads `text` as the policy at the absolute path `file`.
    pub fn parse(file: &str, text: &str, options: LoadOptions) -> Self {
        Self::build(options, None, |walk| {
            let known = walk.tree.sources.first().cloned();
            let source = known.unwrap_or_else(|| walk.parse(file, text.into(), Identity::default(), None));
            Ok(walk.flatten(&source))
        })
    }

    /// `start` flattens the first file. After a problem it runs again, for the restrictions alone.
    fn build(
        options: LoadOptions,
        snapshot: Option<&Snapshot>,
        start: impl Fn(&mut Walk) -> Result<Layer, Diagnostic>,
    ) -> Self {
        let walk = |tree, restrictions_only| Walk {
            options,
            snapshot,
            tree,
            open: Vec::new(),
            merged: BTreeMap::new(),
            in_agent: false,
            restrictions_only,
        };
        let mut whole = walk(Self::default(), false);
        let layer = start(&mut whole);
        let mut tree = whole.tree;
        tree.layer = layer.unwrap_or_else(|problem| {
            tree.problems.push(problem);
            Layer::default()
        });
        tree.layer.files = tree.sources.iter().map(|source| source.document.file.clone()).collect();
        let documents: Vec<_> = tree.sources.iter().map(|source| &source.document).collect();
        let rules = tree.sources.iter().flat_map(|source| &source.rules).map(AsRef::as_ref);
        tree.problems.extend(check_ids(&documents, rules, Presets::has_id, Presets::ids));
        if !tree.problems.is_empty() {
            let mut again = walk(Self { sources: tree.sources.clone(), ..Self::default() }, true);
            let layer = start(&mut again).unwrap_or_default();
            tree.restrictions = Layer { files: tree.layer.files.clone(), ..layer };
            // An ask takes the place of `unmatched`, so it can loosen too.
            tree.restrictions.rules.retain(|rule| Some(rule.verdict) >= layer.unmatched);
        }
        tree
    }

    /// Reads a policy that must exist.
    pub fn require(file: &str, options: LoadOptions) -> Self {
        let missing = || Self::broken(files::failure(file, &Origin::whole_file(file), &Unreadable::Missing));
        Self::read(file, options).unwrap_or_else(missing)
    }

    pub fn broken(problem: Diagnostic) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.mentions, self.sources.iter().map(|source| source.text.as_str()))
    }

    pub fn snapshot(&self) -> Snapshot {
        let texts = self.sources.iter().map(|source| source.text.to_string()).collect();
        Snapshot { mentions: self.mentions.clone(), texts }
    }

    /// Of a project's policy: whether it was built from [`Snapshot::rules_only`].
    pub fn is_rules_only(&self) -> bool {
        self.mentions.is_empty()
    }
}

impl Walk<'_> {
    fn file(&mut self, file: &str, metadata: &Metadata, origin: &Origin) -> Result<Layer, Diagnostic> {
        if self.options.confined && !files::is_inside(file, self.options.project) {
            let what = "lies outside the project, whose policy is not trusted";
            return Err(files::problem(file, origin, what, "review the policy, then run `callvet trust`"));
        }
        self.enter(file, (metadata.dev(), metadata.ino()), origin, |walk| walk.read(file, metadata, origin))
    }

    /// The file to which the next mention led when the snapshot was taken.
    fn copied(&mut self, snapshot: &Snapshot, file: &str, origin: &Origin) -> Result<Layer, Diagnostic> {
        let found = snapshot.mentions.get(self.tree.mentions.len()).and_then(|&at| Some((at, snapshot.texts.get(at)?)));
        let (index, text) = found.ok_or_else(|| files::failure(file, origin, &Unreadable::Missing))?;
        let identity = (0, index as u64);
        self.enter(file, identity, origin, |walk| Ok(walk.parse(file, text.clone(), identity, None)))
    }

    /// What `file` adds to the layer being built. If it is there already, that is its settings alone.
    fn enter(
        &mut self,
        file: &str,
        identity: Identity,
        origin: &Origin,
        read: impl FnOnce(&mut Self) -> Result<Rc<Source>, Diagnostic>,
    ) -> Result<Layer, Diagnostic> {
        if self.open.contains(&identity) {
            return Err(files::problem(file, origin, "ends up extending itself", "remove this entry from `extends`"));
        }
        let index = self.tree.sources.iter().take_while(|source| source.identity != identity).count();
        self.tree.mentions.push(index);
        if let Some(settings) = self.merged.get(&identity) {
            return Ok(settings.clone());
        }
        let source = match self.tree.sources.get(index) {
            Some(source) => Rc::clone(source),
            None => read(self)?,
        };
        self.open.push(identity);
        let layer = self.flatten(&source);
        self.open.pop();
        let Layer { unmatched, on_ask, on_preset_ask, log, brief, undo, ref notify, .. } = layer;
        let settings =
            Layer { unmatched, on_ask, on_preset_ask, log, brief, undo, notify: notify.clone(), ..Layer::default() };
        self.merged.insert(identity, settings);
        Ok(layer)
    }

    fn read(&mut self, file: &str, metadata: &Metadata, origin: &Origin) -> Result<Rc<Source>, Diagnostic> {
        let used: usize = self.tree.sources.iter().map(|source| source.text.len()).sum();
        let (text, not_utf8) = files::read(file, metadata, files::MAX_BYTES.saturating_sub(used), origin)?;
        Ok(self.parse(file, text, (metadata.dev(), metadata.ino()), not_utf8))
    }

    fn parse(&mut self, file: &str, text: String, identity: Identity, not_utf8: Option<Diagnostic>) -> Rc<Source> {
        // A trusted copy has the path of the file that was edited since, and would take turns with it in the cache.
        let (mut document, problems) = match self.options.cache.filter(|_| self.snapshot.is_none()) {
            Some(machine) => checked::document(machine, file, &text),
            None => Document::read(file, &text),
        };
        self.tree.problems.extend(not_utf8.map_or(problems, |cause| vec![cause]));
        let rules = take(&mut document.rules).into_iter().map(Rc::new).collect();
        let specs = take(&mut document.specs).into_iter().map(Rc::new).collect();
        let source = Rc::new(Source { text: text.into(), document, rules, specs, identity });
        self.tree.sources.push(Rc::clone(&source));
        source
    }

    fn flatten(&mut self, source: &Source) -> Layer {
        // A file that an observed one extends is still enforced where another file extends it too.
        let outer = source.document.observe.then(|| self.merged.clone());
        let mut layer = self.flatten_whole(source);
        if source.rules.iter().any(|rule| rule.observe == Some(true)) {
            layer.observed = layer.observed.max(Observed::Rules);
            layer.rules.retain(|rule| self.options.enforces_observed || rule.observe != Some(true));
        }
        let of_agents = layer.agents.iter().filter_map(|agent| Some(agent.extends.as_ref()?.observed)).max();
        layer.observed = layer.observed.max(of_agents.unwrap_or_default().min(Observed::Rules));
        let Some(outer) = outer else { return layer };
        self.merged = outer;
        let is_small = self.open.len() > 1 && layer.presets == Presets::default();
        layer.observed = layer.observed.max(if is_small { Observed::Rules } else { Observed::Presets });
        if self.options.enforces_observed { layer } else { layer.without_observed() }
    }

    fn flatten_whole(&mut self, source: &Source) -> Layer {
        let document = &source.document;
        let is_first = self.tree.sources.first().is_some_and(|first| first.identity == source.identity);
        let mut layer = match &document.extends {
            Some(names) => self.extend(names),
            None if self.options.implies_default && is_first => self.options.default_layer(),
            None if self.options.implies_default => Layer::preset("default").unwrap_or_default(),
            None => Layer::default(),
        };
        layer.agents.extend(document.agents.iter().filter_map(|agent| self.agent(agent)));
        self.check_managed_keys(document, is_first);
        if !document.defaults.is_empty() {
            layer.defaults = document.defaults.iter().map(|name| name.text.clone()).collect();
        }
        if self.restrictions_only {
            let restricting = source.rules.iter().filter(|rule| rule.verdict.stops());
            layer.rules.extend(restricting.map(|rule| Rc::new(Rule { overrides: Vec::new(), ..Rule::clone(rule) })));
            layer.unmatched = layer.unmatched.max(document.unmatched);
            layer.on_ask = layer.on_ask.max(document.on_ask);
            layer.log = layer.log.max(document.log);
            return layer;
        }
        layer.rules.extend(source.rules.iter().cloned());
        layer.specs.extend(source.specs.iter().cloned());
        layer.tool_specs.extend_from_slice(&source.document.tool_specs);
        layer.roots.extend(document.roots.iter().map(|root| self.root(root)));
        layer.apply_settings(document);
        layer
    }

    fn check_managed_keys(&mut self, document: &Document, is_first: bool) {
        let keys = [("defaults", &document.defaults), ("trust", &document.trust)];
        for (key, names) in keys.into_iter().filter(|_| is_first && !self.options.may_administer) {
            let help = || Some("remove it here: it counts in no other file".into());
            let misplaced = |name: &Name| name.origin.problem(format!("`{key}` belongs in the managed policy"), help());
            self.tree.problems.extend(names.first().map(misplaced));
        }
        let unknown = document.defaults.iter().filter(|name| Layer::preset(&name.text).is_none());
        self.tree.problems.extend(unknown.map(|name| no_preset(name, "")));
    }

    fn root(&self, written: &str) -> String {
        path::normalize(&path::join(self.options.project, &path::with_home(self.options.home, written)))
    }

    fn agent(&mut self, table: &AgentTable) -> Option<Agent> {
        if self.in_agent {
            let help = "move this table to the policy whose agent extends this file".to_owned();
            self.tree
                .problems
                .push(table.origin.problem("a file that an agent extends cannot have [agent] tables", Some(help)));
            return None;
        }
        let outer = take(&mut self.merged);
        self.in_agent = true;
        let extends = table.extends.as_ref().map(|names| self.extend(names));
        (self.merged, self.in_agent) = (outer, false);
        // An agent's own setting wins over the policy's, even if it is milder.
        let unmatched = table.unmatched.filter(|verdict| !self.restrictions_only || *verdict == Verdict::Deny);
        Some(Agent { name: table.name.clone(), extends, unmatched, tools: table.tools.clone() })
    }

    fn extend(&mut self, names: &[Name]) -> Layer {
        let mut layer = Layer::default();
        for name in names {
            match Layer::preset(&name.text).map_or_else(|| self.include(name), Ok) {
                Ok(other) => layer.merge(other),
                Err(problem) => self.tree.problems.push(problem),
            }
        }
        layer
    }

    fn include(&mut self, entry @ Name { text: name, origin }: &Name) -> Result<Layer, Diagnostic> {
        if !name.contains(['/', '.']) {
            return Err(no_preset(entry, &format!(", or a file like `./{name}.toml`")));
        }
        if name.contains("://") {
            let help = "give a file: relative to this one, under `~`, or absolute".to_owned();
            return Err(origin.problem(format!("`{name}` cannot be extended"), Some(help)));
        }
        if self.tree.mentions.len() > MAX_INCLUDES {
            let help = format!("a policy may extend files {MAX_INCLUDES} times in all");
            return Err(origin.problem("too many files are extended", Some(help)));
        }
        let name = path::with_home(self.options.real_home, name);
        let file = files::locate(path::parent(&origin.file).unwrap_or("/"), &name);
        if let Some(snapshot) = self.snapshot {
            return self.copied(snapshot, &file, origin);
        }
        let metadata =
            files::find(&file, origin)?.ok_or_else(|| files::failure(&file, origin, &Unreadable::Missing))?;
        self.file(&file, &metadata, origin)
    }
}

fn no_preset(Name { text: name, origin }: &Name, alternative: &str) -> Diagnostic {
    let all = || format!("use one of {}{alternative}", Vec::from_iter(Presets::names()).join(", "));
    origin.problem(format!("`{name}` is not a preset"), Some(did_you_mean(name, Presets::names()).unwrap_or_else(all)))
}
