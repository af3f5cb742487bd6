//! Variables in the device's memory, for which no code runs when a program starts or ends.

use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{FunctionTarget, Side};
use crate::sema::model::{Answer, Class, Constant, Expr, ExprKind, Function, Recover, Variable};
use crate::syntax::ast::{FunctionBody, Key, Specifier, StatementKind};

pub const DEVICE_INITIALIZER: Rule = Rule::error(
    "device-initializer",
    "A `__device__`, `__constant__` or `__shared__` variable needs code to initialize or destroy it.",
    "give it a constant initializer, or none if it is `__shared__`, and fill it from a kernel",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_initializer(&mut self, variable: &'a Variable<'a>) {
        if let Ok(Some(why)) = self.initializer_fault(variable, self.has_attribute(variable, b"shared")) {
            self.report(
                &DEVICE_INITIALIZER,
                variable.at,
                format!("`{}` {why}", self.analysis.sema.variable_name(variable)),
                Vec::new(),
            );
        }
    }

    pub(super) fn initializer_fault(
        &self,
        variable: &'a Variable<'a>,
        is_shared: bool,
    ) -> Answer<Option<&'static str>> {
        let sema = self.analysis.sema;
        let Some(initializer) = sema.initializer(variable)? else { return Ok(None) };
        if !self.does_nothing(initializer)? {
            if is_shared {
                return Ok(Some("is `__shared__`, and cannot be initialized"));
            }
            match sema.evaluate(initializer).if_valid()? {
                None => return Ok(Some("has an initializer that is not constant")),
                value if self.points_to_host(value) => return Ok(Some("points to a host or `__shared__` variable")),
                Some(_) => {}
            }
        }
        let destructor =
            sema.variable_type(variable)?.innermost().class().map(|class| sema.destructor(class)).transpose()?;
        Ok((!destructor.map_or(Ok(true), |destructor| self.is_empty(destructor))?)
            .then_some("has a destructor that is not empty"))
    }

    /// Whether the value holds an address that the device's loader cannot fill in.
    pub(super) fn points_to_host(&self, value: Option<Constant<'a>>) -> bool {
        match value.filter(|_| self.side == Side::Device) {
            Some(Constant::Address(other, _)) if self.analysis.rules.is_device_variable(other) => {
                self.has_attribute(other, b"shared")
            }
            Some(Constant::Address(other, _)) => self.analysis.sema.variable_type(other).is_ok_and(|ty| !ty.is_const()),
            Some(Constant::Aggregate(parts)) => parts.iter().any(|&part| self.points_to_host(Some(part))),
            _ => false,
        }
    }

    /// A static of a device function lives on the device, so no device function can run to fill it.
    pub(super) fn check_local_static(&mut self, within: Within<'a>, variable: &'a Variable<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_plain_static = variable.has(Specifier::STATIC) && !rules.is_device_variable(variable);
        if !is_plain_static || !within.is_device_only() || self.set == RuleSet::Build || !self.is_own(variable.at) {
            return;
        }
        if let Ok(Some(&Expr {
            kind: ExprKind::Call { function, .. } | ExprKind::Construct { constructor: function, .. },
            ..
        })) = sema.initializer(variable)
            && rules.target(sema, function).is_ok_and(|judged| judged.target == FunctionTarget::Device)
        {
            self.check_initializer(variable);
        }
    }

    fn does_nothing(&self, initializer: &'a Expr<'a>) -> Answer<bool> {
        match initializer.kind {
            ExprKind::Uninitialized => Ok(true),
            ExprKind::Aggregate { elements: [], filler: Some(filler) } => self.does_nothing(filler),
            ExprKind::Construct { constructor, arguments: [], zeroes: false } => self.is_empty(constructor),
            _ => Ok(false),
        }
    }

    /// Whether a constructor or destructor is *empty*, in CUDA's sense.
    fn is_empty(&self, function: &'a Function<'a>) -> Answer<bool> {
        let sema = self.analysis.sema;
        let (Some(class), false) = (function.class(), sema.is_trivial(function)?) else { return Ok(true) };
        let has_no_statement =
            match sema.function_definition(function)?.and_then(|site| site.function()).map(|syntax| syntax.body) {
                Some(FunctionBody::Defined(lazy)) => {
                    matches!(sema.syntax.body(lazy).statement.kind, StatementKind::Block([]))
                }
                written => written.is_some() || function.is_defaulted(),
            };
        if !has_no_statement || sema.is_polymorphic(class)? || !sema.virtual_bases(class)?.is_empty() {
            return Ok(false);
        }
        if function.key == Key::Destructor {
            let inner: Vec<&Class> =
                sema.subobjects(class)?.into_iter().filter_map(|(_, ty)| ty.innermost().class()).collect();
            return inner
                .into_iter()
                .try_fold(true, |all, inner| Ok(all && (class.is_union() || self.is_empty(sema.destructor(inner)?)?)));
        }
        let initializers = sema.body(function)?.map_or(&[][..], |body| body.initializers);
        initializers.iter().try_fold(true, |all, (_, value)| {
            Ok(all && (class.is_union() || self.does_nothing(value.map_err(|(fail, _)| fail)?)?))
        })
    }
}
