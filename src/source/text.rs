//! Translation phases 1 and 2 ([lex.phases]), done once per file.
//!
//! The lexer reads *logical* text: no byte order mark, `\n` for every line ending, trigraphs replaced
//! and splices removed. Most files need no change and are not copied. For the others, a list of
//! seams maps logical offsets back to the bytes as saved, for raw strings, excerpts and `rewrite`.

use memchr::{memchr_iter, memchr2, memchr3};

#[derive(Debug, Default)]
pub struct Text {
    logical: Vec<u8>,
    /// The bytes as saved, if they differ.
    physical: Option<Vec<u8>>,
    /// Logical and physical offsets just after each change, ascending in both.
    seams: Vec<(u32, u32)>,
    /// Logical offsets at which a spliced line starts.
    splices: Vec<u32>,
}

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

impl Text {
    pub fn new(bytes: Vec<u8>, trigraphs: bool) -> Self {
        let mut text = Self::default();
        let mut copied = 0;
        let mut replace = |text: &mut Self, from: usize, to: usize, with: Option<u8>| {
            text.logical.reserve(bytes.len() - copied);
            text.logical.extend_from_slice(&bytes[copied..from]);
            text.logical.extend(with);
            text.seams.push((text.logical.len() as u32, to as u32));
            copied = to;
        };
        let mut at = 0;
        if bytes.starts_with(BYTE_ORDER_MARK) {
            at = BYTE_ORDER_MARK.len();
            replace(&mut text, 0, at, None);
        }
        let find =
            |rest: &[u8]| if trigraphs { memchr3(b'\\', b'\r', b'?', rest) } else { memchr2(b'\\', b'\r', rest) };
        while let Some(distance) = find(&bytes[at..]) {
            let start = at + distance;
            let (byte, length) = match bytes[start..] {
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [b'?', b'?', third, ..] => trigraph(third).map_or((b'?', 1), |byte| (byte, 3)),
                _ => (bytes[start], 1),
            };
            at = start + length;
            if let Some(length) = (byte == b'\\').then(|| line_end(&bytes[at..])).flatten() {
                at += length;
                replace(&mut text, start, at, None);
                text.splices.push(text.logical.len() as u32);
            } else if byte != bytes[start] {
                replace(&mut text, start, at, Some(byte));
            }
        }
        if text.seams.is_empty() {
            text.logical = bytes;
        } else {
            text.logical.extend_from_slice(&bytes[copied..]);
            text.physical = Some(bytes);
        }
        text
    }

    #[inline]
    pub fn logical(&self) -> &[u8] {
        &self.logical
    }

    pub fn physical(&self) -> &[u8] {
        self.physical.as_ref().unwrap_or(&self.logical)
    }

    /// Where the logical byte at `offset` was saved.
    pub fn to_physical(&self, offset: usize) -> usize {
        match self.seams[..self.seams.partition_point(|seam| seam.0 as usize <= offset)].last() {
            Some(&(logical, physical)) => offset - logical as usize + physical as usize,
            None => offset,
        }
    }

    pub fn to_logical(&self, offset: usize) -> usize {
        match self.seams[..self.seams.partition_point(|seam| seam.1 as usize <= offset)].last() {
            Some(&(logical, physical)) => offset - physical as usize + logical as usize,
            None => offset,
        }
    }

    /// The logical offset of each physical line.
    pub fn line_starts(&self) -> Vec<u32> {
        let mut starts = vec![0];
        starts.extend(memchr_iter(b'\n', &self.logical).map(|at| at as u32 + 1));
        if !self.splices.is_empty() {
            starts.extend(&self.splices);
            starts.sort();
        }
        starts
    }
}

/// The length of the blanks and line ending that make a preceding backslash a splice.
fn line_end(rest: &[u8]) -> Option<usize> {
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)).count();
    match rest[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 2),
        [b'\r' | b'\n', ..] => Some(blanks + 1),
        _ => None,
    }
}

fn trigraph(third: u8) -> Option<u8> {
    b"=/'()!<>-".iter().position(|&byte| byte == third).map(|index| b"#\\^[]|{}~"[index])
}
