//! sed, awk and jq, where an empty result is a promise.

use super::check;
use crate::format::Role;

#[test]
fn harmless_sed() {
    let scripts = [
        "",
        "10,20p",
        "$!N;$!D",
        "0~4 { p; q 5 }",
        "/a/I,+3 !d",
        "\\,w x,p",
        "s/w/e/2gI",
        "s|a\\|w|b|",
        "s/[/]w/x/",
        "s/[]/[:space:]]/w /",
        "s/[\\]/w/",
        "s/a/b\\\nw x/",
        "y/w[/e]/",
        ":a;N;$!ba;s/\\n/ /g",
        "/x/{n;b end};p;:end",
        "/x/{s/a/b/;b}",
        "1i\\\nw x\\\ne y",
        "$a w x; e y",
        "2c\\text",
        "p # w x",
        "w /dev/stdout",
        "r /dev/stdin",
        "l 40;=",
        "p\r\nd\r\n",
    ];
    check(Role::Sed, &scripts.map(|script| (script, "")));
}

#[test]
fn sed_steps() {
    check(
        Role::Sed,
        &[
            ("w out", "write out"),
            ("/x/W a;p}", "write a;p}"),
            ("1r ~/in", "read ./~/in"),
            ("$!{R in\n}", "read in"),
            ("s/a/b/gw out", "write out"),
            ("s/a/b/ w out", "write out"),
            ("s/a/[/w out]/", "write out]/"),
            ("swawbww out", "write out"),
            ("s/a/b/e", "unknown-program"),
            ("e", "unknown-program"),
            ("1e date; id", "shell date; id"),
            ("e a\\x41", "shell ax41, unknown"),
            (":a;w out", "write out"),
            (":a w out", "write out"),
            ("a text\nw out", "write out"),
            ("a text\\\\\nw out", "write out"),
            ("# note\\\nw out", "write out"),
            (":a;a\\\nw out", "write out"),
            ("a\\ \nw out", "write out"),
            ("w out\nk", "write out, unknown"),
            ("b a#;p", "unknown"),
            (":a\rc;w out", "unknown"),
            (":a\r\nw out", "write out"),
            ("s/a/b", "unknown"),
            ("s/[/b/", "unknown"),
            ("pp", "unknown"),
        ],
    );
}

#[test]
fn harmless_awk() {
    let programs = [
        "",
        "NR>1 && $3 > 5 {print $1, $2}",
        "{print ($1 > $2), a[$1 > 0]}",
        "{print $1; x = $2 > 1}",
        "{print $1}\n$2 > 1",
        "{print\nx = a > b}",
        "{if ($1 > m) print; else if ($2 > m) n++}",
        "/a|b/ || /system(\"x\")/",
        "{print \"a > b | c\"}",
        "{s += $1 / 2 / n; s /= 2; $1 /= 4; print s / NR}",
        "{gsub(/[/\"]/, \"\")} # system(\"x\")",
        "{print $1FS$2, 1e3, .5}",
        "/[[:space:]]\\/[][]/",
        "{print length/2}",
        "/=/ {n++}",
        "{print > \"/dev/stderr\"}",
        "{print $1 >= 2}",
        "{getline; if ($1 < 2) print}",
        "{while ((getline line) > 0 && n < 3) n++}",
        "FILENAME == ARGV[1] {next}",
        "{getline x < \"-\"}",
        "function systems(a) {return a}",
        "{print a,\n b \\\n c}\r\n",
        "$0 ~ @/a/",
    ];
    check(Role::Awk, &programs.map(|program| (program, "")));
}

#[test]
fn awk_steps() {
    check(
        Role::Awk,
        &[
            (r#"{print > "out"}"#, "write out"),
            (r#"{printf("%s", $1) >> "~/out"}"#, "write ./~/out"),
            ("{print a,\n b > \"out\"}", "write out"),
            (r#"{print > "\157ut"}"#, "write out"),
            ("{print a > b}", "unknown"),
            (r#"{print > $1 ".txt"}"#, "unknown"),
            (r#"{print > "/dev/stderr" x}"#, "unknown"),
            (r#"{print > "/dev/stderr" + 1}"#, "unknown"),
            (r#"{print > "/dev/stderr" == 1}"#, "unknown"),
            (r#"{f = "out"; print > f}"#, "write out, unknown"),
            (r#"{while ((getline a[i] < "in") > 0) n++}"#, "read in"),
            ("{getline < $1}", "unknown"),
            (r#"{system("make clean")}"#, "shell make clean"),
            (r#"{system("ls " $1 " " toupper($2))}"#, "shell ls ${unknown} ${unknown}, unknown"),
            (r#"{system(sprintf("kill %5d", $2))}"#, "shell kill ${unknown}, unknown"),
            (r#"{c = "date -d " $1; c | getline d}"#, "shell date -d ${unknown}, unknown"),
            (r#"{if (x) "date" | getline d}"#, "shell date"),
            (r#"{print | "sort -u"}"#, "shell sort -u"),
            ("{system($0)}", "unknown-program"),
            (r#"{system("l" $1)}"#, "unknown-program"),
            (r#"{system(x ? "ls" : "id")}"#, "unknown-program"),
            (r#"{print | "/bin/sh -e"}"#, "unknown-program"),
            ("{$0 | getline}", "unknown-program, unknown"),
            (r#"{print |& "/inet/tcp/0/h/80"}"#, "network"),
            (r#"{x = 1system("id")}"#, "shell id"),
            (r#"{x = a / system("id") / 2}"#, "shell id"),
            (r#"{print ENVIRON["A"]}"#, "environment"),
            (r#"BEGIN {ARGV[1] = "x"}"#, "unknown"),
            (r#"BEGIN {x = ARGV[1] = "x"}"#, "unknown"),
            (r#"BEGIN {split("x", ARGV)}"#, "unknown"),
            ("BEGIN {ARGC++}", "unknown"),
            ("BEGIN {print SYMTAB[x]}", "unknown"),
            (r#"@include "lib""#, "read lib, code"),
            (r#"@load "fork""#, "code"),
            ("{@f($1)}", "unknown"),
            (r#"{if (x) /"/; system("id") #"}"#, "unknown"),
            (r#"{x = length /"/; system("id") #"}"#, "unknown"),
            (r#"/[\]/"]/"#, "unknown"),
            ("{print", "unknown"),
        ],
    );
}

#[test]
fn jq() {
    check(
        Role::Jq,
        &[
            (".env | .include, .a.import, .[\"env\"]", ""),
            ("{env: .x, include, a: $env, env}", ""),
            (r#""env \(.a + "env") $ENV" # env"#, ""),
            (".[1:2] | 1.5 | ..", ""),
            ("env", "environment"),
            ("$ENV.HOME", "environment"),
            ("$ ENV", "environment"),
            ("{$ENV}", "environment"),
            ("{a: env}", "environment"),
            ("{(1, env): 1}", "environment"),
            ("[1, env, 2]", "environment"),
            ("{a: if . then 1, env, 2 else 3 end}", "environment"),
            (r#""a\("b\(env.X)")""#, "environment"),
            ("# a\nenv", "environment"),
            (r#"import "a" as $a; ."#, "unknown"),
            (r#"include "a"; ."#, "unknown"),
            (r#""a" | modulemeta"#, "unknown"),
            ("# a \\\n.", "unknown"),
            ("\"open", "unknown"),
        ],
    );
}
