//! The tables that build.rs packs from policies/.

use std::rc::Rc;

use callvet::internals::format::{Document, Matcher};
use callvet::internals::model::Verdict;
use callvet::internals::policy::{Layer, Presets, RuleKey};
use callvet::internals::programs::Catalog;

fn catalog(text: &str) -> Catalog {
    let (document, problems) = Document::read("own.toml", text);
    assert_eq!(problems, []);
    Catalog::new(&document.specs.into_iter().map(Rc::new).collect::<Vec<_>>())
}

#[test]
fn every_spec_is_found_by_each_spelling() {
    let (catalog, specs) = (Catalog::new(&[]), Catalog::builtin());
    for entry in std::fs::read_dir("policies/programs").unwrap() {
        for written in Document::read("", &std::fs::read_to_string(entry.unwrap().path()).unwrap()).0.specs {
            let (parent, word) = written.parent_and_word();
            for word in written.aliases.iter().map(String::as_str).chain([word]) {
                let found = catalog.child(parent, word).unwrap();
                assert_eq!((&found.name, &found.flags, &found.cases), (&written.name, &written.flags, &written.cases));
            }
            assert!(
                parent.is_empty() || (catalog.has_children(parent) && specs.iter().any(|spec| spec.name == parent))
            );
        }
    }
    assert_eq!(catalog.child_name("", "git push"), None);
    assert_eq!(catalog.child_name("git", ""), None);
}

#[test]
fn an_own_spec_replaces_only_the_one_of_its_name() {
    let catalog = catalog("program = [{ name = ['git push', 'git mine|m', 'n l deep', 'n list|l', 'x y'] }]");
    for (parent, word, name, file) in [
        ("git", "push", "git push", "own.toml"),
        ("git", "m", "git mine", "own.toml"),
        ("", "git", "git", ""),
        ("git", "status", "git status", ""),
        ("n list", "deep", "n list deep", "own.toml"),
        ("", "x", "x", "own.toml"),
    ] {
        let spec = catalog.child(parent, word).unwrap();
        assert!(spec.name == name && spec.origin.file == file, "{spec:?}");
    }
    assert!(catalog.has_children("x") && !catalog.has_children("x y"));
}

#[test]
fn every_preset_rule_is_under_its_key() {
    let (all, catalog) = (Presets(u128::MAX), Catalog::new(&[]));
    let rules = all.all_rules();
    assert_eq!(rules.len(), Presets::ids().count());
    for rule in rules {
        let keys = match &rule.matcher {
            Matcher::Command(commands) => commands
                .iter()
                .map(|words| RuleKey::Program(catalog.child_name("", &words[0]).unwrap_or(&words[0])))
                .collect(),
            Matcher::Regex(_) => panic!("{} has a regex", rule.id),
            Matcher::Read(_) => vec![RuleKey::Read],
            Matcher::Write(_) | Matcher::Delete(_) => vec![RuleKey::Write],
            Matcher::Host(_) => vec![RuleKey::Host],
            Matcher::Tool(_) => vec![RuleKey::Tool],
            Matcher::Effect(own) => own.iter().copied().map(RuleKey::Effect).chain([RuleKey::Effects]).collect(),
        };
        for key in keys {
            assert!(all.rules(key).iter().any(|lean| lean.id == rule.id && lean.preset && lean.examples.is_empty()));
        }
        assert!(Presets::source(&rule.origin.file).unwrap()[rule.origin.bytes].starts_with("[["));
    }
}

#[test]
fn presets_build_on_one_another() {
    assert_eq!(
        Presets::names().collect::<Vec<_>>(),
        ["catastrophes", "default", "dev", "install", "pull-requests", "push", "readonly", "unattended"]
    );
    let [catastrophes, default, dev, readonly] =
        ["catastrophes", "default", "dev", "readonly"].map(|name| Layer::preset(name).unwrap());
    for (wider, narrower) in [(&default, &catastrophes), (&dev, &default), (&readonly, &default)] {
        assert_eq!(wider.presets.0 | narrower.presets.0, wider.presets.0);
    }
    assert!(catastrophes.presets.all_rules().iter().all(|rule| rule.verdict == Verdict::Deny));
    assert!(default.presets.rules(RuleKey::Write).iter().all(|rule| rule.verdict.stops()));
    assert_eq!((readonly.unmatched, readonly.on_preset_ask), (Some(Verdict::Deny), Some(Verdict::Deny)));
    assert!(readonly.on_ask.is_none() && Layer::preset("rules/git").is_none());
}

#[test]
fn a_pack_holds_only_allows() {
    for name in ["push", "pull-requests", "install"] {
        let rules = Layer::preset(name).unwrap().presets.all_rules();
        assert!(!rules.is_empty(), "{name}");
        assert!(rules.iter().all(|rule| rule.verdict.to_string() == "allow" && rule.id.starts_with(name)), "{name}");
    }
}
