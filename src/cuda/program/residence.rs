//! Where the device finds a variable with static storage, unless that is a local one.
//!
//! A constant at namespace scope gains `__device__`. No other can, so it gets an *image*, a copy that a function keeps.
//! With the runtime, a variable that may change is mirrored, a `thread_local` is filled by each thread, and a constant that
//! holds containers is filled again on the device, since their elements could not be shared.
//!
//! Invariant: a variable's residence is decided once, after those of the variables that it points to.

use super::Builder;
use super::statics::Fate;
use crate::cuda::runtime::HostCode;
use crate::cuda::site::{Absence, Filling, Image};
use crate::cuda::{Analysis, Target};
use crate::outline::Decl;
use crate::sema::model::{Class, Expr, ExprKind, FailKind, Fundamental, Home, Storage, Subobject, Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Consumer, How, Use, Used, Uses};
use crate::syntax::ast::{self, Cv, DeclarationKind, Key, Specifier};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Residence {
    /// It is there already, or nvcc knows better than hdpp.
    Device,
    Shared,
    Image(Image),
    Absent(Absence),
}

impl Residence {
    /// Whether its address is a constant on the device.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Device | Self::Shared)
    }
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn residence(&mut self, variable: &'a Variable<'a>) -> Residence {
        if let Some(&known) = self.residences.get(variable) {
            return known;
        }
        // In a circle of pointers, only `__device__` variables can be filled.
        self.residences.insert(
            variable,
            if variable.home.class().is_none() { Residence::Shared } else { Residence::Absent(Absence::Pointer) },
        );
        let residence = crate::with_stack(|| self.find_residence(variable));
        self.residences.insert(variable, residence);
        residence
    }

    fn find_residence(&mut self, variable: &'a Variable<'a>) -> Residence {
        let Analysis { sema, rules, .. } = self.analysis;
        let Some(ty) = sema.variable_type(variable).ok().filter(|_| !self.analysis.has_memory_space(variable)) else {
            return Residence::Device;
        };
        if rules.regions.is_in_toolkit(variable.at) && !ty.is_const() {
            return Residence::Device;
        }
        let pointees = match () {
            _ if ty.cv != Cv::CONST && !ty.is_reference()
                || variable.has(Specifier::THREAD_LOCAL)
                    && (ty.is_reference() || self.pointees(variable).is_none()) =>
            {
                Err(Absence::Mutable)
            }
            _ if sema.variable_definition(variable).is_none() => Err(Absence::Undefined),
            _ if self.has_mutable_member(ty) => Err(Absence::MutableMember),
            _ if self.analysis.has_empty_destructor(ty) == Ok(false) => Err(Absence::Dynamic),
            _ => self.pointees(variable).ok_or(Absence::Dynamic),
        };
        let others: Vec<_> = match pointees {
            Ok(_) if variable.home != Home::Block && self.is_known_by_address(variable, ty) => {
                return self.runtime_residence(variable, ty, Absence::Mutable);
            }
            Ok(all) => all
                .into_iter()
                .filter_map(
                    |pointee| if let Defined::Variable(other) = pointee { Some(self.residence(other)) } else { None },
                )
                .collect(),
            Err(_) if self.is_stateless(ty) => {
                return Residence::Image(Image::Empty);
            }
            Err(why) => return self.runtime_residence(variable, ty, why),
        };
        let is_static = others.iter().all(|other| other.is_static());
        let is_readable = variable.has(Specifier::CONSTEXPR) || ty.is_integral_or_enum();
        match () {
            _ if others.iter().any(|other| matches!(other, Residence::Absent(_))) => {
                Residence::Absent(Absence::Pointer)
            }
            _ if is_static && self.can_be_device_variable(variable, ty) => Residence::Shared,
            _ if ty.is_reference() && others.iter().all(|other| *other == Residence::Image(Image::Copied)) => {
                Residence::Image(Image::Copied)
            }
            _ if is_readable && is_static && self.can_copy(ty) => Residence::Image(Image::Copied),
            _ if self.is_stateless(ty) => Residence::Image(Image::Empty),
            _ if matches!(sema.initializer(variable), Ok(Some(value)) if super::rows::loses_rows(sema, value)) => {
                Residence::Absent(Absence::Dynamic)
            }
            _ if self.may_edit_at(variable.at) && variable.home != Home::Block => Residence::Image(Image::Repeated),
            _ => Residence::Absent(Absence::Dynamic),
        }
    }

    /// Where the device finds a variable outside functions that is no plain constant. `why` says what it is instead.
    fn runtime_residence(&mut self, variable: &'a Variable<'a>, ty: Ty<'a>, why: Absence) -> Residence {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let is_served =
            unit.forcing.supplies() && rules.regions.is_in_program(variable.at) && variable.home != Home::Block;
        if !is_served || sema.size_of(ty, variable.at).is_err() {
            return Residence::Absent(why);
        }
        let (is_defined, host) = (sema.variable_definition(variable).is_some(), self.options.host);
        let is_thread_local = variable.has(Specifier::THREAD_LOCAL);
        let is_filled = sema.standard >= 201402
            && if is_thread_local {
                is_defined
            } else {
                let is_copy_as_good = host == HostCode::Absent || self.has_containers(ty);
                why == Absence::Dynamic && is_copy_as_good && self.is_repeatable(variable)
            };
        if is_filled {
            self.fillings.insert(variable.at, self.filling(ty, is_thread_local));
            return Residence::Image(Image::Repeated);
        } else if is_thread_local {
            return Residence::Absent(why);
        }
        let is_constant =
            is_defined && self.analysis.has_empty_destructor(ty) != Ok(false) && self.has_static_pointees(variable);
        // Other units reach a variable of this one only through a copy that is named after it.
        let is_linked = rules.language.is_relocatable && !self.analysis.is_internal_variable(variable);
        let is_devices =
            |decl: &Decl| decl.variable().is_some_and(|own| Target::written(&own.typed, unit).runs_on_device());
        let is_plain = !is_linked
            && !self.is_bound()
            && !variable.has(Specifier::INLINE)
            && self.can_be_device_variable(variable, ty)
            && !self.index.declarations_named(variable.name).any(is_devices);
        match host {
            HostCode::Untouched => Residence::Absent(why),
            _ if is_constant && is_plain => Residence::Shared,
            HostCode::Absent if is_constant => Residence::Image(Image::Repeated),
            HostCode::Edited if sema.standard >= 201703 && !ty.is_reference() => Residence::Image(Image::Mirrored),
            _ => Residence::Absent(why),
        }
    }

    pub(super) fn filling(&self, ty: Ty<'a>, is_thread_local: bool) -> Filling {
        let destroys = is_thread_local && self.analysis.has_empty_destructor(ty) == Ok(false);
        Filling { is_thread_local, is_boxed: ty.is_array() || ty.is_reference(), destroys }
    }

    /// Under `--managed`: whether it is a constant that the program may well know by its address, so that a copy would not do.
    pub(super) fn is_known_by_address(&self, variable: &'a Variable<'a>, ty: Ty<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_object = ty.innermost().class().is_some_and(|class| sema.is_empty_class(class) == Ok(false));
        self.is_bound()
            && rules.regions.is_in_program(variable.at)
            && !variable.has(Specifier::CONSTEXPR)
            && (is_object || ty.innermost().is_pointer() || ty.is_array() && ty.innermost().is(Fundamental::Char))
    }

    /// Whether its initializer would give the same value at any time: it leads to no variable that may change.
    fn is_repeatable(&mut self, variable: &'a Variable<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let root = self.graph.include(self.analysis, Defined::Variable(variable));
        let may_change = |used: &Use<'a>| match used.what {
            Used::Variable(other) | Used::Construct(Construct::LocalStatic(other)) => {
                rules.regions.is_in_program(other.at) && !sema.variable_type(other).is_ok_and(Ty::is_const)
            }
            Used::Function(callee, _) => matches!(sema.spelling(callee.at), b"rand" | b"random"),
            _ => false,
        };
        sema.variable_definition(variable).is_some()
            && !self.graph.closure(vec![root], |_| true).iter().any(|node| node.uses.iter().any(may_change))
    }

    /// nvcc's host code registers each `__device__` variable by `&` and its name.
    fn can_be_device_variable(&self, variable: &'a Variable<'a>, ty: Ty<'a>) -> bool {
        let sema = self.analysis.sema;
        let hides_address =
            |class| sema.member(class, Key::Operator(ast::Operator::Amp)).is_ok_and(|all| !all.is_empty());
        matches!(variable.home, Home::Namespace(_))
            && variable.arguments.is_none()
            && !ty.is_reference()
            && !ty.class().is_some_and(hides_address)
            && self.may_edit_at(variable.at)
            && self.outline_of(variable).is_some_and(|decl| (self.host_declares)(&self.index.name(decl)))
    }

    /// An array is copied by assignment to its elements, and anything else by its copy constructor.
    fn can_copy(&self, ty: Ty<'a>) -> bool {
        let sema = self.analysis.sema;
        let is_assignable = |class: &'a Class<'a>| {
            let members = sema.definition(class).map_or(&[][..], |definition| definition.members);
            let constructs = |member: &ast::Declaration| match member.kind {
                DeclarationKind::Function(function) => function.name.key() == Key::Constructor,
                _ => false,
            };
            let is_fixed = |(subobject, ty): &(Subobject, Ty)| {
                matches!(subobject, Subobject::Field(_)) && (ty.is_const() || ty.is_reference())
            };
            !members.iter().any(constructs) && !sema.subobjects(class).unwrap_or_default().iter().any(is_fixed)
        };
        sema.is_trivially_copyable(ty) == Ok(true)
            && (!ty.is_array() || self.classes_in(ty).into_iter().all(is_assignable))
    }

    pub(super) fn outline_of(&self, variable: &Variable) -> Option<&Decl> {
        self.index
            .declarations_named(variable.name)
            .find(|decl| decl.name.at == variable.at && decl.variable().is_some())
    }

    pub(super) fn has_static_pointees(&mut self, variable: &'a Variable<'a>) -> bool {
        self.pointees_at_start(variable).is_some_and(|all| {
            all.into_iter().all(|pointee| match pointee {
                Defined::Variable(other) if other == variable => true,
                Defined::Variable(other) if other.home == Home::Block => self.fate_of(other) == Fate::Kept,
                Defined::Variable(other) => self.residence(other).is_static(),
                Defined::Function(_) => true,
            })
        })
    }

    /// What its first value points to. None if code has to run to fill it.
    pub(super) fn pointees(&self, variable: &'a Variable<'a>) -> Option<Vec<Defined<'a>>> {
        let sema = self.analysis.sema;
        let fail = match sema.pointees(variable) {
            Ok(all) => return Some(all),
            Err(fail) => fail,
        };
        // A compiler also fills in what the standard calls no constant, such as a cast of an address.
        match sema.initializer(variable) {
            Ok(None) => return None,
            Ok(Some(value)) if fail.kind == FailKind::IllFormed && self.runs_code(value) => return None,
            _ => {}
        }
        let is_address = |used: &Use| {
            !matches!(
                (used.what, used.consumer),
                (Used::Function(_, How::Call), _) | (_, Consumer::Value | Consumer::MemberValue)
            )
        };
        Some(
            Uses::of_variable(sema, variable).iter().filter(|used| is_address(used)).filter_map(Use::defined).collect(),
        )
    }

    /// The same, but an initializer that does nothing has no need to run.
    pub(super) fn pointees_at_start(&self, variable: &'a Variable<'a>) -> Option<Vec<Defined<'a>>> {
        let initializer = self.analysis.sema.initializer(variable);
        let does_nothing = matches!(initializer, Ok(Some(value)) if self.analysis.does_nothing(value) == Ok(true));
        self.pointees(variable).or(does_nothing.then(Vec::new))
    }

    fn runs_code(&self, expr: &'a Expr<'a>) -> bool {
        let sema = self.analysis.sema;
        let mut runs = match expr.kind {
            ExprKind::Call { .. } | ExprKind::Construct { .. } | ExprKind::Read(_) | ExprKind::Builtin(..) => {
                return sema.evaluate(expr).is_err_and(|fail| fail.kind == FailKind::IllFormed);
            }
            ExprKind::Variable(variable) => variable.storage != Storage::Static,
            ExprKind::This
            | ExprKind::New(_)
            | ExprKind::IndirectCall { .. }
            | ExprKind::Assign { .. }
            | ExprKind::Statements(..) => true,
            _ => false,
        };
        expr.each_operand(&mut |operand| runs = runs || crate::with_stack(|| self.runs_code(operand)));
        runs
    }
}
