//! `hdpp annotate`: the attributes that `--infer` would add, written into the project's own files.
//!
//! A round reads every unit, with the text so far as drafts, and takes the marks from its device program. The rounds end
//! when one finds no new mark. There can be several, since a function that is written for the device is compiled for it
//! whether or not a kernel reaches it.
//!
//! Invariant: text is only inserted, and only into the project's files. Annotating the result changes nothing.

mod marks;
mod obstacles;
mod project;
mod relaxed;
mod sides;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

pub use marks::Survey;
use obstacles::Warning;
pub use project::Project;
pub use text::Annotated;

use crate::diag::Failure;
use crate::pp::drafts::Drafts;

/// More rounds than any chain of overrides needs.
const MAX_ROUNDS: usize = 16;

pub struct Annotation {
    pub files: BTreeMap<Arc<Path>, Annotated>,
    /// What attributes cannot mend, with its places in the text as it is.
    pub before: Vec<Warning>,
    /// The same in the annotated text.
    pub after: Vec<Warning>,
}

/// `survey` reads all the units. It gives the preprocessor's errors in place of the annotation, if there are any.
pub fn annotate(
    name: Option<&str>,
    survey: impl Fn(&Drafts) -> Result<Vec<Survey>, Failure>,
) -> Result<Result<Annotation, String>, Failure> {
    let mut annotation = Annotation { files: BTreeMap::new(), before: Vec::new(), after: Vec::new() };
    let mut drafts = Drafts::default();
    for round in 0..MAX_ROUNDS {
        let surveys = survey(&drafts)?;
        let errors = distinct(surveys.iter().flat_map(|survey| &survey.errors));
        if !errors.is_empty() {
            return Ok(Err(errors.concat()));
        }
        annotation.after = distinct(surveys.iter().flat_map(|survey| &survey.obstacles));
        if round == 0 {
            annotation.before.clone_from(&annotation.after);
        }
        let marks = marks::joined(surveys);
        if marks.is_empty() {
            // Some faults of a function that is written for the device are left to nvcc, so only the first round has them.
            let messages: HashSet<_> = annotation.after.iter().map(|own| own.message.clone()).collect();
            annotation.after.extend(annotation.before.iter().filter(|own| !messages.contains(&own.message)).cloned());
            return Ok(Ok(annotation));
        }
        for marks in marks.chunk_by(|one, other| one.slot.point.path == other.slot.point.path) {
            let path = &marks[0].slot.point.path;
            let mut file = annotation.files.remove(path).map_or_else(|| Annotated::read(path), Ok)?;
            file.insert(marks, name)?;
            drafts.set(path, &file.new);
            annotation.files.insert(path.clone(), file);
        }
    }
    Err(Failure::Other(format!("attributes are still missing after {MAX_ROUNDS} rounds, so none is written")))
}

fn distinct<'t, T: Clone + Eq + Hash + 't>(texts: impl Iterator<Item = &'t T>) -> Vec<T> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(*text)).cloned().collect()
}
