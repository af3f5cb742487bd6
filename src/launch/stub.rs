//! What hdpp adds to nvcc's stubs for the kernels, before the host compiler gets them.
//!
//! The stubs come before templates are instantiated, so a closure's name may not be bound yet. Their calls lose
//! argument-dependent lookup, which would complete its class too soon. And each forced function that is withheld from
//! the device gets a note in the object. If a link then misses the function, the note says why. `hooks` adds what
//! happens around launches.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::Path;

use memchr::memmem;

use super::binding::{self, Symbol};
use super::gate::Verdict;
use super::handover::passes;
use super::verify::names;
use super::{Settings, hooks};
use crate::cuda::runtime::Runtime;
use crate::diag::Failure;
use crate::files::read_text;
use crate::lex;

/// The notes of the passes so far, as they are in the objects. The stubs are edited if it is there.
const NOTES: &str = "withheld";
/// A note is this, the function's name, a line break, the rendered reason and a zero.
const MARK: &str = "hdpp-withheld:";
const RUNTIME: &str = "#include \"crt/host_runtime.h\"\n";
const QUALIFIER: &str = "#define __cudaAddressOf(argument) ::__cudaAddressOf(argument)\n";

/// `notes` are the names of the withheld functions, each with its rendered reason.
pub fn prepare(folder: &Path, notes: &[(String, String)]) -> Result<(), Failure> {
    let text: String = notes.iter().map(|(name, reason)| format!("{MARK}{name}\n{reason}\0")).collect();
    let file = fs::File::options().create(true).append(true).open(folder.join(NOTES));
    file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Failure::io("write in", folder))
}

pub fn is_wanted(folder: &Path) -> bool {
    folder.join(NOTES).exists()
}

/// What the object of a unit needs under `--managed`.
pub struct Managed {
    pub symbols: BTreeMap<u64, Symbol>,
    pub is_clang: bool,
}

/// Edits the stubs that go with this file of the host's code, if a pass has asked for it.
pub fn edit(folder: &Path, source: &Path, settings: &Settings) -> Result<Option<Managed>, Failure> {
    let mut passes = passes(folder)?;
    passes.retain(|pass| pass.is_device && hooks::are_needed(&pass.runtime, settings));
    if !is_wanted(folder) && passes.is_empty() {
        return Ok(None);
    }
    let path = source.with_extension("stub.c");
    let mut text = read_text(&path)?;
    if text.contains(QUALIFIER) {
        return Ok(None);
    }
    let notes =
        if is_wanted(folder) { fs::read(folder.join(NOTES)).map_err(Failure::io("read", folder))? } else { Vec::new() };
    let bytes: String = notes.iter().map(|byte| format!(".byte {byte};")).collect();
    let mut added = format!(r#"{QUALIFIER}__asm__(".pushsection .hdpp.withheld,\"e\"\n{bytes}\n.popsection");"#) + "\n";
    let mut managed = None;
    if !passes.is_empty() {
        let host = fs::read(source).map_err(Failure::io("read", source))?;
        // One call of nvcc may compile several files. Each host source starts with the name of its own.
        let first_line = host.split(|&byte| byte == b'\n').next().unwrap_or_default();
        passes.retain(|pass| first_line.ends_with(&lex::quote(pass.input.as_encoded_bytes())));
        if let Some((first, runtime)) =
            passes.first().zip(passes.iter().map(|pass| pass.runtime.clone()).reduce(Runtime::join))
        {
            let (mut symbols, mut unit) = (BTreeMap::new(), None);
            if runtime.shares {
                let of_inputs = Verdict::of_all(folder)?.unfit.into_iter();
                let unfit = of_inputs.filter(|own| own.0 == first.input).flat_map(|own| own.1).collect();
                symbols = binding::symbols(folder, &first.input)?;
                unit = Some(binding::object::description(&symbols, &unfit, &runtime, settings.device_heap));
            }
            let (definitions, stub) = hooks::added(&text, &host, &runtime, settings, unit).map_err(Failure::Other)?;
            managed = runtime.is_managed.then_some(Managed { symbols, is_clang: first.is_clang });
            (added, text) = (added + &definitions, stub);
            fs::write(source, [hooks::renamings(&runtime).as_bytes(), &host].concat())
                .map_err(Failure::io("write", source))?;
        }
    }
    let text = text.replace(RUNTIME, &format!("{RUNTIME}{added}")).replace("{__device_stub_", "{::__device_stub_");
    fs::write(&path, text).map_err(Failure::io("write", &path))?;
    Ok(managed)
}

/// The reasons, from this build and from the files among its arguments, why the link lacks these symbols.
pub fn reasons(folder: &Path, arguments: &[OsString], symbols: &[String]) -> String {
    let wanted: Vec<_> = symbols.iter().map(|symbol| format!("{MARK}{}\n", names::demangled(symbol))).collect();
    let paths = arguments.iter().map(Into::into).chain([folder.join(NOTES)]).filter(|_| !wanted.is_empty());
    let mut found = std::collections::BTreeSet::new();
    // Most arguments are no files.
    for bytes in paths.filter(|path: &std::path::PathBuf| path.is_file()).filter_map(|path| fs::read(path).ok()) {
        for start in wanted.iter().filter_map(|heading| Some(memmem::find(&bytes, heading.as_bytes())? + heading.len()))
        {
            found.extend(
                bytes[start..]
                    .split(|&byte| byte == 0)
                    .next()
                    .map(|reason| String::from_utf8_lossy(reason).into_owned()),
            );
        }
    }
    found.into_iter().collect()
}
