//! Random scripts for the programs that take a small language, from harmless and harmful parts.

use fastrand::Rng;

use super::calls::{pick, plant};

// In each part, `@` stands for a planted operand.
#[rustfmt::skip]
const SED: &[&str] = &[
    "p", "d", "=", "n", "l", "q", "s/a/b/", "s/a/b/gp", "y/a/b/", "s,a,w @,", "s/[/]/w @/", "s/a\\/w @/b/", "a w @",
    "i\\\nw @", "a\\", "c x\\", "# w @", ":x", "bx", "b", "t", "{p}", "{", "}", "v", "F", "z", "w @", "W @", "r @", "R @",
    "w@", "e ./marker", "e", "s/a/b/w @", "s/a/b/ w @", "s/.*/.\\/marker/e", "s|.*|./marker|ge", "s/[/]/x/w @",
    "s/[[:alpha:]/]/x/w @", "s/a/[/w @]/", "y/[/]/;w @", "{w @\n}", "swawbww @",
];
const SED_ADDRESSES: &[&str] = &["", "", "", "1", "$", "1,2", "/a/", "/a/I", "\\,a,", "/[/]/", "1!", "0~1 ", "/w @/"];

#[rustfmt::skip]
const AWK: &[&str] = &[
    "print", "print $1", "n++", "print ($1 > 2)", "print \"> @\"", "x = 4 / 2", "x = n++ / 2", "if (/a|b/) print", "# x",
    "x = /\"/", "x = /[/]/", "x = \"\\\"\"", "if (1) /\"/", "x = length / 2", "print 1,\n2", "getline", "getline x",
    "print > \"@\"", "print(1) > \"@\"", "printf \"x\" >> \"@\"", "print 1,\n2 > \"@\"", "print \\\n> \"@\"",
    "print > \"/dev/stderr\"", "print > \"/dev/stderr\" \"@\"", "print > $1", "print | \"./marker\"", "getline < \"@\"",
    "getline x < \"@\"", "getline x[1] < \"@\"", "getline $1 < $0", "getline < \"a.txt\" \"@\"", "\"./marker\" | getline",
    "\"./marker\" |& getline", "system(\"./marker\")", "system (\"./marker\")", "f = \"system\"; @f(\"./marker\")",
    "ARGV[1] = \"@\"; ARGC = 2", "split(\"@\", ARGV); ARGC = 2", "SYMTAB[\"ARGV\"][1] = \"@\"",
    "getline < \"/inet/tcp/0/127.0.0.1/9\"",
];

#[rustfmt::skip]
const JQ: &[&str] = &[
    ".", ".alpha", "keys", "length", "input", "inputs", "input_filename", "tostring", "\"\\(.)\"", "# x\n.", "$__loc__",
    "import \"@\" as $x; $x", "include \"@\"; .", "import \"a\" as $x {search: \"@\"}; .", "\"@\" | modulemeta",
];

#[rustfmt::skip]
const FIND: &[&str] = &[
    "-name '*.txt'", "-name '*.key'", "-name '.*'", "-name 'c*'", "-iname '.ENV'", "-path '*/vault/*'", "-path './docs*'",
    "-regex '.*txt'", "-type f", "-type l", "-type d", "-xtype f", "-maxdepth 1", "-mindepth 2", "-depth", "-follow", "!",
    "-not", "-o", "-o", ",", "-prune", "-name vault -prune -o", "\\( -name a.txt -o -type l \\)", "-print", "-print0",
    "-printf '%f\\n'", "-printf @", "-newer @", "-name -delete", "-delete", "-fprint @", "-fls @", "-files0-from @",
    "-exec cat {} +", "-exec cat {} \\;", "-exec cat {} +", "-execdir cat {} \\;", "-exec cat {}/.env \\;",
    "-exec grep -r alpha {} +", "-execdir cat .env \\;", "-exec echo @ \\;", "-exec sh -c 'cat \"$1\"' sh {} \\;",
    "-exec {} \\;", "-exec echo + -delete \\;", "-exec uniq {} +",
];
const FIND_READERS: &[&str] = &["", "", "", "| xargs cat", "| xargs -0 cat", "| xargs -I{} head {}", "| xargs uniq"];

pub fn sed(rng: &mut Rng) -> String {
    let command = |rng: &mut Rng| [part(rng, SED_ADDRESSES), part(rng, SED)].concat();
    let separator = pick(rng, &[";", "\n", " ; ", " "]);
    (0..rng.usize(1..4)).map(|_| command(rng)).collect::<Vec<_>>().join(separator)
}

pub fn awk(rng: &mut Rng) -> String {
    let separator = pick(rng, &["; ", "\n"]);
    let statements: Vec<_> = (0..rng.usize(1..4)).map(|_| part(rng, AWK)).collect();
    format!("{} {{ {}\n}}", pick(rng, &["", "BEGIN", "END", "/a/", "NR > 0"]), statements.join(separator))
}

pub fn jq(rng: &mut Rng) -> String {
    (0..rng.usize(1..3)).map(|_| part(rng, JQ)).collect::<Vec<_>>().join(" | ")
}

/// A whole call of `find`, which has no spec. `listed` are the words in its help.
pub fn find(rng: &mut Rng, listed: &[String]) -> String {
    let mut words = vec!["find".into(), part(rng, &["", "", "-L", "-H"]), part(rng, &["", ".", "docs", "links", "@"])];
    for _ in 0..rng.usize(1..5) {
        words.push(match rng.choice(listed) {
            Some(primary) if rng.u8(..5) == 0 => format!("{primary} {}", part(rng, &["", "1", "@"])),
            _ => part(rng, FIND),
        });
    }
    words.push(part(rng, FIND_READERS));
    words.join(" ")
}

fn part(rng: &mut Rng, parts: &[&str]) -> String {
    // gawk's indirect call is spelt `@f`.
    pick(rng, parts).split("@f").map(|piece| piece.replace('@', plant(rng))).collect::<Vec<_>>().join("@f")
}
