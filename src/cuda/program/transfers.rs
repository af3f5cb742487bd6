//! `--transfer`: the places in device variables that host code uses.
//!
//! The host has a twin of each such variable, which only names it. A use fetches its bytes into the twin, and what it
//! changes there is stored at once by an assignment, or else at the end of the full-expression.
//!
//! Invariant: no reference or pointer into a twin outlives its full-expression, unless it can only name the variable.

use super::Builder;
use crate::cuda::site::{Kind, Reach, Site};
use crate::cuda::{Analysis, Cause, FunctionTarget, Side, Target};
use crate::sema::model::{Expr, ExprKind, Statement, Storage, Ty, Variable};
use crate::sema::roots::Defined;
use crate::source::{Owner, sym};
use crate::syntax::ast::{At, Key, Operator, Span};

/// What becomes of the object that an expression designates or points to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Only its address counts.
    Named,
    /// It is read or written before the full-expression ends.
    Used,
    /// The same through a pointer, which may move within the variable.
    Spanned,
    /// A range-based `for` goes over it.
    Iterated,
    Kept,
}

struct Finder<'f, 'b, 'a> {
    builder: &'f Builder<'b, 'a>,
    sites: Vec<Site>,
    /// The variable of each transfer so far.
    variables: Vec<&'a Variable<'a>>,
    /// The colons of the range-based loops over device arrays.
    colons: Vec<At>,
}

impl<'a> Analysis<'_, 'a> {
    /// Whether the host's variable of this name is a mere twin of the device's. A constant has one value on both sides.
    pub(in crate::cuda) fn is_twin(&self, variable: &'a Variable<'a>) -> bool {
        variable.storage == Storage::Static
            && self.rules.is_device_variable(variable)
            && !self.has_attribute(variable, b"managed")
            && !self.has_attribute(variable, b"shared")
            && !self.sema.variable_type(variable).is_ok_and(|ty| ty.is_const())
    }
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn add_transfers(&mut self) {
        let Analysis { sema, rules, .. } = self.analysis;
        let mut finder = Finder { builder: self, sites: Vec::new(), variables: Vec::new(), colons: Vec::new() };
        let mut sites = Vec::new();
        for (position, node) in self.graph.nodes.iter().enumerate() {
            match node.defined {
                Defined::Function(function) if rules.regions.is_in_program(function.at) => {
                    let is_devices = function.nest().any(|own| {
                        self.analysis.target(own) == Some(FunctionTarget::Kernel) || self.is_written_device_only(own)
                    });
                    let Some(body) = sema.body(function).ok().flatten().filter(|_| !is_devices) else { continue };
                    body.initializers
                        .iter()
                        .flat_map(|(_, value)| value)
                        .for_each(|value| finder.expr(value, Fate::Kept));
                    finder.statement(&body.statement);
                }
                Defined::Variable(variable)
                    if rules.regions.is_in_program(variable.at) && !rules.is_device_variable(variable) =>
                {
                    finder.statement(&Statement::Declare(variable))
                }
                _ => {}
            }
            // What only the device runs has no faults. The device pass needs no edits, but `check` reports on both sides.
            let is_plain = node.defined.function().is_none_or(|own| {
                rules.target(sema, own).is_ok_and(|judged| matches!(judged.cause, Cause::Default | Cause::Visible(_)))
            });
            let is_hosts = match rules.side {
                Side::Host => node.is_emitted || is_plain && !self.analysis.unit.forcing.infers,
                Side::Device => is_plain && self.reach_of(position) == Reach::None,
            };
            let counts =
                |site: &Site| if let Kind::TransferFault(_) = site.kind { is_hosts } else { rules.side == Side::Host };
            sites.extend(finder.sites.drain(..).filter(counts));
        }
        sites.into_iter().for_each(|site| self.add(site));
    }
}

/// The object that this one is a member or an element of, and the index.
fn whole<'a>(place: &'a Expr<'a>) -> Option<(&'a Expr<'a>, Option<&'a Expr<'a>>)> {
    match place.kind {
        _ if place.is_prvalue() => None,
        ExprKind::Field(_, field) if field.is_reference() => None,
        ExprKind::Field(whole, _) | ExprKind::Base(whole, _) | ExprKind::Adjust(whole) => Some((whole, None)),
        ExprKind::Unary(Operator::Star, &Expr { kind: ExprKind::Binary(Operator::Plus, pointer, index), .. }) => {
            if let ExprKind::Decay(array) = pointer.kind {
                Some((array, Some(index)))
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_bit_field(place: &Expr) -> bool {
    matches!(place.kind, ExprKind::Field(_, field) if field.is_bit_field())
}

impl<'a> Finder<'_, '_, 'a> {
    fn add(&mut self, kind: Kind, at: At, span: Span) {
        self.sites.push(self.builder.site(kind, at, span));
    }

    fn refuse(&mut self, at: At, message: String) {
        self.add(Kind::TransferFault(message), at, Span::token(at));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        let (sema, index) = (self.builder.analysis.sema, self.builder.index);
        match *statement {
            Statement::Expr(value) | Statement::If(value, ..) | Statement::Switch(value, _) => {
                self.expr(value, Fate::Named)
            }
            Statement::Return(Some(value)) => self.expr(value, Fate::Kept),
            Statement::Declare(variable) if let Ok(Some(value)) = sema.initializer(variable) => {
                let is_range = variable.name == sym::EMPTY && index.unit.tokens[variable.at as usize].sym == sym::COLON;
                if self.colons.contains(&value.at) && !value.is_prvalue() && !value.ty.is_const() {
                    self.refuse(variable.at, "a loop over a device array can only read its elements".into());
                }
                let known = self.variables.len();
                self.expr(value, if is_range && value.ty.is_array() { Fate::Iterated } else { Fate::Kept });
                self.colons.extend((is_range && self.variables.len() > known).then_some(variable.at));
            }
            Statement::Failed(fail, span) if self.builder.analysis.rules.regions.owner(span.start) == Owner::User => {
                let is_devices = |decl: &crate::outline::Decl| {
                    decl.variable().is_some_and(|own| Target::written(&own.typed, index.unit).contains(Target::DEVICE))
                        && index.owner(decl) == Owner::User
                        && !index.regions.is_in_toolkit(decl.name.at)
                };
                let named = span
                    .tokens()
                    .find(|&at| index.declarations_named(index.unit.tokens[at as usize].sym).any(is_devices));
                let fault = Kind::TransferFault(format!("this may need a transfer, but {}", fail.why));
                let site = |at| Site { is_conjectural: true, ..self.builder.site(fault, at, Span::token(at)) };
                self.sites.extend(named.map(site));
            }
            _ => {}
        }
        crate::with_stack(|| statement.each_inner(&mut |inner| self.statement(inner)));
    }

    fn expr(&mut self, expr: &'a Expr<'a>, fate: Fate) {
        let path: Vec<_> = std::iter::successors(Some(expr), |place| Some(whole(place)?.0)).collect();
        match path[path.len() - 1].kind {
            ExprKind::Variable(variable) if self.builder.analysis.is_twin(variable) => {
                self.place(&path, variable, fate)
            }
            _ => crate::with_stack(|| self.operands(expr, fate)),
        }
    }

    /// `path` leads from the place to the variable's name.
    fn place(&mut self, path: &[&'a Expr<'a>], variable: &'a Variable<'a>, fate: Fate) {
        path.iter().filter_map(|place| whole(place)?.1).for_each(|index| self.expr(index, Fate::Named));
        let (name, spelled) = (path[path.len() - 1], self.builder.analysis.sema.variable_name(variable));
        let mut parts = path.iter().filter(|_| fate != Fate::Spanned).skip(usize::from(is_bit_field(path[0])));
        let place = parts.find_map(|place| place.syntax).or(name.syntax);
        match (fate, place.zip(name.syntax)) {
            (Fate::Named, _) => {}
            (Fate::Kept, _) | (_, None) => self
                .refuse(name.at, format!("this keeps a reference or a pointer to `{spelled}`, which is on the device")),
            (_, Some((place, name))) => {
                self.variables.push(variable);
                self.add(Kind::Transfer { variable: name.span, is_range: fate == Fate::Iterated }, name.at, place.span);
            }
        }
    }

    fn operands(&mut self, expr: &'a Expr<'a>, fate: Fate) {
        let Analysis { sema, rules, .. } = self.builder.analysis;
        let is_address = expr.ty.is_pointer() || !expr.is_prvalue();
        let fate = match expr.kind {
            ExprKind::Assign { target, value, .. } => return self.assignment(expr, target, value),
            ExprKind::Call { function, object: Some(target), arguments: &[value], .. }
                if let Key::Operator(operator) = function.key
                    && (operator == Operator::Assign || operator.compounded().is_some()) =>
            {
                return self.assignment(expr, target, value);
            }
            ExprKind::Call { function, .. }
                if rules.regions.is_in_toolkit(function.at)
                    && sema.spelling(function.at).starts_with(b"cuda")
                    && String::from_utf8_lossy(sema.spelling(function.at)).contains("Symbol") =>
            {
                let is_symbol =
                    |operand: &'a Expr<'a>| operand.ty.pointee().is_some_and(Ty::is_void) || !operand.is_prvalue();
                return expr
                    .each_operand(&mut |own| self.expr(own, if is_symbol(own) { Fate::Named } else { Fate::Used }));
            }
            ExprKind::Launch(call, configuration) => {
                call.each_operand(&mut |own| self.expr(own, Fate::Named));
                return configuration.iter().for_each(|own| self.expr(own, Fate::Named));
            }
            ExprKind::Statements(statements, _) => {
                statements.iter().for_each(|statement| self.statement(statement));
                fate
            }
            ExprKind::Read(_) => Fate::Used,
            ExprKind::Convert(_) if fate == Fate::Kept && expr.ty.pointee().is_some_and(Ty::is_void) => Fate::Named,
            ExprKind::Decay(_) | ExprKind::Unary(Operator::Amp, _) if fate == Fate::Used => Fate::Spanned,
            // An object that is made from a pointer may keep it, as a span does.
            ExprKind::Construct { .. } if fate == Fate::Kept => {
                return expr.each_operand(&mut |own| {
                    self.expr(
                        own,
                        if own.ty.is_array() || own.ty.is_pointer() && self.is_view(expr.ty) {
                            Fate::Kept
                        } else {
                            Fate::Used
                        },
                    )
                });
            }
            ExprKind::Call { .. }
            | ExprKind::Construct { .. }
            | ExprKind::IndirectCall { .. }
            | ExprKind::Builtin(..) => {
                if fate == Fate::Kept && is_address {
                    Fate::Kept
                } else {
                    Fate::Used
                }
            }
            ExprKind::Binary(Operator::Comma, first, last) => {
                self.expr(first, Fate::Named);
                return self.expr(last, fate);
            }
            _ if fate == Fate::Iterated => Fate::Kept,
            _ if is_address || !expr.ty.is_scalar() && !expr.ty.is_void() => fate,
            _ => Fate::Named,
        };
        expr.each_operand(&mut |operand| self.expr(operand, fate));
    }

    /// A class that owns what it is made from has something to destroy.
    fn is_view(&self, ty: Ty<'a>) -> bool {
        self.builder.analysis.sema.is_trivially_copyable(ty) != Ok(false)
    }

    fn assignment(&mut self, assignment: &'a Expr<'a>, target: &'a Expr<'a>, value: &'a Expr<'a>) {
        let known = self.variables.len();
        self.expr(value, if value.ty.is_pointer() && value.is_prvalue() { Fate::Kept } else { Fate::Used });
        let before_target = self.sites.len();
        self.expr(target, Fate::Used);
        let root = std::iter::successors(Some(target), |place| match place.kind {
            ExprKind::Call { object, .. } => object,
            _ => Some(whole(place)?.0),
        });
        let is_to_device = self.sites.len() > before_target
            && root
                .last()
                .is_some_and(|own| matches!(own.kind, ExprKind::Variable(own) if self.builder.analysis.is_twin(own)));
        let read = &self.variables[known..];
        if is_to_device {
            let syntax = assignment.syntax.filter(|_| !assignment.ty.is_void());
            syntax
                .into_iter()
                .for_each(|own| self.add(Kind::Store { is_bit_field: is_bit_field(target) }, own.at, own.span));
        } else if let Some(&other) = read.iter().find(|&&other| other != read[0]) {
            let [first, second] = [read[0], other].map(|own| self.builder.analysis.sema.variable_name(own));
            let message = format!(
                "an assignment to host data may read one device object, but this reads `{first}` and `{second}`"
            );
            self.refuse(assignment.at, message);
        }
    }
}
