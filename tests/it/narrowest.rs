//! The narrowest rules for one call.

use callvet::internals::model::Call;
use callvet::internals::state;
use serde_json::json;

use crate::support::world::{PROJECT, World};

const POLICY: &str = r#"
[[defer]]
id = "apply"
command = "mytool apply"

[[deny]]
id = "never"
command = "mytool wipe"
"#;

fn rules(call: &Call) -> String {
    let world = World::new(POLICY);
    match callvet::internals::authoring::narrowest(call, &world.policy, &state::example_dirs(), &world) {
        Ok(grants) => {
            grants.iter().map(|grant| grant.to_string().replace("[[allow]]\n", "").replace('\n', "; ")).collect()
        }
        Err(why) => why,
    }
}

#[test]
fn a_command_gets_literal_rules_or_a_reason() {
    for (command, expected) in [
        ("ls", ""),
        (
            "mytool apply -y",
            r#"command = "mytool apply -y"; exact = true; env = []; cwd = "~/project"; overrides = "apply"; "#,
        ),
        (
            "ls && mytool 'a \"b\"\n\u{202e}'",
            r#"command = "mytool 'a \"b\"\n\U0000202E'"; exact = true; env = []; cwd = "~/project"; "#,
        ),
        ("cd src && ../bin/gen x", r#"command = "./bin/gen x"; exact = true; env = []; cwd = "~/project/src"; "#),
        ("timeout 5 cargo test", r#"command = "cargo test"; exact = true; env = []; cwd = "~/project"; "#),
        (
            "git push origin main",
            r#"command = "git push origin main"; exact = true; env = []; cwd = "~/project"; branch = "main"; "#,
        ),
        ("echo a > '{a,b}[*].txt'", r#"write = '{project}/\{a,b\}\[\*\].txt'; "#),
        ("cat ~/notes/todo.txt", r#"read = "~/notes/todo.txt"; "#),
        ("mytool wipe", "rule never denies it"),
        (
            "mytool show '*'",
            r#"command = "mytool show '*'"; exact = true; env = []; cwd = "~/project"; input = { "command" = "^mytool show '\\*'$" }; "#,
        ),
        ("'my*' show", "it holds a `*`, which in a rule would match anything"),
        ("mytool show \"$x\"", "a part that is not known until it runs could match rule apply"),
        (
            "othertool $x",
            "some of what it does is not known until it runs (`$x` may come from the environment, and be a secret)",
        ),
        ("mytool --password hunter2", "it holds a secret, which a rule would have to store"),
        ("python -c 'print(1)'", "it runs code that cannot be seen, so a rule would allow arbitrary code"),
        ("bash run.sh", "it runs code that cannot be seen, so a rule would allow arbitrary code"),
    ] {
        assert_eq!(rules(&Call::bash(command, PROJECT)), expected, "{command}");
    }
}

#[test]
fn another_tool_is_bound_to_its_input_and_its_agent() {
    let call = |input| Call { tool: "mcp__a__b".into(), input, agents: vec!["ci".into()], ..Call::bash("", PROJECT) };
    let expected = r#"tool = "mcp__a__b"; input = { "name" = '^a\.b$', "count" = "^2$" }; agent = "ci"; "#;
    assert_eq!(rules(&call(json!({ "name": "a.b", "count": 2 }))), expected);
    assert_eq!(rules(&call(json!({ "code": "1" }))), "mcp__a__b runs code, so a rule would allow arbitrary code");
}
