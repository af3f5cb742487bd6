//! Constructs that one side cannot compile.

use super::{Checker, Rule, Within};
use crate::cuda::{FunctionTarget, Side};
use crate::lex::literal;
use crate::sema::model::{Bound, Storage, Type};
use crate::sema::uses::{Construct, Use, Used};
use crate::syntax::ast;

pub const DEVICE_EXCEPTION: Rule = Rule::error(
    "device-exception",
    "Device code has a `throw` or a `try`.",
    "return an error instead, or keep it from the device with `#ifndef __CUDA_ARCH__`",
);
pub const VARIABLE_LENGTH_ARRAY: Rule = Rule::error(
    "variable-length-array",
    "Device code declares an array whose bound is no constant.",
    "give it a constant bound",
);
pub const WRONG_SIDE_ASM: Rule = Rule::error(
    "wrong-side-asm",
    "`asm` has a constraint or names a register that only the other side's processor knows.",
    "choose between the two forms with `#ifdef __CUDA_ARCH__`",
);

/// The constraint letters of every processor, and those that PTX adds.
const PTX_CONSTRAINTS: &[u8] = b"EFVXgimnoprs cdfhlq";
/// What may be clobbered on the device. x86 has no `r0`.
const PTX_REGISTERS: [&[u8]; 4] = [b"r0", b"memory", b"cc", b"unwind"];

/// Whether the side's processor lacks what the string names.
fn is_foreign(construct: Construct, text: &[u8], side: Side) -> bool {
    match (construct, side) {
        (Construct::Register, Side::Device) => {
            text.iter().any(u8::is_ascii_alphabetic) && !PTX_REGISTERS.contains(&text)
        }
        (Construct::Register, Side::Host) => text == PTX_REGISTERS[0],
        // `[name]` ties an operand to another.
        _ if text.contains(&b'[') => false,
        (_, Side::Device) => {
            text.iter().any(|letter| letter.is_ascii_alphabetic() && !PTX_CONSTRAINTS.contains(letter))
        }
        // x86 has `f` for inputs only.
        (_, Side::Host) => text.contains(&b'h') || matches!(text, [b'=' | b'+', .., b'f']),
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_banned(&mut self, within: Within<'a>, used: &Use<'a>) {
        let Used::Construct(construct) = used.what else { return };
        let (sema, on_device) = (self.analysis.sema, self.is_device_code(within));
        let (rule, what) = match construct {
            Construct::Throw | Construct::Try if on_device || within.is_device_only() => {
                (&DEVICE_EXCEPTION, if matches!(construct, Construct::Try) { "`try`" } else { "`throw`" })
            }
            Construct::Local(variable) if on_device && variable.storage == Storage::Automatic => {
                let has_bound = variable.syntax.is_some_and(|syntax| matches!(syntax.ty, ast::Type::Array(_, Some(_))));
                if !has_bound
                    || !sema.variable_type(variable).is_ok_and(|ty| matches!(ty.kind(), Type::Array(_, Bound::Unknown)))
                {
                    return;
                }
                (&VARIABLE_LENGTH_ARRAY, "a variable-length array")
            }
            Construct::Constraint | Construct::Register => {
                let on_host =
                    self.side == Side::Host && (within.emitted.is_some() || within.target == FunctionTarget::Host);
                if !(on_device || on_host)
                    || !is_foreign(construct, &literal::string(sema.spelling(used.written)), self.side)
                {
                    return;
                }
                (
                    &WRONG_SIDE_ASM,
                    if matches!(construct, Construct::Register) { "this register" } else { "this constraint" },
                )
            }
            _ => return,
        };
        let side = if self.side == Side::Host && !within.is_device_only() { "host" } else { "device" };
        self.report_in(
            within,
            rule,
            used.at,
            format!("`{}` runs on the {side}, and cannot have {what}", self.name(within.function)),
            Vec::new(),
        );
    }
}
