//! What a variable in the device's memory may start with. No code runs for it when a program starts or ends.

use super::{Analysis, Side, attribute_name};
use crate::sema::model::{Answer, Class, Constant, Expr, ExprKind, Function, Recover, Ty, Variable};
use crate::syntax::ast::{FunctionBody, Key, StatementKind};

impl<'a> Analysis<'_, 'a> {
    pub(super) fn has_attribute(&self, variable: &Variable, name: &[u8]) -> bool {
        let attributes = variable.syntax.map_or(&[][..], |syntax| syntax.attributes);
        attributes.iter().any(|attribute| attribute_name(self.unit, attribute.at) == name)
    }

    /// Whether a memory space is written on any of its declarations.
    pub(super) fn has_memory_space(&self, variable: &'a Variable<'a>) -> bool {
        let definition = self.sema.variable_definition(variable);
        self.rules.is_device_variable(variable)
            || definition.is_some_and(|(syntax, _)| self.rules.written(syntax.attributes).runs_on_device())
            || self.has_attribute(variable, b"device_builtin")
    }

    pub(super) fn has_empty_destructor(&self, ty: Ty<'a>) -> Answer<bool> {
        ty.innermost().class().map_or(Ok(true), |class| self.is_empty(self.sema.destructor(class)?))
    }

    pub(super) fn initializer_fault(
        &self,
        variable: &'a Variable<'a>,
        is_shared: bool,
    ) -> Answer<Option<&'static str>> {
        let sema = self.sema;
        let Some(initializer) = sema.initializer(variable)? else { return Ok(None) };
        if !self.does_nothing(initializer)? {
            if is_shared {
                return Ok(Some("is `__shared__`, and cannot be initialized"));
            }
            match sema.evaluate(initializer).if_valid()? {
                None => return Ok(Some("has an initializer that is not constant")),
                value if self.points_to_host(value) => return Ok(Some("points to a host or `__shared__` variable")),
                Some(_) => {}
            }
        }
        Ok((!self.has_empty_destructor(sema.variable_type(variable)?)?).then_some("has a destructor that is not empty"))
    }

    /// Whether the value holds an address that the device's loader cannot fill in.
    pub(super) fn points_to_host(&self, value: Option<Constant<'a>>) -> bool {
        match value.filter(|_| self.rules.side == Side::Device) {
            Some(Constant::Address(other, _)) if self.rules.is_device_variable(other) => {
                self.has_attribute(other, b"shared")
            }
            Some(Constant::Address(other, _)) => self.sema.variable_type(other).is_ok_and(|ty| !ty.is_const()),
            Some(Constant::Aggregate(parts)) => parts.iter().any(|&part| self.points_to_host(Some(part))),
            _ => false,
        }
    }

    pub(super) fn does_nothing(&self, initializer: &'a Expr<'a>) -> Answer<bool> {
        match initializer.kind {
            ExprKind::Uninitialized => Ok(true),
            ExprKind::Aggregate { elements: [], filler: Some(filler) } => self.does_nothing(filler),
            ExprKind::Construct { constructor, arguments: [], zeroes: false } => self.is_empty(constructor),
            _ => Ok(false),
        }
    }

    /// Whether a constructor or destructor is *empty*, in CUDA's sense.
    fn is_empty(&self, function: &'a Function<'a>) -> Answer<bool> {
        let sema = self.sema;
        let (Some(class), false) = (function.class(), sema.is_trivial(function)?) else { return Ok(true) };
        let has_no_statement =
            match sema.function_definition(function)?.and_then(|site| site.function()).map(|syntax| syntax.body) {
                Some(FunctionBody::Defined(lazy)) => {
                    matches!(sema.syntax.body(lazy).statement.kind, StatementKind::Block([]))
                }
                written => written.is_some() || function.is_defaulted(),
            };
        if !has_no_statement || sema.is_dynamic(class)? {
            return Ok(false);
        }
        if function.key == Key::Destructor {
            let inner: Vec<&Class> =
                sema.subobjects(class)?.into_iter().filter_map(|(_, ty)| ty.innermost().class()).collect();
            return inner
                .into_iter()
                .try_fold(true, |all, inner| Ok(all && (class.is_union() || self.is_empty(sema.destructor(inner)?)?)));
        }
        let initializers = sema.body(function)?.map_or(&[][..], |body| body.initializers);
        initializers.iter().try_fold(true, |all, (_, value)| {
            Ok(all && (class.is_union() || self.does_nothing(value.map_err(|(fail, _)| fail)?)?))
        })
    }
}
