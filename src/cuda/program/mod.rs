//! The program that the device runs, as the sites in all that its code reaches.
//!
//! Reach starts at the kernels and follows resolved uses (`reach`), and names where the resolver is undecided (`names`).
//! nvcc gives a target to a function's text and then checks each instantiation of it, the host's too. So the sites are
//! those of every instantiation of every text that gains a target: the ones that its uses show (`uses`,
//! `calls`, `variables`, `objects`), and the ones that its syntax shows (`constructs`).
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
mod inlining;
mod kernel_names;
mod launches;
mod linkage;
mod loops;
mod mirrors;
mod names;
mod needs;
mod objects;
mod offers;
mod openmp;
mod overlap;
mod reach;
mod residence;
mod rows;
mod sides;
mod statics;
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
use super::{Action, Analysis, CallGraph, Cause, FunctionTarget, Index, Interface, Options, Overloads, Side};
use crate::outline::{BaseType, Body, Chunk, DeclId, NameKind, ScopeKind, Specifier, Templated};
use crate::sema::model::{self, Class, Function, Variable};
use crate::sema::roots::Defined;
use crate::source::{Owner, sym};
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

    fn standing(&self, function: &'a Function<'a>) -> Standing {
        let Analysis { sema, rules, .. } = self.analysis;
        let Ok(judged) = rules.target(sema, function) else { return Standing::Written };
        let has_code = || function.is_pure() || !matches!(sema.function_definition(function), Ok(None));
        let pattern = function.pattern();
        let is_forced = |syntax: &ast::Function| {
            rules.regions.force(rules.written(syntax.attributes), syntax.declarator_end, rules.owner(syntax.name.at))
        };
        let is_users = || rules.owner(function.at) == Owner::User;
        let is_editable = self.options.may_edit(rules.owner(function.at));
        match judged.cause {
            Cause::KernelLoop => Standing::Lowered(Gain::Inferred),
            _ if function.is_defaulted() && self.is_opted_in => Standing::Lowered(Gain::Inferred),
            _ if function.is_defaulted() || judged.target == FunctionTarget::Kernel => Standing::Written,
            _ if function.is_lambda() => self.standing_of_lambda(function),
            _ if let model::FunctionOrigin::Inherited(base) = pattern.origin => self.standing(base),
            Cause::Default if self.is_within_launched_lambda(function) => Standing::Lowered(Gain::Inferred),
            _ if !judged.target.runs_on(Side::Device) || self.is_main(function) => Standing::Host,
            _ if matches!(function.origin, model::FunctionOrigin::LambdaConversion(_)) => Standing::Written,
            _ if judged.is_forced() && !has_code() && !rules.language.is_relocatable => {
                if self.is_written_for_device(function) { Standing::Written } else { Standing::Host }
            }
            _ if judged.is_forced() => Standing::Lowered(Gain::Forced),
            Cause::Written if self.analysis.unit.has_regions() && pattern.syntax().is_some_and(is_forced) => {
                Standing::Lowered(Gain::Forced)
            }
            // Only other specializations of its template have a body.
            Cause::Visible(_) if function.specializes().is_some() && !has_code() && !rules.language.is_relocatable => {
                Standing::Host
            }
            // With no object there is no note for the link, which could then not say why the function is missing.
            Cause::Visible(_) if self.options.host == HostCode::Absent && is_users() && !has_code() => Standing::Host,
            Cause::Visible(_) if is_editable => Standing::Lowered(Gain::Inferred),
            Cause::Visible(_) => Standing::Host,
            Cause::Constexpr if self.is_intrinsic(function) => Standing::Written,
            Cause::Constexpr if has_code() => Standing::Lowered(Gain::Constexpr),
            Cause::Constexpr => Standing::Host,
            _ => Standing::Written,
        }
    }

    /// nvcc gives a lambda the target of the function around it.
    fn standing_of_lambda(&self, call: &'a Function<'a>) -> Standing {
        let is_launched = call.class().is_some_and(|class| self.launched.contains(class));
        match call.class().and_then(|class| class.env.function()).map(|parent| self.standing(parent)) {
            _ if self.is_written_for_device(call) && !self.is_opted_in => Standing::Written,
            Some(Standing::Written) if !is_launched => Standing::Written,
            _ => Standing::Lowered(Gain::Inferred),
        }
    }

    /// Whether it is the member of a class that such a lambda defines.
    fn is_within_launched_lambda(&self, function: &'a Function<'a>) -> bool {
        let mut around = std::iter::successors(function.class(), |class| class.env.function()?.class());
        around.any(|class| self.launched.contains(class))
    }

    fn is_written_for_device(&self, function: &Function) -> bool {
        function.syntax().is_some_and(|syntax| self.analysis.rules.written_on(syntax).runs_on_device())
    }

    fn is_main(&self, function: &Function) -> bool {
        function.key == ast::Key::Identifier(sym::MAIN) && function.home == model::Home::Namespace(Default::default())
    }

    /// The `constexpr` functions of the standard library that nvcc itself takes for host-device ones.
    fn is_intrinsic(&self, function: &'a Function<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_cast = matches!(sema.spelling(function.at), b"move" | b"forward")
            && function.syntax().is_some_and(|syntax| syntax.prototype.parameters.len() == 1);
        rules.owner(function.at) == Owner::Implementation
            && function.class().map_or(is_cast, |class| sema.text(class.name) == b"initializer_list")
    }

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

    fn gain(&mut self, id: DeclId, gain: Gain) {
        let known = self.gains.entry((id, matches!(gain, Gain::Pushed | Gain::Host))).or_insert(gain);
        *known = gain.min(*known);
    }

    fn add_targets(&mut self) {
        let index = self.index;
        for (&(id, _), &gain) in &std::mem::take(&mut self.gains) {
            let Some((decl, function)) = index.function(id) else { continue };
            // nvcc infers the target of these, unless an override family binds it.
            let is_inferred = match function.body {
                Body::Defaulted => decl.name.qualifier == crate::outline::Qualifier::None,
                _ => function.body == Body::Deleted,
            };
            let is_needed = match gain {
                Gain::Pushed | Gain::Host | Gain::Unchecked | Gain::DeviceTemplate => true,
                _ if index.written_on(decl).runs_on_device() || function.typed.has(Specifier::CONSTEVAL) => false,
                _ => !is_inferred || !index.family(decl).is_empty(),
            };
            if is_needed {
                self.add(self.site(Kind::Target(id, gain), decl.name.at, decl.tokens.clone()));
            }
            if self.options.is_nvcc_12
                && (decl.name.kind, &function.body, is_inferred) == (NameKind::Destructor, &Body::Defaulted, true)
                && !index.family(decl).is_empty()
            {
                let ending = decl.tokens.end - 3..decl.tokens.end;
                self.add(self.site(Kind::DefaultedDestructor, ending.start, ending));
            }
        }
    }

    /// nvcc deletes, without a word, the call of a `const` or `pure` function that returns a class.
    fn add_purity(&mut self, id: DeclId) {
        let Some((_, function)) = self.index.function(id) else { return };
        let typed = &function.typed;
        let may_return_class = matches!(typed.declarator.chunks[..], [Chunk::Function(_)])
            && (matches!(typed.specifiers.base, BaseType::Named(_) | BaseType::Deduced)
                || typed.declarator.name.kind == NameKind::Conversion);
        let is_purity = |&at: &At| matches!(super::attribute_name(self.analysis.unit, at), b"const" | b"pure");
        for at in typed.attributes().filter(|_| may_return_class).filter(is_purity).collect::<Vec<_>>() {
            self.add_at(Kind::Purity, at);
        }
    }

    /// `extern template` promises that a library holds the instantiation, but none holds it for the device.
    fn add_extern_templates(&mut self) {
        let (tree, mut names) = (self.index.tree, HashSet::new());
        for decl in self.gains.keys().map(|&(id, _)| &tree.decls[id]) {
            let scopes = tree.scopes.chain(decl.scope).map(|scope| &tree.scopes[scope]);
            names.extend(scopes.filter(|scope| scope.kind == ScopeKind::Class).map(|class| class.name));
            names.extend((decl.template == Templated::Template).then_some(decl.name.sym));
        }
        for decl in tree.decls.iter().filter(|decl| decl.template == Templated::Instantiation) {
            let is_extern = self.analysis.unit.tokens[decl.tokens.start as usize].sym == sym::EXTERN;
            if is_extern && (names.contains(&decl.name.sym) || names.contains(&tree.scopes[decl.scope].name)) {
                self.add(self.site(Kind::ExternTemplate, decl.name.at, decl.tokens.clone()));
            }
        }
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
