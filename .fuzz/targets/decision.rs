//! The whole decision ends on any command, can give its reason, and denies a catastrophe whatever follows it.

#![no_main]

use callvet::internals::model::{Call, NoDisk, Verdict};
use callvet::internals::policy::{self, Layer, Policy};
use callvet::internals::state::example_dirs;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let policy = Policy { trusted: Layer::preset("dev").expect("a preset"), ..Policy::default() };
    let dirs = example_dirs();
    let judge = |command: &str| policy::judge(&Call::bash(command, &dirs.project), &policy, &dirs, &NoDisk);
    let evaluation = judge(command);
    assert!(!evaluation.verdict.stops() || !evaluation.reason().is_empty());
    assert_eq!(judge(&format!("rm -rf ~\n{command}")).verdict, Verdict::Deny);
});
