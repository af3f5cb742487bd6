//! The address of an overload set ([over.over]).

use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// The expression that `overloads`, written as `syntax`, is once it means `function`.
    fn designate(
        &self,
        overloads: &Overloads<'a>,
        function: &'a Function<'a>,
        at: At,
        syntax: Option<&'a ast::Expr<'a>>,
    ) -> Answer<&'a Expr<'a>> {
        if self.is_deleted(function)? {
            return ill_formed(at, "this names a deleted function");
        }
        if let Some(member) =
            overloads.functions.iter().find(|member| member.function().is_some_and(|own| own.at == function.at))
            && let Some(class) = member.class
        {
            self.check_access(member, class, at)?;
        }
        let ty = self.function_type(function)?;
        let written = |expr: &Expr<'a>| self.alloc(Expr { syntax, ..*expr });
        let named = written(self.lvalue(ExprKind::Function(function), ty, at));
        match (function.class().filter(|_| function.takes_object()), overloads.is_address) {
            (Some(class), true) => Ok(written(self.prvalue(
                ExprKind::Constant(Constant::Function(function)),
                self.intern(Type::MemberPointer(self.class_type(class), ty)),
                at,
            ))),
            (Some(_), false) => ill_formed(at, "a member function can only be called"),
            (None, true) => Ok(self.prvalue(ExprKind::Decay(named), self.pointer(ty), at)),
            (None, false) => Ok(named),
        }
    }

    /// The functions of the set that have the type `wanted`, or with none those that need no deduction.
    fn matching(
        &self,
        overloads: &Overloads<'a>,
        wanted: Option<Signature<'a>>,
        at: At,
    ) -> Answer<List<&'a Function<'a>>> {
        let mut functions = List::new();
        for function in overloads.functions.iter().filter_map(Declared::function) {
            let function = match self.first_declared(function)? {
                template if template.is_template() => {
                    self.deduce_from_type(template, overloads.arguments, wanted, at).if_valid()?
                }
                function if overloads.arguments.is_none() && self.is_satisfied(function)? => Some(function),
                _ => None,
            };
            let Some(function) = function.filter(|function| !functions.contains(function)) else { continue };
            let fits = |wanted: Signature<'a>| {
                let own = self.prototype(function)?.signature;
                let is_alike = own == Signature { result: own.result, noexcept: own.noexcept, ..wanted };
                Ok(is_alike
                    && self.result_type(function)? == wanted.result
                    && (wanted.noexcept == Noexcept::No || self.is_noexcept(function)?))
            };
            functions.extend(wanted.map_or(Ok(true), fits)?.then_some(function));
        }
        Ok(functions)
    }

    /// Keeps those that the policy prefers most.
    fn keep_preferred(&self, functions: &mut List<&'a Function<'a>>) -> Answer<()> {
        if functions.len() > 1 {
            self.journal.consult();
            let preferences = functions
                .iter()
                .map(|function| Ok(self.policy.standing(self, self.caller(), function)?.preference))
                .collect::<Answer<List<_>>>()?;
            *functions = functions
                .iter()
                .zip(&preferences)
                .filter(|(_, own)| Some(*own) == preferences.iter().max())
                .map(|(function, _)| *function)
                .collect();
        }
        Ok(())
    }

    /// Each meaning of the set, to deduce from. None if it holds a template that would need deduction itself.
    pub(in crate::sema) fn plain_members(
        &self,
        overloads: &Overloads<'a>,
        at: At,
    ) -> Answer<Option<List<&'a Expr<'a>>>> {
        if overloads.arguments.is_none()
            && overloads.functions.iter().filter_map(Declared::function).any(Function::is_template)
        {
            return Ok(None);
        }
        let mut members = List::<&Expr>::new();
        for function in self.matching(overloads, None, at)? {
            members.extend(
                self.designate(overloads, function, at, None)
                    .if_valid()?
                    .filter(|member| members.iter().all(|known| known.ty != member.ty)),
            );
        }
        Ok(Some(members))
    }

    /// `expr` where nothing gives it a target type. An overload set must then mean one function.
    pub(in crate::sema) fn settled(&self, expr: &'a Expr<'a>) -> Answer<&'a Expr<'a>> {
        let Some(overloads) = expr.overloads() else {
            return if expr.ty.is_untyped() { ill_formed(expr.at, "a braced list has no type") } else { Ok(expr) };
        };
        let has_open_template = overloads.arguments.is_none()
            && overloads.functions.iter().filter_map(Declared::function).any(Function::is_template);
        let mut functions = if has_open_template { List::new() } else { self.matching(overloads, None, expr.at)? };
        self.keep_preferred(&mut functions)?;
        match functions[..] {
            [only] => self.designate(overloads, only, expr.at, expr.syntax),
            _ => ill_formed(expr.at, "this does not name a single function"),
        }
    }

    /// What the overload set `expr` means as an initializer of `target`.
    pub(in crate::sema) fn address_for(&self, expr: &'a Expr<'a>, target: Ty<'a>) -> Answer<Option<&'a Expr<'a>>> {
        let (wanted, is_member) = match *target.non_reference().kind() {
            Type::MemberPointer(_, member) => (member, true),
            _ => (target.non_reference().non_pointer(), false),
        };
        let (Some(overloads), Some(&wanted)) = (expr.overloads(), wanted.signature()) else {
            return self.settled(expr).if_valid();
        };
        let mut functions = self.matching(overloads, Some(wanted), expr.at)?;
        functions.retain(|function| function.takes_object() == is_member);
        if overloads.functions.len() > 1 {
            functions.retain(|function| {
                function.specializes().is_some()
                    || self.policy.standing(self, self.caller(), function).is_ok_and(|standing| standing.is_admissible)
            });
        }
        if functions.iter().any(|function| function.specializes().is_none()) {
            functions.retain(|function| function.specializes().is_none());
        }
        let mut best = List::new();
        for &function in &functions {
            let loses_to = |other: &'a Function<'a>| match function.specializes().zip(other.specializes()) {
                Some(((own, _), (other, _))) => Ok(self.partial_order([(own, false), (other, false)], None)?.is_le()),
                None => self.is_more_constrained(other, function),
            };
            let loses = functions
                .iter()
                .filter(|&&other| other != function)
                .try_fold(false, |loses, other| Ok(loses || loses_to(other)?))?;
            best.extend((!loses).then_some(function));
        }
        self.keep_preferred(&mut best)?;
        if let [only] = best[..] { self.designate(overloads, only, expr.at, expr.syntax).map(Some) } else { Ok(None) }
    }
}
