//! What a launch hands to a kernel that means nothing there.
//!
//! A launch copies the bytes of its arguments. The types of a kernel's parameters show which of those may be addresses
//! of the host's, and the uses in all that the kernel reaches show whether it follows them.

use std::cell::LazyCell;

use hashbrown::HashSet;

use super::uses::is_devirtualized;
use super::{Builder, Standing};
use crate::cuda::site::{HostObject, Kind, Site};
use crate::cuda::{Analysis, FunctionTarget};
use crate::sema::model::{
    Arg, Class, Constant, Expr, ExprKind, Field, Function, Fundamental, Storage, Subobject, Ty, Variable, flatten,
};
use crate::sema::uses::{Construct, How, Use, Used, decayed_array, holder};
use crate::source::Owner;
use crate::syntax::ast::{At, Key, Operator, Span, Specifier};

/// How many subobjects of one kernel's parameters are looked at.
const MAX_PARTS: usize = 4096;

/// What a kernel and all that it calls do.
#[derive(Default)]
struct Conduct<'a> {
    /// The member functions that it calls, each with whether that goes through the virtual table.
    calls: Vec<(&'a Function<'a>, bool)>,
    members: HashSet<&'a Field<'a>>,
    captures: HashSet<&'a Variable<'a>>,
    /// The classes in whose objects it looks up a virtual base.
    finds_virtual_base: HashSet<&'a Class<'a>>,
}

/// A parameter, or a subobject of one.
struct Part<'a> {
    ty: Ty<'a>,
    name: String,
    /// The lambda that captures it.
    lambda: Option<At>,
    /// What the kernel has to name to get at it.
    holder: Holder<'a>,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Parameter,
    Member(&'a Field<'a>),
    Capture(&'a Variable<'a>),
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn check_launches(&mut self) {
        let is_kernel = |function| self.analysis.target(function) == Some(FunctionTarget::Kernel);
        let from_host = |used: &Use<'a>| {
            !used.is_dead && !matches!(used.what, Used::Function(callee, _) if self.is_written_device_only(callee))
        };
        let is_hosts =
            |&node: &usize| self.function_of(node).is_none_or(|function| !self.is_written_device_only(function));
        let is_users = |&node: &usize| {
            self.function_of(node).is_some_and(|function| {
                !function.env.is_templated() && self.analysis.rules.regions.owner(function.at) == Owner::User
            })
        };
        let roots = self
            .graph
            .kept
            .iter()
            .copied()
            .chain((0..self.graph.nodes.len()).filter(is_users))
            .filter(is_hosts)
            .collect();
        let ways = self.graph.ways(roots, from_host);
        let mut sites = Vec::new();
        for (&node, &way) in &ways {
            for used in self.graph.nodes[node].uses.iter().filter(|used| !used.is_dead) {
                let Used::Function(kernel, how @ (How::Launch | How::Address)) = used.what else { continue };
                if !is_kernel(kernel) {
                    continue;
                }
                let callers: Vec<_> =
                    std::iter::successors(way, |(caller, _)| ways[caller]).map(|(_, at)| at).collect();
                let mut found = self.host_objects(kernel, used.at);
                if let (How::Launch, Some(&Expr { kind: ExprKind::Call { arguments, .. }, .. })) = (how, used.expr) {
                    arguments.iter().for_each(|argument| self.add_addresses(argument, used.at, &mut found));
                }
                sites.extend(
                    found
                        .into_iter()
                        .map(|(kind, at)| Site { callers: callers.clone(), ..self.site(kind, at, Span::token(at)) }),
                );
            }
        }
        for body in
            self.graph.nodes.iter().filter_map(|node| node.defined.function().filter(|own| own.kernel_loop().is_some()))
        {
            // A loop has a rule of its own for containers, and checks addresses when it runs.
            let counts =
                |(kind, _): &(Kind, At)| matches!(kind, Kind::HostObject { what, .. } if *what != HostObject::Heap);
            let found = self.host_objects(body, body.at).into_iter().filter(counts);
            sites.extend(found.map(|(kind, at)| self.site(kind, at, Span::token(at))));
        }
        sites.into_iter().for_each(|site| self.add(site));
    }

    fn conduct(&self, kernel: &'a Function<'a>) -> Conduct<'a> {
        let mut conduct = Conduct::default();
        let follows =
            |used: &Use<'a>| !used.is_dead && !matches!(used.what, Used::Function(_, How::Vtable) | Used::Lambda(_));
        let roots = self.node_of(kernel).into_iter().collect();
        for used in self
            .graph
            .closure(roots, follows)
            .into_iter()
            .flat_map(|node| node.uses.iter())
            .filter(|used| follows(used))
        {
            match used.what {
                Used::Function(callee, how) if callee.class().is_some() => conduct.calls.push((
                    callee,
                    matches!(how, How::VirtualCall(_)) && !is_devirtualized(self.analysis.sema, used.expr),
                )),
                Used::Construct(Construct::VirtualBase(class)) => _ = conduct.finds_virtual_base.insert(class),
                Used::Construct(Construct::Member(field)) => _ = conduct.members.insert(field),
                Used::Construct(Construct::InLambda(Some(variable))) => _ = conduct.captures.insert(variable),
                _ => {}
            }
        }
        conduct
    }

    fn host_objects(&self, kernel: &'a Function<'a>, launch: At) -> Vec<(Kind, At)> {
        let sema = self.analysis.sema;
        let name = |variable: &'a Variable<'a>| sema.show_name(variable.name);
        let parameters = sema.prototype(kernel).map_or(&[][..], |prototype| prototype.parameters).iter();
        let part = |&own: &&'a Variable<'a>| {
            Some(Part { ty: sema.variable_type(own).ok()?, name: name(own), lambda: None, holder: Holder::Parameter })
        };
        let (mut open, mut found): (Vec<_>, _) = (parameters.filter_map(part).collect(), Vec::new());
        if let Some((class, checked)) = kernel.class().zip(kernel.kernel_loop()) {
            let around = self.surroundings(class);
            let variables = around.variables.iter().map(|own| own.0).chain(checked.reductions.iter().map(|own| own.0));
            open.extend(variables.filter_map(|own| part(&own)).map(|own| Part { ty: own.ty.non_reference(), ..own }));
            let object = self.object_of_loop(class).filter(|_| around.this.is_some());
            open.extend(object.map(|ty| Part { ty, name: "*this".into(), lambda: None, holder: Holder::Parameter }));
        }
        let conduct = LazyCell::new(|| self.conduct(kernel));
        for _ in 0..MAX_PARTS {
            let Some(part) = open.pop() else { break };
            let class = part.ty.innermost().class();
            let is_named = || match part.holder {
                Holder::Parameter => true,
                Holder::Member(field) => conduct.members.contains(field),
                Holder::Capture(variable) => conduct.captures.contains(variable),
            };
            let what = match class {
                Some(class) => self.misuse(class, &|| &*conduct),
                None if let Some(pointee) = part.ty.innermost().pointee() => {
                    let is_irregular =
                        |own: &'a Class<'a>| own.closure().is_none() && self.has_irregular_overlap(own) == Ok(true);
                    self.classes_in(pointee).into_iter().any(is_irregular).then_some(HostObject::Overlap)
                }
                None => part.ty.innermost().is(Fundamental::LongDouble).then_some(HostObject::LongDouble),
            };
            if let Some(what) =
                what.filter(|&what| matches!(what, HostObject::LongDouble | HostObject::Overlap) || is_named())
            {
                let name = format!("`{}`, of type `{}`", part.name, sema.show_type(part.ty.unqualified()));
                found.push((Kind::HostObject { name, what }, part.lambda.unwrap_or(launch)));
            } else if let Some(class) = class.filter(|class| class.closure().is_some()) {
                for (variable, ty) in self.captured_types(class) {
                    let (name, holder) =
                        variable.map_or(("*this".into(), Holder::Parameter), |own| (name(own), Holder::Capture(own)));
                    open.push(Part { ty, name, lambda: Some(class.at), holder });
                    let value = variable.filter(|_| ty.is_const()).and_then(|own| sema.initializer(own).ok()?);
                    value.into_iter().for_each(|value| self.add_addresses(value, class.at, &mut found));
                }
            } else if let Some(class) = class.filter(|class| !class.is_union()) {
                open.extend(sema.subobjects(class).unwrap_or_default().into_iter().map(
                    |(subobject, ty)| match subobject {
                        Subobject::Field(field) => {
                            let name = format!("{}.{}", part.name, sema.show_name(field.name));
                            Part { ty, name, lambda: part.lambda, holder: Holder::Member(field) }
                        }
                        _ => Part { ty, name: part.name.clone(), ..part },
                    },
                ));
            }
        }
        found
    }

    /// What the kernel would follow in an object of this class that the host has made.
    fn misuse<'c>(&self, class: &'a Class<'a>, conduct: &dyn Fn() -> &'c Conduct<'a>) -> Option<HostObject>
    where
        'a: 'c,
    {
        let Analysis { sema, rules, .. } = self.analysis;
        let own_calls = || {
            let hierarchy = sema.hierarchy(class).unwrap_or_default();
            conduct().calls.iter().filter(move |(callee, _)| callee.class().is_some_and(|own| hierarchy.contains(&own)))
        };
        if class.closure().is_none() && self.has_irregular_overlap(class) == Ok(true) {
            return Some(HostObject::Overlap);
        }
        if self.analysis.unit.forcing.is_managed {
            return None;
        }
        if sema.is_dynamic(class) == Ok(true) {
            // A copy that the kernel makes has the device's table.
            let is_copied =
                own_calls().any(|(callee, _)| callee.key == Key::Constructor && callee.class() == Some(class));
            let is_read = own_calls().any(|&(_, is_virtual)| is_virtual)
                || conduct().finds_virtual_base.iter().any(|&own| own == class || sema.derives(class, own) == Ok(true));
            return (is_read && !is_copied).then_some(HostObject::VirtualTable);
        }
        if rules.owner(class.at) == Owner::Implementation && sema.text(class.name) == b"function" {
            return own_calls()
                .any(|(callee, _)| callee.key == Key::Operator(Operator::Call))
                .then_some(HostObject::Function);
        }
        own_calls().any(|&(callee, _)| self.gives_host_elements(class, callee)).then_some(HostObject::Heap)
    }

    /// Whether it is a container that gets its memory from the global `operator new`, and the program leaves that as it is.
    pub(super) fn allocates_on_host(&self, class: &'a Class<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_standard = |class: &Class| rules.owner(class.at) == Owner::Implementation;
        let arguments = class.specializes().into_iter().flat_map(|(_, arguments)| flatten(arguments));
        let mut classes = arguments.filter_map(|argument| Arg::ty(argument)?.class());
        is_standard(class)
            && !self.analysis.unit.forcing.is_managed
            && classes.any(|own| is_standard(own) && sema.text(own.name) == b"allocator")
            && !self.replaces_allocation(1)
    }

    pub(super) fn gives_host_elements(&self, class: &'a Class<'a>, member: &'a Function<'a>) -> bool {
        let is_element = |ty: Ty| !ty.is_void() && !ty.is_arithmetic();
        self.allocates_on_host(class)
            && (member.key == Key::Constructor || self.analysis.sema.result_type(member).is_ok_and(is_element))
    }

    /// The addresses of host functions and of local variables that the value plainly holds.
    fn add_addresses(&self, value: &'a Expr<'a>, at: At, found: &mut Vec<(Kind, At)>) {
        if self.analysis.unit.forcing.is_managed {
            return;
        }
        let sema = self.analysis.sema;
        let function = match value.kind {
            ExprKind::Function(function) | ExprKind::Constant(Constant::Function(function)) => Some(function),
            ExprKind::Call { function, .. }
                if matches!(function.origin, crate::sema::model::FunctionOrigin::LambdaConversion(_)) =>
            {
                Some(function)
            }
            _ => None,
        };
        if let Some(function) =
            function.filter(|&function| self.analysis.target(function) != Some(FunctionTarget::Kernel))
        {
            let is_host_address =
                self.standing(function) != Standing::Written || !self.is_written_device_only(function);
            let name = format!("`{}`", sema.function_name(function));
            return found
                .extend(is_host_address.then_some((Kind::HostObject { name, what: HostObject::Function }, at)));
        }
        if let Some(variable) = self.analysis.host_address(value).filter(|variable| variable.storage != Storage::Static)
        {
            return found.push((Kind::LocalAddress { name: sema.variable_name(variable) }, value.start));
        }
        let mut inner = |operand| crate::with_stack(|| self.add_addresses(operand, at, found));
        match value.kind {
            ExprKind::Read(&Expr { kind: ExprKind::Variable(variable), ty, .. })
                if ty.is_const() && ty.is_pointer() && !variable.has(Specifier::EXTERN) =>
            {
                sema.initializer(variable).ok().flatten().into_iter().for_each(inner)
            }
            ExprKind::Aggregate { .. } if value.ty.class().is_some_and(|class| class.closure().is_some()) => {}
            ExprKind::Conditional(_, then, otherwise) => [then, otherwise].into_iter().for_each(inner),
            ExprKind::Convert(_) if !value.ty.is_pointer() => {}
            ExprKind::Aggregate { .. }
            | ExprKind::Decay(_)
            | ExprKind::Adjust(_)
            | ExprKind::Convert(_)
            | ExprKind::Materialize(_)
            | ExprKind::Unary(Operator::Amp, _) => value.each_operand(&mut inner),
            _ => {}
        }
    }
}

impl<'a> Analysis<'_, 'a> {
    /// The variable in the host's memory that the pointer plainly points into.
    pub(in crate::cuda) fn host_address(&self, pointer: &'a Expr<'a>) -> Option<&'a Variable<'a>> {
        let object = match pointer.kind {
            ExprKind::Unary(Operator::Amp, object) => Some(object),
            _ => decayed_array(pointer),
        };
        holder(object?).filter(|variable| !self.rules.is_device_variable(variable))
    }
}
