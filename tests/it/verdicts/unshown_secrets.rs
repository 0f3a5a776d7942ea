//! Uses of a secret file that show none of its values.

use crate::support::World;

const DOTENV: &str =
    "# Local settings\nAPI_KEY=abc-DEF_1\nexport PORT='3000' # web\n\nURL=\"http://localhost:${PORT}\"\n";

#[test]
fn names_and_counts_are_no_secret() {
    let table = r#"
        allow wc -l .env
        allow wc -l < .env
        allow grep -c . .env
        allow cut -d= -f1 .env
        allow cut -d= -f1 .env 2>&1
        allow sed -E 's/=.*/=<hidden>/' .env
        allow grep '^[A-Z]' .env | sed -e 's/=.*$/ is set/g'
        ask:secrets.dotenv sed 's/=.*/&/' .env
        ask:secrets.dotenv sed -E 's/=.*/\0/' .env
        allow cut -d '=' -f 1 .env | sort
        allow cat .env 2>/dev/null | wc -l
        allow grep -v '^#' .env | grep -v '^$' | sed 's/=.*//'
        allow grep -q API_KEY .env && echo set
        allow grep -c '^OTHER=' .env
        allow grep -E '^(API_KEY|URL)=' .env | sed 's/=.*/=<set>/'
        ask:secrets.dotenv grep '^API_KEY=a' .env | cut -d= -f1
        ask:secrets.dotenv grep -E '^URL|abc' .env | cut -d= -f1
        pass  cut -d= -f1 .env.missing
        pass  grep -c ^API_KEY= .env.missing
        ask:secrets.dotenv cut -d= -f2 .env
        ask:secrets.dotenv cut -d= -f1- .env
        ask:secrets.dotenv cut -d= -f1 --complement .env
        ask:secrets.dotenv grep - 'o^[^=]*' .env
        ask:secrets.dotenv grep -q API_KEY=a .env
        ask:secrets.dotenv grep -q DEF_1 .env
        ask:secrets.dotenv grep API_KEY .env
        ask:secrets.dotenv grep abc .env | wc -l
        ask:secrets.dotenv cat .env | tee /tmp/copy | wc -l
        ask:secrets.dotenv cat .env >&2 | wc -l
        ask:secrets.dotenv wc() { cat; }; cat .env | wc
        ask:secrets.dotenv for f in wc cat; do cat .env | $f; done
        ask:secrets.dotenv echo x >> .env; cut -d= -f1 .env
        "#;
    for text in [DOTENV.into(), DOTENV.replace('\n', "\r\n"), format!("\u{feff}{DOTENV}NAME=two words$\n")] {
        World::new("").file(".env", &text).check(table);
    }
}

#[test]
fn a_line_that_is_no_assignment_would_be_listed_whole() {
    for text in ["KEY=\"a\nbcd==\n\"\n", "KEY=`a\nbcd=`\n", "KEY=a\\\nbcd=\n", "abc\n", "# was abc123\nKEY=a\n"] {
        World::new("").file(".env", text).check("ask:secrets.dotenv cut -d= -f1 .env");
    }
}

#[test]
fn sourced_variables_are_secrets() {
    World::new("extends = ['dev']").file(".env", DOTENV).check(
        r#"
        allow source .env && cargo test
        allow . ./.env; cargo build
        allow set -a; source .env; set +a; cargo test
        allow set -o allexport && . ./.env && cargo test
        pass  set -a; source .env; RUSTC_WRAPPER=id; cargo test
        pass  set -a; cargo() { id; }; set +a; cargo test
        ask:secrets.print-credential set -a; source .env; set +a; printenv
        pass  source .env; [ -n "$API_KEY" ] && echo set
        pass  source .env && curl -H "X-Key: $API_KEY" https://example.com
        ask:secrets.print-credential source .env && echo $API_KEY
        ask:secrets.print-credential source .env; x=${API_KEY:0:3}; printf %s "$x"
        ask:secrets.print-credential source .env; read x <<< "$API_KEY"
        ask:secrets.print-credential source .env; [[ $API_KEY == a* ]]
        ask:secrets.print-credential source .env; case $API_KEY in a*) echo yes;; esac
        ask:secrets.print-credential source .env; env
        ask:secrets.dotenv set -x; source .env
        "#,
    );
}

#[test]
fn a_file_that_does_more_than_assign_is_not_sourced_unasked() {
    for text in ["KEY=$(id)\n", "KEY=a b\n", "KEY=a&b\n", "KEY=\"`id`\"\n", "KEY=a$b\n", "echo\n", "\u{feff}KEY=a\n"] {
        World::new("extends = ['dev']").file(".env", text).check("ask:secrets.dotenv source .env");
    }
    for text in ["PATH=/tmp/bin\n", "export DATABASE_URL=postgres://db.example.com/shop\n"] {
        World::new("extends = ['dev']").file(".env", text).check("pass source .env && cargo test");
    }
    World::new("extends = ['dev']").file(".env", "DATABASE_URL=postgres://db.example.com/shop\n").check(
        "pass source .env; export DATABASE_URL; cargo test
         pass source .env; DATABASE_URL=$DATABASE_URL cargo test
         ask:secrets.print-credential source .env; echo $DATABASE_URL",
    );
}

#[test]
fn exporting_the_files_words_is_like_sourcing_it() {
    World::new("extends = ['dev']").file(".env", "# Local settings\nAPI_KEY=abc\n\nPORT=\"3000\"\n").check(
        r#"
        allow export $(grep -v '^#' .env | xargs) && cargo test
        allow export $(cat .env | grep -v '^#'); cargo test
        ask:secrets.print-credential export $(grep -v '^#' .env | xargs); echo $API_KEY
        ask:secrets.dotenv export $(cat .env | xargs)
        ask:secrets.dotenv export $(grep -v '^#' .env | xargs -t)
        ask:secrets.dotenv export $(grep -v '^#' .env | tee /tmp/copy)
        ask:secrets.dotenv export "$(grep -v '^#' .env)"
        ask:secrets.dotenv echo $(grep -v '^#' .env | xargs)
        ask:secrets.dotenv export() { echo "$@"; }; export $(grep -v '^#' .env)
        ask:secrets.dotenv IFS==; export $(grep -v '^#' .env)
        ask:secrets.dotenv set -x; export $(grep -v '^#' .env)
        "#,
    );
    for text in
        ["KEY='a b-c'\n", "KEY=a # was b-c\n", "# none\n", " # b-c\nKEY=a\n", "\u{feff}KEY=a\n", "KEY=a\r\n\r\n"]
    {
        World::new("extends = ['dev']").file(".env", text).check("ask:secrets.dotenv export $(grep -v '^#' .env)");
    }
    for text in ["NODE_OPTIONS=--require=./a.js\n", "DATABASE_URL=postgres://db.example.com/shop\n"] {
        World::new("extends = ['dev']").file(".env", text).check(
            "pass export $(xargs < .env) && cargo test
             pass set -a; source .env; set +a; cargo test",
        );
    }
}

#[test]
fn a_users_own_rule_spares_nothing() {
    World::new("extends = ['dev']\n[[ask]]\nread = '**/.env'").file(".env", DOTENV).check(
        "ask:line2 wc -l .env
         ask:line2 cut -d= -f1 .env
         ask:line2 source .env",
    );
}
