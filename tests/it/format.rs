//! Reading one policy file.

use callvet::internals::format::{Document, Log, Matcher, Role, keys};
use callvet::internals::model::{Effect, Verdict};
use serde_json::json;

fn read(text: &str) -> Document {
    let (document, problems) = Document::read("dir/p.toml", text);
    assert_eq!(problems, []);
    document
}

fn problems(text: &str) -> Vec<String> {
    Document::read("p", text).1.iter().map(ToString::to_string).collect()
}

const POLICY: &str = r#"extends = "dev"
log = "all"

[[allow]]
command = ["git push 'a b'", 'find -exec \;']

[[deny]]
id = "data"
effect = "data-loss"
except = "psql -l"
reason = """
Two
lines."""

[[test]]
tool = "Read"
input = { file_path = "a", limit = 0x10, deep = { list = [true] } }
expect = "pass"
"#;

#[test]
fn rules_keep_their_order_and_place() {
    let document = read(POLICY);
    let [allow, deny] = &document.rules[..] else { panic!() };
    assert_eq!((allow.id.as_str(), allow.verdict, deny.origin.line), ("p.toml:4", Verdict::Allow, 7));
    let words = |commands: &[[&str; 3]]| commands.iter().map(|words| words.map(String::from).to_vec()).collect();
    assert_eq!(allow.matcher, Matcher::Command(words(&[["git", "push", "a b"], ["find", "-exec", ";"]])));
    assert_eq!(deny.except, Some(Matcher::Command(vec![vec!["psql".into(), "-l".into()]])));
    assert_eq!(document.log, Some(Log::All));
    assert_eq!(document.tests[0].input, json!({ "file_path": "a", "limit": 16, "deep": { "list": [true] } }));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    for (mut rule, clean) in read(&saved).rules.into_iter().zip(read(POLICY).rules) {
        assert_eq!(saved[rule.origin.bytes], POLICY[clean.origin.bytes.clone()]);
        rule.origin.bytes = clean.origin.bytes.clone();
        assert_eq!(rule, clean);
    }
}

#[test]
fn specs_get_their_sets_names_and_cases() {
    let text = r#"
        flags = { a = "-q @b", b = "-o|--out=?write!code @a" }
        [[program]]
        name = ["n list|ls", "n show"]
        flags = "@a --arg=text,read of=write -#"
        operands = "text read..."
        when = [{ flags = "-q -X=GET", effect = [] }]"#;
    let specs = read(text).specs;
    assert_eq!(specs.iter().flat_map(|spec| spec.spellings()).collect::<Vec<_>>(), ["n list", "n ls", "n show"]);
    let flags: Vec<_> = specs[1].flags.iter().collect();
    assert_eq!(
        flags.iter().map(|flag| flag.names.join("|")).collect::<Vec<_>>(),
        ["-q", "-o|--out", "--arg", "of", "-#"]
    );
    assert_eq!(
        (&flags[1].values[..], flags[1].optional, &flags[1].effects[..]),
        (&[Role::Write][..], true, &[Effect::Code][..])
    );
    assert_eq!(specs[0].cases[0].flags, [("-q".into(), None), ("-X".into(), Some("GET".into()))]);
    assert_eq!(specs[0].cases[0].behaviour.effect, Some(Vec::new()));
}

#[test]
fn every_problem_comes_out_in_one_run() {
    let text = "unmached = 'ask'\n[[deny]]\ncomand = 'rm'\n[[ask]]\neffect = 'instal'\nexact = true\nextends = 'dev'";
    assert_eq!(
        problems(text),
        [
            "p:1: unknown key `unmached` in a policy (did you mean `unmatched`?)",
            "p:3: unknown key `comand` in a rule (did you mean `command`?)",
            "p:5: unknown effect `instal` (did you mean `install`?)",
            "p:6: `exact` cannot be used with `effect` (it goes with: command)",
            "p:7: unknown key `extends` in a rule (it belongs at the top of the file, above the first table)",
        ]
    );
}

#[test]
fn each_mistake_is_one_problem_that_names_it() {
    let names = vec!["'a'"; 3000].join(",");
    let bomb = format!("program = [{{ name = [{names}], flags = '{}' }}]", "-a ".repeat(3000));
    assert!(problems(&bomb).iter().any(|problem| problem.contains("too large once expanded")));
    for (text, expected) in [
        ("extends = [", "not valid TOML"),
        ("log = 'all'\nlog = 'all'", "p:2: this is not valid TOML: the key `log` is defined multiple times"),
        (r#"deny = [{ regex = "\s" }]"#, "single quotes"),
        (r#"deny = [{ regex = "\brm" }]"#, "backspace"),
        ("log =\u{a0}'all'", "U+00A0"),
        ("log = “all”", "U+201C"),
        ("unmatched = 'allow'", "use one of: pass, ask, defer, deny"),
        ("on_ask = 'pass'", "use one of: defer, deny"),
        ("brief = 'no'", "true or false"),
        ("notify = 'say hello'", "starts no shell"),
        ("notify = []", "`notify` is empty"),
        ("roots = 'lib/**'", "not a folder"),
        ("command = 'rm'", "it belongs in a rule"),
        ("[deny]\ncommand = 'rm'", "[[deny]]"),
        ("deny = ['rm']", "[[deny]]"),
        ("[[deny]]", "nothing to match"),
        ("deny = [{ command = 'rm', read = 'x' }]", "both `command` and `read`"),
        ("deny = [{ command = [] }]", "`command` is empty"),
        ("deny = [{ command = ' ' }]", "this string is empty"),
        ("deny = [{ command = [1] }]", "cannot hold an integer"),
        ("deny = [{ command = 'curl x | sh' }]", "the shell's `|`"),
        ("deny = [{ command = 'rm $HOME' }]", "the shell's `$`"),
        ("allow = [{ command = 'git #log' }]", "the shell's `#`"),
        ("deny = [{ command = 'A=1 rm' }]", "an assignment"),
        ("deny = [{ command = 'rm:*' }]", "write `rm`"),
        ("deny = [{ command = 'rm \"a' }]", "unclosed quote"),
        ("deny = [{ regex = 'a(?!b)' }]", "`except`"),
        (r"deny = [{ regex = '\p{Klingon}' }]", "Unicode property not found"),
        (&format!("deny = [{{ regex = '{}' }}]", r"\w".repeat(1 << 20)), "too large"),
        ("deny = [{ command = 'x', cwd = 'y' }]", "`cwd` cannot be used with `deny` (it goes with: allow)"),
        ("allow = [{ read = 'x', if_secret = 'y' }]", "`if_secret` cannot be used with `allow`"),
        ("deny = [{ host = 'https://a.example' }]", "not a host name"),
        ("deny = [{ tool = 'Bash(rm *)' }]", "name alone"),
        ("deny = [{ tool = 'bash' }]", "did you mean `Bash`?"),
        ("deny = [{ read = '{projet}/x' }]", "did you mean `{project}`?"),
        ("deny = [{ read = 'x', within = 'y' }]", "`within` cannot be used with"),
        ("deny = [{ tool = 'x', content = 'y' }]", "`content` cannot be used with"),
        ("deny = [{ command = 'x', recursive = true }]", "`recursive` cannot be used with"),
        ("allow = [{ command = 'x', within = [] }]", "`within` is empty"),
        ("allow = [{ command = 'x', agent = [] }]", "`agent` is empty"),
        ("allow = [{ tool = 'x', input = {} }]", "`input` is empty"),
        ("deny = [{ tool = 'x', mode = 'acceptedits' }]", "did you mean `acceptEdits`?"),
        ("deny = [{ id = 'a', tool = 'x' }, { id = 'a', tool = 'y' }]", "used twice"),
        ("deny = [{ id = 'a', tool = 'x', overrides = 'a' }]", "override itself"),
        ("[agent.a]\ntool = 'Read'", "did you mean `tools`?"),
        ("[[agent]]", "[agent.reviewer]"),
        ("test = [{ command = 'ls' }]", "has no `expect`"),
        ("test = [{ expect = 'ask' }]", "no call"),
        ("test = [{ command = 'ls', tool = 'Read', expect = 'ask' }]", "either `command`"),
        ("[[program]]", "no name"),
        ("program = [{ name = 'a|b c' }]", "aliases only in the last word"),
        ("program = [{ name = 'a|b' }, { name = 'b' }]", "`b` has two specs"),
        ("program = [{ name = 'a', flags = '-o=wrte' }]", "did you mean `write`?"),
        ("program = [{ name = 'a', flags = '-o -o=' }]", "declared twice"),
        ("program = [{ name = 'a', flags = 'all' }]", "not a flag"),
        ("program = [{ name = 'a', flags = '@x' }]", "no set in [flags]"),
        ("program = [{ name = 'a', operands = 'read... text...' }]", "only one operand"),
        ("program = [{ name = 'a', when = [{ recursive = true }] }]", "no condition"),
    ] {
        let found = problems(text);
        assert!(matches!(&found[..], [only] if only.contains(expected)), "{text}: {found:?}");
    }
}

#[test]
fn no_cut_of_a_policy_panics_or_points_outside_it() {
    let text = format!("\u{feff}{}", POLICY.replace("a b", "é {ü"));
    for cut in text.char_indices().map(|(at, _)| &text[..at]) {
        for problem in Document::read("p", cut).1 {
            assert!(cut.get(problem.origin.bytes.clone()).is_some(), "{problem} in {cut}");
        }
    }
}

const REFERENCE: &str = include_str!("../../docs/policy.md");
const TOOLS: &str = include_str!("../../docs/tools.md");
const PROGRAMS: &str = include_str!("../../docs/programs.md");

#[test]
fn the_reference_lists_every_effect() {
    let section = REFERENCE.split("\n## ").find(|section| section.starts_with("Effects")).unwrap();
    let rows: Vec<_> = section.lines().filter(|line| line.starts_with("| `")).collect();
    let effects = Effect::ALL.iter().map(|effect| format!("| `{}` | {} |", effect.name(), effect.meaning()));
    assert_eq!(rows, effects.collect::<Vec<_>>());
}

#[test]
fn the_reference_names_every_key_and_role() {
    let is_named = |page: &str, name| page.contains(&format!("`{name}`")) || page.contains(&format!("`{name} ="));
    for (table, keys) in keys::tables() {
        let page = if ["program", "when"].contains(&table) {
            PROGRAMS
        } else if table == "tool" {
            TOOLS
        } else {
            REFERENCE
        };
        keys.iter().for_each(|key| assert!(is_named(page, key.name), "{}", key.name));
    }
    Role::NAMED.iter().for_each(|(name, _)| assert!(is_named(PROGRAMS, name), "{name}"));
}

#[test]
fn the_reference_names_the_matchers_that_each_condition_goes_with() {
    for key in keys::tables().into_iter().flat_map(|(_, keys)| keys).filter(|key| !key.matchers.is_empty()) {
        let row = REFERENCE.lines().find_map(|line| line.strip_prefix(&format!("| `{}` |", key.name))).unwrap();
        let goes_with: Vec<_> = row.split('|').next().unwrap().split('`').skip(1).step_by(2).collect();
        assert_eq!(goes_with, key.matchers, "{}", key.name);
    }
}

#[test]
fn a_policy_may_use_unicode_classes() {
    let world = crate::support::World::new("[[deny]]\nid = 'greek'\nregex = '^echo \\p{Greek}+\\p{Lu}$'");
    world.check("deny:greek echo αβC \n allow echo abC \n allow echo αβc");
}

#[test]
fn every_example_in_the_reference_loads() {
    let scratch = crate::support::Scratch::new();
    scratch.write("~/team/base.toml", "");
    for page in [REFERENCE, PROGRAMS, TOOLS] {
        let examples: Vec<_> = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            scratch.write("example.toml", example);
            assert_eq!(
                callvet::internals::state::load_file(scratch.path("example.toml").to_str().unwrap()).2,
                [],
                "{example}"
            );
        }
    }
}
