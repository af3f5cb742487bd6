//! What a lambda that the host creates takes along to the device.

use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{FunctionTarget, Side};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Use, Used};
use crate::source::sym;

pub const REFERENCE_CAPTURE: Rule = Rule::error(
    "reference-capture",
    "A lambda that the host creates and the device runs captures a variable by reference.",
    "capture it by copy, or capture a pointer to device memory",
);
pub const THIS_CAPTURE: Rule = Rule::warning(
    "this-capture",
    "A lambda that the host creates and the device runs captures `this`.",
    "capture `*this`, unless the object is in memory that the device can reach",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_captures(&mut self, within: Within<'a>, uses: &[Use<'a>]) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let Some(class) = within.function.class().filter(|class| {
            class.kernel_loop().is_none()
                && within.function.is_lambda()
                && within.emitted.is_some()
                && self.side == Side::Device
        }) else {
            return;
        };
        let is_made_on_host = class
            .env
            .function()
            .is_some_and(|outer| rules.target(sema, outer).is_ok_and(|judged| judged.target == FunctionTarget::Host));
        let Some(closure) = class.closure().filter(|_| is_made_on_host) else { return };
        // The resolver lets a nested lambda's default take all that it might need, which is no use yet.
        let (mut open, mut named) = (vec![uses], Vec::new());
        while let Some(uses) = open.pop() {
            for used in uses {
                match used.what {
                    Used::Lambda(call) => open
                        .extend(self.graph.position(Defined::Function(call)).map(|node| &*self.graph.nodes[node].uses)),
                    Used::Construct(Construct::InLambda(variable)) if sema.spelling(used.at) != b"[" => {
                        named.push((used.at, variable))
                    }
                    _ => {}
                }
            }
        }
        for capture in closure
            .captures
            .iter()
            .filter(|capture| capture.ty.is_reference() || capture.variable.is_none() && capture.ty.is_pointer())
        {
            let name = capture.variable.map_or(sym::THIS, |variable| variable.name);
            // A capture default takes only what is used, and the value of a constant is no use.
            let is_folded = capture.variable.is_some()
                && capture.ty.non_reference().is_const()
                && capture.ty.non_reference().is_scalar();
            let first_use =
                named.iter().filter(|&&(_, own)| !is_folded && own == capture.variable).map(|&(at, _)| at).min();
            let Some(at) = closure
                .syntax
                .captures
                .iter()
                .find(|written| written.name == name)
                .map(|written| written.at)
                .or(first_use)
            else {
                continue;
            };
            if capture.variable.is_some() && self.set == RuleSet::Build {
                continue;
            }
            let rule = if capture.variable.is_some() { &REFERENCE_CAPTURE } else { &THIS_CAPTURE };
            let message = format!(
                "this lambda runs on the device, but refers to the host's `{}`",
                String::from_utf8_lossy(sema.text(name))
            );
            self.report_in(within, rule, at, message, Vec::new());
        }
    }
}
