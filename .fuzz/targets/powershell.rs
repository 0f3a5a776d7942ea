//! The PowerShell and cmd parsers end on any text, and every span that they give can be cut out of that text.

#![no_main]

use callvet::internals::languages::{cmd, powershell};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = powershell::parse(text);
    for span in parsed.script.body.iter().map(|node| node.span).chain(parsed.error.map(|error| error.span)) {
        assert!(text.get(span.start..span.end).is_some(), "{span:?}");
    }
    cmd::parse(text);
});
