//! Packs checked specs and presets into rows, with those that most calls need side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use serde::Serialize;
use zlib_rs::{DeflateConfig, ReturnCode};

use super::format::table::{self, Blob, RowKind};
use super::format::{Matcher, Origin, Rule, Spec};
use super::model::{Effect, Verdict};
use super::{Build, Fallible, Layer, Source};

/// The files of policies/programs whose programs agents run most.
const COMMON_FILES: &str = "bytes files gh gh-changes git git-changes git-history git-refs http listing machine processes \
    search shells text transform wrappers";
/// Less than this is not compressed.
const COMPRESSED_BYTES: usize = 100;

type Index = BTreeMap<String, Vec<(u8, String, Vec<u8>)>>;

/// Each page that the hook touches costs a fault, so the rows are sorted by how often they are needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Frequency {
    Always,
    Often,
    Seldom,
    Never,
}

#[derive(Default)]
struct Rows {
    by_frequency: BTreeMap<Frequency, Vec<(RowKind, String, Vec<u8>)>>,
    /// The key of each shared part so far.
    parts: BTreeMap<Vec<u8>, String>,
}

impl Rows {
    fn add(&mut self, frequency: Frequency, kind: RowKind, key: &str, value: &impl Serialize) -> Fallible<()> {
        self.by_frequency.entry(frequency).or_default().push((kind, key.into(), postcard::to_allocvec(value)?));
        Ok(())
    }

    fn add_blob(&mut self, frequency: Frequency, kind: RowKind, key: &str, value: &impl Serialize) -> Fallible<()> {
        self.add(frequency, kind, key, &blob(frequency, &postcard::to_allocvec(value)?, &mut Vec::new()))
    }

    /// Many specs have the same flags or cases, so each such part is stored once. Gives its key.
    fn share(&mut self, frequency: Frequency, part: &impl Serialize) -> Fallible<String> {
        let next = format!("{:x}", self.parts.len());
        let key = self.parts.entry(postcard::to_allocvec(part)?).or_insert(next.clone()).clone();
        if key == next {
            self.add_blob(frequency, RowKind::Parts, &key, part)?;
        }
        Ok(key)
    }
}

/// Compressed into `room` if the hook seldom needs them, and that is worth the time to undo it.
fn blob<'a>(frequency: Frequency, plain: &'a [u8], room: &'a mut Vec<u8>) -> Blob<'a> {
    if frequency < Frequency::Seldom || plain.len() < COMPRESSED_BYTES {
        return Blob::Plain(plain);
    }
    room.resize(plain.len(), 0);
    match zlib_rs::compress_slice(room, plain, DeflateConfig::best_compression()) {
        (bytes, ReturnCode::Ok) => Blob::Compressed { length: plain.len(), bytes },
        _ => Blob::Plain(plain),
    }
}

fn program(command: &str) -> &str {
    command.split(' ').next().unwrap_or(command)
}

impl Build {
    pub fn pack(&self, programs: &[Source], files: &[Source], presets: &BTreeMap<String, Layer>) -> Fallible<Vec<u8>> {
        let common = programs.iter().filter(|file| COMMON_FILES.split(' ').any(|name| name == file.name));
        let common: BTreeSet<_> =
            common.flat_map(|file| &file.document.specs).map(|spec| program(&spec.name)).collect();
        let frequency =
            |command: &str| if common.contains(program(command)) { Frequency::Often } else { Frequency::Seldom };
        let mut rows = Rows::default();
        for (name, Layer { presets, unmatched, on_ask, disabled, .. }) in presets {
            rows.add(Frequency::Always, RowKind::Presets, name, &(presets.0, unmatched, on_ask, disabled))?;
        }
        self.pack_rules(files, frequency, &mut rows)?;
        self.pack_specs(frequency, &mut rows)?;
        self.tool_specs
            .iter()
            .try_for_each(|(name, specs)| rows.add(Frequency::Seldom, RowKind::Tools, name, specs))?;
        Ok(table::pack(&Vec::from_iter(rows.by_frequency.into_values().flatten())).ok_or("the table is too large")?)
    }

    fn pack_specs(&self, frequency: impl Fn(&str) -> Frequency, rows: &mut Rows) -> Fallible<()> {
        let mut specs: Vec<_> = self.specs.values().cloned().collect();
        specs.sort_by_key(|spec| frequency(&spec.name));
        for mut spec in specs {
            let (name, aliases) = (mem::take(&mut spec.name), mem::take(&mut spec.aliases));
            let frequency = frequency(&name);
            spec.origin = Origin::default();
            let parts = [
                rows.share(frequency, &mem::take(&mut spec.flags))?,
                rows.share(frequency, &mem::take(&mut spec.shared_flags))?,
                rows.share(frequency, &mem::take(&mut spec.cases))?,
                rows.share(frequency, &spec)?,
            ];
            rows.add(frequency, RowKind::Specs, &name, &(aliases, parts))?;
        }
        let parents: BTreeSet<_> = self.specs.values().flat_map(Spec::ancestors).collect();
        parents.into_iter().try_for_each(|name| rows.add(frequency(name), RowKind::Parents, name, &()))?;
        self.aliases.iter().try_for_each(|(alias, name)| rows.add(frequency(name), RowKind::Aliases, alias, name))
    }

    /// A rule is stored once, and the index holds only the part of its matcher that belongs under each key.
    fn pack_rules(&self, files: &[Source], frequency: impl Fn(&str) -> Frequency, rows: &mut Rows) -> Fallible<()> {
        let files = || files.iter().zip(0_u8..);
        let rules = || files().flat_map(|(file, bit)| file.document.rules.iter().map(move |rule| (bit, rule)));
        for (key, listed) in self.index(rules())? {
            let frequency = key.strip_prefix("program ").map_or(Frequency::Always, &frequency);
            rows.add_blob(frequency, RowKind::Rules, &key, &listed)?;
        }
        for (_, rule) in rules() {
            let (matcher, examples, not_examples) = (Matcher::default(), Vec::new(), Vec::new());
            rows.add(
                Frequency::Always,
                RowKind::Ids,
                &rule.id,
                &Rule { matcher, examples, not_examples, ..rule.clone() },
            )?;
        }
        files().try_for_each(|(file, bit)| {
            rows.add(
                Frequency::Never,
                RowKind::Files,
                &file.document.file,
                &(bit, blob(Frequency::Never, file.text.as_bytes(), &mut Vec::new())),
            )
        })
    }

    /// Each rule's file bit, id and encoded matcher, under the keys that src/policy/presets.rs asks for.
    fn index<'a>(&self, rules: impl Iterator<Item = (u8, &'a Rule)>) -> Fallible<Index> {
        let mut index = Index::new();
        for (bit, rule) in rules {
            let lists = rule.verdict == Verdict::Allow && matches!(rule.matcher, Matcher::Read(_));
            let listing = lists.then(|| ("list".into(), rule.matcher.clone()));
            for (key, matcher) in self.keyed(&rule.matcher).into_iter().chain(listing) {
                index.entry(key).or_default().push((bit, rule.id.clone(), postcard::to_allocvec(&matcher)?));
            }
        }
        Ok(index)
    }

    fn keyed(&self, matcher: &Matcher) -> Vec<(String, Matcher)> {
        let key = match matcher {
            Matcher::Command(commands) => {
                let mut programs: BTreeMap<_, Vec<_>> = BTreeMap::new();
                for (program, words) in commands.iter().filter_map(|words| Some((words.first()?, words))) {
                    let program = self.aliases.get(program).unwrap_or(program);
                    let written = words.get(1).map(|word| Spec::full_name(program, word)).unwrap_or_default();
                    let subcommand = self.aliases.get(&written).or(self.specs.get(&written).map(|spec| &spec.name));
                    let part = subcommand.cloned().unwrap_or_else(|| format!("{program} *"));
                    for name in [program, &part] {
                        programs.entry(format!("program {name}")).or_default().push(words.clone());
                    }
                }
                return programs.into_iter().map(|(key, commands)| (key, Matcher::Command(commands))).collect();
            }
            Matcher::Regex(_) => return Vec::new(),
            Matcher::Read(_) => "read",
            Matcher::Write(_) | Matcher::Delete(_) => "write",
            Matcher::Host(_) => "host",
            Matcher::Tool(_) => "tool",
            Matcher::Effect(wanted) => {
                let covered = Effect::ALL.iter().filter(|effect| wanted.iter().any(|&wanted| effect.is(wanted)));
                let keys = covered.map(|effect| format!("effect {}", effect.name())).chain(["effect".into()]);
                return keys.map(|key| (key, matcher.clone())).collect();
            }
        };
        vec![(key.into(), matcher.clone())]
    }
}
