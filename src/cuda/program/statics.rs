//! The variables with static storage that only the runtime can give the device.
//!
//! One that may change is *mirrored*: the device has a copy, which the host keeps alike around each launch. A constant that
//! holds containers is filled again on the device, since their elements could not be shared. A `thread_local` is filled by
//! each thread. A local static is raw memory, which the first thread to get there fills unless the host has.
//!
//! Invariant: the host pass registers each local static that the device mirrors, or the passes are found to differ.

use hashbrown::HashSet;

use super::Builder;
use super::classes::is_closed;
use super::classes::{classes_around, parents};
use super::closures::template_arguments_in;
use super::constants::Residence;
use super::flow::Usage;
use super::flow::{EventKind, Flow};
use crate::cuda::runtime::{HostCode, Mirror};
use crate::cuda::site::{Absence, Filling, Image, Initial, Kind, LocalStatic, LocalStatics, Site, StaticHome};
use crate::cuda::{Analysis, Side, Target};
use crate::sema::model::{Class, Expr, ExprKind, Function, Fundamental, Home, Storage, Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, Use, Used, Uses};
use crate::source::sym;
use crate::syntax::ast::{self, At, Span, Specifier, StatementKind};
use crate::syntax::walk::{Node, Walk};

/// How many containers of one variable are watched.
const MAX_CONTAINERS: usize = 256;

/// What becomes of a local static.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It stays as it is written, if nvcc takes that.
    Kept,
    Lowered(StaticHome),
    Refused,
}

impl<'a> Builder<'_, 'a> {
    fn has_containers(&self, ty: Ty<'a>) -> bool {
        self.classes_in(ty).into_iter().any(|class| self.allocates_on_host(class))
    }

    fn has_pointers(&self, ty: Ty<'a>) -> bool {
        let sema = self.analysis.sema;
        let is_address =
            |ty: Ty| ty.innermost().is_pointer() || ty.is_reference() || ty.innermost().is_member_pointer();
        let holds_one = |class: &'a Class<'a>| {
            sema.is_dynamic(class) == Ok(true)
                || sema.subobjects(class).unwrap_or_default().iter().any(|own| is_address(own.1))
        };
        is_address(ty) || self.classes_in(ty).into_iter().any(holds_one)
    }

    fn add_containers(&self, ty: Ty<'a>, offset: u64, found: &mut Vec<(u64, u64)>) {
        let sema = self.analysis.sema;
        let Some(size) = sema.size_of(ty, 0).ok().filter(|_| self.has_containers(ty) && found.len() < MAX_CONTAINERS)
        else {
            return;
        };
        let parts = ty.class().filter(|&class| !self.allocates_on_host(class)).and_then(|class| {
            let bases = sema.definition(class).ok()?.bases.iter().map(|base| Some(sema.class_type(base.class)));
            let fields = sema.fields(class).ok()?.iter().map(|field| sema.field_type(field).ok());
            Some(bases.chain(fields).zip(sema.layout(class).ok()?.offsets))
        });
        match (parts, ty.element().zip(ty.length())) {
            (Some(parts), _) => parts
                .filter_map(|(ty, bits)| Some((ty?, bits / 8)))
                .for_each(|(ty, at)| self.add_containers(ty, offset + at, found)),
            (None, Some((element, length))) => (0..length.min(MAX_CONTAINERS as u64))
                .for_each(|index| self.add_containers(element, offset + index * (size / length), found)),
            (None, None) => found.push((offset, offset + size)),
        }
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

    /// Whether the function may change the variable, or let something else do so.
    fn may_write(&self, function: &'a Function<'a>, variable: &'a Variable<'a>) -> bool {
        let usage = Flow::of(self, function, Some(variable));
        usage.escapes || self.shows_write(function, &usage)
    }

    /// Whether the function writes the variable, or returns a way to.
    pub(super) fn shows_write(&self, function: &'a Function<'a>, usage: &Usage) -> bool {
        let is_const = |ty: Ty| ty.referent().or(ty.pointee()).is_some_and(Ty::is_const);
        usage.events.iter().any(|event| event.kind != EventKind::Element)
            || usage.is_returned && !self.analysis.sema.result_type(function).is_ok_and(is_const)
    }

    /// `user` is the function that names it, if one does.
    pub(super) fn add_mirror(&mut self, key: String, variable: &'a Variable<'a>, user: Option<&'a Function<'a>>) {
        let sema = self.analysis.sema;
        let Some(ty) = sema.variable_type(variable).ok().filter(|_| self.options.host == HostCode::Edited) else {
            return;
        };
        let (mut containers, size) = (Vec::new(), sema.size_of(ty, variable.at).unwrap_or_default());
        self.add_containers(ty, 0, &mut containers);
        let mirror = Mirror {
            name: sema.variable_name(variable),
            is_plain: self.residences.get(variable) == Some(&Residence::Shared),
            is_written: self.has_mutable_member(ty)
                || !ty.is_const() && user.is_none_or(|user| self.may_write(user, variable)),
            has_pointers: self.has_pointers(ty),
            is_text: ty.innermost().pointee().is_some_and(|own| own.is_const() && own.is(Fundamental::Char)),
            containers: containers.into_iter().map(|(start, end)| (size, start, end)).collect(),
        };
        if !mirror.is_plain && variable.home != Home::Block && self.analysis.is_internal_variable(variable) {
            self.add_at(Kind::Mirrored, variable.at);
        }
        self.program.runtime.add_mirror(key, mirror);
    }

    /// Where the device finds a variable outside functions that is no plain constant. `why` says what it is instead.
    pub(super) fn runtime_residence(&mut self, variable: &'a Variable<'a>, ty: Ty<'a>, why: Absence) -> Residence {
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
        let is_devices = |decl: &crate::outline::Decl| {
            decl.variable().is_some_and(|own| Target::written(&own.typed, unit).runs_on_device())
        };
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

    fn has_static_pointees(&mut self, variable: &'a Variable<'a>) -> bool {
        self.pointees_at_start(variable).is_some_and(|all| {
            all.into_iter().all(|pointee| match pointee {
                Defined::Variable(other) if other == variable => true,
                Defined::Variable(other) if other.home == Home::Block => self.fate_of(other) == Fate::Kept,
                Defined::Variable(other) => self.residence(other).is_static(),
                Defined::Function(_) => true,
            })
        })
    }

    /// The statement that declares a local static, if that is part of a block, and all its variables.
    fn declaration_of(&self, variable: &'a Variable<'a>) -> Option<(Span, Vec<&'a Variable<'a>>)> {
        let (owner, mut found) = (variable.env.get().function()?, None);
        Walk::new(&self.analysis.sema.syntax).function(self.definition(owner)?, &mut |node, _| {
            let Node::Statement(&ast::Statement { kind: StatementKind::Block(all), .. }) = node else { return };
            let declares = |own: &&ast::Statement| {
                matches!(own.kind, StatementKind::Declarations(all) if all.iter().any(|own| {
                    matches!(own.kind, ast::DeclarationKind::Variable(own) if own.name.at == variable.at)
                }))
            };
            found = found.or(all.iter().find(declares).map(|own| own.span));
        });
        let (statement, node) = (found?, &self.graph.nodes[self.node_of(owner)?]);
        let variables = node.uses.iter().filter_map(|used| match used.what {
            Used::Construct(Construct::Local(own)) if own.storage == Storage::Static && statement.contains(own.at) => {
                Some(own)
            }
            _ => None,
        });
        Some((statement, variables.collect()))
    }

    /// Whether a lambda that the host launches names it from outside.
    fn is_launched_static(&self, variable: &'a Variable<'a>) -> bool {
        let owner = variable.env.get().function();
        let is_inside =
            |class: &&&'a Class<'a>| class.kernel_loop().is_none() && parents(class).any(|own| Some(own) == owner);
        let names_it =
            |used: &Use<'a>| matches!(used.what, Used::Construct(Construct::LocalStatic(own)) if own == variable);
        let mut calls = self.launched.iter().filter(is_inside).flat_map(|class| self.calls_within(class));
        calls.any(|node| node.uses.iter().any(names_it))
    }

    /// Whether nvcc's host code can spell the template arguments around it, once the private ones are opened.
    fn is_nameable(&self, variable: &'a Variable<'a>) -> bool {
        let stays_closed = |class: &Class| is_closed(class) && self.analysis.sema.has_denied_access(class.at);
        let has_name = |class: &Class| class.home != Home::Block && class.name != sym::EMPTY;
        classes_around(variable.env.get()).iter().all(|class| has_name(class) && !stays_closed(class))
    }

    fn own_fate(&mut self, variable: &'a Variable<'a>) -> Fate {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let (Ok(ty), Some(owner)) = (sema.variable_type(variable), variable.env.get().function()) else {
            return Fate::Kept;
        };
        let is_written = owner.nest().any(|own| !own.is_lambda() && self.is_written_for_device(own));
        let is_known = self.analysis.is_constant(variable);
        if !unit.forcing.supplies()
            || is_written
            || is_known
            || variable.has(Specifier::EXTERN)
            || rules.is_device_variable(variable)
        {
            return Fate::Kept;
        }
        let is_shared = self.is_known_by_address(variable, ty) && !variable.env.get().is_templated();
        let is_fixed =
            ty.is_const() && !self.has_mutable_member(ty) && !is_shared || ty.is_reference() || self.is_stateless(ty);
        let is_launched = self.is_launched_static(variable);
        let home = match self.options.host {
            _ if variable.has(Specifier::THREAD_LOCAL) => StaticHome::Thread,
            HostCode::Absent if is_launched => return Fate::Kept,
            HostCode::Absent => StaticHome::Device,
            _ if is_fixed && !is_launched => StaticHome::Device,
            _ if !is_launched
                && rules.side == Side::Device
                && self.has_containers(ty)
                && !self.changes_elements(owner, variable) =>
            {
                StaticHome::Device
            }
            HostCode::Edited if sema.standard >= 201703 && self.is_nameable(variable) && !ty.is_reference() => {
                StaticHome::Mirror
            }
            _ => return if is_launched { Fate::Kept } else { Fate::Refused },
        };
        let is_plain = self.analysis.has_empty_destructor(ty) != Ok(false) && self.has_static_pointees(variable);
        let binds_temporary =
            ty.is_reference() && !sema.initializer(variable).is_ok_and(|value| value.is_some_and(is_lasting));
        match home {
            StaticHome::Device if is_plain => Fate::Kept,
            _ if binds_temporary || sema.standard < 201402 => Fate::Refused,
            home => Fate::Lowered(home),
        }
    }

    /// The host's containers hand out iterators, which are not followed, so an escape does not count.
    fn changes_elements(&self, owner: &'a Function<'a>, variable: &'a Variable<'a>) -> bool {
        self.shows_write(owner, &Flow::of(self, owner, Some(variable)))
    }

    /// The variables of one statement are lowered together.
    pub(super) fn fate_of(&mut self, variable: &'a Variable<'a>) -> Fate {
        if let Some(&known) = self.fates.get(variable) {
            return known;
        }
        self.fates.insert(variable, Fate::Kept);
        let own = crate::with_stack(|| self.own_fate(variable));
        let declaration = self.analysis.unit.forcing.supplies().then(|| self.declaration_of(variable)).flatten();
        let fate = match declaration {
            None if own != Fate::Kept => Fate::Refused,
            None => own,
            Some((_, all)) => match all
                .into_iter()
                .filter(|&other| other != variable)
                .map(|other| self.own_fate(other))
                .fold(own, Fate::max)
            {
                Fate::Lowered(_) if own == Fate::Kept => Fate::Lowered(StaticHome::Device),
                Fate::Lowered(_) => own,
                fate => fate,
            },
        };
        let fate = if fate != Fate::Kept && self.is_asked_for_type(variable) { Fate::Refused } else { fate };
        self.fates.insert(variable, fate);
        fate
    }

    /// Its name is about to mean a reference, which `decltype` would show.
    fn is_asked_for_type(&self, variable: &'a Variable<'a>) -> bool {
        let end = self.index.function_at(variable.at).map_or(variable.at, |id| self.index.tree.decls[id].tokens.end);
        let mut all = self.analysis.unit.tokens[variable.at as usize..end as usize].windows(4);
        all.any(|own| own.iter().map(|token| token.sym).eq([sym::DECLTYPE, sym::L_PAREN, variable.name, sym::R_PAREN]))
    }

    /// The number that stands for a local static in both passes.
    pub(super) fn number_of(&self, variable: &'a Variable<'a>) -> Option<u64> {
        let (statement, all) = self.declaration_of(variable)?;
        let keyword = statement.tokens().find(|&at| self.analysis.unit.tokens[at as usize].sym == sym::STATIC)?;
        Some(self.index.identity(keyword).wrapping_add(all.iter().position(|&own| own == variable)? as u64))
    }

    /// The site of the statement that declares a local static which is lowered.
    pub(super) fn local_statics(&mut self, variable: &'a Variable<'a>) -> Option<Site> {
        let Analysis { sema, rules, .. } = self.analysis;
        let ((statement, all), owner) = (self.declaration_of(variable)?, variable.env.get().function()?);
        let mut variables = Vec::new();
        for own in all {
            let (Fate::Lowered(home), ty) = (self.fate_of(own), sema.variable_type(own).ok()?) else { return None };
            let number = self.number_of(own).filter(|_| home == StaticHome::Mirror);
            for class in number.map(|_| classes_around(own.env.get())).into_iter().flatten() {
                self.add_closed_member(class.at, class.home);
            }
            let initial = match own.syntax?.initializer {
                ast::Initializer::None => Initial::None,
                ast::Initializer::Copy(value) => Initial::Copy(value.span),
                ast::Initializer::Braces(list) => Initial::Direct(list.span),
                ast::Initializer::Parens(all) => {
                    Initial::Direct((all.first()?.span.start - 1..all.last()?.span.end + 1).into())
                }
            };
            let filling = self.filling(ty, home == StaticHome::Thread);
            let is_constant = !own.env.get().is_templated() && self.pointees(own).is_some();
            variables.push(LocalStatic {
                at: own.at,
                number,
                initial,
                filling,
                is_constant,
                has_pointers: self.has_pointers(ty),
            });
            number.into_iter().for_each(|number| self.program.interface.add_static(self.analysis, own.at, number));
        }
        let is_per_unit = !rules.language.is_relocatable || self.is_internal(owner);
        let statics = LocalStatics { variables, arguments: template_arguments_in(variable.env.get()), is_per_unit };
        Some(self.site(Kind::LocalStatics(Box::new(statics)), statement.start, statement))
    }

    /// In the host pass: the local statics that the device may get to. Here that is known only roughly.
    pub(super) fn add_host_statics(&mut self) {
        let uses = self.possible_device_code().into_iter().flat_map(|node| self.graph.nodes[node].uses.iter());
        let statics = uses.filter_map(|used| match used.what {
            Used::Construct(Construct::LocalStatic(own) | Construct::Local(own)) if own.storage == Storage::Static => {
                Some(own)
            }
            _ => None,
        });
        for variable in statics.filter(|own| self.analysis.rules.regions.is_in_program(own.at)).collect::<HashSet<_>>()
        {
            if self.fate_of(variable) == Fate::Lowered(StaticHome::Mirror) {
                self.local_statics(variable).into_iter().for_each(|site| self.add(site));
                // gcc emits a local static only with its function.
                let around = std::iter::successors(variable.env.get().function(), |own| own.class()?.env.function());
                for function in around.collect::<Vec<_>>() {
                    match function.class().filter(|_| function.is_lambda()) {
                        Some(class) => _ = self.emitted.insert(class.at),
                        None => self.keep(function),
                    }
                }
            }
        }
    }

    /// What a variable's initializer uses, if the device runs that.
    pub(super) fn filling_uses(&self, variable: &'a Variable<'a>) -> Vec<Use<'a>> {
        let Some(filling) = self.fillings.get(&variable.at) else { return Vec::new() };
        let sema = self.analysis.sema;
        match sema.initializer(variable) {
            Ok(Some(value)) if !filling.destroys => Uses::of_expr(sema, value),
            _ => Uses::of_variable(sema, variable),
        }
    }
}

/// Whether a reference that is bound to this keeps no temporary alive.
fn is_lasting(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Materialize(_) => false,
        ExprKind::Field(inner, _) | ExprKind::Base(inner, _) | ExprKind::Adjust(inner) => is_lasting(inner),
        _ => true,
    }
}

/// Whether this use of a local static stands in another function than its declaration.
pub(super) fn is_foreign_use<'a>(variable: &Variable<'a>, user: Option<&'a Function<'a>>, at: At) -> bool {
    variable.env.get().function() != user && at != variable.at
}
