//! The bodies that only the other side runs.
//!
//! The host compiler never gets a device function's body, and the device's code holds no host function. nvcc reads them
//! all the same, and instantiates whatever they use.

use hashbrown::HashMap;

use super::Cut;
use super::items::{Item, is_definition};
use crate::cuda::{Side, Target};
use crate::outline::{Decl, Qualifier, ScopeId, Specifier, Templated};
use crate::source::{Symbol, sym};

pub struct Sides<'a> {
    cut: &'a Cut<'a>,
    side: Side,
    /// The targets of the declarations with no body, by name and, for a member, by class.
    declared: HashMap<(Option<ScopeId>, Symbol), Target>,
}

impl<'a> Sides<'a> {
    pub fn new(cut: &'a Cut<'a>, side: Side) -> Self {
        let mut sides = Self { cut, side, declared: HashMap::new() };
        for decl in cut.index.tree.decls.iter().filter(|decl| decl.function().is_some() && !is_definition(decl)) {
            let target = sides.target(decl);
            *sides.declared.entry(sides.key(decl)).or_default() |= target;
        }
        sides
    }

    fn key(&self, decl: &Decl) -> (Option<ScopeId>, Symbol) {
        (self.cut.index.is_member(decl).then_some(decl.scope), decl.name.sym)
    }

    fn target(&self, decl: &Decl) -> Target {
        Some(self.cut.index.written_on(decl)).filter(|written| !written.is_empty()).unwrap_or(Target::HOST)
    }

    /// Whether this pass has no use for the body, but for what it instantiates.
    pub fn is_foreign(&self, body: &Item) -> bool {
        let Some((decl, function)) = body.function() else { return false };
        let is_in_class = self.cut.index.is_member(decl) && decl.name.qualifier == Qualifier::None;
        let others =
            self.declared.get(&self.key(decl)).filter(|_| !is_in_class || function.typed.has(Specifier::FRIEND));
        let target = self.target(decl) | others.copied().unwrap_or_default();
        let cursor = self.cut.index.cursor(decl.context, 0);
        // An extended lambda or a local class has a target of its own, and the host has a part in a managed static.
        let is_shared = |at: u32| match cursor.sym_at(at) {
            sym::MANAGED => cursor.sym_at(at - 1) == sym::L_PAREN,
            sym::DEVICE | sym::GLOBAL => {
                self.side == Side::Device
                    && cursor.sym_at(at - 1) == sym::L_PAREN
                    && cursor.sym_at(at - 2) == sym::L_PAREN
            }
            _ => false,
        };
        (if self.side == Side::Host { !target.contains(Target::HOST) } else { target == Target::HOST })
            && !self.cut.exposes_body(function)
            && decl.template != Templated::Specialization
            && matches!(decl.name.qualifier, Qualifier::None | Qualifier::Scope(_))
            && !decl.tokens.clone().any(is_shared)
    }
}
