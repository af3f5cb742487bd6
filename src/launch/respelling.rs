//! Mends the host's code where nvcc has written it out again in a form that the host compiler refuses.
//!
//! nvcc prints that code from its own tree, whatever the source says, so no edit of the tokens could avoid these forms.
//!
//! Invariant: each repair keeps the meaning of its text, even where that would have compiled.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::Path;

use memchr::{memmem, memrchr};

use crate::diag::Failure;

type Repair = (Range<usize>, String);

/// The file with the host's code, if these arguments of the host compiler compile one.
pub fn host_source(arguments: &[OsString]) -> Option<&Path> {
    arguments.iter().find(|word| word.as_encoded_bytes().ends_with(b".cudafe1.cpp")).map(Path::new)
}

pub fn mend(path: &Path) -> Result<(), Failure> {
    let text = fs::read(path).map_err(Failure::io("read", path))?;
    mended(&text).map_or(Ok(()), |text| fs::write(path, text).map_err(Failure::io("write", path)))
}

fn mended(text: &[u8]) -> Option<Vec<u8>> {
    let constants = memmem::find_iter(text, NEGATIVE).filter_map(|at| negative_constant(text, at));
    let subscripts = memmem::find_iter(text, "()[").filter_map(|at| subscripted_temporary(text, at));
    let mut repairs: Vec<Repair> = constants.chain(subscripts).filter(|(old, _)| !is_quoted(text, old.start)).collect();
    repairs.sort_by_key(|(old, _)| old.start);
    let (mut out, mut done) = (Vec::new(), 0);
    for (old, new) in &repairs {
        out.extend([&text[done..old.start], new.as_bytes()].concat());
        done = old.end;
    }
    (!repairs.is_empty()).then(|| [&out, &text[done..]].concat())
}

const NEGATIVE: &str = "((__int128)-";

/// `((__int128)-1<<64 | (__int128)5)` shifts a negative number, which is no constant before C++20.
fn negative_constant(text: &[u8], at: usize) -> Option<Repair> {
    let rest = String::from_utf8_lossy(&text[at + NEGATIVE.len()..text.len().min(at + 80)]);
    let (high, rest) = rest.split_once("<<64 | (__int128)")?;
    let (low, _) = rest.split_once(')')?;
    let length = format!("{NEGATIVE}{high}<<64 | (__int128){low})").len();
    let (high, low) = (high.parse::<u64>().ok()?.wrapping_neg(), low.parse::<u64>().ok()?);
    Some((at..at + length, format!("((__int128)((unsigned __int128){high}ull << 64 | {low}ull))")))
}

/// nvcc puts each operand in parentheses, and g++ reads `(T()[0])` as a cast. A discarded operand rules that out.
fn subscripted_temporary(text: &[u8], at: usize) -> Option<Repair> {
    let mut depth = 0usize;
    let ends_name = |&index: &usize| {
        let byte = text[index];
        depth = (depth + usize::from(byte == b'>')).saturating_sub(usize::from(byte == b'<'));
        byte == b'\n' || depth == 0 && !byte.is_ascii_alphanumeric() && !b"_:< ".contains(&byte)
    };
    let open = (0..at).rev().find(ends_name).filter(|&open| text[open] == b'(' && open + 1 < at)?;
    let groups = ["(", ", ", "= ", "return "].iter().any(|before| text[..open].ends_with(before.as_bytes()));
    let mut end = at + 2;
    while text.get(end) == Some(&b'[') {
        let closes = |byte: &u8| {
            depth = depth + usize::from(*byte == b'[') - usize::from(*byte == b']');
            depth == 0
        };
        end += text[end..].iter().position(closes)? + 1;
    }
    (groups && text.get(end) == Some(&b')')).then(|| (open + 1..open + 1, "void(), ".into()))
}

/// Whether the byte is in a string literal or a directive.
fn is_quoted(text: &[u8], at: usize) -> bool {
    let mut line = &text[memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..at];
    if line.starts_with(b"#") {
        return true;
    }
    let mut quote = None;
    while let Some(&byte) = line.split_off_first() {
        match byte {
            b'\\' => _ = line.split_off_first(),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    quote.is_some()
}

#[cfg(test)]
mod tests {
    fn mended(text: &str) -> Option<String> {
        super::mended(text.as_bytes()).map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn a_negative_constant_is_built_from_its_bits() {
        assert_eq!(
            mended("A< ((__int128)-1<<64 | (__int128)5)> ").unwrap(),
            "A< ((__int128)((unsigned __int128)18446744073709551615ull << 64 | 5ull))> "
        );
    }

    #[test]
    fn only_parentheses_that_group_gain_an_operand() {
        assert_eq!(
            mended("((typename A< f(1)> ::b()[i[0]])[1])").unwrap(),
            "((void(), typename A< f(1)> ::b()[i[0]])[1])"
        );
        for kept in ["f(T()[0])", "f< T> (T()[0])", "new (p()[0]) T", "((T()[0], 1))", "\"((T()[0])\"", "(()[0])"] {
            assert_eq!(mended(kept), None, "{kept}");
        }
    }
}
