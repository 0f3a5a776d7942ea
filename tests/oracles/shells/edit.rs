//! Random edits of a program's bytes, which reach syntax that the grammar lacks.

use fastrand::Rng;

const EDITS: &[u8] = b"'\"`\\$(){}[]<>|&;#!*?~=-+:,.%/@ \t\n01axy";

/// The program with one to three bytes inserted, removed, replaced or swapped.
pub fn edited(program: &str, random: &mut Rng) -> String {
    let mut bytes = program.as_bytes().to_vec();
    for _ in 0..[1, 1, 2, 3][random.usize(..4)] {
        let (at, byte) = (random.usize(1..bytes.len()), EDITS[random.usize(..EDITS.len())]);
        match random.u8(..4) {
            0 => bytes.insert(at, byte),
            1 => drop(bytes.remove(at)),
            2 => bytes[at] = byte,
            _ => bytes.swap(at - 1, at),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
