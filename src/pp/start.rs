//! A run from start to end: predefined macros, the command line, forced includes, then the main file.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use super::drafts::Drafts;
use super::headers::{self, Found, Headers};
use super::include::HeaderName;
use super::{MarkKind, OpenFile, Preprocessor, Unit};
use crate::diag::Failure;
use crate::files::Stamp;
use crate::lex::{Dialect, Flags, Lexer};
use crate::pragma::{Modes, Plugin, Registry, State};
use crate::source::{Loc, Owner, Pos, Sources, sym};
use crate::toolchain::HostCompiler;
use crate::toolchain::gcc::{self, MacroFlag};

pub const BUILT_IN: &str = "<built-in>";
pub const COMMAND_LINE: &str = "<command-line>";
/// Past the end of any main file.
const NEVER: Pos = Pos::MAX;

impl<'a> Preprocessor<'a> {
    pub fn new(
        flags: &'a gcc::Flags,
        host: &'a mut HostCompiler,
        plugins: &[String],
        drafts: &Drafts,
    ) -> Result<Self, Failure> {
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
            openmp: profile.value("_OPENMP").is_some() || flags.expands_simd_pragmas(),
            openacc: profile.value("_OPENACC").is_some(),
        };
        let mut unit = Unit { dialect, revision: drafts.typing.clone(), ..Unit::default() };
        let lexer = Lexer::new(Default::default(), Pos::default(), dialect);
        let mut registry = Registry::with_builtins(modes, &mut unit.sources.names);
        let plugins = plugins.iter().map(|request| Plugin::load(request, &mut registry, &mut unit.sources.names));
        Ok(Self {
            plugins: plugins.collect::<Result<_, _>>()?,
            strict: profile.value("__STRICT_ANSI__").is_some(),
            headers: Headers::new(flags, profile, dialect.trigraphs, !modes.clang, drafts.clone()),
            registry,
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
            answers: Default::default(),
            is_volatile: false,
            stop: NEVER,
            open_calls: 0,
            includers: Vec::new(),
            conditionals: Vec::new(),
            marked_includers: Vec::new(),
            marked_owner: Owner::User,
            operator_depth: 0,
            preprocessed: false,
            errors: 0,
            halted: false,
        })
    }

    /// Loads the main file, or the standard input for `-`, without reading into it.
    pub fn load_main(&mut self, input: &Path) -> Result<(), Failure> {
        let (name, bytes) = match input.to_str() {
            Some("-") => (Path::new("<stdin>"), headers::read_source(io::stdin(), 0)),
            _ if let Some(text) = self.drafts().text(input, Stamp::of_path(input)) => (input, Ok(text.to_vec())),
            _ => (input, headers::read(input)),
        };
        self.headers.set_main(name, bytes.map_err(Failure::io("read", name))?, &mut self.unit.sources);
        Ok(())
    }

    /// Loads the host compiler's `-E` output for `input`. It needs no prelude.
    pub fn load_preprocessed(&mut self, input: &Path, text: Vec<u8>) {
        self.preprocessed = true;
        self.headers.set_main(input, text, &mut self.unit.sources);
    }

    /// Reads all that the compiler and the command line put before the main file.
    pub fn read_prelude(&mut self) {
        self.predefine();
        self.read_forced_includes();
    }

    /// Reads a header as `-include` does.
    pub fn read_forced(&mut self, path: &Path) {
        self.read_forced_as(path, Owner::User);
    }

    pub fn enter_main(&mut self) {
        self.unit.prelude_end = self.unit.sources.end;
        self.file = self.open_file(Sources::MAIN_INCLUSION, None);
        self.mark(MarkKind::Line, Sources::MAIN, sym::EMPTY);
    }

    /// Reads up to the first line from `stop` on that starts outside any macro call, and gives its place.
    /// Nothing after a fatal error.
    pub fn read_until(&mut self, stop: Pos) -> Option<Pos> {
        self.stop = stop;
        self.drain();
        self.stop = NEVER;
        (!self.halted).then(|| self.file.lexer.pos())
    }

    pub fn read_rest(&mut self) {
        self.drain();
    }

    pub fn flags(&self) -> &'a gcc::Flags {
        self.flags
    }

    pub fn drafts(&self) -> &Drafts {
        &self.headers.drafts
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    pub fn pragma_state(&self) -> &State {
        &self.pragmas
    }

    pub fn plugins(&self) -> &[Rc<Plugin>] {
        &self.plugins
    }

    pub fn counter(&self) -> u32 {
        self.counter
    }

    pub fn finish(self) -> Unit {
        Unit { plugins: self.plugins, is_cut_short: self.halted, ..self.unit }
    }

    /// Carries out a `#define` for a plugin whose pragma is at `loc`. False after an error.
    pub(super) fn define_from_text(&mut self, definition: &[u8], loc: Loc) -> bool {
        let file = self.headers.add(Path::new("<plugin>"), definition.into(), Stamp::default(), &mut self.unit.sources);
        let found = Found { file, next_dir: None, owner: self.current_note().owner };
        let Some(file) = self.open(found, Some(self.unit.sources.site(loc))) else { return false };
        let (outer, errors) = (std::mem::replace(&mut self.file, file), self.errors);
        self.file.lexer.seek(0, Flags::empty());
        self.file.lexer.in_directive = true;
        self.define();
        self.file = outer;
        self.errors == errors
    }

    fn predefine(&mut self) {
        self.define_builtins();
        self.read_text(BUILT_IN, self.host.profile.predefined.clone().into_bytes(), Flags::BUILTIN);
        self.read_text(COMMAND_LINE, self.command_line(), Flags::empty());
    }

    /// Gives these macros the definitions that the compiler and the command line have for them now.
    pub fn predefine_again(&mut self, names: &[&str]) {
        if names.is_empty() {
            return;
        }
        let is_wanted = |line: &&[u8]| {
            let name = line.split(|byte| b" (\n".contains(byte)).nth(1);
            names.iter().any(|wanted| Some(wanted.as_bytes()) == name)
        };
        let all = [self.host.profile.predefined.as_bytes(), &self.command_line()].concat();
        let mut text: Vec<u8> = names.iter().flat_map(|name| format!("#undef {name}\n").into_bytes()).collect();
        text.extend(all.split_inclusive(|&byte| byte == b'\n').filter(is_wanted).flatten());
        let waiting = self.open_file(self.file.inclusion, None);
        let waiting = std::mem::replace(&mut self.file, waiting);
        self.read_text(COMMAND_LINE, text, Flags::BUILTIN);
        self.file = waiting;
    }

    /// The directives that its flags stand for.
    fn command_line(&self) -> Vec<u8> {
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
        text
    }

    fn read_text(&mut self, name: &str, text: Vec<u8>, origin: Flags) {
        let file = self.headers.add(Path::new(name), text, Stamp::default(), &mut self.unit.sources);
        if let Some(file) = self.open(Found { file, next_dir: None, owner: Owner::User }, None) {
            self.file = file;
            self.file.lexer.origin = origin;
            self.drain();
        }
    }

    /// Reads `-imacros` files, the compiler's own forced headers and `-include` files, from `<command-line>`.
    fn read_forced_includes(&mut self) {
        let flags = self.flags;
        self.read_text(COMMAND_LINE, Vec::new(), Flags::empty());
        self.unit.sources.inclusions[self.file.inclusion].notes[0].shift = u32::MAX;
        self.mark(MarkKind::Line, self.file.lexer.pos(), sym::EMPTY);
        for path in &flags.macro_files {
            let kept = self.unit.tokens.len() as u32;
            self.read_forced(path);
            self.unit.tokens.truncate(kept as usize);
            self.unit.marks.iter_mut().for_each(|mark| mark.at = mark.at.min(kept));
            self.unit.force_changes.iter_mut().for_each(|change| change.at = change.at.min(kept));
        }
        for path in self.host.profile.preincludes.clone() {
            self.read_forced_as(&path, Owner::Implementation);
        }
        for path in &flags.forced_includes {
            self.read_forced(path);
        }
    }

    fn read_forced_as(&mut self, path: &Path, owner: Owner) {
        let header = HeaderName { name: self.unit.sources.names.intern_path(path), angled: false, loc: Loc::default() };
        if let Some(found) = self.find_or_fail(header, false) {
            self.enter_header(Found { owner: found.owner.max(owner), ..found }, self.file.lexer.pos());
            self.drain();
        }
    }
}
