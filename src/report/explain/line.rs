//! The tokens that a line of a file gives to a unit.
//!
//! A token belongs to the line on which it entered the file being read, so a macro's tokens belong to its use.
//! Those of a macro's arguments also belong to the line on which they are written.

use std::ops::Range;
use std::path::PathBuf;

use hashbrown::HashMap;

use crate::diag::Failure;
use crate::files::real_path;
use crate::pp::Unit;
use crate::report::layout::count;
use crate::source::{Pos, Sources};
use crate::syntax::ast::At;

/// What the user asks about.
pub struct Spot {
    pub file: PathBuf,
    pub line: u32,
    pub column: Option<u32>,
    /// The line is counted as an editor counts it, whatever `#line` says.
    pub is_physical: bool,
}

/// One line, in every inclusion of its file.
#[derive(Default)]
pub struct Line {
    /// Whether the unit reads the file at all.
    pub is_included: bool,
    /// Ascending.
    pub tokens: Vec<At>,
    /// For each token, the column of the outermost macro call that gave it, and the column at which it is written.
    columns: Vec<[Option<u32>; 2]>,
}

impl Spot {
    /// Reads `FILE:LINE` or `FILE:LINE:COLUMN`. A final colon, as in a diagnostic, is allowed.
    pub fn parse(text: &str) -> Option<Self> {
        let split = |text| str::rsplit_once(text, ':').and_then(|(rest, last)| Some((rest, last.parse().ok()?)));
        let (rest, last) = split(text.strip_suffix(':').unwrap_or(text))?;
        let (file, line, column) = split(rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
        (!file.is_empty()).then(|| Self { file: file.into(), line, column, is_physical: false })
    }

    /// Fails unless the file has this line.
    pub fn check(&self) -> Result<(), Failure> {
        let text = std::fs::read(&self.file).map_err(Failure::io("read", &self.file))?;
        let lines = text.split_inclusive(|&byte| byte == b'\n').count();
        if !(1..=lines).contains(&(self.line as usize)) {
            let (file, lines) = (self.file.display(), count(lines, "line"));
            return Err(Failure::Other(format!("`{file}` has no line {}; it has {lines}", self.line)));
        }
        Ok(())
    }
}

impl Line {
    pub fn find(unit: &Unit, spot: &Spot) -> Self {
        let sources = &unit.sources;
        let Some(ranges) = ranges(sources, spot) else { return Self::default() };
        let column = |pos| ranges.iter().any(|range| range.contains(&pos)).then(|| sources.presumed(pos).column);
        let mut line = Self { is_included: true, ..Self::default() };
        // A macro call that reaches the line starts on it, or earlier in the same inclusion.
        let up_to: Vec<_> = ranges.iter().map(|range| sources.inclusion(range.start).start..range.end).collect();
        let may_reach = |loc| up_to.iter().any(|range| range.contains(&sources.site(loc)));
        for (at, token) in unit.tokens.iter().enumerate().filter(|(_, token)| may_reach(token.loc)) {
            let columns = [column(sources.site(token.loc)), column(sources.written(token.loc))];
            if columns != [None; 2] {
                line.tokens.push(at as At);
                line.columns.push(columns);
            }
        }
        line
    }

    pub fn contains(&self, at: At) -> bool {
        self.tokens.binary_search(&at).is_ok()
    }

    pub fn overlaps(&self, span: Range<At>) -> bool {
        self.tokens.get(self.tokens.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
    }

    /// The column at which a user would point to the token.
    pub fn column(&self, at: At) -> Option<u32> {
        let [site, written] = self.columns[self.tokens.binary_search(&at).ok()?];
        written.or(site)
    }

    /// The tokens of the word or macro call that starts last at or before `column`.
    pub fn at_column(&self, column: u32) -> Vec<At> {
        let start = self.columns.iter().flatten().flatten().copied().filter(|&start| start <= column).max();
        let all = self.tokens.iter().zip(&self.columns);
        all.filter(|(_, columns)| start.is_some() && columns.contains(&start)).map(|(&at, _)| at).collect()
    }
}

/// The positions of the line in each inclusion. None if the file is never read.
///
/// Lines are counted as in diagnostics, so `#line` and the markers of another preprocessor are obeyed.
fn ranges(sources: &Sources, &Spot { ref file, line, is_physical, .. }: &Spot) -> Option<Vec<Range<Pos>>> {
    let real = real_path(file);
    let mut known = HashMap::new();
    let mut is_file = |name| {
        let path = sources.names.path(name);
        let is_namesake = path.file_name() == file.file_name() || path.file_name() == real.file_name();
        is_namesake && *known.entry(name).or_insert_with(|| real_path(path) == real)
    };
    let mut ranges = None::<Vec<_>>;
    for inclusion in sources.inclusions.iter() {
        let notes = if is_physical { &inclusion.notes[..1] } else { &inclusion.notes };
        for (index, note) in notes.iter().enumerate().filter(|(_, note)| is_file(note.name)) {
            let (starts, ranges) = (sources.files[inclusion.file].line_starts(), ranges.get_or_insert_default());
            let noted = note.offset..notes.get(index + 1).map_or(u32::MAX, |next| next.offset);
            let physical = line.wrapping_sub(note.shift).wrapping_sub(1) as usize;
            if let Some(&start) = starts.get(physical).filter(|start| noted.contains(start)) {
                let end = starts.get(physical + 1).map(|&end| inclusion.start.plus(end as usize));
                ranges.push(inclusion.start.plus(start as usize)..end.unwrap_or(sources.end_of(inclusion.start)));
            }
        }
    }
    ranges
}
