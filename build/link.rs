//! Links a release binary statically on glibc Linux, where loading shared libraries would double the hook's cost.
//!
//! Cargo's own way, `crt-static` in `.cargo/config.toml`, is ignored by `cargo install` from a registry or a git URL.
//! So the libraries that rustc asks for are answered here by linker scripts that name their static versions.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const LINKER_SCRIPTS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libgcc_s.so", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
];

/// It needs relocations, threads and other processes to work, as callvet does.
const TEST_PROGRAM: &str = r#"fn main() {
    let words = std::thread::spawn(|| std::hint::black_box(&["a", "b"]).concat()).join();
    assert!(words.is_ok_and(|words| words == "ab") && std::process::Command::new("/").status().is_err());
}"#;

/// Links statically if a test program links and runs that way. Otherwise linking is as usual.
pub fn link_statically(out: &Path) -> io::Result<()> {
    let variable = |name| env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") != "release" || target != variable("HOST") || !target.ends_with("-linux-gnu") || is_static {
        return Ok(());
    }
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    LINKER_SCRIPTS.iter().try_for_each(|(name, script)| fs::write(folder.join(name), script))?;
    fs::write(folder.join("probe.rs"), TEST_PROGRAM)?;

    let search_path = format!("-L{}", folder.display());
    // At a fixed address, no start has to copy and patch 80 pages of pointers.
    let arguments = [search_path.as_str(), "-static", "-no-pie"];
    if works(&folder, &arguments) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
    Ok(())
}

fn works(folder: &Path, arguments: &[&str]) -> bool {
    let succeeds = |command: &mut Command| command.current_dir(folder).output().is_ok_and(|done| done.status.success());
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["probe.rs", "-Cpanic=abort"]).args(flags.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    succeeds(&mut rustc) && succeeds(&mut Command::new(folder.join("probe")))
}
