//! What the use of a function shows: an edge to it, hdpp's own version of it, or that the device cannot have it.

use super::Standing;
use super::uses::{Edge, Examiner, is_devirtualized, reach_of};
use crate::cuda::site::{Kind, Reach, Site};
use crate::cuda::{Analysis, FunctionTarget, library};
use crate::lex::literal;
use crate::sema::model::{ExprKind, Function, Ty};
use crate::sema::uses::{How, Use};
use crate::source::Owner;
use crate::syntax::ast::{self, Key, Operator, Span, Specifier};

/// The name that the expression calls, takes the address of or is, and the arguments of a call.
fn name_in<'a>(syntax: &'a ast::Expr<'a>) -> (Option<&'a ast::Name<'a>>, &'a [ast::Expr<'a>]) {
    let (operand, arguments) = match syntax.kind {
        ast::ExprKind::Call(callee, arguments) => (callee, arguments),
        ast::ExprKind::Prefix(Operator::Amp, operand) => (operand, &[][..]),
        _ => (syntax, &[][..]),
    };
    (if let ast::ExprKind::Name(name) = operand.without_parentheses().kind { Some(name) } else { None }, arguments)
}

impl<'a> Examiner<'_, '_, 'a> {
    pub(super) fn add_function(&mut self, used: &Use<'a>, callee: &'a Function<'a>, how: How) {
        let Analysis { sema, rules, .. } = self.analysis;
        // The call or the name that is this use, as opposed to one that implies it.
        let syntax = used.expr.and_then(|expr| match expr.kind {
            ExprKind::Call { function, .. } | ExprKind::Function(function) if function == callee => expr.syntax,
            ExprKind::Constant(_) | ExprKind::Delete { .. } | ExprKind::Launch(..) => expr.syntax,
            _ => None,
        });
        let is_unneeded = used.is_folded || used.is_dead && !self.builder.is_opted_in;
        if callee.has(Specifier::CONSTEVAL)
            || is_unneeded && !self.is_device_only && self.builder.standing(callee) != Standing::Host
        {
            let call = (!used.is_folded).then(|| (used.written, sema.function_name(callee)));
            return self.builder.program.unfollowed.extend(call);
        }
        if matches!(how, How::VirtualCall(_)) || how == How::Address && sema.is_virtual(callee) == Ok(true) {
            self.found.virtual_calls.push(callee.key);
        }
        let is_virtual = matches!(how, How::VirtualCall(_)) && !is_devirtualized(sema, used.expr);
        if is_virtual {
            self.add_indirect_call(used);
        }
        if self.analysis.target(callee) == Some(FunctionTarget::Kernel) {
            if let Some(launch) =
                syntax.filter(|_| how == How::Launch && self.found.is_lowered && !rules.language.is_relocatable)
            {
                self.add(used, Kind::DeviceLaunch { is_template: callee.env.is_templated() }, launch.span);
            }
            return;
        }
        let (owner, standing) = (rules.regions.owner(used.written), self.builder.standing(callee));
        if let Some(kind) = self.allocation(callee).filter(|_| self.found.is_lowered) {
            self.add(used, kind, Span::token(used.written));
        }
        let call = syntax.filter(|syntax| matches!(syntax.kind, ast::ExprKind::Call(..)) && how == How::Call);
        let never_returns = self.found.is_lowered && owner.is_system() && self.analysis.never_returns(callee);
        if let Some(call) = call.filter(|_| never_returns && standing != Standing::Written) {
            self.add_dead_end(call.at);
        }
        // With the runtime, a function that is written for the device may use the C library too.
        let is_served =
            self.found.is_lowered || self.analysis.unit.forcing.supplies() && rules.regions.is_in_program(used.written);
        if is_served && syntax.is_some_and(|syntax| self.add_supplied(used, callee, syntax)) {
            return;
        }
        syntax.into_iter().for_each(|syntax| self.add_heap_function(used, callee, syntax));
        if let Some(call) = call.filter(|_| owner != Owner::Implementation && self.is_type_name(callee)) {
            return self.add(used, Kind::TypeName, call.span);
        }
        if let Some(call) = call.filter(|_| never_returns && standing == Standing::Host) {
            return self.add(
                used,
                Kind::NoReturn { is_void: sema.result_type(callee).is_ok_and(Ty::is_void) },
                call.span,
            );
        }
        self.found.kept_callees.extend(syntax.map(|_| used.written));
        if standing == Standing::Host {
            return self.add_host_function(used, callee, how, syntax, is_virtual);
        }
        let most = if matches!(how, How::Address | How::Vtable) { Reach::Indirect } else { Reach::Direct };
        let (reach, is_slot) = (reach_of(used).min(most), how == How::Vtable);
        self.found.edges.push(Edge { to: callee, at: used.at, reach, is_slot, is_virtual });
    }

    /// `syntax` is the call or the name that is this use, if it has one.
    fn add_host_function(
        &mut self,
        used: &Use<'a>,
        callee: &'a Function<'a>,
        how: How,
        syntax: Option<&'a ast::Expr<'a>>,
        is_virtual: bool,
    ) {
        match how {
            How::Vtable => {}
            _ if used.is_folded => {}
            How::Address => self.add_host_address(used, callee, syntax),
            _ if let Some(call) = syntax.filter(|_| is_virtual) => {
                self.add(used, Kind::HostVirtualCall(self.builder.callee(callee)), call.span)
            }
            _ => {
                let call = syntax.filter(|syntax| !matches!(syntax.kind, ast::ExprKind::List(_)));
                let kind = Kind::HostCall { callee: self.builder.callee(callee), is_written: call.is_some() };
                self.add(used, kind, call.map_or(Span::token(used.written), |call| call.span))
            }
        }
    }

    /// Whether it is `std::type_info::name`, and the device has no names.
    fn is_type_name(&self, callee: &'a Function<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        sema.spelling(callee.at) == b"name"
            && !self.builder.is_bound()
            && callee.class().is_some_and(|own| {
                matches!(sema.text(own.name), b"type_info" | b"type_index")
                    && rules.owner(own.at) == Owner::Implementation
            })
    }

    pub(super) fn add_indirect_call(&mut self, used: &Use<'a>) {
        self.found.indirect_calls.extend((self.builder.is_bound() && reach_of(used) == Reach::Direct).then_some(*used));
    }

    /// The site for one of the implementation's own forms of `operator new`, unless the program replaces it.
    fn allocation(&self, callee: &'a Function<'a>) -> Option<Kind> {
        let sema = self.analysis.sema;
        if !matches!(callee.key, Key::Operator(Operator::New | Operator::NewArray)) || callee.class().is_some() {
            return None;
        }
        let is_tag =
            |ty: &Ty<'a>| ty.referent().and_then(Ty::class).is_some_and(|own| sema.spelling(own.at) == b"nothrow_t");
        let parameters = sema.parameter_types(callee).unwrap_or_default();
        let kind = match parameters {
            [_] => Kind::Allocation,
            [.., last] if is_tag(last) => Kind::NothrowAllocation,
            _ => return None,
        };
        (self.builder.definition(callee).is_none() && !self.builder.replaces_allocation(parameters.len()))
            .then_some(kind)
    }

    /// `syntax` is what gives the address: the function's name, or that of a constant or a template parameter.
    pub(super) fn add_host_address(
        &mut self,
        used: &Use<'a>,
        function: &'a Function<'a>,
        syntax: Option<&'a ast::Expr<'a>>,
    ) {
        let callee = self.builder.callee(function);
        let is_named = self.analysis.sema.spelling(used.written) == self.analysis.sema.spelling(function.at);
        let namesakes =
            if let Key::Identifier(name) = function.key { self.builder.index.named(name).len() } else { usize::MAX };
        let is_plain = syntax.is_some()
            && (!is_named || namesakes <= callee.declarations.len() && function.specializes().is_none());
        let kind = Kind::HostAddress { callee, is_plain, is_member: is_named && function.takes_object() };
        self.add(used, kind, syntax.map_or(Span::token(used.written), |syntax| syntax.span));
    }

    /// `syntax` calls or names the callee.
    fn add_heap_function(&mut self, used: &Use<'a>, callee: &'a Function<'a>, syntax: &'a ast::Expr<'a>) {
        let function = match self.analysis.sema.spelling(callee.at) {
            _ if self.analysis.rules.regions.is_in_program(callee.at) || callee.class().is_some() => return,
            _ if self.builder.definition(callee).is_some() => return,
            b"malloc" => "::__hdpp::reallocation::malloc",
            b"free" => "::__hdpp::blocks::free",
            _ => return,
        };
        if let Some(name) = name_in(syntax).0.filter(|name| name.key() == callee.key) {
            self.add(used, Kind::HeapFunction(function), name.span);
        }
    }

    /// Whether the device's own `printf` does all that this call asks for.
    fn is_native_print(&self, call: &'a ast::Expr<'a>, arguments: &[ast::Expr]) -> bool {
        let Some(ast::Expr { kind: ast::ExprKind::String, span, .. }) = arguments.first() else { return false };
        let format: Vec<u8> = span.tokens().flat_map(|at| literal::string(self.analysis.sema.spelling(at))).collect();
        arguments.len() <= 33 && library::is_native_format(&format) && self.text.is_statement(call.at)
    }

    /// Whether hdpp has its own version of the callee, which `syntax` calls or names.
    fn add_supplied(&mut self, used: &Use<'a>, callee: &'a Function<'a>, syntax: &'a ast::Expr<'a>) -> bool {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let is_the_librarys = |at| rules.owner(at) == Owner::Implementation;
        let (Some(name), arguments) = name_in(syntax) else { return false };
        let (spelling, has_runtime) = (String::from_utf8_lossy(sema.spelling(callee.at)), unit.forcing.supplies());
        if rules.regions.is_in_program(callee.at)
            || callee.class().is_some()
            || callee.specializes().is_some()
            || name.key() != callee.key
        {
            return false;
        }
        if spelling == "printf" && has_runtime && self.found.is_lowered && !self.is_native_print(syntax, arguments) {
            self.add(used, Kind::Supplied { replacement: library::whole_printf(), name: name.span }, syntax.span);
            return true;
        }
        let is_defined = |own: &ast::Function| !is_the_librarys(own.name.at) || spelling == "div";
        if !is_the_librarys(callee.at)
            || self.builder.definition(callee).is_some_and(is_defined)
            || self.builder.standing(callee) == Standing::Written
        {
            return false;
        }
        let writer = library::writer(&spelling).filter(|own| self.analysis.is_standard_stream(arguments.get(own.0)));
        let kind = match (library::replacement(&spelling, has_runtime), writer) {
            (None, _) if spelling == "exit" && self.function.is_some_and(|own| self.builder.is_only_in_loops(own)) => {
                Kind::Exit(name.span)
            }
            (None, Some((position, replacement))) if has_runtime => {
                let stream = self.builder.site(
                    Kind::SuppliedObject("nullptr"),
                    arguments[position].at,
                    arguments[position].span,
                );
                self.found.sites.push(Site { reach: reach_of(used), ..stream });
                Kind::Supplied { replacement, name: name.span }
            }
            // A library's last words before it exits or aborts.
            (None, Some(_)) if spelling == "fprintf" && rules.owner(name.at).is_system() && arguments.len() > 1 => {
                Kind::StandardError { rest: arguments[1].span.start }
            }
            (Some(replacement), _) if replacement.cast.is_none() || !arguments.is_empty() => {
                Kind::Supplied { replacement, name: name.span }
            }
            _ => return false,
        };
        self.add(used, kind, syntax.span);
        true
    }
}
