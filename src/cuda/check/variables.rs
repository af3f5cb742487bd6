//! Variables that device code cannot reach, and memory spaces that cannot be.

use super::{Checker, Rule, RuleSet, Within};
use crate::cuda::{FunctionTarget, Side};
use crate::sema::model::{Answer, Bound, Expr, ExprKind, Home, Storage, Type, Variable};
use crate::sema::uses::{Construct, How, Use, Used};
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
    "use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`, declare it `__managed__`, or give `--transfer`",
);
pub const HOST_ARRAY_LAUNCH: Rule = Rule::warning(
    "host-array-launch",
    "A launch is given the address of an array or a variable in the host's memory.",
    "give `--managed`, or copy it to memory from `cudaMalloc` and pass that",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_variable(&mut self, within: Within<'a>, used: &Use<'a>) {
        match used.what {
            Used::Variable(variable) | Used::Construct(Construct::LocalStatic(variable))
                if self.is_device_code(within) && !self.has_program() && self.is_on_device(variable) == Ok(false) =>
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
            Used::Function(_, How::Launch) if self.runs_on_host(within, used) => {
                let Some(&Expr { kind: ExprKind::Call { arguments, .. }, .. }) = used.expr else { return };
                for argument in arguments {
                    if let Some(variable) = self.analysis.host_address(argument) {
                        let sema = self.analysis.sema;
                        let kind = if sema.variable_type(variable).is_ok_and(|ty| ty.is_array()) {
                            "array"
                        } else {
                            "variable"
                        };
                        let message = format!(
                            "`{}` is a host {kind}, which the kernel cannot reach",
                            sema.variable_name(variable)
                        );
                        self.report(&HOST_ARRAY_LAUNCH, argument.start, message, Vec::new());
                    }
                }
            }
            _ => {}
        }
    }

    fn runs_on_host(&self, within: Within<'a>, used: &Use<'a>) -> bool {
        self.side == Side::Host
            && self.is_own(used.at)
            && (within.emitted.is_some() || within.target == FunctionTarget::Host)
    }

    pub(super) fn check_host_access(&mut self, within: Within<'a>, used: &Use<'a>) {
        match used.what {
            Used::Construct(Construct::Access(variable))
                if self.runs_on_host(within, used)
                    && self.analysis.is_twin(variable)
                    && !self.analysis.unit.forcing.transfers =>
            {
                let message = format!(
                    "`{}` lives on the device, but `{}` runs on the host",
                    self.analysis.sema.variable_name(variable),
                    self.name(within.function)
                );
                self.report_in(within, &DEVICE_MEMORY_ON_HOST, used.at, message, Vec::new());
            }
            _ => {}
        }
    }

    /// A constant is copied to the device if a device variable could have its initializer.
    fn is_on_device(&self, variable: &'a Variable<'a>) -> Answer<bool> {
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        if self.analysis.has_memory_space(variable) {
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
            return Ok(!self
                .analysis
                .points_to_host(sema.initializer(variable)?.map(|value| sema.evaluate(value)).transpose()?));
        }
        let ty = sema.variable_type(variable)?;
        Ok((ty.is_const() || ty.is_reference())
            && sema.initializer(variable)?.is_some()
            && self.analysis.initializer_fault(variable, false)?.is_none())
    }

    /// `within` is the function of a local variable.
    pub(super) fn check_memory_space(&mut self, within: Option<Within<'a>>, variable: &'a Variable<'a>) {
        if self.set == RuleSet::Build || !self.is_own(variable.at) || !self.analysis.rules.is_device_variable(variable)
        {
            return;
        }
        let is_shared = self.analysis.has_attribute(variable, b"shared");
        let has_other_space = !is_shared || self.analysis.has_attribute(variable, b"device");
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
            (
                is_shared && self.analysis.has_attribute(variable, b"constant"),
                "cannot be both `__shared__` and `__constant__`",
            ),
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
            None if within.is_some_and(|within| within.is_pattern) => {}
            None => self.check_initializer(variable),
        }
    }
}
