//! Helpers that the test modules share.

pub mod dice;
pub mod scratch;
pub mod transcript;
pub mod world;

pub use dice::Dice;
pub use scratch::Scratch;
pub use world::{World, outcome};
