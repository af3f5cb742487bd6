//! hdpp's own options: those of this command line, and those that a build gives its launcher.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use clap::Parser;

use super::setup::{self, Prelude};
use crate::cuda::Language;
use crate::diag::Failure;
use crate::launch::Settings;

#[derive(Clone, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub language: Language,
    /// Read no CUDA prelude; also spelled -nocudainc
    #[arg(long, global = true)]
    pub nocudainc: bool,
    /// The words that they are parsed from.
    #[arg(skip)]
    pub words: Vec<OsString>,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct Launcher {
    #[command(flatten)]
    options: Options,
}

impl Options {
    pub fn setup(&self) -> setup::Options {
        let prelude = if self.nocudainc { Prelude::None } else { Prelude::Toolkit };
        setup::Options { reading: self.settings.reading.clone(), prelude }
    }

    /// These options, after the `launcher`'s. That runs in `directory`.
    pub fn after(&self, launcher: &[OsString], directory: &Path) -> Result<Self, Failure> {
        let mut words = Vec::new();
        for word in launcher {
            match word.as_bytes().strip_prefix(b"@") {
                Some(path) => words.extend(words_in(&directory.join(OsStr::from_bytes(path)))?),
                None => words.push(with_two_dashes(word)),
            }
        }
        let parsed = Launcher::try_parse_from(words.iter().chain(&self.words)).map_err(|error| {
            let said = error.to_string();
            let why = said.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Failure::Other(format!("cannot use the options that the build gives hdpp: {why}"))
        })?;
        Ok(parsed.options)
    }
}

/// The lines of an `@FILE`. Each is one word, so it may hold what a build tool cannot pass on.
pub fn words_in(path: &Path) -> Result<Vec<OsString>, Failure> {
    let text = std::fs::read_to_string(path).map_err(Failure::io("read", path))?;
    Ok(text.lines().filter(|line| !line.is_empty()).map(|line| with_two_dashes(line.as_ref())).collect())
}

/// Some options are also spelled as clang spells them, with one dash.
pub fn with_two_dashes(word: &OsStr) -> OsString {
    let is_clangs = word.as_bytes().starts_with(b"-f") || word == "-nocudainc" || word == "-include-pch";
    [if is_clangs { "-" } else { "" }.as_ref(), word].into_iter().collect()
}
