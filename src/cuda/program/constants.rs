//! Where the device finds a variable with static storage.
//!
//! A constant at namespace scope gains `__device__`. No other can, so each of its uses gets the one copy that a
//! function keeps in a local static. Whatever a constant points to is needed with it.
//!
//! Invariant: all uses of a variable get the same image, so the device has one object for it.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::statics::{Fate, is_foreign_use};
use super::uses::{Edge, Examined, Examiner, reach_of};
use super::{Builder, Standing};
use crate::cuda::library;
use crate::cuda::runtime::Mirror;
use crate::cuda::site::{Absence, Accessor, ConstantUse, Image, Kind, Reach, Site, StaticHome};
use crate::cuda::{Analysis, FunctionTarget};
use crate::outline::{Decl, DeclId, NameUse, Qualifier};
use crate::sema::model::{Class, Constant, Expr, ExprKind, FailKind, Function, Home, Storage, Subobject, Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Consumer, How, Use, Used, Uses};
use crate::source::{Owner, sym};
use crate::syntax::ast::{self, At, Cv, DeclarationKind, Key, Span, Specifier};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Residence {
    /// It is there already, or nvcc knows better than hdpp.
    Device,
    Shared,
    Image(Image),
    Absent(Absence),
}

/// A constant that the device needs an object for.
pub struct Needed<'a> {
    variable: &'a Variable<'a>,
    /// The expression that names it. None if another constant points to it.
    syntax: Option<&'a ast::Expr<'a>>,
}

impl Residence {
    /// Whether its address is a constant on the device.
    pub fn is_static(self) -> bool {
        matches!(self, Self::Device | Self::Shared)
    }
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
        let does_nothing = matches!(self.analysis.sema.initializer(variable), Ok(Some(value)) if self.analysis.does_nothing(value) == Ok(true));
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

    /// nvcc's host code registers each `__device__` variable by `&` and its name.
    pub(super) fn can_be_device_variable(&self, variable: &'a Variable<'a>, ty: Ty<'a>) -> bool {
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

    /// Tells the host which variables to keep alike, and which of them kernels may write.
    pub(super) fn add_mirrors(&mut self, nodes: &[(usize, Rc<Examined<'a>>)]) {
        let (sema, mut live) = (self.analysis.sema, HashSet::new());
        for (node, examined) in nodes {
            let user = self.function_of(*node);
            for &Needed { variable, syntax } in &examined.constants {
                let may_change = sema
                    .variable_type(variable)
                    .is_ok_and(|ty| !ty.is_const() && !ty.is_reference() || self.has_mutable_member(ty));
                let residence = self.residence(variable);
                if residence == Residence::Image(Image::Mirrored) || residence == Residence::Shared && may_change {
                    self.add_mirror(sema.show_name(variable.name), variable, user.filter(|_| syntax.is_some()));
                }
            }
            for &variable in &examined.mirrors {
                let Some(number) = self.number_of(variable).filter(|_| variable.home == Home::Block) else {
                    // Each thread has a copy of a stream, and takes only its format from the host's.
                    let name = sema.show_name(variable.name);
                    self.program.runtime.add_mirror(name.clone(), Mirror { name, ..Mirror::default() });
                    continue;
                };
                self.add_mirror(number.to_string(), variable, user);
                live.extend((self.reach_of(*node) > Reach::Compiled).then_some(number));
            }
        }
        self.program.interface.retain_statics(|number| live.contains(&number));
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

    fn outline_of(&self, variable: &Variable) -> Option<&Decl> {
        self.index
            .declarations_named(variable.name)
            .find(|decl| decl.name.at == variable.at && decl.variable().is_some())
    }

    /// The declarations of the variable, or of its template and that template's specializations.
    fn redeclarations(&self, variable: &Variable) -> Vec<DeclId> {
        let scope = self.outline_of(variable).map(|decl| decl.scope);
        let is_one = |&id: &DeclId| {
            Some(self.index.tree.decls[id].scope) == scope && self.index.tree.decls[id].variable().is_some()
        };
        self.index.named(variable.name).iter().copied().filter(is_one).collect()
    }

    /// Undecided code names this constant. Its uses cannot be edited, so it is there only if it can be `__device__`.
    pub(super) fn add_named_constant(&mut self, defined: Defined<'a>, reach: Reach) {
        let Defined::Variable(variable) = defined else { return };
        let is_number = self
            .analysis
            .sema
            .variable_type(variable)
            .is_ok_and(|ty| ty.is_const() && (ty.is_numeric() || ty.enumeration().is_some()));
        if reach > Reach::None && self.is_opted_in && !is_number && self.residence(variable) == Residence::Shared {
            self.share(variable);
            if !self.analysis.sema.variable_type(variable).is_ok_and(|ty| ty.is_const() || ty.is_reference()) {
                self.add_mirror(self.analysis.sema.show_name(variable.name), variable, None);
            }
        }
    }

    fn share(&mut self, variable: &'a Variable<'a>) {
        for id in self.redeclarations(variable) {
            let decl = &self.index.tree.decls[id];
            let end = decl.variable().map_or(decl.tokens.end, |own| own.typed.declarator.end);
            // In a whole program the device has one unit, so there a definition of its own means the same.
            let is_inline = |&at: &At| self.analysis.unit.tokens[at as usize].sym == sym::INLINE;
            let inline = (decl.tokens.start..decl.name.at).find(is_inline);
            let inline = inline.filter(|_| !self.analysis.rules.language.is_relocatable);
            self.add(self.site(Kind::SharedConstant { inline }, decl.name.at, decl.name.at..end));
        }
        for used in Uses::of_variable(self.analysis.sema, variable) {
            if let Used::Construct(Construct::Aggregate(value)) = used.what {
                self.rows(value, value.at == variable.at).into_iter().for_each(|site| self.add(site));
            }
        }
    }

    /// A text has one edit for all its instantiations, so an accessor for one variable there means one for each.
    pub(super) fn add_constants(&mut self, nodes: &[(usize, Rc<Examined<'a>>)]) {
        let mut by_text: BTreeMap<At, (&'a ast::Expr<'a>, Vec<&'a Variable<'a>>, Reach)> = BTreeMap::new();
        let (mut repeated, mut all) = (HashSet::new(), HashMap::new());
        for (node, examined) in nodes {
            for &Needed { variable, syntax } in &examined.constants {
                let residence = self.residence(variable);
                repeated.extend((residence == Residence::Image(Image::Repeated)).then_some(variable.at));
                if all.insert(variable, residence).is_none() && residence == Residence::Shared {
                    self.share(variable);
                }
                if let Some(syntax) =
                    syntax.map(ast::Expr::without_parentheses).filter(|_| residence != Residence::Shared)
                {
                    let (_, variables, reach) = by_text.entry(syntax.at).or_insert((syntax, Vec::new(), Reach::None));
                    variables.push(variable);
                    *reach = self.reach_of(*node).max(*reach);
                }
            }
        }
        loop {
            let known = repeated.len();
            for (_, variables, _) in by_text.values() {
                if variables.iter().any(|variable| repeated.contains(&variable.at)) {
                    repeated.extend(variables.iter().map(|variable| variable.at));
                }
            }
            if repeated.len() == known {
                break;
            }
        }
        let image = |variable: &Variable<'a>| match all.get(variable) {
            _ if repeated.contains(&variable.at) => Some(Image::Repeated),
            Some(&Residence::Image(image)) => Some(image),
            _ => None,
        };
        for (syntax, variables, reach) in by_text.into_values() {
            let is_mirrored = variables.iter().any(|own| image(own) == Some(Image::Mirrored));
            for &own in variables.iter().filter(|_| is_mirrored) {
                let name = self.analysis.sema.show_name(own.name);
                self.program.runtime.add_mirror(name.clone(), Mirror { name, is_text: true, ..Mirror::default() });
            }
            let image = if is_mirrored { Some(Image::Mirrored) } else { image(variables[0]) }.map(|image| {
                if !is_mirrored && self.may_be_enumerator(syntax, &variables, nodes) { Image::Integer } else { image }
            });
            if let Some(used) = image.and_then(|image| constant_use(syntax, image)) {
                self.add(Site { reach, ..self.site(Kind::Constant(used), used.at, syntax.span) });
            }
        }
        let mut accessed: Vec<_> = all.keys().copied().filter(|variable| repeated.contains(&variable.at)).collect();
        accessed.sort_by_key(|variable| variable.at);
        accessed.into_iter().for_each(|variable| self.add_accessors(variable, &image));
    }

    /// Whether some instantiation of the text around the qualified name does not need these integers there.
    fn may_be_enumerator(
        &self,
        syntax: &ast::Expr,
        variables: &[&'a Variable<'a>],
        nodes: &[(usize, Rc<Examined<'a>>)],
    ) -> bool {
        let sema = self.analysis.sema;
        let is_integer = |variable: &&'a Variable<'a>| sema.variable_type(variable).is_ok_and(Ty::is_integral_or_enum);
        let holds_it = |(node, _): &&(usize, _)| {
            let function = self.function_of(*node).filter(|function| function.env.is_templated());
            function
                .and_then(|function| sema.function_definition(function).ok()?)
                .is_some_and(|site| site.declaration.span.contains(syntax.at))
        };
        matches!(syntax.kind, ast::ExprKind::Name(name) if name.is_qualified())
            && variables.iter().all(is_integer)
            && nodes.iter().filter(holds_it).count() > variables.len()
    }

    fn add_accessors(&mut self, variable: &'a Variable<'a>, image: &dyn Fn(&Variable<'a>) -> Option<Image>) {
        let is_pointee = |used: &Use<'a>| {
            let Used::Variable(other) = used.what else { return None };
            let syntax = ast::Expr::without_parentheses(
                used.expr?.syntax.filter(|_| matches!(used.consumer, Consumer::Other | Consumer::Call(_)))?,
            );
            let is_pointed_to = self.pointees(variable)?.contains(&Defined::Variable(other));
            Some((syntax.span, constant_use(syntax, image(other).filter(|_| is_pointed_to)?)?))
        };
        let pointees: Vec<_> = Uses::of_variable(self.analysis.sema, variable).iter().filter_map(is_pointee).collect();
        for declaration in self.redeclarations(variable) {
            let decl = &self.index.tree.decls[declaration];
            let Some(typed) = decl.variable().map(|own| &own.typed) else { continue };
            let mut cursor = self.index.cursor(decl.context, decl.name.at);
            let is_comma = |&at: &At| cursor.sym_at(at) == sym::COMMA && decl.name.qualifier == Qualifier::None;
            let start = (typed.specifiers.tokens.end..decl.name.at)
                .rfind(is_comma)
                .map_or(typed.specifiers.tokens.end, |comma| comma + 1);
            let first =
                (start..decl.name.at).find(|&at| decl.name.qualifier != Qualifier::None && cursor.to(at).starts_name());
            cursor = cursor.to(first.unwrap_or(decl.name.at));
            let name_start = cursor.at();
            if cursor.name(NameUse::Declaration).is_err() {
                continue;
            }
            let name = Span { start: name_start, end: cursor.at() };
            cursor = cursor.to(typed.declarator.end);
            while cursor.peek() != sym::SEMI && cursor.operand().is_ok() {}
            let pointees = pointees.iter().copied().filter(|(span, _)| decl.tokens.contains(&span.start)).collect();
            let declarator = Span { start, end: typed.declarator.end };
            let accessor = Accessor {
                declaration,
                declarator,
                name,
                semicolon: cursor.at(),
                pointees,
                filling: self.fillings.get(&variable.at).copied(),
            };
            self.add(self.site(Kind::Accessor(Box::new(accessor)), decl.name.at, Span::token(cursor.at())));
        }
    }
}

fn constant_use(syntax: &ast::Expr, image: Image) -> Option<ConstantUse> {
    let (name, object) = match syntax.kind {
        ast::ExprKind::Name(name) => (name, None),
        ast::ExprKind::Member { object, name, .. } => (name, Some(object.span)),
        _ => return None,
    };
    Some(ConstantUse { image, name: name.span, at: name.at, object })
}
