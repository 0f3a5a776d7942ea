//! Links a release binary statically on glibc Linux, where loading shared libraries would double the hook's cost.
//!
//! Cargo's own way, `crt-static` in `.cargo/config.toml`, is ignored by `cargo install` from a registry or a git URL.
//! So the libraries that rustc asks for are answered here by linker scripts that name their static twins.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libgcc_s.so", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
];

const OPTIONS: [&str; 3] = [
    // Needs glibc 2.36.
    "-Wl,-z,pack-relative-relocs",
    // Needs lld.
    "-Wl,--icf=all",
    // This parses /proc/self/maps at each start, only so that Rust can tell a stack overflow from other crashes.
    // Rust does without it if it returns an error, which is anything but 0.
    "-Wl,--defsym=pthread_getattr_np=getpid",
];

const COLD_DATA: &str = "*libc.a:C-ctype.o(.rodata) *libc.a:fpioconst.o(.rodata) *libm*.a:*(.rodata)";

/// It needs relocations, threads and other processes to work, as callvet does.
const TRIAL: &str = r#"fn main() {
    let words = std::thread::spawn(|| std::hint::black_box(&["a", "b"]).concat()).join();
    assert!(words.is_ok_and(|words| words == "ab") && std::process::Command::new("/").status().is_err());
}"#;

/// Takes each linker argument with which a trial program still links and runs. With none, linking is as usual.
pub fn choose(out: &Path) -> io::Result<()> {
    let variable = |name| env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") != "release" || target != variable("HOST") || !target.ends_with("-linux-gnu") || is_static {
        return Ok(());
    }
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    STAND_INS.iter().try_for_each(|(name, script)| fs::write(folder.join(name), script))?;
    fs::write(folder.join("trial.rs"), TRIAL)?;

    fs::write(folder.join("layout.ld"), layout())?;

    let mut chosen = vec![format!("-L{}", folder.display()), "-static-pie".into()];
    if !works(&folder, &chosen) {
        return Ok(());
    }
    let layout = vec![format!("-T{}", folder.join("layout.ld").display()), "-Wl,--no-eh-frame-hdr".into()];
    for more in [layout].into_iter().chain(OPTIONS.map(|option| vec![option.into()])) {
        let longer = [chosen.as_slice(), &more].concat();
        if works(&folder, &longer) {
            chosen = longer;
        }
    }
    chosen.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// A linker script that puts what the hook usually touches side by side, since each page costs a fault.
/// It drops the unwinding tables too, which a program that aborts on a panic never reads.
fn layout() -> String {
    let line = |name: &str| match name.ends_with(".o") {
        true => format!("*libc.a:{name}(.text .text.*)\n"),
        false => format!("*(.text.{name}* .text.unlikely.{name}*)\n"),
    };
    // Another compiler or lock file changes the hash that ends a name. Without it, a name stands for all its instances.
    let names = include_str!("hot.txt").lines();
    let stems = names.clone().filter_map(|name| name.strip_prefix("_ZN").and(name.get(..name.len().checked_sub(17)?)));
    let mut seen = HashSet::new();
    let hot: String = names.chain(stems).filter(|name| seen.insert(*name)).map(line).collect();
    format!(
        "SECTIONS {{ .text.hot : {{ *(.iplt .text.main) *crt*.o(.text .text.*) *libm*.a:*(.text .text.*)\n{hot} }} }} INSERT BEFORE .text;\n\
         SECTIONS {{ .rodata.last : {{ *(.rodata.*callvet7builtin*) {COLD_DATA} }} }} INSERT AFTER .rodata;\n\
         SECTIONS {{ /DISCARD/ : {{ *(.eh_frame .gcc_except_table .gcc_except_table.*) }} }} INSERT AFTER .text;\n"
    )
}

fn works(folder: &Path, arguments: &[String]) -> bool {
    let succeeds = |command: &mut Command| command.current_dir(folder).output().is_ok_and(|done| done.status.success());
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["trial.rs", "-Cpanic=abort"]).args(flags.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    succeeds(&mut rustc) && succeeds(&mut Command::new(folder.join("trial")))
}
