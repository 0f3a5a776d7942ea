//! Judges a few tool calls with the library, and prints why each got its verdict. None of them is run.
//!
//! Run it with `cargo run --example guard`. guard.out has its output.

use std::error::Error;

use callvet::{Call, Guard};
use serde_json::json;

const POLICY: &str = r#"
extends = ["dev"]

[[deny]]
id = "migrations"
write = "migrations/**"
reason = "Add a new migration instead."
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let guard = Guard::from_toml(".", POLICY)?;
    let project = guard.project();
    let calls = [
        Call::bash("ls src | wc -l", project),
        Call::bash("cd migrations && echo 'DROP TABLE users;' >> 001.sql", project),
        Call::new("Write", json!({ "file_path": format!("{project}/migrations/002.sql"), "content": "" }), project),
        Call::bash("./unknown-script", project),
    ];
    for call in calls {
        let decision = guard.decide(&call);
        println!("{:5}  {}", decision.verdict, call.subject().replace(project, "."));
        for finding in decision.findings.iter().filter(|finding| finding.verdict.stops()) {
            let target = finding.target.as_deref().unwrap_or("?").replace(project, ".");
            let rule = finding.rule.as_ref().map_or("no rule", |rule| &rule.id);
            println!("       {} {target} ({rule})", finding.kind);
        }
    }
    Ok(())
}
