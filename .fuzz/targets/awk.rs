//! The awk reader ends on any text, and no text after a call of `system` makes the program look harmless.

#![no_main]

use callvet::internals::format::Role;
use callvet::internals::languages::steps;

libfuzzer_sys::fuzz_target!(|program: &str| {
    steps(Role::Awk, program);
    assert_ne!(steps(Role::Awk, &format!("BEGIN {{ system(\"zap\") }}\n{program}")), []);
});
