//! Places as an editor knows them: in the file's real path, and on its physical lines, whatever `#line` says.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::files::real_path;
use crate::source::{FileId, Loc, Pos, Sources};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub path: Arc<Path>,
    /// From 0.
    pub line: u32,
    /// In bytes, from 0. A byte order mark does not count.
    pub column: u32,
}

/// Makes the points of one unit.
pub struct Points<'a> {
    sources: &'a Sources,
    paths: HashMap<FileId, Arc<Path>>,
}

impl<'a> Points<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, paths: HashMap::new() }
    }

    pub fn path(&mut self, file: FileId) -> Arc<Path> {
        let sources = self.sources;
        self.paths.entry(file).or_insert_with(|| real_path(sources.names.path(sources.files[file].path))).clone()
    }

    pub fn at(&mut self, pos: Pos) -> Point {
        let inclusion = self.sources.inclusion(pos);
        let (starts, offset) = (self.sources.files[inclusion.file].line_starts(), inclusion.offset(pos) as u32);
        let line = starts.partition_point(|&start| start <= offset) - 1;
        Point { path: self.path(inclusion.file), line: line as u32, column: offset - starts[line] }
    }

    /// Within the body of a macro, it is where the macro is used.
    pub fn of(&mut self, loc: Loc) -> Point {
        self.at(self.sources.written(loc))
    }
}
