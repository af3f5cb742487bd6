//! Variables that device code cannot reach, and memory spaces that cannot be.

use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{FunctionTarget, Side, attribute_name};
use crate::sema::model::{Answer, Bound, Home, Storage, Type, Variable};
use crate::sema::uses::{Construct, Use, Used};
use crate::syntax::ast::Specifier;

pub const HOST_VARIABLE: Rule = Rule::error(
    "host-variable",
    "Device code uses a variable that lives in the host's memory.",
    "pass it as an argument, make it a constant, or declare it `__device__`",
);
pub const MEMORY_SPACE: Rule = Rule::error(
    "memory-space",
    "A variable has a memory space that it cannot have there.",
    "make a `__device__` or `__constant__` local `static`, and keep `__shared__` to device code",
);

pub const DEVICE_MEMORY_ON_HOST: Rule = Rule::warning(
    "device-memory-on-host",
    "Host code reads or writes a `__device__` variable directly, and so gets at a copy that the device never sees.",
    "use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`, or declare it `__managed__`",
);
pub const HOST_ARRAY_LAUNCH: Rule = Rule::warning(
    "host-array-launch",
    "A launch is given the address of an array in the host's memory.",
    "copy the array to memory from `cudaMalloc`, and pass that",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn has_attribute(&self, variable: &Variable, name: &[u8]) -> bool {
        variable.syntax.is_some_and(|syntax| {
            syntax.attributes.iter().any(|attribute| attribute_name(self.analysis.unit, attribute.at) == name)
        })
    }

    pub(super) fn check_variable(&mut self, within: Within<'a>, used: &Use<'a>) {
        let on_host = self.side == Side::Host
            && self.is_own(used.at)
            && (within.emitted.is_some() || within.target == FunctionTarget::Host);
        match used.what {
            Used::Variable(variable) | Used::Construct(Construct::LocalStatic(variable))
                if self.is_device_code(within) && self.is_on_device(variable) == Ok(false) =>
            {
                let sema = self.analysis.sema;
                let (name, kind) = (
                    sema.variable_name(variable),
                    if sema.variable_type(variable).is_ok_and(|ty| ty.is_array()) { "array" } else { "variable" },
                );
                let message =
                    format!("`{name}` is a host {kind}, but `{}` runs on the device", self.name(within.function));
                self.report_in(
                    within,
                    &HOST_VARIABLE,
                    used.at,
                    message,
                    vec![(variable.at, format!("`{name}` is declared here"))],
                );
            }
            Used::Construct(Construct::Local(variable)) => {
                self.check_memory_space(Some(within), variable);
                self.check_local_static(within, variable);
            }
            Used::Construct(Construct::Access(variable))
                if on_host
                    && self.analysis.rules.is_device_variable(variable)
                    && !self.is_shared_with_host(variable) =>
            {
                let message = format!(
                    "`{}` lives on the device, but `{}` runs on the host",
                    self.analysis.sema.variable_name(variable),
                    self.name(within.function)
                );
                self.report_in(within, &DEVICE_MEMORY_ON_HOST, used.at, message, Vec::new());
            }
            Used::Construct(Construct::LaunchedArray(array))
                if on_host && !self.analysis.rules.is_device_variable(array) =>
            {
                let message = format!(
                    "`{}` is a host array, which the kernel cannot reach",
                    self.analysis.sema.variable_name(array)
                );
                self.report(&HOST_ARRAY_LAUNCH, used.at, message, Vec::new());
            }
            _ => {}
        }
    }

    /// A constant has the same value on both sides. A `__shared__` variable has a rule of its own.
    fn is_shared_with_host(&self, variable: &'a Variable<'a>) -> bool {
        self.has_attribute(variable, b"managed")
            || self.has_attribute(variable, b"shared")
            || self.analysis.sema.variable_type(variable).is_ok_and(|ty| ty.is_const())
    }

    /// A constant is copied to the device if a device variable could have its initializer.
    fn is_on_device(&self, variable: &'a Variable<'a>) -> Answer<bool> {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_defined_there = sema
            .variable_definition(variable)
            .is_some_and(|(syntax, _)| rules.written(syntax.attributes).runs_on_device());
        if rules.is_device_variable(variable) || is_defined_there || self.has_attribute(variable, b"device_builtin") {
            return Ok(true);
        }
        if variable.home == Home::Block {
            // A block's `extern` declaration may be of a variable that has its memory space elsewhere.
            let function = variable.env.get().function().filter(|_| !variable.has(Specifier::EXTERN));
            let target = function.map(|function| rules.target(sema, function)).transpose()?;
            if target.is_none_or(|judged| judged.target != FunctionTarget::Host) {
                return Ok(true);
            }
        }
        if variable.has(Specifier::CONSTEXPR) {
            return Ok(!self.points_to_host(sema.initializer(variable)?.map(|value| sema.evaluate(value)).transpose()?));
        }
        let ty = sema.variable_type(variable)?;
        Ok((ty.is_const() || ty.is_reference())
            && sema.initializer(variable)?.is_some()
            && self.initializer_fault(variable, false)?.is_none())
    }

    /// `within` is the function of a local variable.
    pub(super) fn check_memory_space(&mut self, within: Option<Within<'a>>, variable: &'a Variable<'a>) {
        if self.set == RuleSet::Build || !self.is_own(variable.at) || !self.analysis.rules.is_device_variable(variable)
        {
            return;
        }
        let is_shared = self.has_attribute(variable, b"shared");
        let has_other_space = !is_shared || self.has_attribute(variable, b"device");
        let is_static = variable.storage == Storage::Static;
        let is_bounded = self
            .analysis
            .sema
            .variable_type(variable)
            .is_ok_and(|ty| !ty.is_dependent() && !matches!(ty.kind(), Type::Array(_, Bound::Unknown)));
        let on_host = within.is_some_and(|within| {
            within.target == FunctionTarget::Host || self.side == Side::Host && within.emitted.is_some()
        });
        let faults = [
            (has_other_space && !is_static, "must be `static` to have this memory space"),
            (
                is_shared
                    && variable.has(Specifier::EXTERN)
                    && is_bounded
                    && !self.analysis.rules.language.is_relocatable,
                "is `extern __shared__`, and so must be an array of unknown bound",
            ),
            (is_shared && on_host && !is_static, "is `__shared__`, but its function runs on the host"),
            (is_shared && self.has_attribute(variable, b"constant"), "cannot be both `__shared__` and `__constant__`"),
            (
                variable.has(Specifier::THREAD_LOCAL) && self.side == Side::Device,
                "cannot be `thread_local` on the device",
            ),
        ];
        match faults.into_iter().find(|(holds, _)| *holds) {
            Some((_, why)) => self.report(
                &MEMORY_SPACE,
                variable.at,
                format!("`{}` {why}", self.analysis.sema.variable_name(variable)),
                Vec::new(),
            ),
            None => self.check_initializer(variable),
        }
    }
}
