//! The program that the device runs, as the sites in all that its code reaches.
//!
//! Reach starts at the kernels and follows resolved uses (`reach`), and names where the resolver is undecided (`names`).
//! nvcc gives a target to a function's text and then checks each instantiation of it, the host's too. So the sites are
//! those of every instantiation of every text that gains a target: the ones that its uses show (`uses`, `calls`,
//! `variables`, `objects`), and the ones that its syntax shows (`constructs`).
//!
//! Invariant: it is made from the resolver's answers alone. Nothing that nvcc says changes it.

mod calls;
mod classes;
mod closures;
mod constants;
mod constructs;
mod exceptions;
mod exports;
mod flow;
mod gains;
mod inlining;
mod kernel_names;
mod launches;
mod linkage;
mod loops;
mod mirrors;
mod names;
mod needs;
mod objects;
mod obstacles;
mod offers;
mod openmp;
mod overlap;
mod reach;
mod residence;
mod rows;
mod sides;
mod standing;
mod statics;
mod surroundings;
mod transfers;
mod types;
mod uses;
mod variables;
mod vectors;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::runtime::{HostCode, Runtime};
use super::site::{Filling, Gain, Kind, Reach, Site};
use super::{Action, Analysis, CallGraph, Index, Interface, Options, Overloads, Side};
use crate::outline::DeclId;
use crate::sema::model::{self, Class, Function, Variable};
use crate::sema::roots::Defined;
use crate::syntax::ast::{self, At, Span};

#[derive(Debug, Default)]
pub struct DeviceProgram {
    pub side: Side,
    /// Outermost first.
    pub sites: Vec<Site>,
    pub overloads: Overloads,
    pub interface: Interface,
    pub runtime: Runtime,
    /// The device may run code that the resolver has not seen.
    pub is_undecided: bool,
    /// The dead calls that have not been followed, each with the name of its callee.
    pub unfollowed: Vec<(At, String)>,
    /// The forced functions that kernels of other units may call.
    pub exports: Vec<Span>,
    /// The functions that a link may miss, each by its name: with a site that keeps it on the host, or with its call.
    pub withheld: Vec<(String, Site)>,
}

/// Where a function's code is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Host,
    /// For the device, and the user has said so.
    Written,
    /// For the device, if that reaches it.
    Lowered(Gain),
}

struct Builder<'b, 'a> {
    analysis: &'b Analysis<'b, 'a>,
    index: &'b Index<'b>,
    options: Options,
    /// Whether the host pass declares the variable with this qualified name.
    host_declares: &'b dyn Fn(&str) -> bool,
    /// A region or an option asks for lowering. Otherwise the unit is edited only where plain nvcc would fail.
    is_opted_in: bool,
    graph: CallGraph<'a>,
    reach: reach::State<'a>,
    names: names::State,
    offers: offers::State<'a>,
    examined: HashMap<usize, Rc<uses::Examined<'a>>>,
    /// By the name of the function in its definition.
    texts: HashMap<At, Rc<constructs::Text<'a>>>,
    residences: HashMap<&'a Variable<'a>, residence::Residence>,
    fates: HashMap<&'a Variable<'a>, statics::Fate>,
    /// By the name of a variable outside functions whose initializer runs on the device.
    fillings: HashMap<At, Filling>,
    /// The nodes of lambdas' call operators, by the first token of the lambda.
    lambdas: BTreeMap<At, Vec<usize>>,
    /// The closure types that kernels' names hold.
    launched: HashSet<&'a Class<'a>>,
    /// The first tokens of the lambdas and kernel loops that the host compiler has to emit, though it never calls them.
    emitted: HashSet<At>,
    /// The nodes that the device may run outside any kernel loop.
    outside_loops: std::cell::OnceCell<HashSet<usize>>,
    /// The classes whose members' alignment has been looked at.
    laid_out: HashSet<&'a Class<'a>>,
    /// By declaration, and by whether the gain is one that both passes make.
    gains: BTreeMap<(DeclId, bool), Gain>,
    /// The declarations whose override family has gained a target.
    families: HashSet<DeclId>,
    /// The names, in their definitions, of the functions that are compiled for the device though that is not written.
    lowered: HashSet<At>,
    /// Also by the callee, since one token may call several.
    sites: HashMap<(At, Span, Discriminant<Kind>, Option<At>), Site>,
    program: DeviceProgram,
}

impl DeviceProgram {
    /// On the host side, only the sites that the host pass needs. It must be the first question that the analysis is asked.
    pub fn new<'a>(
        analysis: &Analysis<'_, 'a>,
        index: &Index,
        options: Options,
        host_declares: &dyn Fn(&str) -> bool,
    ) -> Self {
        analysis.rules.is_lenient.set(true);
        Self::of_graph(analysis, index, CallGraph::of_own_code(analysis), options, host_declares)
    }

    pub(crate) fn of_graph<'a>(
        analysis: &Analysis<'_, 'a>,
        index: &Index,
        graph: CallGraph<'a>,
        options: Options,
        host_declares: &dyn Fn(&str) -> bool,
    ) -> Self {
        Builder::new(analysis, index, graph, options, host_declares).with_sites().finish()
    }

    /// For each OpenMP loop of the unit, why it has to stay on the host, if it does.
    pub(super) fn obstacles_to_openmp(analysis: &Analysis, index: &Index, options: Options) -> Vec<Option<String>> {
        analysis.rules.is_lenient.set(true);
        Builder::new(analysis, index, CallGraph::of_own_code(analysis), options, &|_| true)
            .with_sites()
            .obstacles_to_openmp()
    }

    /// The sites with this action that a kernel, of this unit or another, may get to.
    pub fn reached(&self, action: Action, options: &Options) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| site.reach >= Reach::Exported && site.action(options) == action)
    }
}

impl<'a> Analysis<'_, 'a> {
    /// The call by which a build first gets to the function with its name at this token.
    pub fn first_call(&self, name: At) -> Option<At> {
        let find = || {
            let index = Index::new(self.unit, self.tree);
            Builder::new(self, &index, CallGraph::of_own_code(self), Options::default(), &|_| true).first_calls()
        };
        self.rules.first_calls.get_or_init(find).get(&name).copied()
    }
}

impl<'b, 'a> Builder<'b, 'a> {
    fn new(
        analysis: &'b Analysis<'b, 'a>,
        index: &'b Index<'b>,
        graph: CallGraph<'a>,
        options: Options,
        host_declares: &'b dyn Fn(&str) -> bool,
    ) -> Self {
        let mut builder = Self {
            analysis,
            index,
            options,
            host_declares,
            is_opted_in: analysis.unit.has_regions() || analysis.unit.forcing.infers,
            graph,
            reach: Default::default(),
            names: Default::default(),
            offers: Default::default(),
            examined: HashMap::new(),
            texts: HashMap::new(),
            residences: HashMap::new(),
            fates: HashMap::new(),
            fillings: HashMap::new(),
            lambdas: BTreeMap::new(),
            launched: HashSet::new(),
            emitted: HashSet::new(),
            outside_loops: Default::default(),
            laid_out: HashSet::new(),
            gains: BTreeMap::new(),
            families: HashSet::new(),
            lowered: HashSet::new(),
            sites: HashMap::new(),
            program: DeviceProgram { side: analysis.rules.side, ..DeviceProgram::default() },
        };
        builder.find_launched_closures();
        if builder.is_bound() {
            builder.find_targets();
        }
        builder
    }

    fn with_sites(mut self) -> Self {
        let Analysis { sema, rules, unit, .. } = self.analysis;
        self.program.overloads = Overloads::find(self.index, self.analysis, &self.graph, &sema.take_resolutions());
        self.find_crossings();
        if rules.side == Side::Device {
            self.find_reach();
            self.add_device_sites();
            self.check_launches();
            self.add_overlaps();
            self.add_type_information();
            self.find_needs();
        } else if unit.forcing.supplies() {
            self.add_host_statics();
        }
        if rules.side == Side::Host && self.is_bound() {
            self.keep_what_kernels_make();
        }
        if unit.forcing.transfers {
            self.add_transfers();
        }
        self.add_kernel_names();
        self.add_closures();
        self.add_unlowered_loops();
        self
    }

    /// Whether the device's code is bound to the host's. With no host code, `--managed` only lifts the limits on launches.
    fn is_bound(&self) -> bool {
        self.analysis.unit.forcing.is_managed && self.options.host != HostCode::Absent
    }

    fn function_of(&self, node: usize) -> Option<&'a Function<'a>> {
        self.graph.nodes[node].defined.function()
    }

    fn node_of(&self, function: &'a Function<'a>) -> Option<usize> {
        self.graph.position(Defined::Function(function))
    }

    fn kernels(&self) -> impl Iterator<Item = &'a Function<'a>> {
        self.graph.kernels(self.analysis).into_iter().filter_map(|node| self.function_of(node))
    }

    /// Under `rewrite`, the implementation's headers and the toolkit's stay as they are.
    fn may_edit_at(&self, at: At) -> bool {
        !self.options.is_rewritten || self.analysis.rules.regions.is_in_program(at)
    }

    /// None also if the resolver is undecided. The function's uses then hold that failure.
    fn definition(&self, function: &'a Function<'a>) -> Option<&'a ast::Function<'a>> {
        self.analysis.sema.function_definition(function).ok()??.function()
    }

    /// All declarations of the function, or of its template.
    fn declarations(&self, function: &'a Function<'a>) -> Vec<DeclId> {
        let sites = self.analysis.sema.declarations(function).unwrap_or_default().iter().filter_map(model::Site::name);
        let names = sites.chain(self.definition(function).map(|syntax| syntax.name)).map(|name| name.at);
        let mut all: Vec<_> = names.filter_map(|at| self.index.function_at(at)).collect();
        all.sort();
        all.dedup();
        all.retain(|_| !function.is_lambda());
        all
    }

    fn site(&self, kind: Kind, at: At, span: impl Into<Span>) -> Site {
        let owner = self.analysis.rules.regions.owner(at);
        Site { kind, at, span: span.into(), owner, reach: Reach::Direct, is_conjectural: false, callers: Vec::new() }
    }

    /// Of the instantiations that have a site, the one that is most surely reached speaks for all.
    fn add(&mut self, site: Site) {
        let key = (site.at, site.span, discriminant(&site.kind), site.kind.callee().map(|callee| callee.declared_at));
        let known = self.sites.entry(key).or_insert_with(|| site.clone());
        let differs = matches!((&known.kind, &site.kind), (Kind::Rows(one), Kind::Rows(other)) if one != other);
        if let (Kind::OverlappedTail(known), Kind::OverlappedTail(other)) = (&mut known.kind, &site.kind) {
            known.most = other.most.max(known.most);
        }
        if (known.reach, !known.is_conjectural) < (site.reach, !site.is_conjectural) {
            *known = site;
        }
        if differs {
            known.kind = Kind::Rows(None);
        }
    }

    /// Adds a site of one token.
    fn add_at(&mut self, kind: Kind, at: At) {
        self.add(self.site(kind, at, Span::token(at)));
    }

    fn finish(mut self) -> DeviceProgram {
        self.add_targets();
        self.program.interface.add_kernels(self.analysis, &self.graph);
        let mut sites: Vec<_> = self.sites.into_values().collect();
        sites.sort_by_key(|site| {
            (
                site.span.start,
                Reverse(site.span.end),
                site.kind.depth(),
                site.at,
                site.kind.callee().map(|callee| callee.declared_at),
            )
        });
        DeviceProgram { sites, ..self.program }
    }
}
