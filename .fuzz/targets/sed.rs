//! The sed reader ends on any text, and no text after a command that writes makes the script look harmless.

#![no_main]

use callvet::internals::format::Role;
use callvet::internals::languages::steps;

libfuzzer_sys::fuzz_target!(|script: &str| {
    steps(Role::Sed, script);
    assert_ne!(steps(Role::Sed, &format!("w out\n{script}")), []);
});
