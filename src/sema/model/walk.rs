//! Walking over checked code.

use super::{Expr, ExprKind, Fail, Statement};

impl<'a> Statement<'a> {
    pub fn first_failure(&self) -> Option<Fail> {
        let mut first = if let Self::Failed(fail, _) = self { Some(*fail) } else { None };
        self.each_inner(&mut |inner| first = first.or_else(|| crate::with_stack(|| inner.first_failure())));
        first
    }

    /// Whether a jump may lead into it.
    pub fn has_label(&self) -> bool {
        let mut found = matches!(self, Self::Label | Self::Case(..) | Self::Default);
        self.each_inner(&mut |inner| found = found || crate::with_stack(|| inner.has_label()));
        found
    }

    pub fn each_inner(&self, visit: &mut dyn FnMut(&Statement<'a>)) {
        match *self {
            Self::Block(statements) => statements.iter().for_each(visit),
            Self::If(_, first, second) | Self::IfConstant(first, second) | Self::Loop { body: first, step: second } => {
                [first].into_iter().chain(second).for_each(visit)
            }
            Self::Switch(_, body) => visit(body),
            Self::Try(_, body, handlers) => [body].into_iter().chain(handlers).for_each(visit),
            _ => {}
        }
    }
}

impl<'a> Expr<'a> {
    /// Visits the operands that are evaluated with it.
    pub fn each_operand(&self, visit: &mut dyn FnMut(&'a Expr<'a>)) {
        use ExprKind::*;
        let mut each = |first: &[Option<&'a Expr<'a>>], rest: &[&'a Expr<'a>]| {
            first.iter().flatten().chain(rest).for_each(|operand| visit(operand))
        };
        match self.kind {
            Field(a, _)
            | Base(a, _)
            | Derived(a)
            | Read(a)
            | Decay(a)
            | Materialize(a)
            | Convert(a)
            | Adjust(a)
            | Unaligned(a, _)
            | Unary(_, a)
            | Union(_, a) => each(&[], &[a]),
            InitializerList(a)
            | DefaultArgument(a)
            | DefaultMember(a)
            | Designated(_, a)
            | Delete { operand: a, .. } => each(&[], &[a]),
            Binary(_, a, b) | Assign { target: a, value: b, .. } => each(&[], &[a, b]),
            Conditional(a, b, c) => each(&[], &[a, b, c]),
            Call { object: first, arguments: rest, .. } | Aggregate { filler: first, elements: rest } => {
                each(&[first], rest)
            }
            IndirectCall { callee, object, arguments } => each(&[Some(callee), object], arguments),
            Launch(call, rest) => each(&[Some(call)], rest),
            Construct { arguments: all, .. } | Builtin(_, all) | Runtime(all) | List(all) => each(&[], all),
            New(new) => each(&[new.length, Some(new.initializer)], new.placement),
            Throw(value) | Statements(_, value) => each(&[value], &[]),
            Constant(_) | ZeroLiteral | String(_) | Variable(_) | This | Function(_) | Zero | Uninitialized
            | Overloads(_) => {}
        }
    }
}
