//! Each function's target and why it has that, and the memory spaces of variables.
//!
//! The members of a class template are judged by their declarations alone, since no instantiation can change a
//! target. Only its defaulted members have to wait for one.

use std::fmt;

use hashbrown::HashSet;
use serde::Serialize;

use super::Described;
use super::layout::{WIDTH, short_place, shorten, style, width};
use crate::cuda::site::Kind;
use crate::cuda::{Analysis, CallGraph, DeviceProgram, FunctionTarget, Index, Options, Side};
use crate::sema::model::Site;
use crate::sema::roots::Defined;
use crate::source::{Sources, sym};
use crate::syntax::ast::{self, At, Declaration, DeclarationKind, FunctionBody, Key, Specifier};

#[derive(Serialize)]
pub struct Targets {
    side: Side,
    pub functions: Vec<Described>,
    /// The indices of those to which a build adds a target in this side's pass.
    edited: Vec<usize>,
    /// Those with a written memory space.
    pub variables: Vec<Variable>,
    /// The OpenMP loops that `--offload-openmp` leaves on the host.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    host_loops: Vec<HostLoop>,
}

#[derive(Serialize)]
struct HostLoop {
    file: String,
    line: u32,
    reason: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Variable {
    name: String,
    file: String,
    line: u32,
    space: Space,
}

/// A later one says more than `__device__`, which may be written beside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    Device,
    Constant,
    Shared,
    Managed,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Device => "__device__",
            Self::Constant => "__constant__",
            Self::Shared => "__shared__",
            Self::Managed => "__managed__",
        })
    }
}

impl<'a> Analysis<'_, 'a> {
    /// What the main file declares and, `with_reached`, all that its code leads to.
    pub(crate) fn targets(&self, with_reached: bool) -> Targets {
        let host_loop = |(loc, reason): &(_, String)| {
            let place = self.unit.sources.presumed(self.unit.sources.site(*loc));
            HostLoop { file: self.unit.sources.names.text(place.name).into(), line: place.line, reason: reason.clone() }
        };
        let host_loops = self.unit.openmp.host_loops.iter().map(host_loop).collect();
        let mut targets = Targets {
            side: self.rules.side,
            functions: Vec::new(),
            edited: Vec::new(),
            variables: Vec::new(),
            host_loops,
        };
        let mut listed = HashSet::new();
        for declaration in self.sema.syntax.select(|decl| self.is_in_main_file(decl)) {
            for defined in self.sema.declared_by(declaration, true).unwrap_or_default() {
                if let Defined::Function(function) = defined {
                    let sites = self.sema.declarations(function).unwrap_or_default().iter();
                    listed.extend(sites.filter_map(Site::name).map(|name| name.at).chain([function.at]));
                }
                self.add_defined(defined, &mut targets);
            }
            self.add_written(declaration, &self.qualifier(declaration), &listed, &mut targets);
        }
        if !self.unit.kernel_loops.is_empty() {
            let graph = CallGraph::of_unit(self);
            let bodies =
                graph.nodes.iter().filter_map(|node| node.defined.function()).filter(|own| own.kernel_loop().is_some());
            let is_in_main_file = |at: At| self.unit.sources.site(self.unit.tokens[at as usize].loc) >= Sources::MAIN;
            targets.functions.extend(bodies.filter(|own| is_in_main_file(own.at)).map(|own| self.described(own)));
        }
        targets.functions.sort_by_key(|function| function.line);
        if with_reached {
            let first = targets.functions.len();
            CallGraph::of_unit(self).nodes.iter().for_each(|node| self.add_defined(node.defined, &mut targets));
            targets.functions[first..].sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        }
        let (mut functions, mut variables) = (HashSet::new(), HashSet::new());
        targets.functions.retain(|function| functions.insert(function.clone()));
        targets.variables.retain(|variable| variables.insert(variable.clone()));
        let index = Index::new(self.unit, self.tree);
        let program =
            DeviceProgram::of_graph(self, &index, CallGraph::of_own_code(self), Options::default(), &|_| true);
        let gains = program.sites.iter().filter(|site| matches!(site.kind, Kind::Target(..)));
        let places: HashSet<_> =
            gains.map(|site| self.place(site.at)).map(|own| (Some(own.file), Some(own.line))).collect();
        let is_edited = |one: &Described| places.contains(&(one.file.clone(), one.line));
        targets.edited = (0..targets.functions.len()).filter(|&index| is_edited(&targets.functions[index])).collect();
        targets
    }

    fn add_defined(&self, defined: Defined<'a>, targets: &mut Targets) {
        match defined {
            Defined::Function(function) => targets.functions.push(self.described(function)),
            Defined::Variable(variable) => {
                let name = || self.sema.variable_name(variable);
                targets.variables.extend(variable.syntax.and_then(|syntax| self.variable(syntax, name)));
            }
        }
    }

    /// Adds what the resolver has no entity for: the members of class templates, and variable templates.
    fn add_written(
        &self,
        declaration: &'a Declaration<'a>,
        qualifier: &str,
        listed: &HashSet<At>,
        targets: &mut Targets,
    ) {
        let name = |name: &ast::Name| format!("{qualifier}{}", self.spell(name.span.start, name.span.end));
        match declaration.kind {
            DeclarationKind::Class(class @ ast::Class { members: Some(members), .. }) => {
                let is_primary = !declaration.heads.is_empty() && class.name.arguments.is_none();
                let qualifier = name(class.name) + if is_primary { "<...>::" } else { "::" };
                for member in self.sema.syntax.members(members) {
                    crate::with_stack(|| self.add_written(member, &qualifier, listed, targets));
                }
            }
            DeclarationKind::Function(function) if !listed.contains(&function.name.at) => {
                let is_listed_elsewhere =
                    function.name.is_qualified() || declaration.instantiation != ast::Instantiation::No;
                if is_listed_elsewhere || matches!(function.body, FunctionBody::Defaulted) {
                    return;
                }
                let own = if function.specifiers.contains(Specifier::FRIEND) {
                    &self.qualifier(declaration)
                } else {
                    qualifier
                };
                let signature = format!("{own}{}", self.spell(function.name.span.start, function.declarator_end));
                let judged = self.rules.declared(function, false);
                targets.functions.push(self.describe(signature, Some(self.place(function.name.at)), Some(judged)));
            }
            DeclarationKind::Variable(variable) if !declaration.heads.is_empty() => {
                targets.variables.extend(self.variable(variable, || name(variable.name) + "<...>"));
            }
            _ => {}
        }
    }

    fn variable(&self, syntax: &ast::Variable, name: impl FnOnce() -> String) -> Option<Variable> {
        let (space, place) = (self.space(syntax)?, self.place(syntax.name.at));
        Some(Variable { name: name(), file: place.file, line: place.line, space })
    }

    /// The memory space that is written, if one is.
    pub(super) fn space(&self, variable: &ast::Variable) -> Option<Space> {
        let space = |attribute: &ast::Attribute| match self.unit.tokens[attribute.at as usize].sym {
            sym::DEVICE | sym::CUDA_DEVICE => Some(Space::Device),
            sym::CONSTANT | sym::CUDA_CONSTANT => Some(Space::Constant),
            sym::SHARED | sym::CUDA_SHARED => Some(Space::Shared),
            sym::MANAGED | sym::CUDA_MANAGED => Some(Space::Managed),
            _ => None,
        };
        variable.attributes.iter().filter_map(space).max()
    }

    /// The named namespaces around the declaration, each with its `::`.
    fn qualifier(&self, declaration: &Declaration) -> String {
        let outwards = self.sema.syntax.enclosing(declaration.namespace).map(|id| self.sema.syntax.namespace(id));
        let named = outwards.filter(|namespace| namespace.name != sym::EMPTY && !namespace.is_inline);
        named
            .fold(String::new(), |inner, outer| format!("{}::{inner}", self.sema.key_name(Key::Identifier(outer.name))))
    }

    fn spell(&self, start: At, end: At) -> String {
        let tokens = self.unit.tokens.get(start as usize..end as usize).unwrap_or_default();
        String::from_utf8_lossy(&crate::lex::spell(tokens, &self.unit.sources.names)).into_owned()
    }
}

/// A table, with the terminal's colours.
impl fmt::Display for Targets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mark = |index| if self.edited.binary_search(&index).is_ok() { ", edited" } else { "" };
        let functions = self.functions.iter().enumerate();
        let functions = functions
            .map(|(index, one)| (one.place_text(), one.target_text() + mark(index), one.target, &one.signature));
        let device = Some(FunctionTarget::Device);
        let variables = self
            .variables
            .iter()
            .map(|one| (short_place(&one.file, one.line), format!("{} variable", one.space), device, &one.name));
        let rows: Vec<_> = functions.chain(variables).collect();
        let places = rows.iter().map(|row| width(&row.0)).max().unwrap_or_default();
        let targets = rows.iter().map(|row| width(&row.1)).max().unwrap_or_default();
        let room = WIDTH.saturating_sub(places + targets + 4).max(WIDTH / 2);
        rows.iter().try_for_each(|(place, text, target, name)| {
            let style = style(*target);
            writeln!(f, "{place:places$}  {style}{text:targets$}{style:#}  {}", shorten(name, room))
        })?;
        self.host_loops.iter().try_for_each(|own| {
            writeln!(
                f,
                "{:places$}  this OpenMP loop stays on the host: {}",
                short_place(&own.file, own.line),
                own.reason
            )
        })
    }
}
