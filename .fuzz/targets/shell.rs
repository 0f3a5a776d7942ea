//! The shell parser ends on any text, and every span that it gives can be cut out of that text.

#![no_main]

use callvet::internals::shell;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = shell::parse(text);
    let pipelines = parsed.list.iter().flat_map(|item| item.rest.iter().map(|(_, next)| next).chain([&item.first]));
    let commands = pipelines.flat_map(|pipeline| &pipeline.commands).map(|command| command.span);
    let notes = parsed.error.iter().map(|error| error.span).chain(parsed.zsh_differs.map(|(span, _)| span));
    for span in commands.chain(notes).chain([shell::parse_expansions(text).0.span]) {
        assert!(text.get(span.start..span.end).is_some(), "{span:?}");
    }
});
