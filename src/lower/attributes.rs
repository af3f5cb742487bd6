//! Making a function host-device, on each of its declarations.

use super::{Edits, Lowering};
use crate::cuda::{Entity, Origin, Target, attribute_name};
use crate::outline::{BaseType, Body, Chunk, Decl, Function, NameKind, Qualifier};

pub(super) const DEVICE: &str = "__attribute__((device))";
pub(super) const HOST_DEVICE: &str = "__attribute__((host)) __attribute__((device))";

pub(super) fn add(edits: &mut Edits, function: &Function, text: &str) {
    if function.shares_specifiers {
        edits.insert_after(function.typed.declarator.end - 1, text);
    } else {
        edits.insert_before(function.typed.specifiers.tokens.start, text);
    }
}

impl Lowering<'_> {
    pub(super) fn annotate(&mut self, entity: &Entity, is_reached: bool, in_family: bool) {
        if entity.written.runs_on_device() {
            return;
        }
        let reason = match entity.origin {
            _ if !is_reached => "it overrides a reached function, or is overridden by one",
            Origin::Forced => "it is reached and stands in a region",
            Origin::Inferred => "it is reached and its body is visible",
            _ => "it is reached and `constexpr`",
        };
        for (decl, function) in self.program.declarations(entity) {
            self.strip_purity(function);
            let is_inferred = function.body == Body::Defaulted && decl.name.qualifier == Qualifier::None && !in_family;
            if is_inferred || function.body == Body::Deleted && !in_family {
                continue;
            }
            self.add_attributes(decl, function, reason);
        }
    }

    fn add_attributes(&mut self, decl: &Decl, function: &Function, reason: &str) {
        let typed = &function.typed;
        let text = if Target::written(typed, self.program.unit).is_empty() { HOST_DEVICE } else { DEVICE };
        add(&mut self.plan.edits, function, text);
        let name = self.program.tree.qualified_name(decl, &self.program.unit.sources.names);
        self.plan.edits.explain(decl.name.at, format!("`{name}` becomes `__host__ __device__`: {reason}"));
    }

    /// nvcc deletes, without a word, a call to a `const` or `pure` function that returns a class.
    fn strip_purity(&mut self, function: &Function) {
        let typed = &function.typed;
        let by_value = matches!(typed.declarator.chunks[..], [Chunk::Function(_)]);
        let may_be_class = matches!(typed.specifiers.base, BaseType::Named(_) | BaseType::Deduced)
            || typed.declarator.name.kind == NameKind::Conversion;
        let unit = self.program.unit;
        for at in typed
            .attributes()
            .filter(|&at| by_value && may_be_class && matches!(attribute_name(unit, at), b"const" | b"pure"))
        {
            // A harmless attribute in its place keeps the list well-formed in every spelling.
            self.plan.edits.replace(at..at + 1, "__unused__");
            self.plan.edits.explain(at, "this attribute goes: nvcc would delete calls that return a class");
        }
    }
}
