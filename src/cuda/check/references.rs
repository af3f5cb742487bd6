//! Uses of a function of the other side, in code that this side compiles.

use super::{Checker, Rule, Within};
use crate::cuda::{Analysis, FunctionTarget, Preference, Side, library};
use crate::sema::model::{Caller, Function, FunctionOrigin, Ty};
use crate::sema::uses::{Construct, How, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::At;

pub const WRONG_SIDE_CALL: Rule = Rule::error(
    "wrong-side-call",
    "Code that is compiled for one side uses a function that runs only on the other.",
    "mark the function `__host__ __device__`, or add an overload for this side",
);
pub const DEVICE_IO: Rule = Rule::error(
    "device-io",
    "Device code uses a stream or a file.",
    "print with `printf`, or copy the data to the host and write it there",
);

impl<'a> Checker<'_, 'a> {
    /// A builtin of one architecture has that one's target, unless the build supplies it in a forced function.
    fn check_builtin(&mut self, within: Within<'a>, at: At) {
        let name = self.analysis.sema.spelling(at);
        let (foreign, other): (&[u8], _) =
            if self.side == Side::Device { (b"__builtin_ia32_", "host") } else { (b"__nvvm_", "device") };
        let is_supplied = || {
            library::replacement(&String::from_utf8_lossy(name)).is_some()
                && self
                    .analysis
                    .rules
                    .target(self.analysis.sema, within.function)
                    .is_ok_and(|judged| judged.is_forced())
        };
        if within.emitted.is_some() && name.starts_with(foreign) && !is_supplied() {
            let message = format!("`{}` is a builtin of the {other}'s processor", String::from_utf8_lossy(name));
            self.report_in(within, &WRONG_SIDE_CALL, at, message, Vec::new());
        }
    }

    pub(super) fn check_reference(&mut self, within: Within<'a>, used: &Use<'a>) {
        match used.what {
            Used::Construct(Construct::Builtin) => self.check_builtin(within, used.at),
            Used::Failed(fail, _) => self.check_builtin(within, fail.at),
            _ => {}
        }
        let (Used::Function(callee, how), Some(_)) = (used.what, within.emitted) else { return };
        let (sema, rules) = (self.analysis.sema, self.analysis.rules);
        let is_wrong = !self.analysis.is_io_of_loop(Some(within.function), callee)
            && rules
                .preference(sema, Caller::Function(within.function), callee)
                .is_ok_and(|preference| preference <= Preference::WrongSide);
        let Ok(judged) = rules.target(sema, callee) else { return };
        // A closure's conversion to a pointer is `constexpr`, whatever the lambda's target.
        let converts_lambda = matches!(callee.origin, FunctionOrigin::LambdaConversion(_));
        if is_wrong && how != How::Vtable && !converts_lambda && !self.is_lowered_away(used.at, callee) {
            let (name, caller) = (self.name(callee), self.name(within.function));
            let message = match (judged.target, self.side) {
                (FunctionTarget::Invalid, _) => format!("`{name}` needs both host-only and device-only functions"),
                (_, Side::Device) => format!("`{name}` runs only on the host, but `{caller}` runs on the device"),
                (_, Side::Host) => format!("`{name}` runs only on the device, but `{caller}` runs on the host"),
            };
            let rule =
                if self.side == Side::Device && self.analysis.does_io(callee) { &DEVICE_IO } else { &WRONG_SIDE_CALL };
            let at = if self.is_own(used.written) { used.written } else { used.at };
            let mut notes = vec![(callee.at, format!("`{name}` is declared here"))];
            notes.extend((at != used.at).then(|| (used.at, "this call uses the default argument".into())));
            self.report_in(within, rule, at, message, notes);
        }
    }

    /// With `--infer`, the build supplies much of the C library, and a system header's call that never returns traps.
    fn is_lowered_away(&self, at: At, callee: &'a Function<'a>) -> bool {
        let (unit, rules) = (self.analysis.unit, self.analysis.rules);
        let name = String::from_utf8_lossy(self.analysis.sema.spelling(callee.at));
        let is_supplied = library::replacement(&name).is_some() || name == "exit" && !unit.kernel_loops.is_empty();
        unit.forcing.infers
            && self.side == Side::Device
            && (is_supplied && rules.owner(callee.at) == Owner::Implementation
                || rules.owner(at).is_system() && self.analysis.never_returns(callee))
    }
}

impl<'a> Analysis<'_, 'a> {
    /// Whether a kernel loop's own body makes this call for input or output. That is one fault, whatever the callee needs.
    pub(in crate::cuda) fn is_io_of_loop(&self, caller: Option<&'a Function<'a>>, callee: &'a Function<'a>) -> bool {
        let mut around = std::iter::successors(caller, |own| own.class().filter(|_| own.is_lambda())?.env.function());
        around.any(|own| own.kernel_loop().is_some()) && self.does_io(callee)
    }

    /// Whether it is a member of a stream of the standard library, or takes one or a `FILE`.
    pub(in crate::cuda) fn does_io(&self, function: &'a Function<'a>) -> bool {
        let sema = self.sema;
        let is_stream = |ty: Ty<'a>| {
            let class = ty
                .referent()
                .or(ty.pointee())
                .unwrap_or(ty)
                .class()
                .filter(|class| self.rules.regions.owner(class.at) != Owner::User);
            class
                .is_some_and(|class| sema.text(class.name).ends_with(b"stream") || sema.text(class.name) == b"_IO_FILE")
        };
        let signature = sema.prototype(function).map(|prototype| prototype.signature);
        function.class().is_some_and(|class| is_stream(sema.class_type(class)))
            || signature.is_ok_and(|own| own.parameters.iter().chain([&own.result]).copied().any(is_stream))
    }
}
