//! How a release binary is linked on Linux. Each choice is made only if a test program links and runs with it.
//!
//! With glibc it is static, since loading shared libraries would double the hook's cost. Cargo's own way, `crt-static`
//! in `.cargo/config.toml`, is ignored by `cargo install` from a registry or a git URL. So the libraries that rustc asks
//! for are answered here by linker scripts that name their static versions.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const LINKER_SCRIPTS: [(&str, &str); 4] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libgcc_s.so", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    // A panic aborts, so nothing reads the unwind tables, which are an eighth of the binary.
    ("no-unwind.ld", "SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;"),
];

/// The crates, by part of their name, and the modules that a hook call seldom enters. A stale name does no harm.
const RARE_CRATES: &str = "addr2line annotate_snippets backtrace_rs clap gimli gix idna indicatif jiff jsonc miniz \
    regex_ rustc_demangle sha1 sha2 similar tempfile toml unicode_ walkdir zlib";
const RARE_MODULES: &str = "analysis::powershell authoring cli format::read hook::approval hook::doctor hook::sandbox \
    host::history languages::powershell languages::script state::requests state::saved";

/// It needs relocations, threads and other processes to work, as callvet does.
const TEST_PROGRAM: &str = r#"fn main() {
    let words = std::thread::spawn(|| std::hint::black_box(&["a", "b"]).concat()).join();
    assert!(words.is_ok_and(|words| words == "ab") && std::process::Command::new("/").status().is_err());
}"#;

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

pub fn choose_arguments(out: &Path) -> io::Result<()> {
    if variable("PROFILE") != "release" || variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    let folder = out.join("link");
    fs::create_dir_all(&folder)?;
    LINKER_SCRIPTS.iter().try_for_each(|(name, script)| fs::write(folder.join(name), script))?;
    fs::write(folder.join("layout.ld"), layout())?;
    fs::write(folder.join("probe.rs"), TEST_PROGRAM)?;

    let loads_glibc =
        variable("CARGO_CFG_TARGET_ENV") == "gnu" && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    // At a fixed address, no start has to copy and patch 80 pages of pointers.
    let statically = loads_glibc.then(|| vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()]);
    let script = |name| format!("-T{}", folder.join(name).display());
    let others = [script("no-unwind.ld"), script("layout.ld"), "-Wl,--icf=all".into()];
    let mut chosen = Vec::new();
    for more in bundled_lld().into_iter().chain(statically).chain(others.map(|argument| vec![argument])) {
        let arguments = [chosen.as_slice(), &more].concat();
        if works(&folder, &arguments) {
            chosen = arguments;
        }
    }
    chosen.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// The linker that comes with Rust, which uses it by itself only for x86-64 with glibc. GNU ld cannot fold equal code.
fn bundled_lld() -> Option<Vec<String>> {
    let libraries = rustc().args(["--print=target-libdir", "--target", &variable("HOST")]).output().ok()?.stdout;
    let folder = Path::new(str::from_utf8(&libraries).ok()?.trim_end()).with_file_name("bin/gcc-ld");
    folder.exists().then(|| vec![format!("-B{}", folder.display()), "-fuse-ld=lld".into()])
}

/// Sets the rare code apart, so that a hook call maps fewer pages.
fn layout() -> String {
    // In a symbol, each name follows its length. A crate's name with no length after it is the last, and only tells
    // which crate instantiated a generic function. Other crates may call that function too, so it is not moved.
    let crates = RARE_CRATES.split(' ').map(|name| format!(".text.*{name}*[0-9]*"));
    let mangled = |module: &str| String::from_iter(module.split("::").map(|name| format!("{}{name}", name.len())));
    let modules = RARE_MODULES.split(' ').map(|module| format!(".text.*7callvet{}*", mangled(module)));
    let sections: Vec<_> = crates.chain(modules).collect();
    // Vectors of all types share this code, under the name of any one of them.
    let shared = ".text.*7raw_vec* .text.*5alloc3vec*4push* .text.*5alloc3vec*7reserve*";
    let rare = sections.join(" ");
    format!("SECTIONS {{ .text.shared : {{ *({shared}) }} .text.rare : {{ *({rare}) }} }} INSERT AFTER .text;")
}

fn works(folder: &Path, arguments: &[String]) -> bool {
    let succeeds = |command: &mut Command| command.current_dir(folder).output().is_ok_and(|done| done.status.success());
    let mut rustc = rustc();
    rustc.args(["probe.rs", "-Cpanic=abort", "--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    succeeds(&mut rustc) && succeeds(&mut Command::new(folder.join("probe")))
}
