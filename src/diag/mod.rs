//! Diagnostics as data. Messages start in lower case and have no final period.

mod render;

use std::fmt;
use std::io;
use std::path::Path;

pub use render::{footer, headline, render};
use serde::{Deserialize, Serialize};

use crate::source::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Option<Loc>,
    pub message: String,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn new(severity: Severity, loc: impl Into<Option<Loc>>, message: impl Into<String>) -> Self {
        Self { severity, loc: loc.into(), message: message.into(), notes: Vec::new() }
    }

    pub fn error(loc: impl Into<Option<Loc>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, loc, message)
    }

    pub fn warning(loc: impl Into<Option<Loc>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, loc, message)
    }

    pub fn with_note(mut self, loc: impl Into<Option<Loc>>, message: impl Into<String>) -> Self {
        self.notes.push(Self::new(Severity::Note, loc, message));
        self
    }
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

/// A failure that has no place in the source and ends the command with one line.
#[derive(Debug)]
pub enum Failure {
    Usage(String),
    /// Why there is none.
    NoGpu(String),
    Other(String),
}

impl Failure {
    pub fn status(&self) -> u8 {
        match self {
            Self::Other(_) => 1,
            Self::Usage(_) => 2,
            Self::NoGpu(_) => 3,
        }
    }

    /// For `map_err`: "cannot `action` `path`: why".
    pub fn io(action: &str, path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Other(format!("cannot {action} `{}`: {}", path.as_ref().display(), describe(&error)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Other(message) => f.write_str(message),
            Self::NoGpu(why) => write!(f, "no GPU: {why}"),
        }
    }
}

/// An I/O error in the style of our messages.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    let mut text = text.split(" (os error").next().unwrap_or_default().to_owned();
    text.get_mut(..1).map(str::make_ascii_lowercase);
    text
}
