//! Snapshots: the preprocessor's state in a file.
//!
//! Invariant: a stored state is used only if reading the files again would give it, so a snapshot changes
//! the time that a run takes and nothing else. A named snapshot that fails the check is an error; one from
//! the automatic cache is passed over.

mod automatic;
mod check;
mod format;
mod include_path;
mod macros;
mod show;

use std::path::Path;

pub use automatic::read_start;
pub use format::{Origin, Writer, write_one};
pub use show::Description;

use crate::diag::Failure;
use crate::pp::{Preprocessor, StoredPath};

fn warning_flags(preprocessor: &Preprocessor) -> String {
    let flags = preprocessor.flags();
    let given = [
        (flags.no_warnings, "-w"),
        (flags.warnings_are_errors, "-Werror"),
        (flags.no_warning_directives, "-Wno-cpp"),
        (flags.lenient_warning_directives, "-Wno-error=cpp"),
    ];
    given.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>().join(" ")
}

/// The origin of the preprocessor's current state, which stands for `headers`.
pub fn origin(preprocessor: &Preprocessor, headers: Vec<StoredPath>) -> Origin {
    let flags = preprocessor.flags();
    let mattered = flags.no_warnings || flags.no_warning_directives || !preprocessor.unit().diagnostics.is_empty();
    Origin {
        configuration: preprocessor.configuration(),
        warning_flags: mattered.then(|| warning_flags(preprocessor)),
        forced_includes: flags.forced_includes.iter().map(StoredPath::new).collect(),
        headers,
    }
}

/// Reads all that precedes the main file, from a `named` snapshot as far as that goes. Returns the
/// headers that the snapshot stands for.
pub fn read_prelude(preprocessor: &mut Preprocessor, named: Option<&Path>) -> Result<Vec<StoredPath>, Failure> {
    let Some(path) = named else {
        preprocessor.read_prelude();
        return Ok(Vec::new());
    };
    let refuse = |why| refusal(path, why);
    let origin = restore(preprocessor, &format::map(path).map_err(refuse)?, Provenance::Named).map_err(refuse)?;
    for header in &preprocessor.flags().forced_includes[origin.forced_includes.len()..] {
        preprocessor.read_forced(header);
    }
    Ok(origin.headers)
}

/// The headers that the snapshot at `path` stands for.
pub fn headers_of(path: &Path) -> Result<Vec<StoredPath>, Failure> {
    let first = |bytes: &[u8]| Ok(format::read(bytes)?.into_iter().next().ok_or("it is empty")?.origin.headers);
    format::map(path).and_then(|bytes| first(&bytes)).map_err(|why| refusal(path, why))
}

fn refusal(path: &Path, why: String) -> Failure {
    Failure::Other(format!("cannot use the snapshot `{}`: {why}", path.display()))
}

/// Where a snapshot's bytes come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// A file that the user names, which may hold anything.
    Named,
    /// Only these hold the files' times.
    Cache,
    ThisProcess,
}

/// Restores the pass of a snapshot file that fits `preprocessor`, or says why none does.
pub fn restore(preprocessor: &mut Preprocessor, bytes: &[u8], provenance: Provenance) -> Result<Origin, String> {
    let current = origin(preprocessor, Vec::new());
    let compared = format::read(bytes)?
        .into_iter()
        .map(|pass| (check::differences(&pass.origin.configuration, &current.configuration), pass));
    let (differences, pass) = compared
        .min_by_key(|(all, _)| (all.iter().filter(|key| macros::name(key).is_none()).count(), all.len()))
        .ok_or("it is empty")?;
    let stored = &pass.origin.configuration;
    let changed: Vec<&str> = differences.iter().filter_map(|key| macros::name(key)).collect();
    let mut image = if provenance == Provenance::Named { pass.checked_image() } else { pass.image() }?;
    let asked = if changed.is_empty() { Vec::new() } else { macros::asked(&changed, &image, stored) };
    let mut matters = |key: &str| match macros::name(key) {
        Some(name) => asked.contains(&name),
        None if key == include_path::SETTING
            && let Some(old) = stored.get(key) =>
        {
            !include_path::adapt(&mut image, old, &current.configuration[key])
        }
        None => true,
    };
    if let Some(key) = differences.iter().find(|key| matters(key)) {
        let change = check::change(key, stored, &current.configuration);
        return Err(format!("it was made with other flags, plugins or compiler: {change}"));
    }
    let flags = warning_flags(preprocessor);
    if let Some(stored) = pass.origin.warning_flags.as_ref().filter(|&stored| *stored != flags) {
        return Err(format!("its warnings depend on flags, which were `{stored}` and are now `{flags}`"));
    }
    let mut given = current.forced_includes.iter();
    if let Some(header) = pass.origin.forced_includes.iter().find(|&header| given.next() != Some(header)) {
        return Err(format!("it was made with `-include {}`", header.path().display()));
    }
    check::inputs(&mut image, preprocessor, provenance == Provenance::Cache)?;
    preprocessor.restore(image).map_err(|failure| failure.to_string())?;
    preprocessor.predefine_again(&changed);
    Ok(pass.origin)
}
