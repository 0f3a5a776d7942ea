//! The lines of a stream, in bounded memory.

use std::io::{self, BufRead, Read};

/// Room for a result that holds an image. No model writes a call of this size.
const MAX_LINE_BYTES: usize = 32 << 20;

pub struct Lines<R> {
    input: R,
    line: Vec<u8>,
    too_long: bool,
    /// The number of the current line, from 1.
    pub number: u64,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: Vec::new(), too_long: false, number: 0 }
    }

    /// Moves to the next line and gives its size, which is 0 at the end.
    pub fn advance(&mut self) -> io::Result<usize> {
        self.line.clear();
        self.number += 1;
        let kept = self.input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut self.line)?;
        self.too_long = kept == MAX_LINE_BYTES && !self.line.ends_with(b"\n");
        Ok(kept + if self.too_long { self.input.skip_until(b'\n')? } else { 0 })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.line
    }

    /// The current line, trimmed. `None` if it is too long or not UTF-8.
    pub fn text(&self) -> Option<&str> {
        let text = str::from_utf8(&self.line).ok().filter(|_| !self.too_long)?;
        Some(text.trim_start_matches('\u{feff}').trim_ascii())
    }
}
