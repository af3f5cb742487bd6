//! Source text and places in it.
//!
//! Each inclusion of a file takes the next range of one 32-bit address space, so a [`Pos`] tells the
//! file, the offset and the include chain. A [`Loc`] adds the macro expansion that delivered a token.
//! The main file has a range of its own at the top, so its length moves nothing that a snapshot stores.
//! Lines, columns and backtraces are worked out only when something is printed.

mod id;
mod symbol;
mod text;

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
pub(crate) use id::define_id;
pub use id::{Id, Table};
use serde::{Deserialize, Serialize};
pub use symbol::{Interner, Symbol, sym};
pub use text::Text;

define_id!(FileId);
define_id!(InclusionId);
define_id!(
    /// One replacement of a macro. The default value stands for none.
    ExpansionId
);
define_id!(
    /// A byte of one inclusion of a file.
    Pos
);

impl Pos {
    pub const MAX: Self = Self(u32::MAX);

    #[inline]
    pub fn plus(self, offset: usize) -> Self {
        Self(self.0 + offset as u32)
    }
}

impl ExpansionId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Loc {
    /// Where the token is spelled.
    pub pos: Pos,
    pub expansion: ExpansionId,
}

impl From<Pos> for Loc {
    fn from(pos: Pos) -> Self {
        Self { pos, expansion: ExpansionId::NONE }
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Expansion {
    pub name: Symbol,
    /// The macro's name where it was called.
    pub call: Loc,
    /// The start of the outermost macro call, in the file being read.
    pub site: Pos,
}

pub struct File {
    pub path: Symbol,
    /// A file that a snapshot stands for is read only if its text is needed.
    text: LazyCell<Rc<Text>, Box<dyn FnOnce() -> Rc<Text>>>,
    line_starts: OnceCell<Vec<u32>>,
}

impl File {
    pub fn new(path: Symbol, text: Text) -> Self {
        Self { path, text: LazyCell::new(Box::new(|| Rc::new(text))), line_starts: OnceCell::new() }
    }

    pub fn unread(path: Symbol, line_starts: Vec<u32>, read: impl FnOnce() -> Text + 'static) -> Self {
        Self { path, text: LazyCell::new(Box::new(|| Rc::new(read()))), line_starts: line_starts.into() }
    }

    pub fn text(&self) -> &Rc<Text> {
        &self.text
    }

    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| self.text.line_starts())
    }
}

/// Whose code a stretch of text is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Owner {
    #[default]
    User,
    /// A system header of a third party.
    System,
    /// A header of the compiler or of its C and C++ libraries, or one that such a header includes.
    Implementation,
}

impl Owner {
    pub fn is_system(self) -> bool {
        self != Self::User
    }
}

/// How lines are presented from `offset` on: set by `#include`, `#line` and `#pragma GCC system_header`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LineNote {
    pub offset: u32,
    pub name: Symbol,
    /// Presumed minus physical line, wrapping.
    pub shift: u32,
    pub owner: Owner,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inclusion {
    pub file: FileId,
    pub start: Pos,
    /// The `#` of the directive that included it.
    pub included_at: Option<Pos>,
    /// Ascending; the first is at offset 0.
    pub notes: Vec<LineNote>,
}

impl Inclusion {
    pub fn offset(&self, pos: Pos) -> usize {
        pos.index() - self.start.index()
    }

    /// `starts` are those of its file's lines.
    pub fn presumed(&self, pos: Pos, starts: &[u32]) -> Presumed {
        let offset = self.offset(pos);
        let line = starts.partition_point(|&start| start as usize <= offset);
        let (note, column) = (self.note(offset), offset as u32 - starts[line - 1] + 1);
        Presumed { name: note.name, line: (line as u32).wrapping_add(note.shift), column, owner: note.owner }
    }

    pub fn note(&self, offset: usize) -> &LineNote {
        &self.notes[self.notes.partition_point(|note| note.offset as usize <= offset) - 1]
    }
}

/// A place as the user sees it ([cpp.line]).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presumed {
    pub name: Symbol,
    pub line: u32,
    pub column: u32,
    pub owner: Owner,
}

pub struct Sources {
    pub names: Interner,
    pub files: Table<FileId, File>,
    pub inclusions: Table<InclusionId, Inclusion>,
    pub expansions: Table<ExpansionId, Expansion>,
    /// The first unused position.
    pub end: Pos,
}

impl Default for Sources {
    fn default() -> Self {
        let notes = vec![LineNote { offset: 0, name: sym::EMPTY, shift: 0, owner: Owner::User }];
        Self {
            names: Interner::default(),
            files: vec![File::new(sym::EMPTY, Text::default())].into(),
            inclusions: vec![Inclusion { file: Self::MAIN_FILE, start: Self::MAIN, included_at: None, notes }].into(),
            expansions: vec![Expansion::default()].into(),
            end: Pos::default(),
        }
    }
}

impl Sources {
    /// The most text that a unit may read, counting each inclusion.
    pub const MAX_SIZE: usize = 2 << 30;

    /// The start of the main file, which is the first file and the first inclusion.
    pub const MAIN: Pos = Pos(Self::MAX_SIZE as u32);
    pub const MAIN_FILE: FileId = FileId(0);
    pub const MAIN_INCLUSION: InclusionId = InclusionId(0);

    pub fn set_main(&mut self, file: File) {
        self.inclusions[Self::MAIN_INCLUSION].notes[0].name = file.path;
        self.files[Self::MAIN_FILE] = file;
    }

    /// Whether `loc` is a place in these sources.
    pub fn contains(&self, loc: Loc) -> bool {
        let main = Self::MAIN..=Self::MAIN.plus(self.files[Self::MAIN_FILE].text().logical().len());
        (loc.pos < self.end || main.contains(&loc.pos)) && loc.expansion.index() < self.expansions.len()
    }

    /// Gives `file` its next range of positions, unless that would pass [`Self::MAX_SIZE`].
    pub fn include(&mut self, file: FileId, included_at: Option<Pos>, owner: Owner) -> Option<InclusionId> {
        let (start, size) = (self.end, self.files[file].text().logical().len() + 1);
        if start.index() + size > Self::MAX_SIZE {
            return None;
        }
        self.end = start.plus(size);
        let notes = vec![LineNote { offset: 0, name: self.files[file].path, shift: 0, owner }];
        Some(self.inclusions.push(Inclusion { file, start, included_at, notes }))
    }

    pub fn inclusion_id(&self, pos: Pos) -> InclusionId {
        let others = self.inclusions.get(1..).filter(|_| pos < Self::MAIN).unwrap_or_default();
        InclusionId::from_index(others.partition_point(|inclusion| inclusion.start <= pos))
    }

    /// The end of the range of positions that `pos` is in.
    pub fn end_of(&self, pos: Pos) -> Pos {
        let next = self.inclusions.get(self.inclusion_id(pos).index() + 1);
        if pos >= Self::MAIN { Pos::MAX } else { next.map_or(self.end, |next| next.start) }
    }

    pub fn inclusion(&self, pos: Pos) -> &Inclusion {
        &self.inclusions[self.inclusion_id(pos)]
    }

    pub fn text(&self, inclusion: &Inclusion) -> &Text {
        self.files[inclusion.file].text()
    }

    /// Where `loc` entered the file being read: the token itself, or its outermost macro call.
    #[inline]
    pub fn site(&self, loc: Loc) -> Pos {
        if loc.expansion == ExpansionId::NONE { loc.pos } else { self.expansions[loc.expansion].site }
    }

    /// Like [`Self::site`], but a macro's argument stays where it is written.
    pub fn written(&self, loc: Loc) -> Pos {
        let site = self.site(loc);
        let mut outwards = [loc].into_iter().chain(self.backtrace(loc).map(|expansion| expansion.call));
        outwards.find(|loc| (site..self.end_of(site)).contains(&loc.pos)).map_or(site, |loc| loc.pos)
    }

    /// The line note in force where `loc` entered its file.
    pub fn note(&self, loc: Loc) -> &LineNote {
        let pos = self.site(loc);
        let inclusion = self.inclusion(pos);
        inclusion.note(inclusion.offset(pos))
    }

    pub fn owner(&self, loc: Loc) -> Owner {
        self.note(loc).owner
    }

    pub fn presumed(&self, pos: Pos) -> Presumed {
        let inclusion = self.inclusion(pos);
        inclusion.presumed(pos, self.files[inclusion.file].line_starts())
    }

    /// The macro expansions that delivered `loc`, innermost first.
    pub fn backtrace(&self, loc: Loc) -> impl Iterator<Item = &Expansion> {
        let get = |id: ExpansionId| (id != ExpansionId::NONE).then(|| &self.expansions[id]);
        std::iter::successors(get(loc.expansion), move |expansion| get(expansion.call.expansion))
    }
}
