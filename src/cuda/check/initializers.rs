//! Variables in the device's memory, for which no code runs when a program starts or ends.

use super::{Checker, Rule, Within};
use crate::cuda::FunctionTarget;
use crate::sema::model::{Expr, ExprKind, Variable};
use crate::syntax::ast::Specifier;

pub const DEVICE_INITIALIZER: Rule = Rule::error(
    "device-initializer",
    "A `__device__`, `__constant__` or `__shared__` variable needs code to initialize or destroy it.",
    "give it a constant initializer, or none if it is `__shared__`, and fill it from a kernel",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_initializer(&mut self, variable: &'a Variable<'a>) {
        if let Ok(Some(why)) =
            self.analysis.initializer_fault(variable, self.analysis.has_attribute(variable, b"shared"))
        {
            self.report(
                &DEVICE_INITIALIZER,
                variable.at,
                format!("`{}` {why}", self.analysis.sema.variable_name(variable)),
                Vec::new(),
            );
        }
    }

    /// A static of a device function lives on the device, so no device function can run to fill it.
    pub(super) fn check_local_static(&mut self, within: Within<'a>, variable: &'a Variable<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_plain_static = variable.has(Specifier::STATIC) && !rules.is_device_variable(variable);
        if !is_plain_static || within.is_pattern || !within.is_device_only() || !self.is_own(variable.at) {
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
}
