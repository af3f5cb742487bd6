//! Files that hold more of a command line: gcc's and clang's `@FILE`, and nvcc's `--options-file`.
//!
//! Such a file may name others, so the caller reads its words as it reads the command line's. One `Reader` serves a
//! whole command line, and its count ends a file that names itself.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::diag::Failure;

const MAX_FILES: usize = 1000;

/// What separates nvcc's words, in a file or an environment variable.
pub const BLANKS: &[u8] = b" \t\r\n";

/// By default, paths start at the working directory.
#[derive(Debug, Default)]
pub struct Reader {
    base: PathBuf,
    files_read: usize,
}

impl Reader {
    /// Relative paths start at `base`, also those inside a file.
    pub fn in_folder(base: &Path) -> Self {
        Self { base: base.into(), files_read: 0 }
    }

    /// The words that `@FILE` stands for, or None if `word` is another word.
    pub fn gcc_words(&mut self, word: &OsStr) -> Result<Option<Vec<OsString>>, Failure> {
        let Some(path) = word.as_bytes().strip_prefix(b"@") else { return Ok(None) };
        Ok(Some(split_as_gcc(&self.read(OsStr::from_bytes(path))?)))
    }

    /// The words of the files in `list`, which is the value of `--options-file`.
    pub fn nvcc_words(&mut self, list: &OsStr) -> Result<Vec<OsString>, Failure> {
        let mut words = Vec::new();
        for path in split_as_nvcc(list.as_bytes(), b",") {
            words.extend(split_as_nvcc(&self.read(&path)?, BLANKS));
        }
        Ok(words)
    }

    fn read(&mut self, path: &OsStr) -> Result<Vec<u8>, Failure> {
        let path = self.base.join(path);
        self.files_read += 1;
        if self.files_read > MAX_FILES {
            return Err(Failure::Usage(format!("too many options files: `{}` may name itself", path.display())));
        }
        fs::read(&path).map_err(Failure::io("read", &path))
    }
}

/// Splits at white space. Both kinds of quotes group, and a backslash escapes any byte, even inside them.
fn split_as_gcc(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if quote.is_none() && (byte.is_ascii_whitespace() || byte == b'\x0b') {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.extend(bytes.next()),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// Splits at `separators`. Double quotes group and a backslash escapes; single quotes mean nothing to nvcc.
pub fn split_as_nvcc(text: &[u8], separators: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quoted) = (Vec::new(), Vec::new(), false);
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => {
                word.push(bytes.next_if(|next| b"\"\\".contains(next) || separators.contains(next)).unwrap_or(byte))
            }
            _ if separators.contains(&byte) && !quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        folder
    }

    #[test]
    fn gcc_has_two_quotes_and_no_comments() {
        let folder = folder(&[("a", "-DA='x y'\r\n\"-DB=\\\"it's\\\"\" a\\ b\r\n#c '' 'open")]);
        let mut reader = Reader::in_folder(folder.path());
        let words = reader.gcc_words("@a".as_ref()).unwrap().unwrap();
        assert_eq!(words, ["-DA=x y", "-DB=\"it's\"", "a b", "#c", "", "open"]);
        assert_eq!(reader.gcc_words("a".as_ref()).unwrap(), None);
    }

    #[test]
    fn nvcc_has_one_quote_and_takes_a_list() {
        let folder = folder(&[("a", "-DA='x'\r\n\"-Ia b\"\r\n"), ("b", "c\\d")]);
        let words = Reader::in_folder(folder.path()).nvcc_words("a,b".as_ref()).unwrap();
        assert_eq!(words, ["-DA='x'", "-Ia b", "c\\d"]);
    }

    #[test]
    fn both_syntaxes_count_towards_one_limit() {
        let folder = folder(&[("a", "")]);
        let mut reader = Reader::in_folder(folder.path());
        reader.nvcc_words("a,".repeat(MAX_FILES).as_ref()).unwrap();
        assert!(reader.gcc_words("@a".as_ref()).unwrap_err().to_string().contains("too many options files"));
    }
}
