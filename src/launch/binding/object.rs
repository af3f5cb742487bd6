//! The host's part: a unit's stub describes its symbols, and its object gains their addresses and the runtime.
//!
//! A static function can be named only in its own assembly. So the host compiler stops at that, and the addresses go at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::{Sort, Symbol, names, operand, thunks};
use crate::cuda::runtime::Runtime;
use crate::diag::Failure;
use crate::files::read_text;
use crate::launch::{Outcome, exit_status};
use crate::toolchain::embedded_headers;

const RUNTIME: &str = "host_managed.cpp";

/// What the stub defines, and the statement that hands it to the runtime. `unfit` is what verification has found.
pub fn description(
    symbols: &BTreeMap<u64, Symbol>,
    unfit: &BTreeSet<String>,
    runtime: &Runtime,
    heap: Option<u64>,
) -> (String, String) {
    let (mut text, mut rows) = (
        "namespace __hdpp { namespace sharing { static char __hdpp_root, __hdpp_context; } }\n".to_owned(),
        String::new(),
    );
    for (key, Symbol { name, sort }) in symbols {
        let substitute = match sort {
            Sort::Function => {
                _ = writeln!(
                    text,
                    "static void __hdpp_lacks{key}() {{ ::__hdpp::units::__hdpp_managed_lacks(\"{}\"); }}",
                    names::original(name)
                );
                format!("(const void *)__hdpp_lacks{key}")
            }
            Sort::Type => format!("\"{}\"", &name["_ZTI".len()..]),
            Sort::Constant => "nullptr".into(),
        };
        let is_unfit = unfit.contains(&names::in_any_file(&thunks::target(name).unwrap_or(name.clone())));
        _ = writeln!(rows, "{{{key}ul, {substitute}, {is_unfit}}},");
    }
    _ = write!(
        text,
        "static const ::__hdpp::units::Symbol __hdpp_symbols[] = {{{rows}{{}}}};\n\
         extern \"C\" {{ extern __attribute__((visibility(\"hidden\"))) void *__hdpp_twins[]; __attribute__((weak, visibility(\"hidden\"))) char __hdpp_link; }}\n\
         static ::__hdpp::units::Unit __hdpp_unit = {{&::__hdpp::sharing::__hdpp_root, &::__hdpp::sharing::__hdpp_context, \
         __hdpp_symbols, __hdpp_twins, {}, {}, {}ul, {}, nullptr, 0}};\n",
        symbols.len(),
        if runtime.is_relocatable { "&__hdpp_link" } else { "nullptr" },
        heap.unwrap_or(0),
        runtime.tracks_blocks
    );
    (text, "::__hdpp::launches::add_unit(__hdpp_unit);\n".into())
}

/// A weak reference is null if no file defines the symbol.
fn addresses(symbols: &BTreeMap<u64, Symbol>, assembly: &str) -> String {
    let mut text = "\n\t.section .data.hdpp,\"aw\"\n\t.balign 8\n__hdpp_twins:\n".to_owned();
    let twins = names::twins(&symbols.values().map(|own| &*own.name).collect::<Vec<_>>(), assembly);
    for (number, twin) in twins.into_iter().enumerate() {
        _ = match twin {
            Some(name) => writeln!(text, "\t.weakref __hdpp_twin{number}, {name}\n\t.quad __hdpp_twin{number}"),
            None => writeln!(text, "\t.quad 0"),
        };
    }
    text
}

/// Does what the host compiler would with these arguments. `is_gcc` says that it may merge functions, which would then
/// have one address.
pub fn compile(
    compiler: &Path,
    folder: &Path,
    arguments: &[OsString],
    symbols: &BTreeMap<u64, Symbol>,
    is_gcc: bool,
) -> Result<Outcome, Failure> {
    if arguments.iter().all(|own| own != "-c") {
        return Err(Failure::Usage("`--managed` needs nvcc to make an object or a program".into()));
    }
    let (work, output) =
        (tempfile::tempdir_in(folder).map_err(Failure::io("write in", folder))?, operand(arguments, "-o")?);
    let [assembly, unit, runtime] = ["unit.s", "unit.o", "runtime.o"].map(|name| work.path().join(name));
    for (name, text) in embedded_headers() {
        fs::write(work.path().join(name), text).map_err(Failure::io("write in", folder))?;
    }
    let starts = |word: &OsString, prefixes: &[&str]| {
        prefixes.iter().any(|own| word.as_encoded_bytes().starts_with(own.as_bytes()))
    };
    let with = |prefixes: &[&str]| {
        let mut command = Command::new(compiler);
        let is_general =
            |own| starts(own, &["-m", "-B", "--sysroot=", "--target=", "--gcc-toolchain="]) && *own != "-mllvm";
        command.args(arguments.iter().filter(|own| is_general(own) || starts(own, prefixes)));
        command
    };
    let mut beside = with(&["-I", "-stdlib="]);
    beside
        .args(["-std=c++17", "-O2", "-fPIC", "-w", "-fno-builtin-malloc", "-fno-strict-aliasing", "-c"])
        .arg(work.path().join(RUNTIME));
    let mut beside = beside.arg("-o").arg(&runtime).spawn().map_err(Failure::io("run", compiler))?;

    let run = |command: &mut Command| command.status().map_err(Failure::io("run", compiler));
    let stopped = arguments.iter().map(|own| {
        if own == "-c" {
            "-S".as_ref()
        } else if own == output {
            assembly.as_os_str()
        } else {
            own
        }
    });
    let first = run(Command::new(compiler).args(stopped).arg("-fno-lto").args(is_gcc.then_some("-fno-ipa-icf")));
    let statuses = [beside.wait().map_err(Failure::io("run", compiler))?, first?];
    let mut status = statuses.into_iter().find(|own| !own.success()).unwrap_or(ExitStatus::default());
    if status.success() {
        let addresses = addresses(symbols, &read_text(&assembly)?);
        let file = fs::File::options().append(true).open(&assembly);
        file.and_then(|mut file| std::io::Write::write_all(&mut file, addresses.as_bytes()))
            .map_err(Failure::io("write", &assembly))?;
        status = run(with(&["-Wa,"]).arg("-c").arg(&assembly).arg("-o").arg(&unit))?;
    }
    if status.success() {
        status = run(with(&[]).args(["-r", "-nostdlib"]).args([&unit, &runtime]).arg("-o").arg(output))?;
    }
    Ok(Outcome { messages: Vec::new(), status: exit_status(status) })
}
