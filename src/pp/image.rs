//! The preprocessor's state as plain data, and back.
//!
//! Invariant: an image is taken only between tokens of the outermost file, with no macro being replaced.
//! The main file's text is not part of it, and neither is any other file's: whoever restores an image first
//! checks that the files are unchanged. Symbols are interned afresh, so their numbers may differ by release.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::conditional::Conditional;
use super::headers::HeadersImage;
use super::macros::{Macro, MacroId};
use super::{ForceChange, Include, Mark, Preprocessor, Span};
use crate::diag::{Diagnostic, Failure};
use crate::lex::{Flags, Kind, Token};
use crate::pragma::State;
use crate::source::{Expansion, Id, Inclusion, InclusionId, Pos, Sources, Symbol};
use crate::toolchain::gcc::MacroFlag;

/// All that decides the tokens, besides the files: each setting's value by its description.
pub type Configuration = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Bound {
    pub name: Symbol,
    pub definition: MacroId,
}

/// The small and irregular part of an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub headers: HeadersImage,
    pub inclusions: Vec<Inclusion>,
    pub end: Pos,
    pub prelude_end: Pos,
    pub pushed_macros: Vec<(Symbol, Vec<MacroId>)>,
    pub poisoned: Vec<Symbol>,
    pub counter: u32,
    pub pragmas: State,
    pub plugins: Vec<Vec<u8>>,
    /// Where a plugin first emitted tokens or changed a macro.
    pub plugin_edit: Option<crate::source::Loc>,
    pub diagnostics: Vec<Diagnostic>,
    /// What the host compiler has been asked.
    pub answers: BTreeMap<String, String>,
    pub cut: Cut,
}

/// Where reading goes on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cut {
    /// The main file, or before that `<command-line>`.
    pub inclusion: InclusionId,
    pub offset: u32,
    pub layout: u16,
    pub carry: u16,
    pub conditionals: Vec<Conditional>,
}

pub struct Image<'a> {
    pub summary: Summary,
    pub spellings: &'a [u8],
    /// Spelling `n` lies between bounds `n` and `n + 1`.
    pub spelling_bounds: &'a [u32],
    pub tokens: &'a [Token],
    pub marks: &'a [Mark],
    pub force_changes: &'a [ForceChange],
    pub macro_calls: &'a [Span],
    pub includes: &'a [Include],
    pub expansions: &'a [Expansion],
    pub macros: &'a [Macro],
    pub macro_tokens: &'a [Token],
    pub bindings: Cow<'a, [Bound]>,
    /// Those of each file in turn.
    pub line_starts: Cow<'a, [u32]>,
}

impl Image<'_> {
    pub fn spelling(&self, symbol: Symbol) -> &[u8] {
        &self.spellings
            [self.spelling_bounds[symbol.index()] as usize..self.spelling_bounds[symbol.index() + 1] as usize]
    }
}

impl Preprocessor<'_> {
    pub fn configuration(&self) -> Configuration {
        let (flags, profile) = (self.flags, &self.host.profile);
        let mut settings = Configuration::new();
        for line in profile.predefined.lines().chain(profile.driver_defined.lines()) {
            let (name, value) =
                line.strip_prefix("#define ").and_then(|rest| rest.split_once(' ')).unwrap_or((line, ""));
            settings.insert(format!("the compiler's macro `{name}`"), value.into());
        }
        for flag in &flags.macros {
            let (MacroFlag::Define(text) | MacroFlag::Undefine(text)) = flag;
            let text = text.as_bytes().escape_ascii().to_string();
            let (name, value) = text
                .split_once('=')
                .unwrap_or((&text, if *flag == MacroFlag::Undefine((&text).into()) { "-U" } else { "1" }));
            settings.insert(format!("the macro `{name}`"), value.into());
        }
        let plugins: Vec<&str> = self.plugins.iter().map(|plugin| plugin.identity.as_str()).collect();
        let lists = [
            ("the include path", self.headers.describe_dirs()),
            ("the list of plugins", plugins.join(", ")),
            ("the compiler's list of features", profile.lexical_features()),
            ("the compiler's list of forced headers", format!("{:?}", profile.preincludes)),
            ("the list of `-imacros` files", format!("{:?}", flags.macro_files)),
            ("the map of file prefixes", format!("{:?}", flags.file_prefixes)),
        ];
        settings.extend(lists.map(|(what, value)| (what.to_owned(), value)));
        settings.extend(flags.expands_simd_pragmas().then(|| ("the flag `-fopenmp-simd`".into(), "given".into())));
        settings
    }

    /// With `local`, the image is for this machine's cache, and holds what makes it quick to check here.
    pub fn image(&self, local: bool) -> Image<'_> {
        let (unit, sources) = (&self.unit, &self.unit.sources);
        let mut pushed_macros: Vec<_> = self.macros.pushed.iter().map(|(&name, stack)| (name, stack.clone())).collect();
        pushed_macros.sort();
        let mut poisoned: Vec<_> = self.poisoned.iter().copied().collect();
        poisoned.sort();
        let lexer = &self.file.lexer;
        let summary = Summary {
            headers: self.headers.image(sources, local),
            inclusions: sources.inclusions.to_vec(),
            end: sources.end,
            prelude_end: unit.prelude_end,
            pushed_macros,
            poisoned,
            counter: self.counter,
            pragmas: self.pragmas.clone(),
            plugins: self.plugins.iter().map(|plugin| plugin.save()).collect(),
            plugin_edit: unit.plugin_edit,
            diagnostics: unit.diagnostics.clone(),
            answers: self.answers.clone(),
            cut: Cut {
                inclusion: self.file.inclusion,
                offset: lexer.offset() as u32,
                layout: lexer.layout().bits(),
                carry: self.expander.carry.bits(),
                conditionals: self.conditionals.clone(),
            },
        };
        let (spellings, spelling_bounds) = sources.names.parts();
        Image {
            summary,
            spellings,
            spelling_bounds,
            tokens: &unit.tokens,
            marks: &unit.marks,
            force_changes: &unit.force_changes,
            macro_calls: &unit.macro_calls,
            includes: &unit.includes,
            expansions: &sources.expansions,
            macros: &self.macros.definitions,
            macro_tokens: &self.macros.tokens,
            bindings: self.macros.iter().map(|(name, definition)| Bound { name, definition }).collect(),
            line_starts: sources.files.iter().skip(1).flat_map(|file| file.line_starts()).copied().collect(),
        }
    }

    /// Continues from `image`. Nothing but the main file may have been loaded, and nothing read.
    pub fn restore(&mut self, image: Image) -> Result<(), Failure> {
        for (plugin, state) in self.plugins.iter().zip(&image.summary.plugins) {
            plugin.restore(state)?;
        }
        let (unit, macros) = (&mut self.unit, &mut self.macros);
        let stored = (0..image.spelling_bounds.len() - 1).map(Symbol::from_index);
        let symbols: Vec<Symbol> = stored.map(|symbol| unit.sources.names.intern(image.spelling(symbol))).collect();
        let symbol = |stored: Symbol| symbols[stored.index()];
        let token = |token: &Token| match token.kind {
            Kind::Parameter | Kind::VaOpt => *token,
            _ => Token { sym: symbol(token.sym), ..*token },
        };
        unit.tokens = image.tokens.iter().map(token).collect();
        unit.marks = image.marks.iter().map(|&mark| Mark { text: symbol(mark.text), ..mark }).collect();
        unit.force_changes = image.force_changes.to_vec();
        unit.macro_calls = image.macro_calls.to_vec();
        unit.includes = image.includes.to_vec();
        let expansions =
            image.expansions.iter().map(|&expansion| Expansion { name: symbol(expansion.name), ..expansion });
        unit.sources.expansions = expansions.collect::<Vec<_>>().into();
        macros.definitions = image.macros.to_vec().into();
        macros.tokens = image.macro_tokens.iter().map(token).collect();
        image.bindings.iter().for_each(|bound| macros.bind(symbol(bound.name), bound.definition));

        let Summary { headers, mut inclusions, pushed_macros, poisoned, cut, .. } = image.summary;
        macros.pushed = pushed_macros.into_iter().map(|(name, stack)| (symbol(name), stack)).collect();
        self.poisoned = poisoned.into_iter().map(symbol).collect();
        self.headers.restore(headers, &image.line_starts, &mut unit.sources, symbol);
        inclusions.iter_mut().flat_map(|inclusion| &mut inclusion.notes).for_each(|note| note.name = symbol(note.name));
        inclusions[0].notes[0].name = unit.sources.files[Sources::MAIN_FILE].path;
        unit.sources.inclusions = inclusions.into();
        (unit.sources.end, unit.prelude_end) = (image.summary.end, image.summary.prelude_end);
        (unit.diagnostics, unit.plugin_edit) = (image.summary.diagnostics, image.summary.plugin_edit);
        (self.counter, self.pragmas, self.answers) =
            (image.summary.counter, image.summary.pragmas, image.summary.answers);
        self.file = self.open_file(cut.inclusion, None);
        self.seek(cut.offset as usize, Flags::from_bits_retain(cut.layout));
        self.expander.carry = Flags::from_bits_retain(cut.carry);
        self.conditionals = cut.conditionals;
        Ok(())
    }

    /// Whether the state so far follows from the configuration and the files alone, and has no errors.
    pub fn is_reproducible(&self) -> bool {
        !self.is_volatile
            && !self.headers.has_read_draft
            && self.errors == 0
            && !self.halted
            && self.plugins.iter().all(|plugin| !plugin.has_run.get())
    }
}
