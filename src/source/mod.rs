//! Source text and places in it.
//!
//! Each inclusion of a file takes the next range of one 32-bit address space, so a [`Pos`] tells the
//! file, the offset and the include chain. A [`Loc`] adds the macro expansion that delivered a token.
//! Lines, columns and backtraces are worked out only when something is printed.

mod id;
mod symbol;
mod text;

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
pub(crate) use id::define_id;
pub use id::{Id, Table};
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
    #[inline]
    pub fn plus(self, offset: usize) -> Self {
        Self(self.0 + offset as u32)
    }
}

impl ExpansionId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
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
    pub text: Rc<Text>,
}

/// Whose code a stretch of text is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone, Copy, Debug)]
pub struct LineNote {
    pub offset: u32,
    pub name: Symbol,
    /// Presumed minus physical line, wrapping.
    pub shift: u32,
    pub owner: Owner,
}

#[derive(Clone, Debug)]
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
    end: Pos,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            names: Interner::default(),
            files: Table::default(),
            inclusions: Table::default(),
            expansions: vec![Expansion::default()].into(),
            end: Pos::default(),
        }
    }
}

impl Sources {
    /// The most text that a unit may read, counting each inclusion.
    pub const MAX_SIZE: usize = 2 << 30;

    /// Gives `file` its next range of positions, unless that would pass [`Self::MAX_SIZE`].
    pub fn include(&mut self, file: FileId, included_at: Option<Pos>, owner: Owner) -> Option<InclusionId> {
        let (start, size) = (self.end, self.files[file].text.logical().len() + 1);
        if start.index() + size > Self::MAX_SIZE {
            return None;
        }
        self.end = start.plus(size);
        let notes = vec![LineNote { offset: 0, name: self.files[file].path, shift: 0, owner }];
        Some(self.inclusions.push(Inclusion { file, start, included_at, notes }))
    }

    pub fn inclusion_id(&self, pos: Pos) -> InclusionId {
        InclusionId::from_index(self.inclusions.partition_point(|inclusion| inclusion.start <= pos) - 1)
    }

    pub fn inclusion(&self, pos: Pos) -> &Inclusion {
        &self.inclusions[self.inclusion_id(pos)]
    }

    pub fn text(&self, inclusion: &Inclusion) -> &Text {
        &self.files[inclusion.file].text
    }

    /// Where `loc` entered the file being read: the token itself, or its outermost macro call.
    #[inline]
    pub fn site(&self, loc: Loc) -> Pos {
        if loc.expansion == ExpansionId::NONE { loc.pos } else { self.expansions[loc.expansion].site }
    }

    pub fn owner(&self, loc: Loc) -> Owner {
        let pos = self.site(loc);
        let inclusion = self.inclusion(pos);
        inclusion.note(inclusion.offset(pos)).owner
    }

    pub fn presumed(&self, pos: Pos) -> Presumed {
        let inclusion = self.inclusion(pos);
        let offset = inclusion.offset(pos);
        let starts = self.text(inclusion).line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let note = inclusion.note(offset);
        let column = offset as u32 - starts[line - 1] + 1;
        Presumed { name: note.name, line: (line as u32).wrapping_add(note.shift), column, owner: note.owner }
    }

    /// The macro expansions that delivered `loc`, innermost first.
    pub fn backtrace(&self, loc: Loc) -> impl Iterator<Item = &Expansion> {
        let get = |id: ExpansionId| (id != ExpansionId::NONE).then(|| &self.expansions[id]);
        std::iter::successors(get(loc.expansion), move |expansion| get(expansion.call.expansion))
    }
}
