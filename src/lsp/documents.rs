//! The editor's text, and its positions: lines end with `\n`, `\r\n` or `\r`, and columns count UTF-16 code units.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use lsp_types::{Location, Position, Range, TextDocumentContentChangeEvent, TextDocumentPositionParams, Uri};
use percent_encoding::percent_decode_str;

use crate::files;
use crate::report::point::Point;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

/// By their real paths.
pub type Documents = BTreeMap<Arc<Path>, Document>;

/// The real path of a file's URI.
pub fn path_of(uri: &str) -> Option<Arc<Path>> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//").map_or(Some(rest), |rest| rest.find('/').map(|slash| &rest[slash..]))?;
    let bytes: Vec<u8> = percent_decode_str(path).collect();
    Some(files::real_path(Path::new(OsStr::from_bytes(&bytes))))
}

impl Document {
    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        let Some(Range { start, end }) = change.range else { return self.text = change.text };
        let lines = Lines::new(&self.text);
        let [start, end] = [start, end].map(|position| lines.offset(position));
        self.text.replace_range(start..end.max(start), &change.text);
    }
}

struct Lines<T> {
    text: T,
    starts: Vec<usize>,
}

impl<T: AsRef<[u8]>> Lines<T> {
    fn new(text: T) -> Self {
        let bytes = text.as_ref();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(), text }
    }

    /// Its start, and its bytes without the ending. Past the last line, that is the end of the text.
    fn line(&self, number: u32) -> (usize, &[u8]) {
        let (text, number) = (self.text.as_ref(), number as usize);
        let [start, end] = [number, number + 1].map(|line| self.starts.get(line).copied().unwrap_or(text.len()));
        let line = &text[start..end];
        (start, &line[..memchr::memchr2(b'\n', b'\r', line).unwrap_or(line.len())])
    }

    /// The text must be UTF-8. A position past the end of its line stands for that end.
    fn offset(&self, position: Position) -> usize {
        let ((start, line), mut units) = (self.line(position.line), 0);
        let is_before = |c: &char| {
            units += c.len_utf16();
            units <= position.character as usize
        };
        start + String::from_utf8_lossy(line).chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
    }

    /// How many bytes of the line come before the column 0 of a point.
    fn mark(&self, line: u32) -> usize {
        if line == 0 && self.text.as_ref().starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK.len() } else { 0 }
    }
}

/// The text of an open file is borrowed.
type FileLines<'d> = Lines<Cow<'d, [u8]>>;

/// Converts between points and the editor's positions, for one answer. It reads the files that are not open.
pub struct Positions<'d> {
    documents: &'d Documents,
    files: HashMap<Arc<Path>, Option<FileLines<'d>>>,
}

impl<'d> Positions<'d> {
    pub fn new(documents: &'d Documents) -> Self {
        Self { documents, files: HashMap::new() }
    }

    /// None for text that is in no file, such as hdpp's own prelude.
    fn lines(&mut self, path: &Arc<Path>) -> Option<&FileLines<'d>> {
        let read = || match self.documents.get(path) {
            Some(document) => Some(document.text.as_bytes().into()),
            // An editor that opens the file hides the mark.
            None => std::fs::read(path)
                .ok()
                .map(|bytes| bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(&bytes).to_vec().into()),
        };
        self.files.entry(path.clone()).or_insert_with(|| read().map(Lines::new)).as_ref()
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| files::uri(path).parse().ok())
    }

    /// The word or the operator that starts at the point.
    pub fn range(&mut self, point: &Point) -> Option<Range> {
        let lines = self.lines(&point.path)?;
        let line = lines.line(point.line).1;
        let start = (lines.mark(point.line) + point.column as usize).min(line.len());
        let position =
            |end: usize| Position::new(point.line, String::from_utf8_lossy(&line[..end]).encode_utf16().count() as u32);
        Some(Range::new(position(start), position(start + word_length(&line[..start], &line[start..]))))
    }

    pub fn location(&mut self, point: &Point) -> Option<Location> {
        Some(Location::new(self.uri(&point.path)?, self.range(point)?))
    }

    /// Where the line of the point starts, where the next one does, and the line ending that the file uses.
    pub fn around_line(&mut self, point: &Point) -> Option<(Position, Position, &'static str)> {
        let lines = self.lines(&point.path)?;
        let ending = if memchr::memmem::find(&lines.text, b"\r\n").is_some() { "\r\n" } else { "\n" };
        let width = String::from_utf8_lossy(lines.line(point.line).1).encode_utf16().count() as u32;
        Some((self.range(&Point { column: 0, ..point.clone() })?.start, Position::new(point.line, width), ending))
    }

    /// The start of the word or the operator under the cursor, or else of one that ends there.
    pub fn cursor(&mut self, params: &TextDocumentPositionParams) -> Option<Point> {
        let (path, number) = (path_of(params.text_document.uri.as_str())?, params.position.line);
        let lines = self.lines(&path)?;
        let ((first, line), mark) = (lines.line(number), lines.mark(number));
        let (at, mut start, mut ended) = (lines.offset(params.position) - first, mark, None);
        while start < line.len() && start <= at {
            let end = start + word_length(&line[..start], &line[start..]);
            if end > at && !line[start].is_ascii_whitespace() {
                return Some(Point { path, line: number, column: (start - mark) as u32 });
            }
            ended = ended.or((end == at && is_word(line[start])).then_some(start));
            start = end;
        }
        ended.map(|start| Point { path, line: number, column: (start - mark) as u32 })
    }

    /// Whether a parenthesis or template arguments follow the word at the point.
    pub fn looks_called(&mut self, point: &Point) -> bool {
        self.lines(&point.path).is_some_and(|lines| {
            let rest =
                lines.line(point.line).1.get(lines.mark(point.line) + point.column as usize..).unwrap_or_default();
            let length = rest.iter().take_while(|&&byte| is_word(byte)).count();
            length > 0 && matches!(rest[length..].trim_ascii_start(), [b'(' | b'<', ..])
        })
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the token that `rest` starts with, as near as a highlight needs it.
fn word_length(before: &[u8], rest: &[u8]) -> usize {
    let up_to = |close: u8| memchr::memchr(close, &rest[1..]).map_or(1, |at| at + 2);
    let word = |from: usize| from + rest[from..].iter().take_while(|&&byte| is_word(byte)).count();
    match rest {
        [] => 0,
        [b'"', ..] => up_to(b'"'),
        [b'<', ..] if before.trim_ascii_end().ends_with(b"include") => up_to(b'>'),
        [b'#', ..] => word(1),
        [first, ..] if is_word(*first) => word(0),
        [b'<', b'=', b'>', ..] | [b'<', b'<', b'<' | b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..]
        | [b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'&' | b'|' | b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':'), second, ..] if first == second => 2,
        _ => 1,
    }
}
