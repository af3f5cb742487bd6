//! Lowering: the edits that let nvcc compile, for the device, what was not written for it.
//!
//! Each site becomes edits by its action, outermost first, so that the edits of an inner site fall within those of an
//! outer one. A site that an outer one has left out needs none. Starts no processes.
//!
//! Invariant: nothing here decides what tokens mean. It copies them, and finds where a declaration takes an insertion.

mod callees;
mod closures;
mod constants;
mod edits;
mod extensions;
mod faults;
mod loops;
mod openmp;
mod overloads;
pub mod probe;
mod prune;
pub mod rewrite;
mod runtime;
mod statics;
mod support;
mod targets;
mod trace;
mod warnings;

pub use callees::is_observable;
pub use closures::CROSSING;
pub use edits::{Edits, Omissions};
pub use faults::REJECTED;
pub use prune::{Request, prune};
pub use support::{prepared_header, support_text};
pub use trace::{TRACE_VARIABLE, trace};

use crate::cuda::site::{Kind, Site};
use crate::cuda::{Action, DeviceProgram, Index, Options, Side};
use crate::source::Owner;
use crate::syntax::ast::{Access, At, Span};

/// What stands where a site is refused if it is live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markers {
    /// A trap, in a build that is verified.
    Trap,
    /// An instruction that `ptxas` rejects, in one that is not.
    Reject,
    /// A comment in the PTX, after which the code goes on. Host functions become device functions with no body, so that
    /// their calls show too. This text is only for verification.
    Observed,
}

struct Emitter<'e> {
    index: &'e Index<'e>,
    side: Side,
    markers: Markers,
    cplusplus: u32,
    edits: Edits,
}

pub fn emit(index: &Index, program: &DeviceProgram, options: &Options, cplusplus: u32, markers: Markers) -> Edits {
    let mut emitter = Emitter { index, side: program.side, markers, cplusplus, edits: Edits::default() };
    overloads::edit(index, &program.overloads, &mut emitter.edits);
    let mut around: Vec<Span> = Vec::new();
    let mut quiet: Vec<_> = program.overloads.merged.iter().map(|&at| (at, warnings::OF_REDECLARATIONS)).collect();
    let mut last = Vec::new();
    for (number, site) in program.sites.iter().enumerate() {
        let action = site.action(options);
        let may_edit = site.is_editable(options) || markers == Markers::Observed;
        if !may_edit
            || matches!(action, Action::Keep | Action::Warn | Action::Refuse)
            || emitter.edits.is_removed(site.at)
        {
            continue;
        }
        while around.pop_if(|outer| outer.end <= site.span.start).is_some() {}
        assert!(around.last().is_none_or(|outer| site.span.end <= outer.end), "sites overlap in part");
        around.extend((!matches!(site.kind, Kind::Target(..))).then_some(site.span));
        emitter.site(number, site, action);
        quiet.extend(warnings::caused_by(site).filter(|_| site.owner == Owner::User).map(|numbers| (site.at, numbers)));
        last.extend(
            matches!(site.kind, Kind::Closure(_) | Kind::LocalStatics(_) | Kind::Accessor(_) | Kind::Atomic(_))
                .then_some(site),
        );
    }
    // These copy their tokens, with the edits within them.
    for site in last.into_iter().rev() {
        match &site.kind {
            Kind::LocalStatics(_) => emitter.local_statics(site),
            Kind::Accessor(accessor) => emitter.accessor(accessor),
            Kind::Atomic(atomic) => emitter.atomic(site.span, atomic),
            _ => emitter.hoist_closure(site),
        }
    }
    emitter.edits.needs.extend(program.runtime.shares.then_some("sharing"));
    emitter.hide_warnings(&quiet);
    if markers == Markers::Observed {
        emitter.observe_callees(program);
    }
    emitter.edits
}

impl Emitter<'_> {
    fn site(&mut self, number: usize, site: &Site, action: Action) {
        let (at, span) = (site.at, site.span);
        let why = match &site.kind {
            _ if matches!(action, Action::Trap | Action::RefuseIfLive) => return self.fault(number, site, action),
            &Kind::Target(id, gain) => return self.target(id, gain),
            Kind::Purity => {
                // A harmless attribute in its place keeps the list well-formed in every spelling.
                self.edits.replace(span, "__unused__");
                "this attribute goes: nvcc would delete calls that return a class"
            }
            Kind::ExternTemplate => {
                self.edits.remove(span);
                "this `extern template` goes: the device needs its own instantiation"
            }
            &Kind::Try { handlers, .. } => {
                self.edits.remove(Span::token(at));
                self.edits.remove(handlers);
                "`try` and its handlers go: device code has no exceptions"
            }
            Kind::EmptyAsm(operands) => {
                self.empty_asm(span, operands);
                "this empty `asm` becomes its operands, since their constraints are the host's"
            }
            Kind::CaseRanges(switch) => {
                self.case_ranges(site, switch);
                "the case ranges are spelled out, or nvcc would take only their first values"
            }
            &Kind::Cleanup { attribute, statement: Some(statement) } => {
                self.cleanup(at, attribute, statement);
                "a destructor calls the `cleanup` function, which nvcc would ignore"
            }
            Kind::Unaligned => {
                self.edits.wrap(span, "::__hdpp::packed(&", ")->value");
                "this may be misaligned, which nvcc would ignore"
            }
            Kind::UnalignedMember { alignment } => {
                self.edits.insert_after(at, &format!("[[gnu::packed, gnu::aligned({alignment})]]"));
                "this member is packed, since nvcc would ignore the alignment of its typedef"
            }
            Kind::ElementClass => {
                let class = self.word(at);
                self.edits.insert_after(
                    span.start,
                    &format!("typedef ::__hdpp::Used<&::__hdpp::destroy<{class}> > __hdpp_used;"),
                );
                "the destructor is used once more, or nvcc might drop its calls for an array"
            }
            Kind::LocalArray => {
                self.edits.append(span.end - 1, &format!("::__hdpp::use_destructor({});", self.word(at)));
                "the elements' destructor is used once more, or nvcc might drop its calls"
            }
            &Kind::UncountedArray { element, is_constexpr } => {
                self.uncounted_array(site, element, is_constexpr);
                "this becomes a placement form, or nvcc might write in front of the array"
            }
            Kind::NothrowAllocation => {
                self.edits.needs.insert("nothrow");
                "this form of `new` is supplied for the device"
            }
            Kind::DefaultedDestructor => {
                self.edits.replace(span, "{}");
                "this destructor gets an empty body, as nvcc 12 takes no target on a defaulted one"
            }
            Kind::Allocation => {
                self.edits.needs.insert("allocation");
                "if the heap is full, this stops the kernel"
            }
            Kind::ComplexAssignment => {
                self.edits.insert_after(at, "::__hdpp::complex::Take() =");
                "this complex arithmetic is supplied for the device"
            }
            Kind::Rows(Some(text)) => {
                self.edits.replace(span, text);
                "the rows are written out, or nvcc would give only the first its default"
            }
            Kind::BoundsCheck => {
                self.edits.wrap(span, "::__hdpp::opaque(", ")");
                "this check is hidden from nvcc's optimiser, which might cut a loop short for it"
            }
            Kind::LongDouble | Kind::Mirrored => return,
            &Kind::Limit { value, is_negative } => {
                self.edits.replace(span, &format!("({}{value})", if is_negative { "-" } else { "" }));
                "this limit of `long double` becomes that of `double`, as the type does on the device"
            }
            &Kind::Supplied { replacement, name } => {
                replacement.cast.into_iter().for_each(|cast| self.edits.wrap(span, &format!("{cast}("), ")"));
                self.edits.replace(name, &replacement.function);
                return self.explain_supplied(at);
            }
            Kind::SuppliedObject(text) => return self.supply(at, span, text),
            Kind::ConstantTest => return self.supply(at, span, "::__hdpp::is_constant()"),
            &Kind::ObjectSize { rest } => {
                return self.supply(at, (span.start..rest).into(), "::__hdpp::unknown_object_size(");
            }
            &Kind::StandardError { rest } => return self.supply(at, (span.start..rest).into(), "::printf("),
            Kind::SharedConstant { inline } => {
                inline.iter().for_each(|&keyword| self.edits.remove(Span::token(keyword)));
                self.edits.insert_after(span.end - 1, targets::DEVICE);
                return self
                    .edits
                    .explain(at, format!("`{}` becomes `__device__`: it is a reached constant", self.word(at)));
            }
            Kind::Constant(used) => {
                constants::edit_use(self.index.unit, span, used, &mut self.edits);
                "this use of a constant gets the device's copy"
            }
            Kind::Accessor(_) => return,
            Kind::LocalStatics(_) => "this is filled once, and is one object with the host's unless it is constant",
            &Kind::StaticUse(name) => return self.edits.replace(span, &format!("{}::get()", statics::finder(name))),
            Kind::Provided(body) => {
                self.edits.replace_whole(span, body);
                "this function gets the runtime's body"
            }
            &Kind::OutOfLine(id) => {
                let Some((_, function)) = self.index.function(id) else { return };
                targets::add(&mut self.edits, function, "__attribute__((noinline))");
                "this large function allocates, and is not inlined"
            }
            Kind::HeapFunction(function) => return self.supply(at, span, function),
            Kind::Frame => {
                self.edits.insert_after(at, "::__hdpp::threads::Frame __hdpp_frame;");
                "each thread of this kernel gets room for variables of its own"
            }
            &Kind::TypeInformation { has_object } => {
                self.type_information(span, has_object);
                return self.explain_supplied(at);
            }
            Kind::CheckedCast => return self.supply(at, Span::token(at), "::__hdpp::types::cast"),
            Kind::VisitedClass(visited) => {
                self.visited_class(at, visited);
                "this class gains a member that `typeid` and `dynamic_cast` call"
            }
            &Kind::VectorAlias { attribute } => {
                self.vector_alias(at, attribute, span.end - 1);
                "this vector type becomes a class, since nvcc refuses it on the device"
            }
            Kind::UnfoldedLocal { keywords, needs_const } => {
                keywords.iter().for_each(|&keyword| self.edits.remove(Span::token(keyword)));
                self.edits.insert_before(at, if *needs_const { "const" } else { "" });
                "this gets its value at run time, since it points to the device's copy of a constant"
            }
            Kind::Closure(closure) => {
                self.closure(span, closure);
                "this lambda moves into a host-device function, from which it has its target"
            }
            &Kind::Kept(id) => {
                let Some((_, function)) = self.index.function(id) else { return };
                targets::add(&mut self.edits, function, "__attribute__((used))");
                "this function is kept, since the other side may need its code or its local statics"
            }
            &Kind::KeptDestructor(name) => {
                self.kept_destructor(at, name);
                "the destructor is kept, since an object of the host's may lead to it"
            }
            &Kind::KeptConstructor(name) => {
                self.kept_constructor(at, name);
                "the virtual table is kept, since a kernel may hand the host such an object"
            }
            Kind::Critical(name) => {
                self.critical(span, name);
                "this `omp critical` excludes the device's other threads"
            }
            Kind::Atomic(_) => "this `omp atomic` is atomic among the device's threads",
            Kind::Loop(own) => {
                self.kernel_loop(site, own);
                "this loop becomes a kernel"
            }
            &Kind::UnloweredLoop { is_placed } => return self.unlowered_loop(span, is_placed),
            &Kind::Exit(name) => {
                self.edits.needs.insert("exit");
                return self.supply(at, name, "::__hdpp::exit::leave");
            }
            &Kind::Transfer { variable, is_range } => {
                let start = if is_range { "elements(" } else { "fetch(::__hdpp::transfer::Copy(), " };
                let (place, variable) = (self.place_literal(at), self.spell(variable));
                self.edits.wrap(span, &format!("::__hdpp::transfer::{start}{place}, {variable}, "), ")");
                "this is copied from the device, and back if it changes"
            }
            &Kind::Store { is_bit_field } => {
                self.edits.wrap(
                    span,
                    &format!("::__hdpp::transfer::store({}(", if is_bit_field { "+" } else { "" }),
                    "))",
                );
                "this assignment goes to the device"
            }
            Kind::LambdaTarget => {
                self.edits.remove(span);
                "this target goes: nvcc would refuse it here"
            }
            &Kind::ClosedType(access) => {
                self.edits.insert_first(span.start, "public:");
                self.edits.append(span.end - 1, if access == Access::Private { "private:" } else { "protected:" });
                "this type becomes public, since nvcc's host code has to name it"
            }
            Kind::LocalClass(class) => {
                self.local_class(span, class);
                "this class gains a name that nvcc's host code can spell"
            }
            Kind::TypedArgument(ty) => {
                self.edits.wrap(span, &format!("static_cast<{ty}>("), ")");
                "this argument's type is written out, or nvcc might take it for an `int`"
            }
            Kind::DeviceIntrinsic(result) => {
                self.edits.replace(span, &format!("::__hdpp::intrinsic<{result}>"));
                "the host compiler does not know this intrinsic, and the host never calls it"
            }
            Kind::OverlappedTail(tail) => {
                self.pad_tail(at, tail);
                "this class is padded, or nvcc would put what follows it over its last member"
            }
            kind => unreachable!("{kind:?} is never edited"),
        };
        self.edits.explain(at, why);
    }

    fn spell(&self, span: Span) -> String {
        self.index.unit.spell(span.tokens())
    }

    fn word(&self, at: At) -> String {
        self.spell(Span::token(at))
    }

    fn supply(&mut self, at: u32, span: Span, text: &str) {
        self.edits.replace(span, text);
        self.explain_supplied(at);
    }

    fn explain_supplied(&mut self, at: u32) {
        self.edits.explain(at, format!("`{}` is supplied for the device", self.word(at)));
    }
}
