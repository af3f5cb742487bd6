//! How kernels are declared and launched.

use super::variables::MEMORY_SPACE;
use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{Analysis, Cause, FunctionTarget, Side, Target, attribute_name};
use crate::sema::model::Function;
use crate::sema::uses::{How, Use, Used};
use crate::syntax::ast::Key;

pub const KERNEL_DECLARATION: Rule = Rule::error(
    "kernel-declaration",
    "A kernel returns a value, is a member that is not static or has a second target, or `__grid_constant__` is misplaced.",
    "declare it as a free `__global__ void` function",
);
pub const KERNEL_LAUNCH: Rule = Rule::error(
    "kernel-launch",
    "A kernel is called with no configuration, something else with one, or device code launches without `-rdc`.",
    "launch kernels, and only kernels, with `<<<grid, block>>>`; from device code, build with `-rdc=true`",
);
pub const KERNEL_PARAMETER: Rule = Rule::warning(
    "kernel-parameter",
    "A kernel's parameter is a reference or has a vtable, so it holds an address that is the host's.",
    "pass a value without virtual functions or bases, or a pointer to device memory",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_kernel(&mut self, Within { function, target, .. }: Within<'a>) {
        let sema = self.analysis.sema;
        let Some(syntax) = function.syntax().filter(|_| target == FunctionTarget::Kernel && self.is_own(function.at))
        else {
            return;
        };
        // A specialization is at fault where it is used.
        let is_open = function
            .specializes()
            .is_none_or(|(_, arguments)| arguments.iter().any(|argument| argument.is_dependent()));
        let returns_value = is_open && self.returns_value(function);
        let faults = [
            (returns_value, "must return `void`"),
            (function.takes_object() || function.key == Key::Constructor, "cannot be a member that is not static"),
            (self.analysis.rules.written(syntax.attributes) != Target::GLOBAL, "cannot have another target too"),
        ];
        if let Some((_, why)) = faults.into_iter().find(|(holds, _)| *holds && self.set == RuleSet::Clang) {
            self.report(
                &KERNEL_DECLARATION,
                function.at,
                format!("the kernel `{}` {why}", self.name(function)),
                Vec::new(),
            );
        }
        for parameter in sema.prototype(function).map_or(&[][..], |prototype| prototype.parameters) {
            let why = match sema.variable_type(parameter) {
                Ok(ty) if ty.is_dependent() => continue,
                Ok(ty) if ty.is_reference() => "is a reference",
                Ok(ty) if ty.class().is_some_and(|class| sema.is_dynamic(class) == Ok(true)) => "has a vtable",
                _ => continue,
            };
            self.report(
                &KERNEL_PARAMETER,
                parameter.at,
                format!("this parameter of the kernel `{}` {why}", self.name(function)),
                Vec::new(),
            );
        }
    }

    /// The attributes that a parameter cannot have.
    pub(super) fn check_parameters(&mut self, Within { function, target, .. }: Within<'a>) {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let Some(syntax) = function.syntax().filter(|_| self.set == RuleSet::Clang && self.is_own(function.at)) else {
            return;
        };
        let checked = sema.prototype(function).map_or(&[][..], |prototype| prototype.parameters);
        for parameter in syntax.prototype.parameters {
            let has =
                |name: &[u8]| parameter.attributes.iter().any(|attribute| attribute_name(unit, attribute.at) == name);
            let is_mutable =
                |variable| sema.variable_type(variable).is_ok_and(|ty| !ty.is_const() && !ty.is_dependent());
            let mut own = checked.iter().copied().filter(|variable| variable.at == parameter.at);
            if has(b"grid_constant") && (target != FunctionTarget::Kernel || own.any(is_mutable)) {
                let message = "only a `const` parameter of a kernel can be `__grid_constant__`";
                self.report(&KERNEL_DECLARATION, parameter.at, message.into(), Vec::new());
            } else if rules.written(parameter.attributes).contains(Target::DEVICE) && !has(b"shared") {
                self.report(&MEMORY_SPACE, parameter.at, "a parameter cannot have a memory space".into(), Vec::new());
            }
        }
    }

    fn returns_value(&self, function: &'a Function<'a>) -> bool {
        self.analysis.sema.result_type(function).is_ok_and(|result| !result.is_void() && !result.is_dependent())
    }

    pub(super) fn check_launch(&mut self, within: Within<'a>, used: &Use<'a>) {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let Used::Function(callee, how @ (How::Call | How::Launch)) = used.what else { return };
        let is_kernel = rules.target(sema, callee).is_ok_and(|judged| judged.target == FunctionTarget::Kernel);
        // Such a declaration is refused, and says nothing of how the function is to be called.
        if is_kernel && callee.syntax().is_some_and(|syntax| rules.written(syntax.attributes) != Target::GLOBAL) {
            return;
        }
        let is_written_both = rules
            .target(sema, within.function)
            .is_ok_and(|judged| judged.cause == Cause::Written && judged.target == FunctionTarget::HostDevice);
        let is_immediate = self.set == RuleSet::Clang
            && self.is_own(used.at)
            && (within.is_device_only() || is_written_both && self.side == Side::Device);
        let why = match (is_kernel, how) {
            // A call through a pointer that happens to be constant may be made either way.
            (true, How::Call) if sema.spelling(used.at) == sema.spelling(callee.at) => {
                "is a kernel, and needs a launch configuration"
            }
            (true, How::Launch) if callee.specializes().is_some() && self.returns_value(callee) => {
                "is a kernel, and must return `void`"
            }
            (false, How::Launch) => "is no kernel, and cannot be launched",
            (true, How::Launch)
                if !rules.language.is_relocatable
                    && (is_immediate
                        || self.side == Side::Device
                            && within.emitted.is_some()
                            && (self.set == RuleSet::Clang || within.is_device_only())) =>
            {
                "is launched from device code, which needs `-rdc=true`"
            }
            _ => return,
        };
        self.report_in(within, &KERNEL_LAUNCH, used.at, format!("`{}` {why}", self.name(callee)), Vec::new());
    }
}
