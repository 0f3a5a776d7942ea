//! Judging the calls of past sessions again.

pub mod source;
