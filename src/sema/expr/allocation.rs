//! `new` and `delete` ([expr.new], [expr.delete]).

use crate::sema::declare::{has_placeholder, start_of};
use crate::sema::lookup::{Found, Only};
use crate::sema::overload::{Candidates, Conversions, Role};
use crate::sema::prelude::*;

impl<'a> Sema<'a> {
    /// The allocation or deallocation functions for an object of `class`, or else the global ones.
    fn allocators(&self, operator: Operator, class: Option<&'a Class<'a>>, at: At) -> Answer<Found<'a>> {
        let (key, global) = (Key::Operator(operator), NamespaceId::default());
        if let Some(class) = class
            && self.is_complete(class)?
            && let members @ [_, ..] = self.member(class, key)?
        {
            return Ok(members.into());
        }
        let mut found = self.qualified(global, key, At::MAX, Only::Any)?;
        let (size, address) = (self.size_t(), self.pointer(self.void()));
        let signature = if matches!(operator, Operator::New | Operator::NewArray) {
            self.signature(address, &[size])
        } else {
            self.signature(self.void(), &[address])
        };
        if !found
            .iter()
            .filter_map(Declared::function)
            .any(|function| self.parameter_types(function) == Ok(signature.parameters))
        {
            let implicit = || {
                Entity::Function(self.invent_function(
                    key,
                    at,
                    Home::Namespace(global),
                    FunctionOrigin::Builtin,
                    self.namespace_env(global),
                    signature,
                ))
            };
            found.push(self.tables.unnamed.get_or((At::MAX - operator as At, None), implicit).into());
        }
        Ok(found)
    }

    fn choose_allocator(
        &self,
        operator: Operator,
        class: Option<&'a Class<'a>>,
        arguments: &[&'a Expr<'a>],
        at: At,
    ) -> Answer<&'a Function<'a>> {
        let mut candidates = Candidates::new(self, Role::Call, Key::Operator(operator), None, arguments, at);
        self.allocators(operator, class, at)?
            .into_iter()
            .try_for_each(|declared| candidates.add(declared, None, Conversions::All))?;
        candidates.choose()?.function.or_undecided(at, "no function was chosen")
    }

    pub(super) fn call_global(&self, operator: Operator, arguments: &[&'a Expr<'a>], at: At) -> Answer<&'a Expr<'a>> {
        self.call(self.choose_allocator(operator, None, arguments, at)?, None, arguments, true, at)
    }

    /// The deallocation function that matches the placement parameters, or with none a usual one.
    fn deallocator(
        &self,
        is_array: bool,
        class: Option<&'a Class<'a>>,
        placement: &[Ty<'a>],
        at: At,
    ) -> Answer<Option<&'a Function<'a>>> {
        let mut matching = List::new();
        for function in self
            .allocators(if is_array { Operator::DeleteArray } else { Operator::Delete }, class, at)?
            .iter()
            .filter_map(Declared::function)
        {
            let function = self.first_declared(function)?;
            let extra = self.parameter_types(function)?.get(1..).unwrap_or_default();
            let standing = self.policy.standing(self, self.caller(), function)?;
            if (extra == placement || placement.is_empty() && extra == [self.size_t()]) && standing.is_admissible {
                matching.push((function, standing, extra.is_empty() == function.class().is_some()));
            }
        }
        let survives = |own| {
            !matching.iter().any(|&(_, other, _)| {
                self.policy.prunes(other, own) || other.is_neutral && other.preference > own.preference
            })
        };
        Ok(matching
            .iter()
            .filter(|(_, standing, _)| survives(*standing))
            .max_by_key(|(_, standing, is_usual)| (*is_usual, standing.preference))
            .map(|(function, ..)| *function))
    }

    pub(super) fn new_expr(&self, syntax: &'a ast::New<'a>, env: Env<'a>, at: At) -> Answer<&'a Expr<'a>> {
        let source = self.source(syntax.initializer, env)?;
        let template = self.deduced_template(syntax.ty, env)?;
        let (ty, length) = match *syntax.ty {
            ast::Type::Array(element, Some(length)) => (
                self.array(self.type_of(element, env)?, Bound::Unknown),
                Some(self.integral_operand(self.expr(length, env)?)?),
            ),
            _ if template.is_some() || has_placeholder(syntax.ty) => {
                (self.deduce_declared(syntax.ty, template, env, &source, syntax.initializer, at)?, None)
            }
            _ => (self.type_of(syntax.ty, env)?, None),
        };
        if !ty.is_object() {
            return ill_formed(at, "only an object can be created");
        }
        let initializer = self.initialize(ty, &source, start_of(syntax.ty).unwrap_or(at))?;
        let length = length.or(initializer.ty.length().map(|length| self.integer(length.into(), self.size_t(), at)));
        let class = ty.innermost().class().filter(|_| !syntax.global);
        let mut arguments = self.exprs(syntax.placement, env)?;
        arguments.insert(0, self.stand_in(self.size_t(), at));
        let allocation = self.choose_allocator(
            if ty.is_array() { Operator::NewArray } else { Operator::New },
            class,
            &arguments,
            at,
        )?;
        let placement = &self.arguments_for(allocation, &arguments, at)?[1..];
        let deallocation =
            self.deallocator(ty.is_array(), class, self.parameter_types(allocation)?.get(1..).unwrap_or_default(), at)?;
        let new = self.alloc(New { allocation, placement, length, initializer, deallocation });
        Ok(self.prvalue(ExprKind::New(new), self.pointer(ty.element().unwrap_or(ty)), at))
    }

    pub(super) fn delete_expr(
        &self,
        is_global: bool,
        is_array: bool,
        operand: &'a Expr<'a>,
        at: At,
    ) -> Answer<&'a Expr<'a>> {
        let operand = self.contextual(operand, |ty| ty.is_pointer())?;
        let class = operand.ty.pointee().and_then(|pointee| pointee.innermost().class());
        if let Some(class) = class
            && self.is_complete(class)?
        {
            self.usable_destructor(class, at)?;
        }
        let deallocation = self
            .deallocator(is_array, class.filter(|_| !is_global), &[], at)?
            .or_ill_formed(at, fault::NO_DEALLOCATION)?;
        if self.is_deleted(deallocation)? {
            return ill_formed(at, fault::DELETED);
        }
        Ok(self.prvalue(ExprKind::Delete { operand, deallocation, is_array }, self.void(), at))
    }
}
