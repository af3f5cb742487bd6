//! Which declarations a `force_cuda_host_device` region covers.

use hashbrown::HashSet;

use super::Target;
use crate::pp::Unit;
use crate::pp::forcing::Pushed;
use crate::source::{Owner, Symbol};

pub struct Regions<'a> {
    unit: &'a Unit,
    /// The names of the CUDA toolkit's headers.
    toolkit: HashSet<Symbol>,
}

impl<'a> Regions<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self { unit, toolkit: toolkit_headers(unit) }
    }

    /// The implementation's headers and the toolkit's behave as if they had been included before any region.
    pub fn cover(&self, at: u32, owner: Owner) -> bool {
        owner != Owner::Implementation
            && (self.unit.is_forced(at) || self.unit.is_in_forced_file(at))
            && !self.is_in_toolkit(at)
    }

    /// The target of a function with the attributes `written`, once those of `#pragma clang attribute` are added.
    pub fn with_pushed(&self, written: Target, at: u32, owner: Owner) -> Target {
        let Pushed { host, device } = self.unit.pushed_at(at);
        if !(host || device)
            || written.contains(Target::GLOBAL)
            || owner == Owner::Implementation
            || self.is_in_toolkit(at)
        {
            return written;
        }
        written
            | if host { Target::HOST } else { Target::empty() }
            | if device { Target::DEVICE } else { Target::empty() }
    }

    /// Whether a function with the attributes `written` and the token `at` after its declarator is forced. One
    /// that pushed attributes make host-device is, so that only what a kernel reaches is lowered.
    pub fn force(&self, written: Target, at: u32, owner: Owner) -> bool {
        let both = Target::HOST | Target::DEVICE;
        self.cover(at, owner) || written != both && self.with_pushed(written, at.saturating_sub(1), owner) == both
    }

    /// `written`, or if nothing is written, a single pushed target.
    pub fn single(&self, written: Target, at: u32, owner: Owner) -> Target {
        Some(self.with_pushed(written, at, owner))
            .filter(|&all| all != Target::HOST | Target::DEVICE)
            .unwrap_or(written)
    }

    /// As the preprocessor has it.
    pub(super) fn owner_of_file(&self, at: u32) -> Owner {
        self.unit.tokens.get(at as usize).map_or(Owner::User, |token| self.unit.sources.owner(token.loc))
    }

    /// Whose code the token is. The toolkit's headers are a third party's, though nvcc gives them with `-I`.
    pub fn owner(&self, at: u32) -> Owner {
        let owner = self.owner_of_file(at);
        if owner == Owner::User && self.is_in_toolkit(at) { Owner::System } else { owner }
    }

    /// Whether the token is the user's or a library's, and so not the implementation's or the toolkit's.
    pub fn is_in_program(&self, at: u32) -> bool {
        self.owner(at) != Owner::Implementation && !self.is_in_toolkit(at)
    }

    /// Whether the file with this name is one of the toolkit's headers.
    pub fn is_toolkits(&self, name: Symbol) -> bool {
        self.toolkit.contains(&name)
    }

    pub fn is_in_toolkit(&self, at: u32) -> bool {
        self.unit
            .tokens
            .get(at as usize)
            .is_some_and(|token| self.toolkit.contains(&self.unit.sources.note(token.loc).name))
    }
}

/// The headers under the folder of `cuda_runtime.h`, unless that is a system folder, which holds others too.
fn toolkit_headers(unit: &Unit) -> HashSet<Symbol> {
    let names = &unit.sources.names;
    let notes = || unit.sources.inclusions.iter().flat_map(|inclusion| &inclusion.notes);
    let prelude =
        notes().find(|note| names.path(note.name).ends_with("cuda_runtime.h")).filter(|note| note.owner == Owner::User);
    let Some(folder) = prelude.and_then(|note| names.path(note.name).parent()) else { return HashSet::new() };
    // Its system headers go by their real paths.
    let folders = [folder.to_owned(), folder.canonicalize().unwrap_or_else(|_| folder.into())];
    notes()
        .map(|note| note.name)
        .filter(|&name| folders.iter().any(|folder| names.path(name).starts_with(folder)))
        .collect()
}
