//! The escapes of `$'...'`.

#[derive(Default)]
pub(super) struct Decoded {
    pub bytes: Vec<u8>,
    /// A NUL ended the text early.
    pub truncated: bool,
    pub zsh_differs: bool,
    /// It has a `\u`, which bash 3.2 leaves as it is.
    pub has_code_point: bool,
}

/// The length of `text` up to its closing quote, or all of it.
pub(super) fn length(text: &str) -> usize {
    let mut escaped = false;
    let closes = |byte| {
        let closes = byte == b'\'' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    text.bytes().position(closes).unwrap_or(text.len())
}

pub(super) fn decode(text: &str) -> Decoded {
    let mut decoded = Decoded::default();
    let mut rest = text.as_bytes();
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\\' {
            decoded.escape(&mut rest);
        } else {
            decoded.bytes.push(byte);
        }
        if decoded.bytes.pop_if(|last| *last == 0).is_some() {
            decoded.truncated = true;
            decoded.zsh_differs = true;
            break;
        }
    }
    decoded
}

impl Decoded {
    /// Decodes what follows a backslash.
    fn escape(&mut self, rest: &mut &[u8]) {
        if let Some(value) = number(rest, 8, 3) {
            return self.push_low_byte(value);
        }
        let Some(&letter) = rest.split_off_first() else {
            return self.bytes.push(b'\\');
        };
        match letter {
            b'a' => self.bytes.push(0x07),
            b'b' => self.bytes.push(0x08),
            b'e' | b'E' => self.bytes.push(0x1b),
            b'f' => self.bytes.push(0x0c),
            b'n' => self.bytes.push(b'\n'),
            b'r' => self.bytes.push(b'\r'),
            b't' => self.bytes.push(b'\t'),
            b'v' => self.bytes.push(0x0b),
            b'\\' | b'\'' | b'"' | b'?' => self.bytes.push(letter),
            b'x' if skip(rest, b'{') => {
                self.zsh_differs = true;
                self.push_low_byte(number(rest, 16, usize::MAX).unwrap_or(0));
                skip(rest, b'}');
            }
            b'x' => match number(rest, 16, 2) {
                Some(value) => self.push_low_byte(value),
                None => self.keep(letter),
            },
            b'u' | b'U' => match number(rest, 16, if letter == b'u' { 4 } else { 8 }) {
                Some(value) => self.push_code_point(value),
                None => self.keep(letter),
            },
            b'c' => self.control(rest),
            _ => self.keep(letter),
        }
    }

    fn control(&mut self, rest: &mut &[u8]) {
        self.zsh_differs = true;
        match rest.split_off_first() {
            None => self.keep(b'c'),
            Some(b'?') => self.bytes.push(0x7f),
            Some(&byte) => {
                if byte == b'\\' {
                    skip(rest, b'\\');
                }
                self.bytes.push(byte & 0x1f);
            }
        }
    }

    /// Bash keeps the backslash of an escape that it does not know. Zsh drops it.
    fn keep(&mut self, letter: u8) {
        self.zsh_differs = true;
        self.bytes.extend([b'\\', letter]);
    }

    fn push_low_byte(&mut self, value: u32) {
        let [low, ..] = value.to_le_bytes();
        self.bytes.push(low);
    }

    fn push_code_point(&mut self, value: u32) {
        self.has_code_point = true;
        match char::from_u32(value) {
            Some(character) => self.bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            // Bash writes nothing for a value that is negative as a C `int`.
            None if i32::try_from(value).is_err() => self.zsh_differs = true,
            None => self.bytes.push(0xff),
        }
    }
}

fn skip(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && rest.split_off_first().is_some()
}

/// Takes from one to `most` digits.
fn number(rest: &mut &[u8], radix: u32, most: usize) -> Option<u32> {
    let mut value: Option<u32> = None;
    for _ in 0..most {
        let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) else { break };
        rest.split_off_first();
        value = Some(value.unwrap_or(0).wrapping_mul(radix).wrapping_add(digit));
    }
    value
}
