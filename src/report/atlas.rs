//! The functions and calls of one side of a unit, by their places in its files. It is plain data, which an editor keeps.
//!
//! A *text* is a function as it is written, so all instantiations of a template share one. The ways from the kernels are
//! found before they are merged, so that an instantiation of the host's leads no kernel anywhere.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::Origin;
use super::layout::elide;
use super::point::Point;
use super::slot::{Slot, Slots};
use crate::cuda::{Analysis, CallGraph, FunctionTarget, Index, Judged, Side};
use crate::outline::{Cursor, DeclId, DeclKind};
use crate::sema::model::{Function, FunctionOrigin, Site, Special};
use crate::sema::uses::{How, Use, Used};
use crate::source::{Owner, Pos, Sources};
use crate::syntax::ast::{self, At, DeclarationKind, FunctionBody};

pub struct Atlas {
    pub side: Side,
    pub texts: Vec<Text>,
    /// Each file that the unit reads.
    pub files: HashMap<Arc<Path>, File>,
    /// The starts of the user's declarations that are not understood.
    pub opaque: Vec<Point>,
    /// By each instantiation that a kernel reaches: its text, and its caller on a shortest way.
    ways: HashMap<usize, (Option<usize>, Option<usize>)>,
}

pub struct File {
    /// The `#include` in the main file that first leads to it.
    pub included_at: Option<Point>,
    /// The toolkit's headers count as the implementation's.
    pub owner: Owner,
}

pub struct Text {
    /// Qualified, with no template arguments.
    pub name: String,
    /// Its name in its definition, or else in its first declaration. For an implicit member, that of its class.
    pub point: Point,
    pub is_implicit: bool,
    pub is_destructor: bool,
    pub target: FunctionTarget,
    pub origin: Origin,
    /// The name in each declaration, and where that takes an attribute. Only the user's functions have slots.
    pub declarations: Vec<(Point, Option<Slot>)>,
    /// The slots of the functions that it overrides or is overridden by, since nvcc wants one target for all.
    pub family: Vec<Option<Slot>>,
    /// Each call, with the index of its callee.
    pub calls: Vec<(Point, usize)>,
    /// An instantiation that a kernel reaches.
    reached: Option<usize>,
}

impl Text {
    pub fn is_reached(&self) -> bool {
        self.reached.is_some()
    }
}

impl Atlas {
    pub fn declared_at(&self, name: &Point) -> impl Iterator<Item = &Text> {
        self.texts.iter().filter(move |text| text.declarations.iter().any(|own| own.0 == *name))
    }

    /// Each call that this side makes, between its caller and its callee. A function of the other side makes none.
    pub fn calls(&self) -> impl Iterator<Item = (&Text, &Point, &Text)> {
        let callers = self
            .texts
            .iter()
            .filter(|caller| caller.target.runs_on(self.side) || caller.is_reached() && self.side == Side::Device);
        callers.flat_map(move |caller| caller.calls.iter().map(move |(at, callee)| (caller, at, &self.texts[*callee])))
    }

    /// The callees of the calls at the point.
    pub fn calls_at(&self, point: &Point) -> impl Iterator<Item = &Text> {
        self.calls().filter(move |call| call.1 == point).map(|call| call.2)
    }

    /// The callers on a shortest way from a kernel, that one first.
    pub fn way_to(&self, text: &Text) -> Vec<&Text> {
        let nodes = std::iter::successors(text.reached, |node| self.ways[node].1).skip(1);
        let mut way: Vec<_> = nodes.filter_map(|node| Some(&self.texts[self.ways[&node].0?])).collect();
        way.reverse();
        way
    }
}

struct Surveyor<'s, 'a> {
    analysis: &'s Analysis<'s, 'a>,
    index: Index<'a>,
    slots: Slots<'a>,
    texts: Vec<Text>,
    /// By the token of a name in any of its declarations, and which member it is if it is implicit.
    numbers: HashMap<(At, Option<Special>), usize>,
}

impl<'a> Analysis<'_, 'a> {
    /// It has the functions that the unit's own code leads to, and all those that the files which `is_shown` declare.
    pub(crate) fn atlas(&self, is_shown: impl Fn(&Path) -> bool) -> Atlas {
        let (index, slots) = (Index::new(self.unit, self.tree), Slots::new(self.unit));
        let mut surveyor = Surveyor { analysis: self, index, slots, texts: Vec::new(), numbers: HashMap::new() };
        let graph = CallGraph::of_own_code(self);
        let numbers: Vec<_> = graph.nodes.iter().map(|node| surveyor.text(node.defined.function()?)).collect();
        for (node, caller) in graph.nodes.iter().zip(&numbers).filter_map(|(node, number)| Some((node, (*number)?))) {
            let callee = |used: &Use<'a>| match used.what {
                Used::Function(_, how) if how != How::Vtable => numbers[graph.position(used.defined()?)?],
                _ => None,
            };
            let calls = node.uses.iter().filter_map(|used| Some((callee(used)?, used.at)));
            surveyor.texts[caller].calls.extend(calls.map(|(callee, at)| (surveyor.slots.point(at), callee)));
        }
        let ways = graph.ways(graph.kernels(self), |used| !used.is_dead && used.defined().is_some());
        for (node, text) in ways.keys().filter_map(|&node| Some((node, numbers[node]?))) {
            surveyor.texts[text].reached.get_or_insert(node);
        }
        let ways = ways.into_iter().map(|(node, way)| (node, (numbers[node], way.map(|way| way.0)))).collect();
        surveyor.add_shown(is_shown);
        for text in &mut surveyor.texts {
            text.calls.sort_by_key(|(point, callee)| (point.line, point.column, *callee));
            text.calls.dedup();
        }
        let (files, opaque) = (surveyor.files(), surveyor.opaque());
        Atlas { side: self.rules.side, texts: surveyor.texts, files, opaque, ways }
    }
}

impl<'a> Surveyor<'_, 'a> {
    /// None for a builtin, and where the target is undecided.
    fn text(&mut self, function: &'a Function<'a>) -> Option<usize> {
        let Analysis { sema, rules, .. } = self.analysis;
        let special = match function.origin {
            FunctionOrigin::Builtin => return None,
            FunctionOrigin::Inherited(other) | FunctionOrigin::LambdaConversion(other) => return self.text(other),
            FunctionOrigin::Implicit(special) => Some(special),
            FunctionOrigin::Declared | FunctionOrigin::Specialization(..) => None,
        };
        // Where these are undecided, the first declaration stands for the function.
        let definition = sema.function_definition(function).ok().flatten().and_then(|site| site.name());
        let at = definition.map_or(function.at, |name| name.at);
        if let Some(&known) = self.numbers.get(&(at, special)) {
            return Some(known);
        }
        let judged = rules.target(sema, function).ok()?;
        let mut names: Vec<_> =
            sema.declarations(function).unwrap_or_default().iter().filter_map(Site::name).map(|name| name.at).collect();
        names.extend((special.is_none() && !names.contains(&at)).then_some(at));
        let declaration = self.index.function_at(at).filter(|_| special.is_none() && !function.is_lambda());
        let name = declaration
            .map_or_else(|| elide(&sema.function_name(function), 0), |id| self.index.name(&self.index.tree.decls[id]));
        let number = self.add(name, at, special, judged, &names);
        self.texts[number].is_destructor = function.key == ast::Key::Destructor;
        if function.is_lambda() {
            let end = Cursor::new(&self.analysis.unit.tokens, self.index.tree, Default::default(), at).partner(at);
            self.texts[number].declarations =
                vec![(self.slots.point(at), self.is_users(at).then(|| self.slots.after(end)).flatten())];
        } else if let Some(id) = declaration.filter(|_| self.is_users(at) && sema.is_virtual(function) == Ok(true)) {
            self.texts[number].family =
                self.index.family(&self.index.tree.decls[id]).into_iter().map(|id| self.slot(id)).collect();
        }
        Some(number)
    }

    fn add(&mut self, name: String, at: At, special: Option<Special>, judged: Judged, names: &[At]) -> usize {
        let number = self.texts.len();
        for &name in names {
            self.numbers.entry((name, special)).or_insert(number);
        }
        self.numbers.insert((at, special), number);
        let declare = |&name: &At| (self.slots.point(name), self.index.function_at(name).and_then(|id| self.slot(id)));
        let declarations = names.iter().map(declare).collect();
        let (target, origin) = self.analysis.target_and_origin(judged);
        let (point, is_implicit) = (self.slots.point(at), special.is_some());
        let (family, calls, reached) = Default::default();
        self.texts.push(Text {
            name,
            point,
            is_implicit,
            is_destructor: false,
            target,
            origin,
            declarations,
            family,
            calls,
            reached,
        });
        number
    }

    fn is_users(&self, at: At) -> bool {
        self.index.regions.owner(at) == Owner::User
    }

    fn slot(&mut self, id: DeclId) -> Option<Slot> {
        let (_, function) = self.index.function(id).filter(|(decl, _)| self.is_users(decl.name.at))?;
        self.slots.of_function(function)
    }

    /// Adds the functions that nothing uses, such as the members of a template that is never instantiated.
    fn add_shown(&mut self, is_shown: impl Fn(&Path) -> bool) {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        let files: Vec<_> = unit
            .sources
            .files
            .enumerate()
            .map(|(file, _)| file)
            .filter(|&file| is_shown(&self.slots.points.path(file)))
            .collect();
        let file_of = |at: At| unit.sources.inclusion(unit.sources.site(unit.tokens[at as usize].loc)).file;
        let mut open = sema.syntax.select(|decl| files.contains(&file_of(decl.tokens.start)));
        while let Some(declaration) = open.pop() {
            match declaration.kind {
                DeclarationKind::Class(ast::Class { members: Some(members), .. }) => {
                    open.extend(sema.syntax.members(members))
                }
                DeclarationKind::Function(function) if !matches!(function.body, FunctionBody::Defaulted) => {
                    let at = function.name.at;
                    if let Some(id) = self.index.function_at(at).filter(|_| !self.numbers.contains_key(&(at, None))) {
                        self.add(
                            self.index.name(&self.index.tree.decls[id]),
                            at,
                            None,
                            rules.declared(function, false),
                            &[at],
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn files(&mut self) -> HashMap<Arc<Path>, File> {
        let (sources, mut files) = (&self.analysis.unit.sources, HashMap::new());
        for inclusion in sources.inclusions.iter() {
            let mut outwards =
                std::iter::successors(inclusion.included_at, |&pos: &Pos| sources.inclusion(pos).included_at);
            let included_at = outwards.find(|&pos| pos >= Sources::MAIN).map(|pos| self.slots.points.at(pos));
            let first = inclusion.notes[0];
            let owner = if self.index.regions.is_toolkits(first.name) { Owner::Implementation } else { first.owner };
            files.entry(self.slots.points.path(inclusion.file)).or_insert(File { included_at, owner });
        }
        files
    }

    fn opaque(&mut self) -> Vec<Point> {
        let opaque = self.index.tree.decls.iter().filter(|decl| matches!(decl.kind, DeclKind::Opaque));
        let starts: Vec<_> = opaque.map(|decl| decl.tokens.start).filter(|&at| self.is_users(at)).collect();
        starts.into_iter().map(|at| self.slots.point(at)).collect()
    }
}
