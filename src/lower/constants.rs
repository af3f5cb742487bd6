//! The device's copies of the constants that cannot be `__device__`.
//!
//! Each is a local static of one function. If the compiler can read the constant, that is a template which takes its
//! address. Otherwise it is an *accessor* beside the definition, which repeats the initializer in its own scope.

use super::targets::HOST_DEVICE;
use super::{Edits, Emitter, statics};
use crate::cuda::site::{Accessor, ConstantUse, Filling, Image};
use crate::outline::{Qualifier, ScopeKind, Specifier, Templated};
use crate::pp::Unit;
use crate::source::sym;
use crate::syntax::ast::Span;

pub(super) fn edit_use(unit: &Unit, span: Span, used: &ConstantUse, edits: &mut Edits) {
    let spell = |span: Span| unit.spell(span.tokens());
    let function = match used.image {
        Image::Repeated => {
            edits.replace(Span::token(used.at), &format!("__hdpp_{}", spell(Span::token(used.at))));
            return edits.insert_after(span.end - 1, "()");
        }
        Image::Copied => "copy",
        Image::Integer => "integer",
        Image::Empty => "empty_object",
        Image::Mirrored => "mirrors::of",
    };
    let class = used.object.map(|object| format!("::__hdpp::Object<decltype(({}))>::type::", spell(object)));
    let name = class.unwrap_or_default() + &spell(used.name);
    let call = format!("::__hdpp::{function}<decltype({name}), {name}>()");
    match used.object {
        Some(object) => {
            edits.wrap(span, "((void)(", &format!("), {call})"));
            edits.remove(object.end..span.end);
        }
        None => edits.replace(span, &call),
    }
}

impl Emitter<'_> {
    pub(super) fn accessor(&mut self, accessor: &Accessor) {
        let (tree, name) = (self.index.tree, accessor.name);
        let decl = &tree.decls[accessor.declaration];
        let Some(variable) = decl.variable() else { return };
        let is_member = tree.scopes[decl.scope].kind == ScopeKind::Class;
        let is_inside = is_member && decl.name.qualifier == Qualifier::None;
        let own = self.word(decl.name.at);
        // A member may be defined later than its uses, so its type is named in its class. Any other's is deduced.
        let is_typed = is_member && (!is_inside || decl.template == Templated::No);
        let result = if is_typed { format!("__hdpp_{own}_type") } else { "auto".into() };
        let mut text =
            if is_typed && is_inside { format!("typedef decltype({own}) {result}; ") } else { String::new() };
        if decl.template != Templated::No {
            text += &self.spell((decl.tokens.start..variable.typed.specifiers.tokens.start).into());
        }
        let storage = if is_inside || !is_member { "static" } else { "inline" };
        let storage = if decl.template == Templated::Specialization && !is_inside { "inline" } else { storage };
        let (qualifier, arguments) =
            (self.spell((name.start..decl.name.at).into()), self.spell((decl.name.at + 1..name.end).into()));
        text += &format!(" {HOST_DEVICE} {storage} auto {qualifier}__hdpp_{own}{arguments}() -> {result} &");
        let is_definition =
            !variable.typed.has(Specifier::EXTERN) && (!is_inside || variable.typed.has(Specifier::INLINE));
        match variable.initializer.clone().or(is_definition.then_some(accessor.semicolon..accessor.semicolon)) {
            Some(initializer) => {
                let cast = if is_typed { format!("({result} &)") } else { String::new() };
                let body = match accessor.filling {
                    Some(filling) => self.filled(name, filling, initializer.into()),
                    None => self.repetition(accessor, initializer.into(), &cast),
                };
                text += &format!("{{ {body} }}");
            }
            None if is_typed && is_inside => text += ";",
            None => return,
        }
        self.edits.append(accessor.semicolon, &text);
    }

    /// A body that runs the initializer the first time.
    fn filled(&self, name: Span, filling: Filling, initializer: Span) -> String {
        let symbol = |at: u32| self.index.unit.tokens[at as usize].sym;
        let is_copy = symbol(initializer.start) == sym::EQUAL;
        let value = initializer.start + u32::from(is_copy)..initializer.end;
        let first = if value.is_empty() { sym::EMPTY } else { symbol(value.start) };
        let (open, close) = statics::filling("__hdpp_Type", "__hdpp_Static", filling, first, is_copy);
        format!(
            "typedef decltype({}) __hdpp_Type; struct __hdpp_Static {{ {} }}; {open} {} {close} return __hdpp_Static::get();",
            self.spell(name),
            statics::finding("__hdpp_Type", filling, None),
            self.edits.spell(self.index.unit, value)
        )
    }

    /// The definition again, as a local static. The address of another copy is no constant, so one that holds such an
    /// address is filled by its first use.
    fn repetition(&self, accessor: &Accessor, initializer: Span, cast: &str) -> String {
        let unit = self.index.unit;
        let Some(variable) = self.index.tree.decls[accessor.declaration].variable() else { return String::new() };
        let is_filled = !accessor.pointees.is_empty();
        let specifier = |at: u32| match unit.tokens[at as usize].sym {
            sym::STATIC | sym::INLINE | sym::EXTERN | sym::CONSTINIT | sym::THREAD_LOCAL => None,
            sym::CONSTEXPR if is_filled => None,
            _ => Some(unit.spell(at..at + 1)),
        };
        let specifiers = variable.typed.specifiers.tokens.clone().filter_map(specifier).collect::<Vec<_>>().join(" ");
        let (declarator, name) = (accessor.declarator, accessor.name);
        let (before, after) = (unit.spell(declarator.start..name.start), unit.spell(name.end..declarator.end));
        let mut edits = Edits::default();
        accessor.pointees.iter().for_each(|(span, used)| edit_use(unit, *span, used, &mut edits));
        let definition =
            format!("{specifiers} {before} __hdpp_copy {after} {};", edits.spell(unit, initializer.tokens()));
        if is_filled {
            format!(
                "{definition} static ::__hdpp::Filled<decltype(__hdpp_copy)> __hdpp_kept; return {cast}__hdpp_kept.with(__hdpp_copy);"
            )
        } else {
            format!("static {definition} return {cast}__hdpp_copy;")
        }
    }
}
