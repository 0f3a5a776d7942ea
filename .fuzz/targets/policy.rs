//! The policy reader ends on any text, and each problem's place can be cut out of it.

#![no_main]

use callvet::internals::format::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for problem in Document::read("policy.toml", text).1 {
        assert!(text.get(problem.origin.bytes.clone()).is_some(), "{problem:?}");
    }
});
