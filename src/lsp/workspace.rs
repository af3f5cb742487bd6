//! The open documents, the units that they are read in, and which of those have to be read again.
//!
//! Invariant: there is a unit only while a document is read in it, and its survey is of the present text or is marked stale.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use lsp_types::{Diagnostic, DidChangeTextDocumentParams, DidOpenTextDocumentParams, Uri};
use rayon::ThreadPool;

use super::documents::{Document, Documents, Positions, path_of};
use super::locate::{Locator, Source, is_header, looks_like_cuda};
use super::survey::{Survey, Unit};
use super::{Configuration, diagnostics};
use crate::diag::Failure;
use crate::pp::drafts::Revision;
use crate::request::task::pool_of;

pub struct Workspace {
    configuration: Configuration,
    locator: Locator,
    pool: ThreadPool,
    pub documents: Documents,
    /// One for each document. The one that was touched last is last.
    states: Vec<State>,
    /// By their main files.
    units: BTreeMap<Arc<Path>, Unit>,
}

struct State {
    path: Arc<Path>,
    source: Option<Source>,
    home: Home,
    /// The editor has the diagnostics of the present text.
    is_published: bool,
}

#[derive(Clone, PartialEq)]
enum Home {
    Unknown,
    /// It is no CUDA, and no CUDA unit includes it.
    None,
    Unit(Arc<Path>),
}

/// An open document, with what is known of its unit.
pub struct View<'w> {
    pub path: &'w Arc<Path>,
    pub unit: &'w Unit,
    pub survey: &'w Survey,
}

impl Workspace {
    pub fn new(configuration: Configuration, root: Option<Arc<Path>>) -> Result<Self, Failure> {
        let (documents, states, units) = Default::default();
        Ok(Self { configuration, locator: Locator::new(root), pool: pool_of(2)?, documents, states, units })
    }

    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let Some(path) = path_of(item.uri.as_str()) else { return };
        self.documents.insert(path.clone(), Document { uri: item.uri, version: item.version, text: item.text });
        self.states.retain(|state| state.path != path);
        let source = self.locator.source(&path, &self.configuration);
        self.states.push(State { path: path.clone(), source, home: Home::Unknown, is_published: false });
        self.touch(&path);
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = self.path_of_open(&params.text_document.uri) else { return };
        let document = self.documents.get_mut(&path).expect("it is open");
        let was_cuda = looks_like_cuda(&path, &document.text);
        params.content_changes.into_iter().for_each(|change| document.apply(change));
        document.version = params.text_document.version;
        let mut state =
            self.states.remove(self.states.iter().position(|state| state.path == path).expect("it is open"));
        if state.home == Home::None && !was_cuda && looks_like_cuda(&path, &document.text) {
            state.home = Home::Unknown;
        }
        self.states.push(state);
        self.touch(&path);
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = self.path_of_open(uri) else { return };
        self.documents.remove(&path);
        self.states.retain(|state| state.path != path);
        self.touch(&path);
        self.drop_unused();
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.drop_unused();
    }

    /// The URI decides, since the real path of a file changes if a link does.
    fn path_of_open(&self, uri: &Uri) -> Option<Arc<Path>> {
        self.states.iter().map(|state| &state.path).find(|&path| self.documents[path].uri == *uri).cloned()
    }

    /// The text of the file has changed.
    fn touch(&mut self, path: &Path) {
        self.units.values_mut().for_each(|unit| unit.is_stale |= unit.reads(path));
    }

    fn drop_unused(&mut self) {
        self.units.retain(|main, _| self.states.iter().any(|state| state.home == Home::Unit(main.clone())));
        self.locator.retain(|source| self.states.iter().any(|state| state.source.as_ref() == Some(source)));
    }

    /// Looks for changes to the files that the editor does not hold.
    pub fn poll(&mut self) {
        for state in &mut self.states {
            let source = self.locator.source(&state.path, &self.configuration);
            if source != state.source {
                if let Home::Unit(main) = &state.home {
                    self.units.remove(main);
                }
                (state.source, state.home) = (source, Home::Unknown);
            }
        }
        for state in &mut self.states {
            if matches!(&state.home, Home::Unit(main) if !self.units.contains_key(main)) {
                state.home = Home::Unknown;
            }
        }
        self.units.values_mut().for_each(|unit| unit.is_stale |= unit.survey.is_outdated());
        self.drop_unused();
    }

    /// The document that needs work and was touched last.
    pub fn unfinished(&self) -> Option<Arc<Path>> {
        self.states.iter().rev().find(|state| self.needs_work(state)).map(|state| state.path.clone())
    }

    pub fn is_unfinished(&self, path: &Path) -> bool {
        self.states.iter().any(|state| *state.path == *path && self.needs_work(state))
    }

    fn needs_work(&self, state: &State) -> bool {
        match &state.home {
            Home::Unknown => true,
            Home::None => false,
            Home::Unit(main) => self.units[main].is_stale,
        }
    }

    fn state(&mut self, path: &Path) -> &mut State {
        self.states.iter_mut().find(|state| *state.path == *path).expect("only an open document is worked on")
    }

    /// Takes the next step for an unfinished document.
    pub fn work_on(&mut self, path: &Path, revision: &Revision) {
        let state = self.state(path);
        match (state.home.clone(), state.path.clone(), state.source.clone()) {
            (Home::Unit(main), ..) => {
                let (unit, checker) = (&self.units[&main], &self.configuration.checker);
                let survey = self.pool.install(|| unit.survey(checker, &self.documents, revision));
                self.adopt(&main, survey);
            }
            (_, path, source) => {
                let home = self.find_home(&path, source.as_ref(), revision);
                let state = self.state(&path);
                (state.home, state.is_published) = (home, false);
                self.drop_unused();
            }
        }
    }

    /// The work on the document has panicked. It is tried again when something changes.
    pub fn give_up(&mut self, path: &Path, why: String) {
        match self.state(path).home.clone() {
            Home::Unit(main) => self.adopt(&main, Survey::failed(why)),
            _ => self.state(path).home = Home::None,
        }
    }

    fn find_home(&mut self, path: &Arc<Path>, source: Option<&Source>, revision: &Revision) -> Home {
        let listed = self.locator.is_cuda(path, source);
        if listed != Some(true) && is_header(path) {
            if let Some(main) = self.units.iter().find(|unit| unit.1.survey.reads(path)).map(|unit| unit.0) {
                return Home::Unit(main.clone());
            }
            let open = self.units.keys().filter(|&main| main != path).cloned().collect::<Vec<_>>();
            for main in open.into_iter().chain(self.locator.candidates(path, source)) {
                let unit = self.unit(&main, source);
                if unit.includes(path, &self.documents, revision) {
                    self.units.entry(main.clone()).or_insert(unit).is_stale = true;
                    return Home::Unit(main);
                }
            }
        }
        if !listed.unwrap_or_else(|| looks_like_cuda(path, &self.documents[path].text)) {
            return Home::None;
        }
        if !self.units.contains_key(path) {
            let unit = self.unit(path, source);
            self.units.insert(path.clone(), unit);
        }
        Home::Unit(path.clone())
    }

    fn unit(&mut self, main: &Arc<Path>, source: Option<&Source>) -> Unit {
        Unit::new(main.clone(), self.locator.locate(main, source, &self.configuration))
    }

    /// A header that had no unit but itself moves to one that includes it, and leaves one that no longer does.
    fn adopt(&mut self, main: &Arc<Path>, survey: Survey) {
        let own = Home::Unit(main.clone());
        for state in &mut self.states {
            let is_alone = state.home == Home::None || state.home == Home::Unit(state.path.clone());
            if is_alone && is_header(&state.path) && survey.reads(&state.path) {
                state.home = own.clone();
            }
            if state.home == own {
                state.is_published = false;
                if state.path != *main && survey.is_whole() && !survey.reads(&state.path) {
                    state.home = Home::Unknown;
                }
            }
        }
        let unit = self.units.get_mut(main).expect("a document is read in it");
        (unit.survey, unit.is_stale) = (survey, false);
        self.drop_unused();
    }

    /// The diagnostics that the editor lacks, each with its document's version.
    pub fn take_news(&mut self) -> Vec<(Uri, i32, Vec<Diagnostic>)> {
        let is_ready = |state: &&State| !state.is_published && !self.needs_work(state);
        let ready: Vec<_> = self.states.iter().filter(is_ready).map(|state| state.path.clone()).collect();
        ready.iter().for_each(|path| self.state(path).is_published = true);
        let news = |path: &Arc<Path>| {
            let Document { uri, version, .. } = &self.documents[path];
            let placed = self.view(uri).map(|view| diagnostics::of(self, &view)).unwrap_or_default();
            (uri.clone(), *version, placed.into_iter().map(|(diagnostic, _)| diagnostic).collect())
        };
        ready.iter().map(news).collect()
    }

    pub fn view(&self, uri: &Uri) -> Option<View<'_>> {
        let state = self.states.iter().find(|state| self.documents[&state.path].uri == *uri)?;
        let Home::Unit(main) = &state.home else { return None };
        Some(View { path: &state.path, unit: &self.units[main], survey: &self.units[main].survey })
    }

    /// Whether the file is open, and read in this unit.
    pub fn is_shown_in(&self, path: &Path, unit: &Unit) -> bool {
        self.states.iter().any(|state| *state.path == *path && state.home == Home::Unit(unit.main.clone()))
    }

    pub fn surveys(&self) -> impl Iterator<Item = &Survey> {
        self.units.values().map(|unit| &unit.survey)
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions::new(&self.documents)
    }
}
