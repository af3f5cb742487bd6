//! A diagnostic as plain data, which outlives the sources that it points into.
//!
//! Invariant: two messages about one place have the same identity, however their units spell the file's path.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Serialize, Serializer};

use crate::cuda::Side;
use crate::cuda::check::Rule;
use crate::diag::{self, Diagnostic, Severity};
use crate::files::real_path;
use crate::report::Place;
use crate::report::point::{Point, Points};
use crate::source::{Loc, Sources};

#[derive(Serialize)]
pub struct Message {
    #[serde(serialize_with = "label")]
    pub severity: Severity,
    /// None for the preprocessor's messages, and for failures.
    pub rule: Option<&'static str>,
    #[serde(flatten)]
    pub remark: Remark,
    pub sides: Vec<Side>,
    pub notes: Vec<Remark>,
    pub help: Option<&'static str>,
    /// With excerpts, notes and colours, but without the sides and the help.
    #[serde(skip)]
    pub text: String,
}

/// Words at a place.
#[derive(Serialize)]
pub struct Remark {
    #[serde(flatten)]
    pub site: Option<Site>,
    pub message: String,
}

#[derive(Clone, Serialize)]
pub struct Site {
    #[serde(flatten)]
    pub place: Place,
    /// The file's real path.
    #[serde(skip)]
    pub path: Arc<Path>,
    /// The column in characters, where `place` counts bytes.
    #[serde(skip)]
    pub character: usize,
    #[serde(skip)]
    pub point: Point,
}

fn label<S: Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(severity.label())
}

impl Remark {
    pub fn point(&self) -> Option<&Point> {
        self.site.as_ref().map(|site| &site.point)
    }
}

impl Site {
    pub fn identity(&self) -> (Arc<Path>, u32, u32) {
        (self.path.clone(), self.place.line, self.place.column)
    }
}

impl Message {
    /// An error of no rule and no side, shown with no excerpt.
    pub fn error(site: Option<Site>, message: String) -> Self {
        let severity = Severity::Error;
        let text = diag::headline(site.as_ref().map(|site| site.place.to_string()), severity, &message);
        let remark = Remark { site, message };
        Self { severity, rule: None, remark, sides: Vec::new(), notes: Vec::new(), help: None, text }
    }

    /// Notes are no part of it: one fault may be reached in many ways.
    pub fn identity(&self) -> impl Eq + std::hash::Hash + use<> {
        (self.remark.site.as_ref().map(Site::identity), self.severity.label(), self.remark.message.clone())
    }
}

/// A message as it is shown, with the name of its rule.
pub fn tagged(message: &str, rule: Option<&str>) -> String {
    rule.map_or_else(|| message.to_owned(), |rule| format!("{message} [{rule}]"))
}

/// Makes the messages of one pass.
pub struct Writer<'a> {
    sources: &'a Sources,
    side: Side,
    real_paths: HashMap<String, Arc<Path>>,
    points: Points<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(sources: &'a Sources, side: Side) -> Self {
        Self { sources, side, real_paths: HashMap::new(), points: Points::new(sources) }
    }

    pub fn message(&mut self, diagnostic: &Diagnostic, rule: Option<&'static Rule>) -> Message {
        let (rule, help) = rule.map(|rule| (rule.name, rule.help)).unzip();
        let shown = Diagnostic { message: tagged(&diagnostic.message, rule), ..diagnostic.clone() };
        let help = help.filter(|help| !help.is_empty());
        Message { rule, help, text: diag::render(&[shown], self.sources), ..self.unrendered(diagnostic) }
    }

    /// A message that will only be counted.
    pub fn unrendered(&mut self, diagnostic: &Diagnostic) -> Message {
        Message {
            severity: diagnostic.severity,
            rule: None,
            remark: self.remark(diagnostic),
            sides: vec![self.side],
            notes: diagnostic.notes.iter().map(|note| self.remark(note)).collect(),
            help: None,
            text: String::new(),
        }
    }

    fn remark(&mut self, diagnostic: &Diagnostic) -> Remark {
        Remark { site: diagnostic.loc.map(|loc| self.site(loc)), message: diagnostic.message.clone() }
    }

    pub fn site(&mut self, loc: Loc) -> Site {
        let place = Place::of(self.sources, loc);
        let path = self.real_paths.entry_ref(place.file.as_str()).or_insert_with(|| real_path(place.file.as_ref()));
        let pos = self.sources.written(loc);
        let (inclusion, length) = (self.sources.inclusion(pos), place.column as usize - 1);
        let before = self.sources.text(inclusion).logical().get(inclusion.offset(pos) - length..inclusion.offset(pos));
        let character = before.map_or(length, |before| String::from_utf8_lossy(before).chars().count()) + 1;
        Site { path: path.clone(), place, character, point: self.points.at(pos) }
    }
}
