//! Uses of a function of the other side, in code that this side compiles.

use super::{Checker, Rule, Within};
use crate::cuda::{Analysis, FunctionTarget, Preference, Side, library};
use crate::sema::model::{Caller, Function, FunctionOrigin, Ty};
use crate::sema::uses::{Construct, How, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{self, At};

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
            library::replacement(&String::from_utf8_lossy(name), false).is_some()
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
        let is_wrong = rules
            .preference(sema, Caller::Function(within.function), callee)
            .is_ok_and(|preference| preference <= Preference::WrongSide);
        let Ok(judged) = rules.target(sema, callee) else { return };
        // A closure's conversion to a pointer is `constexpr`, whatever the lambda's target.
        let converts_lambda = matches!(callee.origin, FunctionOrigin::LambdaConversion(_));
        if is_wrong && how != How::Vtable && !converts_lambda {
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
}

impl<'a> Analysis<'_, 'a> {
    /// Whether the function is the body of a kernel loop, or a lambda in one.
    pub(in crate::cuda) fn is_in_loop(&self, function: Option<&'a Function<'a>>) -> bool {
        function.into_iter().flat_map(Function::nest).any(|own| own.kernel_loop().is_some())
    }

    pub(in crate::cuda) fn is_standard_stream(&self, argument: Option<&ast::Expr>) -> bool {
        argument.is_some_and(|own| {
            matches!(&*self.unit.spell(own.without_parentheses().span.tokens()), "stdout" | "stderr")
        })
    }

    /// Whether the call reads a stream or uses a file. The runtime has only the standard output.
    pub(in crate::cuda) fn is_foreign_io(&self, callee: &'a Function<'a>, used: &Use<'a>) -> bool {
        let arguments = match used.expr.and_then(|own| own.syntax) {
            Some(&ast::Expr { kind: ast::ExprKind::Call(_, arguments), .. }) => arguments,
            _ => &[],
        };
        let writer = library::writer(&String::from_utf8_lossy(self.sema.spelling(callee.at)));
        let is_output = |name: &[u8]| name == b"basic_ostream";
        self.streams_of(callee).iter().any(|name| !is_output(name))
            && !writer.is_some_and(|own| self.is_standard_stream(arguments.get(own.0)))
    }

    pub(in crate::cuda) fn does_io(&self, function: &'a Function<'a>) -> bool {
        !self.streams_of(function).is_empty()
    }

    /// The names of the standard library's stream classes, `FILE` among them, that it is a member of, takes or gives.
    fn streams_of(&self, function: &'a Function<'a>) -> Vec<&'a [u8]> {
        let sema = self.sema;
        let signature = sema.prototype(function).map(|prototype| prototype.signature);
        let types = signature.iter().flat_map(|own| own.parameters.iter().chain([&own.result]));
        let classes = types
            .filter_map(|&ty: &Ty<'a>| ty.referent().or(ty.pointee()).unwrap_or(ty).class())
            .chain(function.class());
        let names = classes
            .filter(|class| self.rules.regions.owner(class.at) != Owner::User)
            .map(|class| sema.text(class.name));
        names.filter(|name| name.ends_with(b"stream") || *name == b"_IO_FILE").collect()
    }
}
