//! Local statics that the device cannot keep as they are written.
//!
//! Each becomes raw memory: the device's own, a mirror of the host's, or one for each thread. The first thread to get there
//! fills it, unless the host has.
//!
//! Invariant: the host pass registers each local static that the device mirrors, or the passes are found to differ.

use hashbrown::HashSet;

use super::Builder;
use super::classes::{classes_around, is_closed, parents};
use super::surroundings::template_arguments_in;

use super::flow::Flow;
use crate::cuda::runtime::HostCode;
use crate::cuda::site::{Initial, Kind, LocalStatic, LocalStatics, Site, StaticHome};
use crate::cuda::{Analysis, Side};
use crate::sema::model::{Class, Expr, ExprKind, Function, Home, Storage, Variable};
use crate::sema::uses::{Construct, Use, Used};
use crate::source::sym;
use crate::syntax::ast::{self, Span, Specifier, StatementKind};
use crate::syntax::walk::{Node, Walk};

/// What becomes of a local static.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It stays as it is written, if nvcc takes that.
    Kept,
    Lowered(StaticHome),
    Refused,
}

impl<'a> Builder<'_, 'a> {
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
        let uses = self.possible_device_code().flat_map(|node| self.graph.nodes[node].uses.iter());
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
}

/// Whether a reference that is bound to this keeps no temporary alive.
fn is_lasting(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Materialize(_) => false,
        ExprKind::Field(inner, _) | ExprKind::Base(inner, _) | ExprKind::Adjust(inner) => is_lasting(inner),
        _ => true,
    }
}
