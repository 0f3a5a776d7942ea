//! The order of imports: each folder of src/ uses only those that come before it.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const ORDER: &str =
    "text model format builtin shell languages git programs analysis policy host state guard authoring hook cli";
/// A front end for another shell must be able to use the first of each pair without the second.
const APART: [(&str, &str); 2] = [("analysis/command", "analysis/bash"), ("analysis/handlers", "analysis/bash")];
/// The crate's public face, which may name everything.
const ROOT: [&str; 3] = ["lib", "main", "internals"];

static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)(crate|super)(::[[:word:]]+)*(::\{[^;]*\};|::[[:word:]]+)").unwrap());
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new("[[:word:]]+|[{},;]").unwrap());

/// Each module under `folder`, as a path like `host/claude`, with its text.
fn modules(folder: &Path, name: &str) -> Vec<(String, String)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let own = format!("{name}/{}", path.file_stem().unwrap().display());
        let module = own.trim_start_matches('/').trim_end_matches("/mod").to_owned();
        match path.extension() {
            _ if path.is_dir() => modules(&path, &own),
            Some(extension) if extension == "rs" => vec![(module, fs::read_to_string(path).unwrap())],
            _ => Vec::new(),
        }
    };
    fs::read_dir(folder).unwrap().flat_map(read).collect()
}

/// Every path in `text` that starts with `crate` or `super`, from the crate's root and with its braces expanded.
fn imports(module: &str, text: &str) -> Vec<String> {
    let code: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap()).collect();
    let code = code.join("\n");
    let mut found = Vec::new();
    for path in PATH.find_iter(&code) {
        let (mut parts, mut open): (Vec<_>, Vec<usize>) = (module.split('/').collect(), Vec::new());
        for token in TOKEN.find_iter(path.as_str()).map(|token| token.as_str()).chain([";"]) {
            match token {
                "crate" => parts.clear(),
                "super" => _ = parts.pop(),
                "{" => open.push(parts.len()),
                "," | "}" | ";" => {
                    found.extend((parts.len() > open.last().copied().unwrap_or(0)).then(|| parts.join("/")));
                    parts.truncate(if token == "}" { open.pop() } else { open.last().copied() }.unwrap_or(0));
                }
                name => parts.push(name),
            }
        }
    }
    found
}

fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// What the crate's root exports by name belongs to `guard`.
fn rank(path: &str) -> usize {
    let folder = if path.starts_with(char::is_uppercase) { "guard" } else { path };
    ORDER.split(' ').position(|own| is_within(folder, own)).unwrap_or_else(|| panic!("{path} has no place in ORDER"))
}

fn violations(module: &str, text: &str) -> Vec<String> {
    let is_apart = |path: &str| APART.iter().any(|(from, to)| is_within(module, from) && is_within(path, to));
    let wrong = imports(module, text).into_iter().filter(|path| rank(path) > rank(module) || is_apart(path));
    wrong.map(|path| format!("{module} uses {path}")).collect()
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let mut all = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "");
    all.retain(|(module, _)| !ROOT.contains(&module.as_str()));
    assert!(all.len() > 100);
    let wrong: Vec<_> = all.iter().flat_map(|(module, text)| violations(module, text)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    for (module, text, wrong) in [
        ("model/call", "use crate::policy::Layer;", "policy/Layer"),
        ("model/call", "use crate::{text::{glob, url},\n cli::print};", "cli/print"),
        ("model/call", "let x = super::super::state::load();", "state/load"),
        ("policy", "use crate::Guard; // crate::cli::main", "Guard"),
        ("analysis/handlers/git", "use super::super::{fs, bash::State};", "analysis/bash/State"),
    ] {
        assert_eq!(violations(module, text), [format!("{module} uses {wrong}")]);
    }
}
