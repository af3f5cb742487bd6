//! Kernel loops: what each takes along to the device, and how.
//!
//! The body becomes a function whose parameters are references to the variables that it names. On the device those are
//! bound to copies of the bytes, so no constructor runs and every name keeps its type. A write to a copy is a fault.
//! Arrays are the exception: they are *staged* in device memory, and what has changed there is copied back.
//!
//! Invariant: each pragma gets a site. One text serves all instantiations, and is that of the deepest nest among them.

use std::collections::{BTreeMap, BTreeSet};

use super::Builder;
use super::classes::parents;
use super::flow::{Event, EventKind, Flow, Usage};
use super::surroundings::{Surroundings, template_arguments_in};
use crate::cuda::Analysis;
use crate::cuda::site::{Kind, Loop, Passing, Pointer, Shared, Site};
use crate::sema::model::{
    Class, Form, Function, Home, KernelLoop, LoopFault, LoopRule, Storage, Subobject, Ty, Variable,
};
use crate::sema::uses::{Construct, Use, Used};
use crate::source::{Owner, Symbol, sym};
use crate::syntax::ast::{self, At, Combiner, Operator, Span, Specifier};

/// A variable of one instantiation. With no name, it is `*this`.
struct Named<'a> {
    name: Option<Symbol>,
    is_pack: bool,
    /// As it is declared.
    ty: Ty<'a>,
    usage: Usage,
    /// Under `--managed`: a copy would not do.
    is_referenced: bool,
}

impl<'a> Builder<'_, 'a> {
    /// The closure types of all kernel loops.
    pub(super) fn loops(&self) -> impl Iterator<Item = &'a Class<'a>> {
        let functions = self.graph.nodes.iter().filter_map(|node| node.defined.function());
        functions.filter(|function| function.kernel_loop().is_some()).filter_map(Function::class)
    }

    /// Those that have been instantiated, if the lambda is generic.
    pub(super) fn call_operators(&self, class: &'a Class<'a>) -> Vec<&'a Function<'a>> {
        let nodes = self.lambdas.get(&class.at).into_iter().flatten();
        nodes.filter_map(|&node| self.function_of(node)).filter(|own| own.class() == Some(class)).collect()
    }

    fn add_loop_fault(&mut self, fault: LoopFault) {
        let (at, is_conjectural) = (fault.at, fault.rule == LoopRule::Unchecked);
        self.add(Site { is_conjectural, ..self.site(Kind::LoopFault(fault, None), at, Span::token(at)) });
    }

    pub(super) fn add_unlowered_loops(&mut self) {
        self.analysis.sema.loop_faults().into_iter().for_each(|fault| self.add_loop_fault(fault));
        for pragma in &self.analysis.unit.kernel_loops {
            let is_placed = self.analysis.unit.tokens.get(pragma.end as usize).is_some_and(|next| next.sym == sym::FOR)
                && self
                    .index
                    .holder(pragma.start, |decl| decl.function().is_some() || decl.variable().is_some())
                    .is_some();
            if !is_placed {
                let message = "a `for` statement must follow this pragma".into();
                self.add_loop_fault(LoopFault { rule: LoopRule::Counted, at: pragma.start, message });
            }
            if !self.lambdas.contains_key(&pragma.start) {
                self.add(self.site(Kind::UnloweredLoop { is_placed }, pragma.start, pragma.clone()));
            }
        }
    }

    /// `classes` are the instantiations of one loop. `is_nested` says that an edit around it has replaced `this`.
    pub(super) fn add_loop(&mut self, classes: &[&'a Class<'a>], is_nested: bool) {
        let sema = self.analysis.sema;
        let mut all: Vec<_> = classes.iter().filter_map(|&class| Some((class, class.kernel_loop()?))).collect();
        let mut seen = hashbrown::HashSet::new();
        all.retain(|&(class, _)| seen.insert(class));
        let Some(&(deepest, checked)) = all.iter().max_by_key(|(_, own)| own.levels.len()) else { return };
        if sema.standard < 201402 {
            let message = "a kernel loop needs `-std=c++14` or later".into();
            self.add_loop_fault(LoopFault { rule: LoopRule::Unsupported, at: deepest.at, message });
        }
        let named: Vec<_> = all.iter().flat_map(|&(class, own)| self.examine_loop(class, own)).collect();
        let (around, is_managed) = (self.surroundings(deepest), self.analysis.unit.forcing.is_managed);
        let writes_range =
            all.iter().flat_map(|(_, own)| own.ranges).any(|range| self.is_array(range.ty) && !range.ty.is_const());
        let variables = self.shared_variables(checked, &around, &named, writes_range);
        let is_passed = |name| {
            variables.iter().any(|own| own.name == name) || checked.counters.iter().any(|own| Some(own.name) == name)
        };
        let is_checked = |pointer: &Pointer| is_passed(pointer.variable) && !(is_managed && pointer.is_function);
        let pointers = self.pointers(&named).into_iter().filter(is_checked).collect();
        let identity = self.index.identity(deepest.at);
        for &(class, _) in &all {
            let described = |own: &Shared| {
                let name = own.name.map_or("*this".into(), |name| sema.show_name(name));
                format!("{}{name}", if matches!(own.passing, Passing::Staged | Passing::Referenced) { "&" } else { "" })
            };
            self.program.interface.add_closure(
                self.analysis,
                class,
                identity,
                variables.iter().map(described).collect(),
            );
        }
        let Some(innermost) = checked.levels.last() else { return };
        let is_function_name = |&at: &At| matches!(sema.spelling(at), b"__func__" | b"__FUNCTION__");
        let function = parents(deepest).find(|own| own.kernel_loop().is_none());
        let is_twin = |used: &Use<'a>| matches!(used.what, Used::Variable(own) if self.analysis.is_twin(own));
        let needs_device =
            self.is_device_only(deepest) || self.calls_within(deepest).any(|node| node.uses.iter().any(is_twin));
        let site = Loop {
            pragma: checked.syntax.pragma,
            clauses: checked.syntax.clauses.into_iter().flatten().map(|own| (own.kind, own.span)).collect(),
            levels: checked.levels.into(),
            arguments: template_arguments_in(deepest.env),
            constants: around.constants.iter().copied().filter(|&name| !is_passed(Some(name))).collect(),
            variables,
            pointers,
            this: around.this,
            declared_types: around.declared_types,
            function_names: innermost.body.tokens().filter(is_function_name).collect(),
            function: function.map(|own| sema.key_name(own.key)).unwrap_or_default(),
            is_nested,
            is_openmp: checked.syntax.is_openmp,
            privates: checked.privates.iter().map(|&(own, is_copy)| (own.name, is_copy)).collect(),
            callees: self.internal_callees(deepest),
            runs_on_host: !needs_device,
            is_emitted: self.emitted.contains(&deepest.at),
        };
        self.add(self.site(Kind::Loop(Box::new(site)), deepest.at, deepest.at..checked.syntax.nest.span.end));
    }

    /// What the loop takes along, in the order of the body's parameters. `writes_range` says that it goes over an array that
    /// it may change.
    fn shared_variables(
        &self,
        checked: &KernelLoop<'a>,
        around: &Surroundings<'a>,
        named: &[Named<'a>],
        writes_range: bool,
    ) -> Vec<Shared> {
        let (sema, is_managed) = (self.analysis.sema, self.analysis.unit.forcing.is_managed);
        let is_array = |own: &Named<'a>| self.is_array(own.ty.non_reference());
        let writes_array = named.iter().any(|own| is_array(own) && (own.usage.escapes || !own.usage.events.is_empty()))
            || writes_range;
        let shared = |name: Option<Symbol>, is_pack| {
            let mut own = named.iter().filter(|own| own.name == name);
            // Anything but a plain scalar may overlap the array.
            let passing = if is_managed {
                if own.clone().any(|own| own.is_referenced) { Passing::Referenced } else { Passing::Copied }
            } else if writes_array && own.clone().any(|own| !own.ty.is_scalar()) {
                Passing::Staged
            } else if own.clone().any(|own| own.usage.escapes) {
                Passing::Guarded
            } else {
                Passing::Copied
            };
            let is_pack = is_pack || own.any(|own| own.is_pack);
            Shared { name, is_pack, passing }
        };
        let mut variables: Vec<_> = around.locals().iter().map(|own| shared(Some(own.name), own.is_pack)).collect();
        // The passes may name them in different orders.
        variables.sort_by_key(|own| own.name.map(|name| sema.text(name)));
        variables.extend(around.this.as_ref().map(|_| shared(None, false)));
        let reduced = |&(own, combiner): &(&Variable, _)| Shared {
            name: Some(own.name),
            is_pack: false,
            passing: Passing::Reduced(combiner),
        };
        variables.extend(checked.reductions.iter().map(reduced));
        let copies = checked.privates.iter().filter(|own| own.1);
        variables.extend(copies.map(|own| shared(Some(own.0.name), false)));
        variables
    }

    fn internal_callees(&self, class: &'a Class<'a>) -> Vec<At> {
        let uses = self.calls_within(class).flat_map(|node| node.uses.iter());
        let callees = uses.filter_map(|used| used.defined()?.function()).filter(|own| !own.env.is_templated());
        let internal =
            callees.filter(|own| self.analysis.rules.regions.owner(own.at) == Owner::User && self.is_internal(own));
        let declarations = internal.filter_map(|own| self.declarations(own).first().copied());
        declarations.map(|id| self.index.tree.decls[id].tokens.start).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Under `--managed`: whether the loop may as well have a copy, since nothing can write the variable while it runs.
    fn may_copy(&self, variable: &'a Variable<'a>, ty: Ty<'a>, usage: &Usage) -> bool {
        let has_one_name = |owner| {
            let around = Flow::of(self, owner, Some(variable));
            !around.has_alias && !around.escapes
        };
        let is_own = matches!(variable.storage, Storage::Automatic | Storage::Parameter)
            || variable.has(Specifier::THREAD_LOCAL);
        ty.is_scalar()
            && is_own
            && usage.events.is_empty()
            && !usage.escapes
            && variable.env.get().function().is_some_and(has_one_name)
    }

    /// Follows each variable of one instantiation through the body, and adds the faults that this shows.
    fn examine_loop(&mut self, class: &'a Class<'a>, checked: &'a KernelLoop<'a>) -> Vec<Named<'a>> {
        let (sema, is_managed) = (self.analysis.sema, self.analysis.unit.forcing.is_managed);
        let Some(&body) = self.call_operators(class).first() else { return Vec::new() };
        let (around, mut named) = (self.surroundings(class), Vec::new());
        let outer = around.variables.iter().map(|&(variable, local, _)| (variable, local.is_pack));
        for (variable, is_pack) in outer.chain(checked.counters.iter().map(|&own| (own, false))) {
            let Ok(ty) = sema.variable_type(variable) else { continue };
            let (usage, name) = (Flow::of(self, body, Some(variable)), sema.variable_name(variable));
            let write = match checked.counters.contains(&variable) {
                true => Some(format!("this writes `{name}`, the counter of a kernel loop")),
                false
                    if self.is_array(ty.non_reference())
                        || is_managed && (!ty.is_scalar() || checked.syntax.is_openmp) =>
                {
                    None
                }
                false if is_managed => {
                    Some(format!("this writes `{name}`, which all iterations of a kernel loop share"))
                }
                false => Some(format!("this writes `{name}`, of which a kernel loop has only a copy")),
            };
            self.add_events(&usage.events, write, &format!("`{name}`"));
            let mut parts = std::iter::successors(Some(ty.non_reference()), |own| own.pointee().or(own.element()));
            if parts.any(|own| own.is_array() && own.length().is_none()) {
                let message = format!("a kernel loop cannot use `{name}`, whose type has a length that is no constant");
                self.add_loop_fault(LoopFault { rule: LoopRule::Unsupported, at: class.at, message });
            }
            let is_referenced =
                is_managed && !checked.counters.contains(&variable) && !self.may_copy(variable, ty, &usage);
            named.push(Named { name: Some(variable.name), is_pack, ty, usage, is_referenced });
        }
        for &(variable, _) in checked.privates.iter().filter(|own| own.1) {
            let Ok(ty) = sema.variable_type(variable) else { continue };
            let usage = Flow::of(self, body, Some(variable));
            named.push(Named { name: Some(variable.name), is_pack: false, ty, usage, is_referenced: !ty.is_scalar() });
        }
        if let Some(ty) = self.object_of_loop(class).filter(|_| around.this.is_some()) {
            let usage = Flow::of(self, body, None);
            let write = "this writes a member of `*this`, of which a kernel loop has only a copy";
            self.add_events(&usage.events, (!is_managed).then(|| write.into()), "a member of `*this`");
            named.push(Named { name: None, is_pack: false, ty, usage, is_referenced: is_managed });
        }
        for &(variable, combiner) in checked.reductions {
            let events = Flow::of(self, body, Some(variable)).events;
            for event in events.iter().filter(|event| event.within.is_none() && !suits(event.kind, combiner)) {
                let (name, operator) = (sema.variable_name(variable), combiner.spelling());
                let message = format!("`{name}` is reduced by `{operator}`, which does not suit this operator");
                self.add_loop_fault(LoopFault { rule: LoopRule::Reduction, at: event.at, message });
            }
        }
        let on_host =
            checked.ranges.iter().filter(|range| range.ty.class().is_some_and(|own| self.allocates_on_host(own)));
        let events: Vec<_> =
            on_host.map(|range| Event { at: range.at, within: None, kind: EventKind::Element }).collect();
        self.add_events(&events, None, "this range");
        let calls = self.calls_within(class).flat_map(|node| node.uses.iter()).filter(|used| !used.is_dead);
        let does_io = |used: &&Use<'a>| match used.what {
            Used::Function(callee, _) => self.analysis.is_foreign_io(callee, used),
            _ => false,
        };
        for at in calls.filter(does_io).map(|used| used.at).collect::<Vec<_>>() {
            let message = "a kernel loop cannot read a stream or use a file".into();
            self.add_loop_fault(LoopFault { rule: LoopRule::Io, at, message });
        }
        named
    }

    /// `write` is what to say of a write, if that is a fault.
    fn add_events(&mut self, events: &[Event], write: Option<String>, name: &str) {
        for &Event { at, within, kind } in events {
            let (rule, message) = match (kind, &write) {
                (EventKind::Element, _) => (
                    LoopRule::Container,
                    format!("a kernel loop uses elements of {name}, which are in the host's memory"),
                ),
                (EventKind::Write(_), Some(message)) => (LoopRule::Write, message.clone()),
                (EventKind::Write(_), None) => continue,
            };
            self.add_at(Kind::LoopFault(LoopFault { rule, at, message }, within), at);
        }
    }

    /// The type of `*this` where the loop stands.
    pub(super) fn object_of_loop(&self, class: &'a Class<'a>) -> Option<Ty<'a>> {
        class.closure()?.captures.iter().find(|capture| capture.variable.is_none())?.ty.pointee()
    }

    /// A `std::array` counts as one.
    fn is_array(&self, ty: Ty<'a>) -> bool {
        let Analysis { sema, rules, .. } = self.analysis;
        let is_standard =
            |class: &Class| rules.regions.owner(class.at) != Owner::User && sema.text(class.name) == b"array";
        ty.is_array() || ty.class().is_some_and(is_standard) && sema.is_aggregate(ty) == Ok(true)
    }

    /// The host tells instantiations apart by size, so a pointer is checked if all of that size follow it.
    fn pointers(&self, named: &[Named<'a>]) -> Vec<Pointer> {
        let sema = self.analysis.sema;
        let mut by_size: BTreeMap<_, Vec<&Named<'a>>> = BTreeMap::new();
        for own in named {
            let ty = own.ty.non_reference();
            let Ok(size) = sema.size_of(ty, 0) else { continue };
            let name = own.name.map(|name| sema.text(name));
            by_size.entry((name, (!ty.is_pointer()).then_some(size))).or_default().push(own);
        }
        let mut all = Vec::new();
        for ((name, size), instances) in by_size {
            let first = instances[0];
            for &offset in &first.usage.followed {
                let name = name.map_or("this".into(), |name| String::from_utf8_lossy(name).into_owned());
                let (path, is_function) = self.path_to(first.ty.non_reference(), offset, name);
                let pointer =
                    Pointer { variable: first.name, size, offset, path: path.replacen("this.", "", 1), is_function };
                all.extend(instances.iter().all(|own| own.usage.followed.contains(&offset)).then_some(pointer));
            }
        }
        all
    }

    /// How the user would name the pointer at this offset in an object, and whether it points to a function.
    fn path_to(&self, ty: Ty<'a>, offset: u64, path: String) -> (String, bool) {
        let sema = self.analysis.sema;
        let part = ty.class().and_then(|class| {
            let (definition, layout) = (sema.definition(class).ok()?, sema.layout(class).ok()?);
            sema.subobjects(class).ok()?.into_iter().rev().find_map(|(subobject, ty)| {
                let (index, name) = match subobject {
                    Subobject::Base(index) => (index, None),
                    Subobject::Field(field) => (definition.bases.len() + field.index, Some(field)),
                    _ => return None,
                };
                let size = if ty.is_reference() { 8 } else { sema.size_of(ty, class.at).ok()? };
                let inner = offset.checked_sub(layout.offsets.get(index)? / 8).filter(|inner| inner + 8 <= size)?;
                Some((
                    ty,
                    inner,
                    name.filter(|own| own.name != sym::EMPTY && self.analysis.rules.regions.is_in_program(own.at)),
                ))
            })
        });
        match part {
            Some((ty, inner, Some(field))) => self.path_to(ty, inner, format!("{path}.{}", sema.show_name(field.name))),
            Some((ty, inner, None)) => self.path_to(ty, inner, path),
            None => (path, ty.pointee().is_some_and(Ty::is_function)),
        }
    }
}

/// Whether a reduction gives the serial result if the body does this to its variable.
fn suits(event: EventKind, combiner: Combiner) -> bool {
    let EventKind::Write(Some(operator)) = event else { return true };
    let inverse = match combiner {
        Combiner::Sum => Operator::Minus,
        Combiner::Product => Operator::Slash,
        Combiner::All => Operator::Amp,
        Combiner::Any => Operator::Pipe,
        _ => combiner.operators().1,
    };
    operator == inverse || operator == combiner.operators().1
}

impl<'a> Analysis<'_, 'a> {
    /// Whether its value is known where it is named.
    pub(super) fn is_constant(&self, variable: &'a Variable<'a>) -> bool {
        let is_integer = |ty: Ty| ty.is_const() && ty.is_integral_or_enum();
        variable.has(Specifier::CONSTEXPR)
            || self.sema.variable_type(variable).is_ok_and(is_integer)
                && matches!(variable.storage, Storage::Automatic | Storage::Static)
                && self.sema.pointees(variable).is_ok()
    }

    /// Whether the body of the loop takes the variable from the function around it.
    pub(super) fn loop_takes(&self, checked: &KernelLoop<'a>, variable: &'a Variable<'a>) -> bool {
        let declares = |form| matches!(form, Form::Range { declaration, .. } if declaration.contains(variable.at));
        let is_own = checked.own_variables().any(|own| own == variable)
            || checked.levels.iter().any(|level| declares(level.form))
            || checked.levels.last().is_some_and(|level| level.body.contains(variable.at));
        let is_hosts = |ty: Ty<'a>| {
            variable.home == Home::Block
                && !variable.has(Specifier::EXTERN)
                && !self.rules.is_device_variable(variable)
                && self.sema.size_of(ty, variable.at).is_ok()
        };
        !is_own && (variable.storage != Storage::Static || self.sema.variable_type(variable).is_ok_and(is_hosts))
    }

    /// Whether this use, of a variable with static storage, means what a kernel loop around it has taken.
    pub(in crate::cuda) fn is_taken_by_loop(&self, function: Option<&'a Function<'a>>, used: &Use<'a>) -> bool {
        let (Used::Variable(variable) | Used::Construct(Construct::LocalStatic(variable))) = used.what else {
            return false;
        };
        let around = function.into_iter().flat_map(Function::nest);
        let is_plain = |syntax: &ast::Expr| matches!(syntax.kind, ast::ExprKind::Name(name) if !name.is_qualified());
        let takes =
            |own: &KernelLoop<'a>| own.syntax.nest.span.contains(used.written) && self.loop_takes(own, variable);
        around.filter_map(Function::kernel_loop).any(takes)
            && used.expr.and_then(|own| own.syntax).is_some_and(is_plain)
    }
}
