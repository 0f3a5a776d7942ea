//! The files that a formatter may rewrite although no word names them.

use super::ParsedCommand;
use crate::analysis::Context;
use crate::analysis::fs::{PathAccess, locate, record_file, record_path, working_folder};
use crate::analysis::handlers::work_tree;
use crate::format::Role;
use crate::model::{Access, FileKind, Search, Via, path};
use crate::programs::Arg;
use crate::text::glob;

/// Go's `dir/...` is all the packages beneath dir, and a formatter may itself match `dir/{a,b}/**/*.ts`.
fn fixed_part(word: &str) -> &str {
    let fixed = glob::split_fixed_with_braces(word.trim_end_matches("...")).0;
    if fixed.is_empty() { "." } else { fixed }
}

pub fn record_rewrites(cx: &mut Context, ParsedCommand { parsed, process, line }: &ParsedCommand) {
    let Some(names) = parsed.behaviour.rewrites.as_deref().filter(|names| !names.trim().is_empty()) else { return };
    let search = Search { include: names.split_whitespace().map(Into::into).collect(), elective: true, ..work_tree() };
    let tree = PathAccess::tree(Access::Write, search, Via::Itself);
    let has_edits = parsed.has_role(Role::Edit);
    // An operand that is not there may be the value of a flag that the spec lacks.
    let mut is_aimed = false;
    for operand in &parsed.operands {
        let fixed = operand.known().map(|word| Arg::new(fixed_part(word), operand.span));
        let kind = fixed.as_ref().and_then(|fixed| cx.disk.kind(&locate(cx, process, &fixed.text)?));
        is_aimed |= kind.is_some() || operand.known().is_none_or(|word| path::base_name(word).contains('.'));
        match fixed.zip(kind) {
            Some((folder, FileKind::Folder)) => record_path(cx, process, &folder, &tree),
            Some((file, _)) if !has_edits => record_file(cx, process, &file, Access::Write, &Via::Itself),
            _ => {}
        }
    }
    // Cargo formats the whole package, wherever in it it starts.
    let package = parsed.traits.package_manifest.as_deref().and_then(|manifest| {
        let has_manifest = |folder: &&str| cx.disk.holds(folder, manifest);
        path::ancestors(&working_folder(cx, process)?).find(has_manifest).map(String::from)
    });
    if package.is_some() || !is_aimed {
        record_path(cx, process, &Arg::new(package.as_deref().unwrap_or("."), line.span), &tree);
    }
}
