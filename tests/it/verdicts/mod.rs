//! What each kind of call is answered, one line a case.

mod code;
mod conditions;
mod ecosystems;
mod evaluator;
mod examples;
mod families;
mod git;
mod guarded;
mod harm;
mod hosts;
mod network;
mod own_code;
mod packs;
mod paths;
mod powershell;
mod presets;
mod programs;
mod rules;
mod shell;
mod toolchains;
mod tools;
mod unshown_secrets;
