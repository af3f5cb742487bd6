//! What `hdpp pch show` says of a snapshot. The field names are those of its JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::format::{self, StoredPass};
use crate::diag::Failure;
use crate::pp::{Image, StoredPath};
use crate::source::{Id, Loc};

#[derive(Serialize)]
pub struct Description {
    version: u32,
    passes: Vec<Pass>,
}

#[derive(Serialize)]
struct Pass {
    /// `host` or `device` for CUDA, and otherwise `plain`.
    side: &'static str,
    /// The value of `__CUDA_ARCH__`.
    architecture: Option<u32>,
    headers: Vec<String>,
    compiler: String,
    /// The value of `__cplusplus`.
    standard: Option<String>,
    /// From `-D` and `-U`.
    macros: BTreeMap<String, String>,
    include_path: String,
    forced_includes: Vec<String>,
    plugins: String,
    tokens: usize,
    counter: u32,
    open_regions: Vec<Place>,
    inputs: Vec<Input>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
    column: u32,
}

#[derive(Serialize)]
struct Input {
    path: String,
    size: u64,
    hash: String,
}

impl Description {
    pub fn of(path: &Path) -> Result<Self, Failure> {
        let refuse = |why: String| Failure::Other(format!("cannot read the snapshot `{}`: {why}", path.display()));
        let bytes = format::map(path).map_err(refuse)?;
        let passes = format::read(&bytes).and_then(|passes| passes.iter().map(describe).collect()).map_err(refuse)?;
        Ok(Self { version: format::VERSION, passes })
    }
}

fn describe(pass: &StoredPass) -> Result<Pass, String> {
    let (image, settings) = (pass.checked_image()?, &pass.origin.configuration);
    let setting = |key: &str| settings.get(key).cloned();
    let macros = settings
        .iter()
        .filter_map(|(key, value)| Some((key.strip_prefix("the macro `")?.strip_suffix('`')?.into(), value.clone())));
    let macros: BTreeMap<String, String> = macros.collect();
    let architecture = macros.get("__CUDA_ARCH__").and_then(|value| value.parse().ok());
    let text = |path: &StoredPath| path.path().display().to_string();
    let inputs = image.summary.headers.files.iter().filter_map(|file| {
        Some(Input { path: text(&file.found_at.as_ref()?.0), size: file.size, hash: format!("{:016x}", file.hash) })
    });
    Ok(Pass {
        side: if architecture.is_some() {
            "device"
        } else if macros.contains_key("__CUDACC__") {
            "host"
        } else {
            "plain"
        },
        architecture,
        headers: pass.origin.headers.iter().map(text).collect(),
        compiler: setting("the compiler's macro `__VERSION__`").unwrap_or_default().trim_matches('"').into(),
        standard: setting("the compiler's macro `__cplusplus`"),
        macros,
        include_path: setting("the include path").unwrap_or_default(),
        forced_includes: pass.origin.forced_includes.iter().map(text).collect(),
        plugins: setting("the list of plugins").unwrap_or_default(),
        tokens: image.tokens.len(),
        counter: image.summary.counter,
        open_regions: image.summary.pragmas.force.open.iter().map(|&loc| place(&image, loc)).collect(),
        inputs: inputs.collect(),
    })
}

/// Where `loc` entered its file, from the stored tables alone.
fn place(image: &Image, loc: Loc) -> Place {
    let pos = if loc.expansion.index() == 0 { loc.pos } else { image.expansions[loc.expansion.index()].site };
    let summary = &image.summary;
    let Some(inclusion) = summary.inclusions[1..].iter().rfind(|inclusion| inclusion.start <= pos) else {
        return Place { file: String::new(), line: 0, column: 0 };
    };
    let (earlier, rest) = summary.headers.files.split_at(inclusion.file.index() - 1);
    let first: usize = earlier.iter().map(|file| file.lines as usize).sum();
    let place = inclusion.presumed(pos, &image.line_starts[first..first + rest[0].lines as usize]);
    Place { file: String::from_utf8_lossy(image.spelling(place.name)).into(), line: place.line, column: place.column }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format version {}", self.version)?;
        for pass in &self.passes {
            let architecture = pass.architecture.map_or(String::new(), |number| format!(" for sm_{}", number / 10));
            writeln!(f, "\n{} pass{architecture}: {}", pass.side, pass.headers.join(", "))?;
            let macros = pass
                .macros
                .iter()
                .map(|(name, value)| if value == "-U" { format!("-U{name}") } else { format!("-D{name}={value}") });
            let forced = pass.forced_includes.iter().map(|path| format!("-include {path}"));
            let regions =
                pass.open_regions.iter().map(|place| format!("{}:{}:{}", place.file, place.line, place.column));
            let rows = [
                (
                    "compiler",
                    format!("{}, __cplusplus {}", pass.compiler, pass.standard.as_deref().unwrap_or("undefined")),
                ),
                ("flags", macros.chain(forced).collect::<Vec<_>>().join(" ")),
                ("include path", pass.include_path.clone()),
                ("plugins", pass.plugins.clone()),
                ("tokens", pass.tokens.to_string()),
                ("__COUNTER__", pass.counter.to_string()),
                ("open regions", regions.collect::<Vec<_>>().join(", ")),
                ("inputs", pass.inputs.len().to_string()),
            ];
            for (label, value) in rows {
                writeln!(f, "  {:14}{}", format!("{label}:"), if value.is_empty() { "none" } else { &value })?;
            }
            for input in &pass.inputs {
                writeln!(f, "    {} {:>8} {}", input.hash, input.size, input.path)?;
            }
        }
        Ok(())
    }
}
