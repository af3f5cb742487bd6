//! Reading one unit with the editor's text: its messages, and an atlas of each side.
//!
//! Half-typed text is mended. For brackets the preprocessor shows the need, and for statements only a first reading does.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::documents::{Document, Documents};
use super::locate::Located;
use super::mend::Typed;
use crate::cuda::{OnThrow, Side};
use crate::diag::{Failure, Severity};
use crate::files::{Stamp, real_path};
use crate::launch::crash;
use crate::outline;
use crate::pp::drafts::{Drafts, Revision};
use crate::report::atlas::Atlas;
use crate::report::check::{Checker, Found, Message};
use crate::report::pass::Pass;
use crate::report::point::{Point, Points};
use crate::source::Owner;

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
        let is_guess = is_guess || passes.iter().flatten().any(|pass| pass.job.flags.lacks_toolkit());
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
        let mut drafts = drafts_of(documents);
        let strays = self.balance(&mut drafts, documents, revision)?;
        let (mut found, mut atlases) = read(&drafts)?;
        let ended = |(path, document): (&Arc<Path>, &Document)| {
            let starts = Some(not_understood(path, &found, &atlases)).filter(|starts| !starts.is_empty())?;
            Some((
                path.clone(),
                Typed::new(drafts.text(path, None).unwrap_or(document.text.as_bytes())).ended(&starts)?,
            ))
        };
        let ended: Vec<_> = documents.iter().filter_map(ended).collect();
        if !ended.is_empty() {
            ended.iter().for_each(|(path, text)| drafts.set(path, text));
            (found, atlases) = read(&drafts)?;
        }
        atlases.reverse();
        let watched = self.watched(&found, &atlases, documents);
        Ok(Survey { messages: found.messages, atlases, strays, failure: None, drafts, watched })
    }

    /// Mends the documents whose brackets or conditionals lack partners, once the preprocessor has confirmed that.
    fn balance(
        &self,
        drafts: &mut Drafts,
        documents: &Documents,
        revision: &Revision,
    ) -> Result<Vec<(Point, &'static str)>, Failure> {
        let typed = documents
            .iter()
            .filter(|(path, _)| self.reads(path))
            .map(|(path, own)| (path, Typed::new(own.text.as_bytes())));
        let doubtful: Vec<_> =
            typed.map(|(path, typed)| (path, typed.doubtful_lines(), typed)).filter(|own| !own.1.is_empty()).collect();
        if doubtful.is_empty() {
            return Ok(Vec::new());
        }
        let unit = self.passes_with(drafts, revision)?[1].job.read()?.unit;
        let (mut points, is_balanced) = (Points::new(&unit.sources), outline::is_balanced(&unit.tokens));
        let errors = unit.diagnostics.iter().filter(|said| said.severity == Severity::Error);
        let errors: Vec<_> = errors.filter_map(|said| Some(points.of(said.loc?))).collect();
        let mut all = Vec::new();
        for (path, lines, typed) in doubtful {
            let errors: BTreeSet<_> =
                errors.iter().filter(|point| point.path == *path).map(|point| point.line).collect();
            if !is_balanced || lines.iter().any(|line| errors.contains(line)) {
                let (text, strays) = typed.balanced(&errors);
                drafts.set(path, &text);
                all.extend(
                    strays.into_iter().map(|((line, column), why)| (Point { path: path.clone(), line, column }, why)),
                );
            }
        }
        Ok(all)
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

/// Where the statements and the declarations of a file start that are not understood.
fn not_understood(path: &Path, found: &Found, atlases: &[Atlas]) -> BTreeSet<(u32, u32)> {
    // With a header missing, its macros make a sound declaration look unfinished, and what is left would have another target.
    let is_whole = !found.messages.iter().any(is_preprocessors_error);
    let declarations = atlases.iter().filter(|_| is_whole).flat_map(|atlas| &atlas.opaque);
    let starts = found.undecided.iter().filter_map(|message| message.remark.point()).chain(declarations);
    starts.filter(|point| *point.path == *path).map(|point| (point.line, point.column)).collect()
}
