//! Reading one unit with the editor's text: its messages, and an atlas of each side.
//!
//! If the first reading stumbles in an open document, that text is mended and the unit is read once more.

use std::path::Path;
use std::sync::Arc;

use super::documents::Documents;
use super::locate::Located;
use super::mend::{self, Trouble};
use crate::cuda::check::SYNTAX;
use crate::cuda::{OnThrow, Side};
use crate::diag::{Failure, Severity};
use crate::files::{Stamp, real_path};
use crate::launch::crash;
use crate::pp::drafts::{Drafts, Revision};
use crate::report::atlas::Atlas;
use crate::report::check::{Checker, Found, Message};
use crate::report::pass::Pass;
use crate::report::point::Point;
use crate::source::Owner;
use crate::toolchain::EMBEDDED_FOLDER;

pub struct Unit {
    pub main: Arc<Path>,
    /// The host's and the device's, or why the flags give none.
    passes: Result<Vec<Pass>, String>,
    on_throw: OnThrow,
    /// The build may have flags or a toolkit that hdpp does not know of.
    pub is_guess: bool,
    /// Why the database is of no use, if it is not.
    pub fault: Option<String>,
    pub survey: Survey,
    pub is_stale: bool,
}

#[derive(Default)]
pub struct Survey {
    pub messages: Vec<Message>,
    /// The device's, then the host's.
    pub atlases: Vec<Atlas>,
    /// What had no partner before the text was mended, with words for that.
    pub strays: Vec<(Point, &'static str)>,
    /// Why there is nothing else to show.
    pub failure: Option<String>,
    /// The text that was read.
    drafts: Drafts,
    /// The user's files that are not open, and the folders in which a missing header may appear.
    watched: Vec<(Arc<Path>, Option<Stamp>)>,
}

impl Survey {
    pub fn failed(why: String) -> Self {
        Self { failure: Some(why), ..Self::default() }
    }

    /// Whether both sides were read to their ends.
    pub fn is_whole(&self) -> bool {
        self.atlases.len() == 2
    }

    pub fn reads(&self, path: &Path) -> bool {
        self.atlases.iter().any(|atlas| atlas.files.contains_key(path))
    }

    pub fn is_outdated(&self) -> bool {
        self.watched.iter().any(|(path, stamp)| Stamp::of_path(path) != *stamp)
    }
}

impl Unit {
    pub fn new(main: Arc<Path>, Located { task, is_guess, fault }: Located) -> Self {
        let passes = task.passes(&[Side::Host, Side::Device]).map_err(|failure| failure.to_string());
        let has_own_prelude =
            |pass: &Pass| pass.job.flags.after_dirs.iter().any(|dir| dir == Path::new(EMBEDDED_FOLDER));
        let is_guess = is_guess || passes.iter().flatten().any(has_own_prelude);
        let on_throw = task.options.settings.on_throw;
        Self { main, passes, on_throw, is_guess, fault, survey: Survey::default(), is_stale: true }
    }

    /// Whether a change to the file may change the survey.
    pub fn reads(&self, path: &Path) -> bool {
        !self.survey.is_whole() || self.survey.reads(path)
    }

    /// Only the preprocessor runs to find that out.
    pub fn includes(&self, header: &Path, documents: &Documents, revision: &Revision) -> bool {
        let includes = |pass: &Pass| {
            pass.job.read().is_ok_and(|read| {
                let mut paths = read.unit.sources.files.iter().map(|file| read.unit.sources.names.path(file.path));
                paths.any(|path| *real_path(path) == *header)
            })
        };
        self.passes_with(&drafts_of(documents), revision).is_ok_and(|passes| passes.iter().any(includes))
    }

    /// The passes over the text of the last survey.
    pub fn passes(&self, revision: &Revision) -> Result<Vec<Pass>, Failure> {
        self.passes_with(&self.survey.drafts, revision)
    }

    fn passes_with(&self, drafts: &Drafts, revision: &Revision) -> Result<Vec<Pass>, Failure> {
        let mut passes = self.passes.clone().map_err(Failure::Other)?;
        for pass in &mut passes {
            pass.job.reading.drafts = drafts.clone();
            pass.job.reading.drafts.typing = Some(revision.clone());
        }
        Ok(passes)
    }

    pub fn survey(&self, checker: &Checker, documents: &Documents, revision: &Revision) -> Survey {
        documents.get(&self.main).iter().for_each(|document| crash::fault(document.text.trim_end()));
        self.try_survey(checker, documents, revision).unwrap_or_else(|failure| Survey::failed(failure.to_string()))
    }

    fn try_survey(&self, checker: &Checker, documents: &Documents, revision: &Revision) -> Result<Survey, Failure> {
        let read = |drafts: &Drafts| {
            let atlas = |analysis: &crate::cuda::Analysis| analysis.atlas(|path| documents.contains_key(path));
            checker.file(&self.passes_with(drafts, revision)?, self.on_throw, atlas)
        };
        let (mut drafts, mut strays) = (drafts_of(documents), Vec::new());
        let (mut found, mut atlases) = read(&drafts)?;
        let mut is_mended = false;
        for (path, document) in
            documents.iter().filter(|(path, _)| atlases.iter().any(|atlas| atlas.files.contains_key(*path)))
        {
            if let Some(mended) = mend::mend(&document.text, &trouble(path, &found, &atlases)) {
                drafts.set(path, &mended.text);
                let stray = |((line, column), why)| (Point { path: path.clone(), line, column }, why);
                strays.extend(mended.strays.into_iter().map(stray));
                is_mended = true;
            }
        }
        if is_mended {
            (found, atlases) = read(&drafts)?;
        }
        atlases.reverse();
        let watched = self.watched(&found, &atlases, documents);
        Ok(Survey { messages: found.messages, atlases, strays, failure: None, drafts, watched })
    }

    fn watched(&self, found: &Found, atlases: &[Atlas], documents: &Documents) -> Vec<(Arc<Path>, Option<Stamp>)> {
        let files = atlases.iter().flat_map(|atlas| &atlas.files).filter(|(_, file)| file.owner == Owner::User);
        let mut paths: Vec<Arc<Path>> = files.map(|(path, _)| path.clone()).chain([self.main.clone()]).collect();
        if found.messages.iter().any(is_preprocessors_error) {
            let searched = self.passes.iter().flatten().flat_map(|pass| &pass.job.flags.include_dirs).map(|dir| &**dir);
            let folders: Vec<_> =
                paths.iter().filter_map(|path| path.parent()).chain(searched).map(Arc::from).collect();
            paths.extend(folders);
        }
        paths.retain(|path| !documents.contains_key(path));
        paths.sort();
        paths.dedup();
        paths.into_iter().map(|path| (path.clone(), Stamp::of_path(&path))).collect()
    }
}

fn drafts_of(documents: &Documents) -> Drafts {
    let mut drafts = Drafts::default();
    documents.iter().for_each(|(path, document)| drafts.set(path, document.text.as_bytes()));
    drafts
}

pub fn is_preprocessors_error(message: &Message) -> bool {
    message.rule.is_none() && message.severity == Severity::Error
}

fn trouble(path: &Path, found: &Found, atlases: &[Atlas]) -> Trouble {
    let has_errors = found.messages.iter().any(is_preprocessors_error);
    let undecided = found.undecided.iter().filter_map(|message| message.remark.point());
    let starts = undecided.chain(atlases.iter().flat_map(|atlas| &atlas.opaque)).filter(|point| *point.path == *path);
    let errors = found.messages.iter().filter(|own| is_preprocessors_error(own)).filter_map(|own| own.remark.point());
    Trouble {
        errors: errors.filter(|point| *point.path == *path).map(|point| point.line).collect(),
        may_be_unbalanced: has_errors || found.messages.iter().any(|message| message.rule == Some(SYNTAX.name)),
        // With a header missing, its macros make sound code look unfinished.
        starts: starts.filter(|_| !has_errors).map(|point| (point.line, point.column)).collect(),
    }
}
