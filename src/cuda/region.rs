//! Which declarations a `force_cuda_host_device` region covers.

use hashbrown::HashSet;

use crate::pp::Unit;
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
        owner != Owner::Implementation && self.unit.is_forced(at) && !self.is_in_toolkit(at)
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
