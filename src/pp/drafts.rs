//! Text that stands in for files as they are saved, such as an editor's buffers.
//!
//! Invariant: no state that a draft of a header has shaped is stored in the cache, and none that the saved header has
//! shaped is restored.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::files::Stamp;

#[derive(Clone, Debug, Default)]
pub struct Drafts {
    /// Each with the stamp of the saved file, by which it is known under any other path.
    texts: Vec<(PathBuf, Option<Stamp>, Arc<[u8]>)>,
    /// Someone is typing. A missing header then ends nothing, and hdpp's own preprocessor reads whatever the flags are.
    pub typing: Option<Revision>,
}

impl Drafts {
    /// A text that equals the saved one is no draft, so the cache still serves for it.
    pub fn set(&mut self, path: &Path, text: &[u8]) {
        self.texts.retain(|draft| draft.0 != path);
        if !std::fs::read(path).is_ok_and(|saved| saved == text) {
            self.texts.push((path.into(), Stamp::of_path(path), text.into()));
        }
    }

    /// `stamp` is that of the file at `path`, if there is one.
    pub fn text(&self, path: &Path, stamp: Option<Stamp>) -> Option<&[u8]> {
        self.texts.iter().find(|draft| draft.0 == path || stamp.is_some() && draft.1 == stamp).map(|draft| &*draft.2)
    }
}

/// Counts the events that make running work stale.
#[derive(Clone, Debug, Default)]
pub struct Revisions(Arc<AtomicU64>);

/// The count at which some work began.
#[derive(Clone, Debug)]
pub struct Revision(Revisions, u64);

/// What stale work unwinds with.
pub struct Stale;

impl Revisions {
    pub fn current(&self) -> Revision {
        Revision(self.clone(), self.0.load(Ordering::SeqCst))
    }

    pub fn advance(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

impl Revision {
    pub fn unwind_if_stale(&self) {
        if self.0.0.load(Ordering::Relaxed) != self.1 {
            resume_unwind(Box::new(Stale));
        }
    }
}
