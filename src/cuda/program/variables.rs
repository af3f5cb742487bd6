//! What the use of a variable with static storage shows: that the device needs a copy, or that it can have none.
//!
//! A use that the compiler folds needs nothing. Any other needs the variable, and whatever that points to.

use hashbrown::HashSet;

use super::residence::Residence;
use super::statics::Fate;
use super::uses::{Edge, Examiner, reach_of};
use super::{Builder, Standing};
use crate::cuda::site::{Image, Kind, Reach, Site, StaticHome};
use crate::cuda::{Analysis, FunctionTarget, library};
use crate::sema::model::{Constant, ExprKind, Function, Home, Storage, Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Consumer, Use, Used, Uses};
use crate::source::{Owner, sym};
use crate::syntax::ast::{self, At, Cv, Span, Specifier};

/// A constant that the device needs an object for.
pub struct Needed<'a> {
    pub variable: &'a Variable<'a>,
    /// The expression that names it. None if another constant points to it.
    pub syntax: Option<&'a ast::Expr<'a>>,
}

impl<'a> Examiner<'_, '_, 'a> {
    pub(super) fn add_variable(&mut self, used: &Use<'a>, variable: &'a Variable<'a>) {
        let Analysis { sema, rules, .. } = self.analysis;
        if variable.home == Home::Block
            && let Fate::Lowered(home) = self.builder.fate_of(variable)
        {
            self.add_local_static(used, variable, home);
            if is_foreign_use(variable, self.function, used.written)
                && sema.spelling(used.written) == sema.text(variable.name)
            {
                self.add(used, Kind::StaticUse(variable.at), Span::token(used.written));
            }
            return;
        }
        let is_toolkits = rules.regions.is_in_toolkit(used.written) && rules.regions.is_in_toolkit(variable.at);
        let Some(ty) = sema.variable_type(variable).ok().filter(|_| !is_toolkits && !self.is_own_static(variable))
        else {
            return;
        };
        let syntax = used
            .expr
            .filter(|expr| !matches!(expr.kind, ExprKind::Variable(other) if other != variable))
            .and_then(|expr| expr.syntax);
        let span = syntax.map_or(Span::token(used.written), |syntax| syntax.span);
        if let Some(kind) = self.supplied_object(variable).filter(|_| !used.is_folded) {
            self.found
                .mirrors
                .extend(matches!(kind, Kind::SuppliedObject(text) if text.contains("mirrors")).then_some(variable));
            return self.add(used, kind, span);
        }
        let is_read = matches!(used.consumer, Consumer::Value) && ty.is_scalar();
        if used.is_folded
            || is_read && !ty.is_pointer() && !ty.is_member_pointer() && self.builder.is_known(variable, used.written)
        {
            return;
        }
        let residence = self.builder.residence(variable);
        let is_alias = || {
            self.builder.pointees(variable).unwrap_or_default().into_iter().all(|pointee| match pointee {
                Defined::Variable(other) => {
                    self.builder.residences.get(other).is_some_and(|residence| residence.is_static())
                }
                Defined::Function(_) => true,
            })
        };
        let is_folded = match residence {
            Residence::Device | Residence::Absent(_) | Residence::Image(Image::Mirrored) => false,
            _ if self.builder.fillings.contains_key(&variable.at) => false,
            _ if ty.is_reference() || is_read && variable.has(Specifier::CONSTEXPR) => is_alias(),
            _ => !self.builder.is_opted_in && self.nvcc_folds(used, variable, ty),
        };
        match residence {
            Residence::Device => {}
            Residence::Absent(_) if !self.found.is_lowered && rules.regions.owner(used.written) != Owner::User => {}
            Residence::Absent(why) => {
                let kind = Kind::HostVariable { name: sema.variable_name(variable), declared_at: variable.at, why };
                self.add(used, kind, span)
            }
            Residence::Shared | Residence::Image(_) => {
                self.found.constants.extend((!is_folded).then_some(Needed { variable, syntax }));
                if residence != Residence::Image(Image::Mirrored) {
                    self.add_pointees(used, variable, syntax, &mut HashSet::new());
                }
                self.add_filling(used, variable);
            }
        }
    }

    /// What the variable's initializer uses counts as used here, if the device runs that.
    fn add_filling(&mut self, used: &Use<'a>, variable: &'a Variable<'a>) {
        let Some(filling) = self.builder.fillings.get(&variable.at).filter(|_| self.variables.insert(variable.at))
        else {
            return;
        };
        self.found.has_thread_locals |= filling.is_thread_local;
        let was_lowered = std::mem::replace(&mut self.found.is_lowered, true);
        for inner in self.builder.filling_uses(variable) {
            crate::with_stack(|| self.add_use(&Use { at: used.at, is_dead: inner.is_dead || used.is_dead, ..inner }));
        }
        self.found.is_lowered = was_lowered;
    }

    pub(super) fn add_local_static(&mut self, used: &Use<'a>, variable: &'a Variable<'a>, home: StaticHome) {
        self.found.has_thread_locals |= home == StaticHome::Thread;
        self.found.mirrors.extend((home == StaticHome::Mirror).then_some(variable));
        if !self
            .found
            .sites
            .iter()
            .any(|site| matches!(site.kind, Kind::LocalStatics(_)) && site.span.contains(variable.at))
        {
            let site = self.builder.local_statics(variable);
            self.found.sites.extend(site.map(|site| Site { reach: reach_of(used), ..site }));
        }
    }

    /// Whether it is a local static of a function that is compiled with this one.
    fn is_own_static(&self, variable: &'a Variable<'a>) -> bool {
        let owner = variable.env.get().function();
        let is_inside = |function: &&'a Function<'a>| Some(*function) != owner;
        let around = std::iter::successors(self.function, |inner| inner.class()?.env.function());
        let is_launched =
            |function: &Function<'a>| function.class().is_some_and(|class| self.builder.launched.contains(class));
        variable.home == Home::Block
            && (variable.has(Specifier::EXTERN) || !around.take_while(is_inside).any(is_launched))
    }

    fn supplied_object(&self, variable: &'a Variable<'a>) -> Option<Kind> {
        let Analysis { sema, rules, .. } = self.analysis;
        let literal = variable.syntax.and_then(|syntax| syntax.initializer.expressions().first());
        let limit = literal.and_then(|value| {
            let is_negative =
                matches!(value.without_parentheses().kind, ast::ExprKind::Prefix(ast::Operator::Minus, _));
            let is_whole = is_negative || matches!(value.kind, ast::ExprKind::Number);
            Some(Kind::Limit {
                value: value.span.tokens().take(3).find_map(|at| self.builder.limit_at(at)).filter(|_| is_whole)?,
                is_negative,
            })
        });
        match sema.text(variable.name) {
            _ if rules.owner(variable.at) != Owner::Implementation => None,
            _ if limit.is_some() => limit,
            _ if !self.found.is_lowered && !self.analysis.unit.forcing.supplies() => None,
            name if let Some(value) = library::supplied_value(
                name,
                self.analysis.unit.forcing.supplies() && sema.standard >= 201703 && !self.builder.options.is_rewritten,
            ) =>
            {
                Some(Kind::SuppliedObject(value))
            }
            b"nothrow" if !self.builder.replaces_allocation(2) => {
                Some(Kind::SuppliedObject("::__hdpp::nothrow::tag< ::std::nothrow_t>()"))
            }
            _ => None,
        }
    }

    /// Whether plain nvcc takes this use of a constant as it stands. It reads members and runs calls, but indexes no array.
    fn nvcc_folds(&self, used: &Use<'a>, variable: &'a Variable<'a>, ty: Ty<'a>) -> bool {
        let sema = self.analysis.sema;
        let holds_address = |value| matches!(value, Constant::Address(..));
        match used.consumer {
            Consumer::Value | Consumer::MemberValue => ty.is_class(),
            Consumer::Call(call) => match call.kind {
                ExprKind::Call { function, .. } | ExprKind::Construct { constructor: function, .. }
                    if sema.is_trivial(function) == Ok(true) && ty.is_class() =>
                {
                    variable.has(Specifier::CONSTEXPR) || self.builder.is_stateless(ty)
                }
                _ => sema.evaluate(call).is_ok_and(|value| !holds_address(value)),
            },
            Consumer::Other => false,
        }
    }

    /// Whether it is a `constexpr` local that holds an address which is no constant on the device.
    pub(super) fn is_unfolded(&mut self, variable: &'a Variable<'a>) -> bool {
        let is_reference = self.analysis.sema.variable_type(variable).is_ok_and(Ty::is_reference);
        variable.has(Specifier::CONSTEXPR)
            && (is_reference || variable.storage != Storage::Static)
            && self
                .builder
                .pointees(variable)
                .is_some_and(|all| !all.iter().all(|&pointee| self.has_static_address(pointee)))
    }

    /// Makes such a local an ordinary one, and gives its declaration.
    pub(super) fn unfold(&mut self, used: &Use<'a>) -> Option<Span> {
        let Used::Construct(Construct::Local(variable)) = used.what else { return None };
        let statement = *self.text.declarations.get(&variable.at)?;
        if !self.is_unfolded(variable) {
            return None;
        }
        let is_keyword = |&at: &At| matches!(self.analysis.unit.tokens[at as usize].sym, sym::STATIC | sym::CONSTEXPR);
        let keywords = (statement.start..variable.at).filter(is_keyword).collect();
        let element =
            |ty: &&'a ast::Type<'a>| if let ast::Type::Array(element, _) = **ty { Some(element) } else { None };
        let needs_const = !matches!(
            std::iter::successors(Some(variable.syntax?.ty), element).last()?,
            ast::Type::Qualified(..)
                | ast::Type::LvalueReference(_)
                | ast::Type::RvalueReference(_)
                | ast::Type::DecltypeAuto
        );
        self.add(used, Kind::UnfoldedLocal { keywords, needs_const }, statement);
        Some(statement)
    }

    fn has_static_address(&mut self, pointee: Defined<'a>) -> bool {
        match pointee {
            Defined::Variable(other) if other.home == Home::Block && self.builder.fate_of(other) != Fate::Kept => false,
            Defined::Variable(other) => self.is_own_static(other) || self.builder.residence(other).is_static(),
            Defined::Function(_) => true,
        }
    }

    /// Whether the device can keep a local static or `constexpr` variable. If so, it needs what that points to.
    pub(super) fn add_local_constant(&mut self, used: &Use<'a>, variable: &'a Variable<'a>) -> bool {
        let Analysis { sema, .. } = self.analysis;
        let Some(pointees) = self.builder.pointees_at_start(variable) else { return false };
        let is_kept = pointees.iter().all(|&pointee| self.has_static_address(pointee))
            && sema.variable_type(variable).and_then(|ty| self.analysis.has_empty_destructor(ty)) != Ok(false);
        if is_kept {
            self.add_pointees(&Use { is_folded: false, ..*used }, variable, None, &mut HashSet::new());
        }
        is_kept
    }

    fn add_pointees(
        &mut self,
        used: &Use<'a>,
        variable: &'a Variable<'a>,
        syntax: Option<&'a ast::Expr<'a>>,
        seen: &mut HashSet<&'a Variable<'a>>,
    ) {
        let reach = reach_of(used).min(Reach::Indirect);
        for pointee in self.builder.pointees(variable).unwrap_or_default() {
            match pointee {
                Defined::Function(function) if self.analysis.target(function) == Some(FunctionTarget::Kernel) => {}
                Defined::Function(function) if self.builder.standing(function) == Standing::Host => {
                    self.add_host_address(used, function, syntax)
                }
                Defined::Function(to) => {
                    self.found.edges.push(Edge { to, at: used.at, reach, is_slot: false, is_virtual: false })
                }
                Defined::Variable(other)
                    if !self.is_own_static(other)
                        && self.builder.residence(other) != Residence::Device
                        && seen.insert(other) =>
                {
                    self.found.constants.push(Needed { variable: other, syntax: None });
                    crate::with_stack(|| self.add_pointees(used, other, syntax, seen));
                }
                Defined::Variable(_) => {}
            }
        }
        let sema = self.analysis.sema;
        for class in sema.variable_type(variable).map(|ty| self.builder.classes_in(ty)).unwrap_or_default() {
            let slots = sema.virtual_functions(class).unwrap_or_default().into_iter();
            let slots = slots.filter(|function| self.builder.standing(function) != Standing::Host);
            self.found.edges.extend(slots.map(|to| Edge { to, at: used.at, reach, is_slot: true, is_virtual: false }));
        }
    }
}

impl<'a> Builder<'_, 'a> {
    /// Whether the compiler knows the value of this scalar at the token `at`.
    fn is_known(&self, variable: &'a Variable<'a>, at: At) -> bool {
        let sema = self.analysis.sema;
        let is_visible = |(syntax, env): (&'a ast::Variable<'a>, crate::sema::model::Env<'a>)| {
            syntax.name.at < at
                || env.is_templated()
                || std::ptr::eq(syntax, variable.syntax.unwrap_or(syntax)) && variable.home.class().is_some()
        };
        variable.has(Specifier::CONSTEXPR)
            || sema.variable_type(variable).is_ok_and(|ty| ty.cv == Cv::CONST)
                && sema.variable_definition(variable).is_some_and(is_visible)
                && self.pointees(variable).is_some()
    }

    /// What a variable's initializer uses, if the device runs that.
    fn filling_uses(&self, variable: &'a Variable<'a>) -> Vec<Use<'a>> {
        let Some(filling) = self.fillings.get(&variable.at) else { return Vec::new() };
        let sema = self.analysis.sema;
        match sema.initializer(variable) {
            Ok(Some(value)) if !filling.destroys => Uses::of_expr(sema, value),
            _ => Uses::of_variable(sema, variable),
        }
    }
}

/// Whether this use of a local static stands in another function than its declaration.
fn is_foreign_use<'a>(variable: &Variable<'a>, user: Option<&'a Function<'a>>, at: At) -> bool {
    variable.env.get().function() != user && at != variable.at
}
