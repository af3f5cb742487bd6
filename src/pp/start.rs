//! A run from start to end: predefined macros, the command line, forced includes, then the main file.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::headers::{self, Found, Headers};
use super::include::HeaderName;
use super::{MarkKind, OpenFile, Preprocessor, Unit};
use crate::diag::Failure;
use crate::files::Stamp;
use crate::lex::{Dialect, Flags, Lexer};
use crate::pragma::{Modes, Registry};
use crate::source::{FileId, Loc, Owner, Pos, sym};
use crate::toolchain::HostCompiler;
use crate::toolchain::gcc::{self, MacroFlag};

pub const BUILT_IN: &str = "<built-in>";
pub const COMMAND_LINE: &str = "<command-line>";

impl<'a> Preprocessor<'a> {
    pub fn new(flags: &'a gcc::Flags, host: &'a mut HostCompiler) -> Self {
        let profile = &host.profile;
        let cxx = profile.version("__cplusplus");
        let dialect = Dialect {
            cxx: cxx > 0,
            trigraphs: profile.has("trigraphs"),
            raw_strings: profile.has("raw"),
            unicode_literals: profile.has("unicode"),
            literal_suffixes: cxx >= 201103,
            digit_separators: cxx >= 201402 || profile.version("__STDC_VERSION__") > 201710,
            spaceship: cxx > 201703,
        };
        let modes = Modes {
            cuda: flags.is_cuda_pass(),
            clang: profile.value("__clang__").is_some(),
            openmp: profile.value("_OPENMP").is_some(),
            openacc: profile.value("_OPENACC").is_some(),
        };
        let mut unit = Unit { dialect, ..Unit::default() };
        let lexer = Lexer::new(Default::default(), Pos::default(), dialect);
        Self {
            strict: profile.value("__STRICT_ANSI__").is_some(),
            headers: Headers::new(flags, &profile.search_path, dialect.trigraphs, !modes.clang),
            registry: Registry::with_builtins(modes, &mut unit.sources.names),
            file: OpenFile {
                lexer,
                inclusion: Default::default(),
                next_dir: None,
                outer_conditionals: 0,
                first_token: 0,
            },
            flags,
            host,
            unit,
            modes,
            macros: Default::default(),
            expander: Default::default(),
            pragmas: Default::default(),
            poisoned: Default::default(),
            counter: 0,
            base_file: sym::EMPTY,
            includers: Vec::new(),
            conditionals: Vec::new(),
            marked_includers: Vec::new(),
            marked_owner: Owner::User,
            operator_depth: 0,
            preprocessed: false,
            errors: 0,
            halted: false,
        }
    }

    /// Preprocesses `input`, or the standard input for `-`.
    pub fn run(&mut self, input: &Path) -> Result<(), Failure> {
        let sources = &mut self.unit.sources;
        let main = if input == Path::new("-") {
            let bytes = headers::read_source(io::stdin(), 0).map_err(Failure::io("read", "<stdin>"))?;
            self.headers.add(Path::new("<stdin>"), bytes, Stamp::default(), sources)
        } else {
            self.headers.load(input, false, sources).map_err(Failure::io("read", input))?
        };
        self.base_file = sources.files[main].path;
        self.predefine();
        self.read_forced_includes();
        self.read_main(main);
        Ok(())
    }

    /// Reads the host compiler's `-E` output for `input`.
    pub fn run_preprocessed(&mut self, input: &Path, text: Vec<u8>) {
        self.preprocessed = true;
        let main = self.headers.add(input, text, Stamp::default(), &mut self.unit.sources);
        self.read_main(main);
    }

    pub fn finish(self) -> Unit {
        self.unit
    }

    fn predefine(&mut self) {
        self.define_builtins();
        self.read_text(BUILT_IN, self.host.profile.predefined.clone().into_bytes(), Flags::BUILTIN);
        let mut text = self.host.profile.driver_defined.clone().into_bytes();
        for flag in &self.flags.macros {
            let (MacroFlag::Define(operand) | MacroFlag::Undefine(operand)) = flag;
            let line = operand.as_bytes().split(|&byte| byte == b'\n').next().unwrap_or_default();
            let mut parts = line.splitn(2, |&byte| byte == b'=');
            let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
            // The comment keeps a final backslash from splicing the next line.
            let end: &[u8] = if value.ends_with(b"\\") { b"/**/\n" } else { b"\n" };
            text.extend(match flag {
                MacroFlag::Define(_) => [b"#define ", name, b" ", value, end].concat(),
                MacroFlag::Undefine(_) => [b"#undef ", name, b"\n"].concat(),
            });
        }
        self.read_text(COMMAND_LINE, text, Flags::empty());
    }

    fn read_text(&mut self, name: &str, text: Vec<u8>, origin: Flags) {
        let file = self.headers.add(Path::new(name), text, Stamp::default(), &mut self.unit.sources);
        self.start_file(file);
        self.file.lexer.origin = origin;
        self.drain();
    }

    fn start_file(&mut self, file: FileId) -> Pos {
        if let Some(file) = self.open(Found { file, next_dir: None, owner: Owner::User }, None) {
            self.file = file;
        }
        self.unit.sources.inclusions[self.file.inclusion].start
    }

    /// Reads `-imacros` files, the compiler's own forced headers and `-include` files, from `<command-line>`.
    fn read_forced_includes(&mut self) {
        let flags = self.flags;
        self.read_text(COMMAND_LINE, Vec::new(), Flags::empty());
        self.unit.sources.inclusions[self.file.inclusion].notes[0].shift = u32::MAX;
        self.mark(MarkKind::Line, self.file.lexer.pos(), sym::EMPTY);
        for path in &flags.macro_files {
            let kept = self.unit.tokens.len() as u32;
            self.read_forced(path, Owner::User);
            self.unit.tokens.truncate(kept as usize);
            self.unit.marks.iter_mut().for_each(|mark| mark.at = mark.at.min(kept));
            self.unit.force_changes.iter_mut().for_each(|change| change.at = change.at.min(kept));
        }
        for path in self.host.profile.preincludes.clone() {
            self.read_forced(&path, Owner::Implementation);
        }
        for path in &flags.forced_includes {
            self.read_forced(path, Owner::User);
        }
    }

    fn read_forced(&mut self, path: &Path, owner: Owner) {
        let header = HeaderName { name: self.unit.sources.names.intern_path(path), angled: false, loc: Loc::default() };
        if let Some(found) = self.find_or_fail(header, false) {
            self.enter_header(Found { owner: found.owner.max(owner), ..found }, self.file.lexer.pos());
            self.drain();
        }
    }

    fn read_main(&mut self, main: FileId) {
        self.unit.main = self.start_file(main);
        self.mark(MarkKind::Line, self.unit.main, sym::EMPTY);
        self.drain();
    }
}
