//! Where a function's code is compiled: by its target, why it has that, and whether the unit has code for it.

use super::{Builder, Standing};
use crate::cuda::runtime::HostCode;
use crate::cuda::site::Gain;
use crate::cuda::{Analysis, Cause, FunctionTarget, Side, Target};
use crate::sema::model::{self, Function};
use crate::source::{Owner, sym};
use crate::syntax::ast;

impl<'a> Builder<'_, 'a> {
    pub(super) fn standing(&self, function: &'a Function<'a>) -> Standing {
        let Analysis { sema, rules, .. } = self.analysis;
        let Ok(judged) = rules.target(sema, function) else { return Standing::Written };
        let has_code = || function.is_pure() || !matches!(sema.function_definition(function), Ok(None));
        let pattern = function.pattern();
        let is_forced = |syntax: &ast::Function| {
            rules.regions.force(rules.written(syntax.attributes), syntax.declarator_end, rules.owner(syntax.name.at))
        };
        let is_users = || rules.owner(function.at) == Owner::User;
        let is_editable = self.options.may_edit(rules.owner(function.at));
        match judged.cause {
            Cause::KernelLoop => Standing::Lowered(Gain::Inferred),
            _ if function.is_defaulted() && self.is_opted_in => Standing::Lowered(Gain::Inferred),
            _ if function.is_defaulted() || judged.target == FunctionTarget::Kernel => Standing::Written,
            _ if function.is_lambda() => self.standing_of_lambda(function),
            _ if let model::FunctionOrigin::Inherited(base) = pattern.origin => self.standing(base),
            Cause::Default if self.is_within_launched_lambda(function) => Standing::Lowered(Gain::Inferred),
            _ if !judged.target.runs_on(Side::Device) || self.is_main(function) => Standing::Host,
            _ if matches!(function.origin, model::FunctionOrigin::LambdaConversion(_)) => Standing::Written,
            _ if judged.is_forced() && !has_code() && !rules.language.is_relocatable => {
                if self.is_written_for_device(function) { Standing::Written } else { Standing::Host }
            }
            _ if judged.is_forced() => Standing::Lowered(Gain::Forced),
            Cause::Written if self.analysis.unit.has_regions() && pattern.syntax().is_some_and(is_forced) => {
                Standing::Lowered(Gain::Forced)
            }
            // Only other specializations of its template have a body.
            Cause::Visible(_) if function.specializes().is_some() && !has_code() && !rules.language.is_relocatable => {
                Standing::Host
            }
            // With no object there is no note for the link, which could then not say why the function is missing.
            Cause::Visible(_) if self.options.host == HostCode::Absent && is_users() && !has_code() => Standing::Host,
            Cause::Visible(_) if is_editable => Standing::Lowered(Gain::Inferred),
            Cause::Visible(_) => Standing::Host,
            Cause::Constexpr if self.is_intrinsic(function) => Standing::Written,
            Cause::Constexpr if has_code() => Standing::Lowered(Gain::Constexpr),
            Cause::Constexpr => Standing::Host,
            _ => Standing::Written,
        }
    }

    /// nvcc gives a lambda the target of the function around it.
    fn standing_of_lambda(&self, call: &'a Function<'a>) -> Standing {
        let is_launched = call.class().is_some_and(|class| self.launched.contains(class));
        match call.class().and_then(|class| class.env.function()).map(|parent| self.standing(parent)) {
            _ if self.is_written_for_device(call) && !self.is_opted_in => Standing::Written,
            Some(Standing::Written) if !is_launched => Standing::Written,
            _ => Standing::Lowered(Gain::Inferred),
        }
    }

    /// Whether it is the member of a class that such a lambda defines.
    fn is_within_launched_lambda(&self, function: &'a Function<'a>) -> bool {
        let mut around = std::iter::successors(function.class(), |class| class.env.function()?.class());
        around.any(|class| self.launched.contains(class))
    }

    pub(super) fn is_written_for_device(&self, function: &Function) -> bool {
        function.syntax().is_some_and(|syntax| self.analysis.rules.written_on(syntax).runs_on_device())
    }

    pub(super) fn is_written_device_only(&self, function: &Function) -> bool {
        let written = function.syntax().map(|syntax| self.analysis.rules.written_on(syntax));
        written.is_some_and(|written| written.runs_on_device() && !written.contains(Target::HOST))
    }

    pub(super) fn is_main(&self, function: &Function) -> bool {
        function.key == ast::Key::Identifier(sym::MAIN) && function.home == model::Home::Namespace(Default::default())
    }

    /// The `constexpr` functions of the standard library that nvcc itself takes for host-device ones.
    fn is_intrinsic(&self, function: &'a Function<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_cast = matches!(sema.spelling(function.at), b"move" | b"forward")
            && function.syntax().is_some_and(|syntax| syntax.prototype.parameters.len() == 1);
        rules.owner(function.at) == Owner::Implementation
            && function.class().map_or(is_cast, |class| sema.text(class.name) == b"initializer_list")
    }
}
