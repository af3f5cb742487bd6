//! The macro table. A name's symbol indexes it directly, and definitions are never freed or changed.

use std::ops::Range;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;

use super::builtin::Builtin;
use crate::lex::{Flags, Token};
use crate::source::{Id, Loc, Symbol, Table, define_id};

define_id!(
    /// A definition. The default value stands for none.
    MacroId
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Traits(u16);

bitflags! {
    impl Traits: u16 {
        const FUNCTION_LIKE = 1;
        const VARIADIC = 1 << 1;
        /// The replacement list holds a parameter, `__VA_OPT__` or `##`, so it cannot just be copied.
        const SUBSTITUTES = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Macro {
    pub loc: Loc,
    /// `Macros::tokens[start..body]` are the parameters, and `[body..end]` the replacement list.
    pub start: u32,
    pub body: u32,
    pub end: u32,
    pub traits: Traits,
    /// One more than an index into `Builtin::ALL`, or 0.
    pub builtin: u16,
}

impl Macro {
    pub fn parameters(&self) -> Range<usize> {
        self.start as usize..self.body as usize
    }

    pub fn body(&self) -> Range<usize> {
        self.body as usize..self.end as usize
    }

    pub fn builtin(&self) -> Option<Builtin> {
        Builtin::ALL.get(usize::from(self.builtin.checked_sub(1)?)).map(|row| row.1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Binding {
    pub definition: MacroId,
    /// Its replacement is being rescanned.
    pub active: bool,
}

#[derive(Clone)]
pub struct Macros {
    /// By symbol; names past the end are not macros.
    bindings: Vec<Binding>,
    pub definitions: Table<MacroId, Macro>,
    pub tokens: Vec<Token>,
    /// The stacks of `#pragma push_macro`.
    pub pushed: HashMap<Symbol, Vec<MacroId>>,
}

impl Default for Macros {
    fn default() -> Self {
        Self {
            bindings: Vec::new(),
            definitions: vec![Macro::default()].into(),
            tokens: Vec::new(),
            pushed: HashMap::new(),
        }
    }
}

impl Macros {
    #[inline]
    pub fn binding(&self, name: Symbol) -> Binding {
        self.bindings.get(name.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn is_defined(&self, name: Symbol) -> bool {
        self.binding(name).definition != MacroId::default()
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Macro> {
        self.is_defined(name).then(|| &self.definitions[self.binding(name).definition])
    }

    /// Each macro's name and definition.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, MacroId)> {
        let all =
            self.bindings.iter().enumerate().map(|(index, binding)| (Symbol::from_index(index), binding.definition));
        all.filter(|&(_, definition)| definition != MacroId::default())
    }

    pub fn bind(&mut self, name: Symbol, definition: MacroId) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize(name.index() + 1, Binding::default());
        }
        self.bindings[name.index()].definition = definition;
    }

    pub fn define(&mut self, name: Symbol, definition: Macro) {
        let id = self.definitions.push(definition);
        self.bind(name, id);
    }

    pub fn undefine(&mut self, name: Symbol) {
        if self.is_defined(name) {
            self.bind(name, MacroId::default());
        }
    }

    #[inline]
    pub fn set_active(&mut self, name: Symbol, active: bool) {
        self.bindings[name.index()].active = active;
    }

    pub fn push(&mut self, name: Symbol) {
        let definition = self.binding(name).definition;
        self.pushed.entry(name).or_default().push(definition);
    }

    pub fn pop(&mut self, name: Symbol) {
        if let Some(definition) = self.pushed.get_mut(&name).and_then(Vec::pop) {
            self.bind(name, definition);
        }
    }

    /// Whether one definition may repeat the other ([cpp.replace.general]).
    pub fn are_identical(&self, a: &Macro, b: &Macro) -> bool {
        let significant = Flags::SPACE | Flags::STRINGIZE | Flags::PASTE;
        let shape = |m: &Macro| {
            let tokens = self.tokens[m.start as usize..m.end as usize].iter();
            tokens.map(move |token| (token.kind, token.sym, token.flags & significant))
        };
        (a.traits, a.builtin, a.parameters().len()) == (b.traits, b.builtin, b.parameters().len())
            && shape(a).eq(shape(b))
    }
}
