//! What a unit needs of the device's runtime, and of the host around its launches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What hdpp can do about the host's code of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostCode {
    /// It adds to nvcc's stubs, and so acts around each launch.
    #[default]
    Edited,
    /// nvcc makes none, as under `-ptx`. So the device's variables are the only ones.
    Absent,
    /// It is compiled where hdpp has no say.
    Untouched,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Runtime {
    /// A kernel may recurse; may call through a pointer; may allocate.
    pub recurses: bool,
    pub calls_indirectly: bool,
    pub allocates: bool,
    /// A kernel may run the code of other units.
    pub imports: bool,
    /// The variables that are one object on both sides, by their unqualified names. A local static goes by a number.
    pub mirrors: BTreeMap<String, Mirror>,
    /// Device code reads `errno`, so the C library has to set it.
    pub has_errno: bool,
    /// It needs the size or the alignment of a heap block.
    pub tracks_blocks: bool,
    pub destroys_thread_locals: bool,
    pub loops_have_frames: bool,
    /// It draws from the sequence of `rand`, or seeds that.
    pub draws: bool,
    pub is_managed: bool,
    /// Under `--managed`: it has device code, which is bound to the host's addresses.
    pub shares: bool,
    pub is_relocatable: bool,
    /// The names of the functions that are kept for the host's objects, each with whether a call in the unit may mean it.
    pub offers: BTreeMap<String, bool>,
}

/// What holds for any of the variables of one name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mirror {
    pub name: String,
    /// It has become a `__device__` variable, with its own initializer.
    pub is_plain: bool,
    pub is_written: bool,
    pub has_pointers: bool,
    /// It is a pointer to constant characters, or an array of those.
    pub is_text: bool,
    /// The variable's size, and the start and end of a container in it that allocates on the host.
    pub containers: Vec<(u64, u64, u64)>,
}

impl Runtime {
    pub fn acts_at_launch(&self) -> bool {
        self.recurses
            || self.calls_indirectly
            || self.allocates
            || self.imports
            || self.draws
            || self.is_managed
            || !self.mirrors.is_empty()
    }

    pub fn add_mirror(&mut self, key: String, mirror: Mirror) {
        let known = self.mirrors.entry(key).or_insert_with(|| mirror.clone());
        known.is_plain |= mirror.is_plain;
        known.is_written |= mirror.is_written;
        known.has_pointers |= mirror.has_pointers;
        known.is_text &= mirror.is_text;
        known.containers.extend(mirror.containers);
        known.containers.sort();
        known.containers.dedup();
    }

    /// Adds what another pass needs at a launch.
    pub fn join(mut self, other: Self) -> Self {
        self.recurses |= other.recurses;
        self.calls_indirectly |= other.calls_indirectly;
        self.allocates |= other.allocates;
        self.imports |= other.imports;
        self.draws |= other.draws;
        self.shares |= other.shares;
        self.tracks_blocks |= other.tracks_blocks;
        other.mirrors.into_iter().for_each(|(key, mirror)| self.add_mirror(key, mirror));
        self
    }
}
