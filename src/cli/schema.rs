//! `callvet schema`: a JSON Schema of the policy format, for editors. `callvet check` knows more than it can say.

use serde_json::{Value, json};

use super::outcome::{Outcome, Status};
use super::print;
use crate::format::{Log, Role, keys};
use crate::model::{Effect, Verdict};
use crate::policy::Presets;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print it on one line
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let schema = schema();
    if arguments.json { print::json(&schema) } else { print::line(format_args!("{schema:#}")) }?;
    Ok(Status::Fine)
}

fn schema() -> Value {
    let mut rule = table(rule());
    set(&mut rule, "oneOf", keys::MATCHERS.iter().map(|key| json!({ "required": [key] })).collect());
    let mut test = table(test());
    set(&mut test, "required", json!(["expect"]));
    set(&mut test, "oneOf", json!([{ "required": ["command"] }, { "required": ["tool"] }]));
    let mut program = table(program().into_iter().chain(behaviour()));
    set(&mut program, "required", json!(["name"]));
    let when = table(when().into_iter().chain(behaviour()));

    let mut schema = table(document());
    set(&mut schema, "$schema", json!("http://json-schema.org/draft-07/schema#"));
    set(&mut schema, "title", json!("callvet policy"));
    let definitions = json!({ "rule": rule, "agent": table(agent()), "test": test, "program": program, "when": when });
    set(&mut schema, "definitions", definitions);
    schema
}

/// A key, the schema of its value, and its meaning.
type Key = (&'static str, Value, &'static str);

fn document() -> Vec<Key> {
    let agents = json!({ "type": "object", "additionalProperties": { "$ref": "#/definitions/agent" } });
    vec![
        ("extends", presets(), "Presets, and files relative to this one. Left out: default"),
        ("unmatched", verdicts(Verdict::Pass), "The verdict for an action that no rule matches"),
        ("on_ask", verdicts(Verdict::Defer), "What every ask becomes"),
        ("roots", texts(), "Folders that count as {project} too"),
        ("disable", ids(), "Ids of rules to switch off"),
        ("log", choice(Log::NAMED.iter().map(|(name, _)| *name)), "Which decisions are logged"),
        ("notify", texts(), "A program and its arguments, started when a call waits for a person"),
        ("brief", switch(), "Whether agents are told the rules beforehand"),
        ("deny", tables("rule"), "Rules that refuse a call"),
        ("defer", tables("rule"), "Rules that park a headless run until a person answers"),
        ("ask", tables("rule"), "Rules that prompt"),
        ("allow", tables("rule"), "Rules that skip the host's prompt"),
        ("agent", agents, "A table for each agent, by its name"),
        ("test", tables("test"), "Calls with the verdict that `callvet check` expects"),
        ("flags", fields(), "Named lists of flags, which a spec inserts with @name"),
        ("program", tables("program"), "Specs: what programs do with their arguments"),
    ]
}

fn rule() -> Vec<Key> {
    vec![
        ("id", text(), "The rule's name in messages, `disable` and `overrides`"),
        ("command", texts(), "A program, its subcommands, then flags and operands in any order"),
        ("regex", texts(), "A regex on one simple command at a time"),
        ("read", texts(), "Patterns for paths whose contents are read"),
        ("write", texts(), "Patterns for paths that are created or changed"),
        ("delete", texts(), "Patterns for paths that are removed"),
        ("host", texts(), "Host names, with * wildcards"),
        ("tool", texts(), "Tool names, with * wildcards"),
        ("effect", effects(), "What a command does besides touching a path or a host"),
        ("except", texts(), "Takes matches away, in the matcher's own syntax"),
        ("exact", switch(), "No further word may follow the command"),
        ("within", texts(), "Every path that the command touches is known and inside these patterns"),
        ("if_secret", texts(), "Patterns for files that match only if they hold a secret"),
        ("env", texts(), "In an allow: exactly the variables that the call sets for the command, as NAME=value"),
        ("cwd", text(), "In an allow: the folder that the command runs in"),
        ("recursive", switch(), "Only actions on a whole tree match"),
        ("branch", texts(), "The branch that a git command changes"),
        ("input", fields(), "Regexes on the tool's input fields"),
        ("agent", texts(), "The calling agent"),
        ("mode", texts(), "The permission mode"),
        ("overrides", ids(), "Where this rule matches, the rules with these ids do not"),
        ("reason", text(), "Shown to the person and the agent. Say what to do instead"),
        ("examples", texts(), "Commands that the rule must match"),
        ("not_examples", texts(), "Commands that the rule must not match"),
    ]
}

fn agent() -> Vec<Key> {
    vec![
        ("extends", presets(), "Presets and files whose allows replace the policy's, for this agent"),
        ("unmatched", verdicts(Verdict::Pass), "The verdict for an action that no rule matches"),
        ("tools", texts(), "The only tools that it may use"),
    ]
}

fn test() -> Vec<Key> {
    vec![
        ("command", text(), "A shell command"),
        ("tool", text(), "Any tool, in place of `command`"),
        ("input", json!({ "type": "object" }), "That tool's input"),
        ("cwd", text(), "The folder that the call starts in"),
        ("branch", text(), "The branch that is checked out. Left out: main"),
        ("agent", text(), "The calling agent"),
        ("mode", text(), "The permission mode"),
        ("expect", verdicts(Verdict::Allow), "The verdict"),
        ("rule", text(), "The id of the rule that must decide"),
    ]
}

fn program() -> Vec<Key> {
    vec![
        ("name", texts(), "The program and its subcommands, with aliases after |"),
        ("flags", texts(), "Its flags, with their aliases and the roles of their values"),
        ("shared_flags", texts(), "Flags that its subcommands take too"),
        ("any_flags", switch(), "Flags that are not declared change nothing"),
        ("flags_first", switch(), "Its flags end at its first operand"),
        ("style", choice(["getopt", "posix", "posix", "go", "tar", "none"]), "How it reads its flags"),
        ("remote", switch(), "The command that it wraps runs on another machine or in a container"),
        ("remote_paths", switch(), "A path of the form host:path is on another machine"),
        ("package_script", text(), "The package.json script that it starts"),
        ("launcher_files", text(), "The files of a project that make it run project code, even for --version"),
        ("when", tables("when"), "Cases in which it behaves otherwise"),
    ]
}

fn when() -> Vec<Key> {
    vec![
        ("flags", texts(), "One of these flags is given"),
        ("without", texts(), "None of these flags is given"),
        ("operand", texts(), "The first operand matches one of these patterns"),
        ("some_operand", texts(), "Some operand matches one of these patterns"),
        ("every_operand", texts(), "Every operand matches one of these patterns"),
        ("min_operands", json!({ "type": "integer", "minimum": 0 }), "It has at least this many operands"),
    ]
}

fn behaviour() -> Vec<Key> {
    vec![
        ("operands", texts(), "The role of each operand, with ... on the one that repeats"),
        ("default", text(), "The operand that it takes when none is given"),
        ("effect", effects(), "What it does besides touching a path or a host"),
        ("stdin", choice(Role::NAMED.iter().map(|(name, _)| *name)), "The role of its standard input"),
        ("recursive", switch(), "It reaches all that lies beneath a folder"),
        ("skips_hidden", switch(), "It leaves out hidden files beneath a folder"),
        ("follows_links", switch(), "It follows links beneath a folder"),
        ("ignore_files", text(), "The names of the ignore files that it obeys, the strongest first"),
        ("pattern", text(), "The syntax of the pattern whose matching lines it prints"),
        ("rewrites", text(), "The names of the files beneath a folder that it may rewrite, like `*.py *.pyi`"),
        (
            "also_runs",
            text(),
            "Shell code that it amounts to, for restricting rules. Its operands are $1, $2 and so on",
        ),
    ]
}

fn set(schema: &mut Value, keyword: &str, value: Value) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.insert(keyword.into(), value);
    }
}

fn table(keys: impl IntoIterator<Item = Key>) -> Value {
    let described = |(key, mut schema, meaning): Key| {
        set(&mut schema, "description", meaning.into());
        (key, schema)
    };
    let properties: Value = keys.into_iter().map(described).collect();
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn tables(definition: &str) -> Value {
    json!({ "type": "array", "items": { "$ref": format!("#/definitions/{definition}") } })
}

fn one_or_more(item: &Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "items": item }] })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn texts() -> Value {
    json!({ "type": ["string", "array"], "items": text() })
}

fn fields() -> Value {
    json!({ "type": "object", "additionalProperties": texts() })
}

fn switch() -> Value {
    json!({ "type": "boolean" })
}

fn choice<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    json!({ "enum": names.into_iter().collect::<Value>() })
}

fn verdicts(mildest: Verdict) -> Value {
    choice(Verdict::ALL.into_iter().filter(|verdict| *verdict >= mildest).map(Verdict::name))
}

fn effects() -> Value {
    one_or_more(&choice(Effect::ALL.iter().map(|effect| effect.name())))
}

/// Any text, with the presets offered for completion.
fn presets() -> Value {
    one_or_more(&json!({ "anyOf": [choice(Presets::names()), text()] }))
}

fn ids() -> Value {
    one_or_more(&json!({ "anyOf": [choice(Presets::ids()), text()] }))
}
