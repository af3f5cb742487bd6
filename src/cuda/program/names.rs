//! Reach where the resolver is undecided: every function and constant that a name could mean counts as reached.
//!
//! One that is no template is then resolved like any other. A template has no arguments to be resolved with, so its
//! text is *open*: its syntax gives its sites, and its names reach further. Constructors, destructors, conversions,
//! operators and overriders are called without being named, so a class brings its own.

use hashbrown::HashMap;

use super::{Builder, Standing};
use crate::cuda::family::says_virtual;
use crate::cuda::index::is_main;
use crate::cuda::site::{Gain, Reach, Site};
use crate::cuda::{Analysis, Target};
use crate::lex::Kind as TokenKind;
use crate::outline::{BaseType, Body, Decl, DeclId, DeclKind, NameKind, ScopeKind, Specifier, Templated};
use crate::sema::model::FailKind;
use crate::sema::roots::Defined;
use crate::sema::uses::Used;
use crate::source::{Owner, Symbol, sym};
use crate::syntax::ast::{self, At, DeclarationKind, Key, Span};
use crate::syntax::walk::{Node, Walk};

#[derive(Default)]
pub struct State {
    seen: HashMap<DeclId, Reach>,
    open: Vec<(DeclId, Way)>,
    /// The level at which the program's own classes and operators have been reached.
    implicit: Reach,
    /// The operators at namespace scope, by the names of their parameters' types.
    operators: Option<HashMap<Symbol, Vec<DeclId>>>,
}

#[derive(Clone, Copy)]
struct Way {
    reach: Reach,
    /// The node and the token of the undecided code that it starts at.
    origin: Option<(usize, At)>,
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn reach_by_names(&mut self, span: Span, is_undecided: bool, reach: Reach, node: Option<usize>) {
        let way = Way { reach: reach.min(Reach::Indirect), origin: node.map(|node| (node, span.start)) };
        self.scan(span, way);
        if !is_undecided || self.analysis.rules.regions.is_in_toolkit(span.start) {
            return;
        }
        // The types of its variables are named before it.
        let around = self.index.function_at(span.start).map(|id| self.index.tree.decls[id].tokens.start..span.start);
        for name in self.identifiers(around.unwrap_or_default().into()).collect::<Vec<_>>() {
            self.meet_named(name, way, |decl| matches!(decl.kind, DeclKind::Class(_) | DeclKind::Alias(_)));
        }
        self.reach_implicit(way);
    }

    /// Has the device compile a function, though no kernel may call it.
    pub(super) fn reach_declaration(&mut self, id: DeclId) {
        self.meet(id, Way { reach: Reach::Compiled, origin: None });
    }

    /// Any of the program's classes may be the type of an operand.
    fn reach_implicit(&mut self, way: Way) {
        if self.names.implicit >= way.reach {
            return;
        }
        self.names.implicit = way.reach;
        let index = self.index;
        [sym::BEGIN, sym::END, sym::GET]
            .into_iter()
            .for_each(|name| self.meet_named(name, way, |decl| index.is_forced(decl)));
        for (id, decl) in index.tree.decls.enumerate() {
            let is_operator = decl.name.kind == NameKind::Operator && !index.is_member(decl);
            let last = decl.tokens.end - 1;
            if (is_operator || matches!(decl.kind, DeclKind::Class(_)))
                && (index.regions.owner(last) == Owner::User || index.regions.cover(last, index.owner(decl)))
            {
                self.meet(id, way);
            }
        }
    }

    /// Host code that is undecided may instantiate any kernel template that its names lead to.
    pub(super) fn add_undecided_launches(&mut self) {
        let (index, regions) = (self.index, &self.analysis.rules.regions);
        let uses = self.graph.nodes.iter().flat_map(|node| node.uses.iter());
        let failures =
            uses.filter_map(|used| if let Used::Failed(fail, span) = used.what { Some((fail, span)) } else { None });
        let counts = |(fail, span): &(crate::sema::model::Fail, Span)| {
            fail.kind != FailKind::Dependent && regions.owner(span.start) != Owner::Implementation
        };
        let mut open: Vec<Span> =
            failures.chain(self.graph.failures.iter().copied()).filter(counts).map(|(_, span)| span).collect();
        let (mut seen, mut kernels) = (hashbrown::HashSet::new(), Vec::new());
        while let Some(span) = open.pop() {
            for &id in self.identifiers(span).filter(|&name| seen.insert(name)).flat_map(|name| index.named(name)) {
                let decl = &index.tree.decls[id];
                if !index.is_templated(decl) || index.owner(decl) == Owner::Implementation {
                } else if index.written_on(decl).contains(Target::GLOBAL) {
                    kernels.push(id);
                } else if decl.variable().is_none() {
                    open.push(decl.tokens.clone().into());
                }
            }
        }
        if !kernels.is_empty() {
            self.program.is_undecided = true;
            self.program.interface.is_partial = true;
            let way = Way { reach: Reach::Indirect, origin: None };
            kernels
                .into_iter()
                .filter(|&id| regions.is_in_program(index.tree.decls[id].name.at))
                .for_each(|id| self.meet(id, way));
            self.reach_implicit(way);
        }
    }

    fn identifiers(&self, span: Span) -> impl Iterator<Item = Symbol> + use<'a> {
        let tokens = self.analysis.unit.tokens.get(span.start as usize..span.end as usize).unwrap_or_default();
        tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Identifier && !token.sym.is_keyword())
            .map(|token| token.sym)
    }

    fn scan(&mut self, span: Span, way: Way) {
        for name in self.identifiers(span) {
            if way.reach > Reach::Compiled {
                self.call_virtually(Key::Identifier(name));
            }
            self.meet_named(name, way, |_| true);
        }
    }

    fn meet_named(&mut self, name: Symbol, way: Way, wanted: impl Fn(&Decl) -> bool) {
        let index = self.index;
        index.named(name).iter().filter(|&&id| wanted(&index.tree.decls[id])).for_each(|&id| self.meet(id, way));
    }

    fn meet(&mut self, id: DeclId, way: Way) {
        let regions = &self.analysis.rules.regions;
        let at = self.index.tree.decls[id].name.at;
        // Unless the user has asked for lowering, a guess edits nothing of a library's.
        let may_edit = regions.owner(at) == Owner::User || self.is_opted_in && !regions.is_in_toolkit(at);
        let known = self.names.seen.entry(id).or_default();
        if may_edit && *known < way.reach {
            *known = way.reach;
            self.names.open.push((id, way));
        }
    }

    /// Takes one step, and says whether there was any.
    pub(super) fn follow_a_name(&mut self) -> bool {
        let Some((id, way)) = self.names.open.pop() else { return false };
        let (index, decl) = (self.index, &self.index.tree.decls[id]);
        match &decl.kind {
            DeclKind::Function(_) => self.follow_function(id, way),
            DeclKind::Class(class) if let Some((scope, body)) = &class.body => {
                self.scan((decl.tokens.start..body.start).into(), way);
                let is_implicit = |member: &Decl| {
                    let is_field = member.variable().is_some_and(|variable| !variable.typed.has(Specifier::STATIC));
                    is_field || member.name.kind != NameKind::Identifier || says_virtual(member)
                };
                index
                    .members(*scope)
                    .iter()
                    .filter(|&&id| is_implicit(&index.tree.decls[id]))
                    .for_each(|&id| self.meet(id, way));
                self.operators_taking(decl).into_iter().for_each(|operator| self.meet(operator, way));
            }
            DeclKind::Variable(variable) => {
                if index.tree.scopes[decl.scope].kind == ScopeKind::Namespace && variable.typed.is_const() {
                    self.declared(decl).into_iter().for_each(|defined| self.add_named_constant(defined, way.reach));
                }
                self.scan(decl.tokens.clone().into(), way);
            }
            DeclKind::Alias(_) => self.scan(decl.tokens.clone().into(), way),
            _ => {}
        }
        true
    }

    /// The operators at namespace scope that have a parameter with the name of the class.
    fn operators_taking(&mut self, class: &Decl) -> Vec<DeclId> {
        let index = self.index;
        let all = self.names.operators.get_or_insert_with(|| {
            let mut all: HashMap<_, Vec<_>> = HashMap::new();
            for (id, decl) in index
                .tree
                .decls
                .enumerate()
                .filter(|(_, decl)| decl.name.kind == NameKind::Operator && !index.is_member(decl))
            {
                let parameters = decl
                    .function()
                    .and_then(|function| function.typed.signature())
                    .into_iter()
                    .flat_map(|own| &own.parameters);
                for parameter in parameters {
                    if let BaseType::Named(name) = &parameter.typed.specifiers.base {
                        all.entry(name.sym).or_default().push(id);
                    }
                }
            }
            all
        });
        all.get(&class.name.sym).cloned().unwrap_or_default()
    }

    /// The entity that a declaration outside all templates declares.
    pub(super) fn declared(&self, decl: &Decl) -> Option<Defined<'a>> {
        let sema = self.analysis.sema;
        let all = sema
            .declared_by(sema.syntax.holder(decl.name.at).filter(|_| !self.index.is_templated(decl))?, false)
            .ok()?;
        let is_it = |defined: &&Defined<'a>| match **defined {
            Defined::Function(function) => decl.function().is_some() && decl.tokens.contains(&function.at),
            Defined::Variable(variable) => variable.at == decl.name.at,
        };
        all.iter()
            .find(is_it)
            .or(all.first().filter(|_| {
                all.len() == 1 && !self.index.is_member(decl) || decl.name.qualifier != crate::outline::Qualifier::None
            }))
            .copied()
    }

    fn follow_function(&mut self, id: DeclId, way: Way) {
        let Some((decl, function)) = self.index.function(id) else { return };
        // The libraries' forms for these types share their names with the others, and nvcc refuses them a target.
        let is_quadruple = |at| matches!(self.analysis.sema.spelling(at), b"_Float128" | b"__float128");
        if self.index.owner(decl) == Owner::Implementation && decl.tokens.clone().any(is_quadruple) {
            return;
        }
        if let Some(Defined::Function(resolved)) = self.declared(decl) {
            let is_kernel = self.index.written_on(decl).contains(Target::GLOBAL);
            if self.standing(resolved) != Standing::Host && !is_kernel {
                self.raise(Defined::Function(resolved), way.reach, way.origin);
            }
            return;
        }
        let Analysis { unit, .. } = self.analysis;
        let written = self.index.written_on(decl);
        let is_editable = self.options.may_edit(self.index.owner(decl));
        let has_body = |decl: &Decl| decl.function().is_some_and(|function| function.body != Body::None);
        let is_defined = has_body(decl) || self.namesakes(decl).any(has_body);
        let gain = match () {
            _ if written.contains(Target::GLOBAL) || is_main(decl) || !is_defined => None,
            _ if self.index.is_forced(decl)
                || decl.template == Templated::Specialization
                    && self.namesakes(decl).any(|other| self.index.is_forced(other)) =>
            {
                Some(Gain::Forced)
            }
            _ if !written.is_empty() || !is_editable => None,
            _ if function.typed.has(Specifier::CONSTEXPR) => Some(Gain::Constexpr),
            _ => (unit.forcing.infers || unit.forcing.supplies() && self.index.owner(decl) == Owner::Implementation)
                .then_some(Gain::Inferred),
        };
        if let Some(gain) = gain {
            self.lower(id, gain);
            self.add_open_text(decl.name.at, way.reach);
        }
        if gain.is_some() || written.runs_on_device() {
            self.scan(decl.tokens.clone().into(), way);
        }
    }

    /// The other declarations of the name in its scope.
    fn namesakes<'s>(&'s self, decl: &'s Decl) -> impl Iterator<Item = &'s Decl> + 's {
        let index = self.index;
        let all =
            if decl.name.kind == NameKind::Identifier { index.named(decl.name.sym) } else { index.members(decl.scope) };
        let is_alike = move |other: &&Decl| (other.name.kind, other.name.sym) == (decl.name.kind, decl.name.sym);
        all.iter().map(move |&id| &index.tree.decls[id]).filter(is_alike)
    }

    /// Adds the sites that the syntax shows of the function with its name at this token.
    pub(super) fn add_open_text(&mut self, name: At, reach: Reach) {
        let Some(function) = self.analysis.sema.syntax.holder(name).and_then(|holder| self.function_in(holder, name))
        else {
            return;
        };
        self.lowered.insert(function.name.at);
        let defaults = function.prototype.parameters.iter().filter_map(|parameter| parameter.default);
        let mut texts: Vec<_> = defaults.map(|value| self.text_of_default(value, true)).collect();
        texts.push(self.text(function, true));
        for text in texts {
            // Nothing says that it runs, so only the optimiser can find it live.
            text.sites
                .iter()
                .for_each(|(site, _)| self.add(Site { reach: reach.min(Reach::Compiled), ..site.clone() }));
        }
    }

    fn function_in(&self, declaration: &'a ast::Declaration<'a>, name: At) -> Option<&'a ast::Function<'a>> {
        let (mut walk, mut found) = (Walk::new(&self.analysis.sema.syntax), None);
        let mut visit = |node, _: &Walk| {
            if let Node::Statement(&ast::Statement { kind: ast::StatementKind::Declarations(all), .. }) = node {
                let is_class =
                    |own: &&ast::Declaration| matches!(own.kind, DeclarationKind::Class(_)) && own.span.contains(name);
                found = found.or_else(|| all.iter().filter(is_class).find_map(|class| self.function_in(class, name)));
            }
        };
        match declaration.kind {
            DeclarationKind::Function(function) if name < function.declarator_end => Some(function),
            DeclarationKind::Function(function) => {
                walk.function(function, &mut visit);
                found
            }
            DeclarationKind::Variable(variable) => {
                variable.initializer.expressions().iter().for_each(|value| walk.expr(value, &mut visit));
                found
            }
            DeclarationKind::Class(class) => {
                let members = self.analysis.sema.syntax.members(class.members?);
                members
                    .iter()
                    .filter(|member| member.span.contains(name))
                    .find_map(|member| self.function_in(member, name))
            }
            _ => None,
        }
    }

    /// Whether the program declares a global `operator new` of its own with this many parameters.
    pub(super) fn replaces_allocation(&self, parameters: usize) -> bool {
        self.index.own.iter().filter_map(|&id| self.index.function(id)).any(|(decl, function)| {
            (decl.name.kind, decl.name.sym) == (NameKind::Operator, sym::NEW)
                && !self.index.is_member(decl)
                && function.typed.signature().is_some_and(|own| own.parameters.len() == parameters)
        })
    }
}
