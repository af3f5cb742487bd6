//! Showing functions to the plugins that check them. The numbers of kinds are those of `include/hdpp/plugin.h`.

use super::{Checker, Rule, Within};
use crate::cuda::{FunctionTarget, attribute_name};
use crate::diag::Severity;
use crate::pragma::visit::{Described, Subject};
use crate::sema::model::{Function, Subobject, Ty, Type};
use crate::source::{Loc, Symbol, sym};
use crate::syntax::ast::{At, Attributes};

pub const PLUGIN_ERROR: Rule =
    Rule::error("plugin-error", "A plugin's check reports an error.", "see the plugin's own manual");
pub const PLUGIN_WARNING: Rule =
    Rule::warning("plugin-warning", "A plugin's check gives a warning.", "see the plugin's own manual");

struct Shown<'s, 'c, 'a> {
    checker: &'s mut Checker<'c, 'a>,
    function: &'a Function<'a>,
    /// By handle: the type, which the function itself lacks, and the token.
    entities: Vec<(Option<Ty<'a>>, At)>,
    has_reported: bool,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn show_to_plugins(&mut self, Within { function, target, .. }: Within<'a>) {
        let (sema, unit) = (self.analysis.sema, self.analysis.unit);
        for plugin in unit.plugins.iter().filter(|plugin| plugin.checks()) {
            let is_pattern = function
                .specializes()
                .is_some_and(|(_, arguments)| arguments.iter().any(|argument| argument.is_dependent()))
                || function.class().is_some_and(|class| class.is_dependent);
            let Some(syntax) = function.syntax().filter(|_| self.is_own(function.at) && !is_pattern) else { return };
            let kinds =
                [FunctionTarget::Host, FunctionTarget::Device, FunctionTarget::HostDevice, FunctionTarget::Kernel];
            let kind = kinds.iter().position(|&known| known == target).map_or(0, |index| index as u32 + 1);
            let (name, ty) =
                (self.name(function), sema.result_type(function).map(|ty| sema.show_type(ty)).unwrap_or_default());
            let mut shown = Shown { checker: self, function, entities: Vec::new(), has_reported: false };
            plugin.check(
                Described { name, ty, kind, ..shown.describe(sym::EMPTY, None, function.at, syntax.attributes) },
                &mut shown,
            );
        }
    }
}

impl<'a> Shown<'_, '_, 'a> {
    fn describe(&mut self, name: Symbol, ty: Option<Ty<'a>>, at: At, attributes: Attributes) -> Described {
        let (sema, unit) = (self.checker.analysis.sema, self.checker.analysis.unit);
        let kind = |ty: Ty| match ty.kind() {
            _ if ty.is_integral() => 1,
            _ if ty.is_floating() => 2,
            Type::Enum(_) => 3,
            Type::Pointer(_) => 4,
            Type::LvalueReference(_) | Type::RvalueReference(_) => 5,
            Type::Array(..) => 6,
            Type::Class(_) => 7,
            _ => 0,
        };
        self.entities.push((ty, at));
        Described {
            handle: self.entities.len() - 1,
            name: String::from_utf8_lossy(sema.text(name)).into(),
            ty: ty.map(|ty| sema.show_type(ty)).unwrap_or_default(),
            kind: ty.map_or(0, kind),
            loc: unit.tokens[at as usize].loc,
            attributes: attributes
                .iter()
                .map(|attribute| String::from_utf8_lossy(attribute_name(unit, attribute.at)).into())
                .collect(),
        }
    }
}

impl Subject for Shown<'_, '_, '_> {
    fn part(&mut self, handle: usize, index: usize) -> Option<Described> {
        let sema = self.checker.analysis.sema;
        let (name, ty, at, attributes) = match self.entities[handle] {
            (None, _) => {
                let parameter = sema.prototype(self.function).ok()?.parameters.get(index)?;
                let written =
                    self.function.syntax()?.prototype.parameters.iter().find(|written| written.at == parameter.at)?;
                (parameter.name, sema.variable_type(parameter).ok()?, parameter.at, written.attributes)
            }
            (Some(whole), at) if let Some(class) = whole.class() => match *sema.subobjects(class).ok()?.get(index)? {
                (Subobject::Field(field), ty) => {
                    (field.name, ty, field.at, field.syntax.map_or(&[][..], |syntax| syntax.attributes))
                }
                (_, ty) => (sym::EMPTY, ty, at, &[][..]),
            },
            (Some(whole), at) => (
                sym::EMPTY,
                whole.pointee().or(whole.referent()).or(whole.element()).filter(|_| index == 0)?,
                at,
                &[][..],
            ),
        };
        Some(self.describe(name, Some(ty), at, attributes))
    }

    fn report(&mut self, severity: Severity, loc: Loc, message: String) {
        let tokens = &self.checker.analysis.unit.tokens;
        let at = self
            .entities
            .iter()
            .map(|&(_, at)| at)
            .find(|&at| tokens[at as usize].loc == loc)
            .unwrap_or(self.function.at);
        match (severity, self.checker.checked.findings.last_mut()) {
            (Severity::Note, Some(last)) if self.has_reported => last.notes.push((at, message)),
            _ => self.checker.report(
                if severity == Severity::Error { &PLUGIN_ERROR } else { &PLUGIN_WARNING },
                at,
                message,
                Vec::new(),
            ),
        }
        self.has_reported = true;
    }
}
