//! What one instantiation's uses show: its sites, and the functions that it leads to.

use std::rc::Rc;

use super::constructs::Text;
use super::variables::Needed;
use super::{Builder, Standing};
use crate::cuda::library::Provided;
use crate::cuda::site::{Callee, HostObject, Kind, Reach, Site};
use crate::cuda::{Action, Analysis};
use crate::outline::Body;
use crate::sema::Sema;
use crate::sema::model::{Expr, ExprKind, FailKind, Function, Ty, Variable};
use crate::sema::roots::Defined;
use crate::sema::uses::{Construct, How, Use, Used};
use crate::syntax::ast::{self, At, Key, Span};

/// The `reach` of a site or an edge here is the most that it can have, however surely the node itself is reached.
#[derive(Default)]
pub struct Examined<'a> {
    pub sites: Vec<Site>,
    pub edges: Vec<Edge<'a>>,
    pub constants: Vec<Needed<'a>>,
    pub dead_ends: Vec<Site>,
    pub virtual_calls: Vec<Key>,
    /// Under `--managed`: the virtual calls, and those through pointers.
    pub indirect_calls: Vec<Use<'a>>,
    /// Tokens that reach whatever their names can mean, and whether that is because they are undecided.
    pub named: Vec<(Span, bool)>,
    /// The names that stay as they are, in calls and addresses.
    pub kept_callees: Vec<At>,
    pub is_lowered: bool,
    /// The variables that it needs to be one object with the host's.
    pub mirrors: Vec<&'a Variable<'a>>,
    pub has_thread_locals: bool,
    pub has_vectors: bool,
}

#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub to: &'a Function<'a>,
    pub at: At,
    pub reach: Reach,
    /// A constructor only puts it into a virtual table.
    pub is_slot: bool,
    /// An overrider may be called in its place.
    pub is_virtual: bool,
}

pub struct Examiner<'e, 'b, 'a> {
    pub builder: &'e mut Builder<'b, 'a>,
    pub analysis: &'b Analysis<'b, 'a>,
    pub function: Option<&'a Function<'a>>,
    pub text: Rc<Text<'a>>,
    /// nvcc refuses it any call of a function with no target, even a dead one.
    pub is_device_only: bool,
    /// The names of the variables whose initializers have been met.
    pub variables: hashbrown::HashSet<At>,
    pub found: Examined<'a>,
}

pub fn reach_of(used: &Use) -> Reach {
    if used.is_dead || used.is_folded { Reach::Compiled } else { Reach::Direct }
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn examine(&mut self, node: usize) -> Rc<Examined<'a>> {
        if let Some(known) = self.examined.get(&node) {
            return known.clone();
        }
        let (function, uses) = (self.function_of(node), self.graph.nodes[node].uses.clone());
        let is_lowered = function.is_some_and(|function| matches!(self.standing(function), Standing::Lowered(_)));
        let Analysis { sema, rules, .. } = self.analysis;
        if let Some((own, provided)) =
            function.filter(|_| is_lowered).and_then(|own| Some((own, rules.provided(sema, own)?)))
        {
            let examined = Rc::new(Examined {
                sites: Vec::from_iter(self.body_site(own, provided)),
                is_lowered,
                ..Examined::default()
            });
            self.examined.insert(node, examined.clone());
            return examined;
        }
        let syntax = function.and_then(|function| self.definition(function));
        let text = syntax.map(|syntax| self.text(syntax, is_lowered));
        let is_device_only = function.into_iter().flat_map(Function::nest).any(|own| self.is_written_device_only(own));
        let variable = if let Defined::Variable(own) = self.graph.nodes[node].defined { Some(own.at) } else { None };
        let mut examiner = Examiner {
            analysis: self.analysis,
            builder: self,
            function,
            text: text.unwrap_or_default(),
            is_device_only,
            variables: variable.into_iter().collect(),
            found: Examined { is_lowered, ..Examined::default() },
        };
        examiner.examine(&uses);
        syntax.into_iter().for_each(|syntax| examiner.add_directives(syntax, &uses));
        let examined = Rc::new(examiner.found);
        self.examined.insert(node, examined.clone());
        examined
    }

    /// `exceptions` makes those of the exception classes.
    fn body_site(&self, function: &'a Function<'a>, provided: Provided) -> Option<Site> {
        let Provided::Statements(body) = provided else { return None };
        let (sema, syntax) = (self.analysis.sema, self.definition(function).or(function.syntax())?);
        let named = syntax.prototype.parameters.iter().enumerate();
        let body = named
            .fold(body.to_owned(), |text, (index, own)| text.replace(&format!("${index}"), &sema.show_name(own.name)));
        let (decl, outline) = self.index.function(self.index.function_at(syntax.name.at)?)?;
        let span = if let Body::Defined { whole, .. } = &outline.body {
            whole.clone()
        } else {
            decl.tokens.end - 1..decl.tokens.end
        };
        Some(self.site(Kind::Provided(format!("{{ {body} }}")), span.start, span))
    }

    pub(super) fn callee(&self, function: &'a Function<'a>) -> Callee {
        let sema = self.analysis.sema;
        let is_defined = self.definition(function).is_some();
        let node = self.node_of(function).filter(|_| is_defined);
        Callee {
            name: sema.function_name(function),
            declared_at: function.at,
            declarations: self.declarations(function),
            is_defined,
            is_internal: self.is_internal(function),
            launches: node.is_some_and(|node| self.instantiates_kernel(vec![node])),
            does_io: self.analysis.does_io(function),
        }
    }
}

impl<'a> Examiner<'_, '_, 'a> {
    fn examine(&mut self, uses: &[Use<'a>]) {
        self.add_text(&self.text.clone(), uses, None);
        for used in uses {
            if let Used::Construct(Construct::Default(syntax)) = used.what {
                let text = self.builder.text_of_default(syntax, self.found.is_lowered);
                self.add_text(&text, uses, Some(used.at));
            }
        }
        let hidden_in = |sites: &[Site]| sites.iter().filter_map(Site::hidden).collect::<Vec<_>>();
        let (mut hidden, mut known) = (hidden_in(&self.found.sites), self.found.sites.len());
        let unfolded: Vec<Span> = uses.iter().filter_map(|used| self.unfold(used)).collect();
        for used in uses {
            let used =
                &Use { is_folded: used.is_folded && !unfolded.iter().any(|span| span.contains(used.at)), ..*used };
            if !hidden.iter().any(|span| span.contains(used.written) || span.contains(used.at)) {
                self.add_use(used);
                hidden.extend(hidden_in(&self.found.sites[known..]));
                known = self.found.sites.len();
            }
        }
        let options = self.builder.options;
        let throws = self
            .found
            .sites
            .iter()
            .filter(|site| matches!(site.kind, Kind::Throw(None)) && site.action(&options) == Action::Trap);
        for at in throws.map(|site| site.at).collect::<Vec<_>>() {
            self.add_dead_end(at);
            self.add_bounds_checks(at, uses);
        }
        for used in uses {
            if matches!(used.what, Used::Function(callee, How::Call) if self.analysis.never_returns(callee)) {
                self.add_bounds_checks(used.written, uses);
            }
        }
        if let Some(function) = self.function.filter(|_| !self.found.is_lowered)
            && self.analysis.rules.regions.is_in_program(function.at)
            && self.analysis.sema.result_type(function).is_ok_and(Ty::is_class)
        {
            self.builder.declarations(function).into_iter().for_each(|id| self.builder.add_purity(id));
        }
    }

    /// Adds the sites of the syntax, each as sure as the use at its token. `call` is the one that a default argument is for.
    fn add_text(&mut self, text: &Text<'a>, uses: &[Use<'a>], call: Option<At>) {
        self.found.named.extend(text.named.iter().map(|&span| (span, false)));
        if text.sites.is_empty() {
            return;
        }
        let mut by_token: hashbrown::HashMap<At, Vec<&Use>> = hashbrown::HashMap::new();
        uses.iter().for_each(|used| by_token.entry(used.written).or_default().push(used));
        let undecided: Vec<_> = uses.iter().filter(|used| matches!(used.what, Used::Failed(..))).collect();
        for (site, is_conjectural) in &text.sites {
            let around =
                undecided.iter().find(|used| matches!(used.what, Used::Failed(_, span) if span.contains(site.at)));
            let own = by_token.get(&site.at).into_iter().flatten().filter(|_| !is_conjectural);
            let used = own.chain(around).max_by_key(|used| reach_of(used));
            let is_constant = |used: &&&Use<'a>| {
                let is_known = |expr| self.analysis.sema.evaluate(expr).is_ok();
                matches!(used.expr, Some(call @ Expr { kind: ExprKind::Builtin(_, arguments), .. })
                    if !call.ty.is_void() && is_known(call) && arguments.iter().copied().all(is_known))
            };
            let reach = match (&site.kind, used) {
                (Kind::ConstantTest, _) if used.filter(is_constant).is_some() => continue,
                // nvcc folds most of these calls, and verification finds the others.
                (Kind::HostBuiltin | Kind::Supplied { .. }, Some(used))
                    if is_constant(&used) && (used.is_folded || matches!(site.kind, Kind::HostBuiltin)) =>
                {
                    self.builder.program.is_undecided |= !used.is_folded;
                    continue;
                }
                (_, Some(used)) => reach_of(used),
                (_, None) if *is_conjectural => continue,
                (Kind::Limit { .. }, None) => Reach::Direct,
                (_, None) => Reach::None,
            };
            self.found.sites.push(Site {
                reach,
                callers: call.filter(|&at| at != site.at).into_iter().collect(),
                ..site.clone()
            });
        }
    }

    pub(super) fn add(&mut self, used: &Use<'a>, kind: Kind, span: impl Into<Span>) {
        let callers = (used.at != used.written).then_some(used.at).into_iter().collect();
        self.found.sites.push(Site { reach: reach_of(used), callers, ..self.builder.site(kind, used.written, span) });
    }

    fn is_in_toolkit(&self, at: At) -> bool {
        self.analysis.rules.regions.is_in_toolkit(at)
    }

    pub(super) fn add_use(&mut self, used: &Use<'a>) {
        match used.what {
            Used::Function(callee, _)
                if self.analysis.is_in_loop(self.function) && self.analysis.is_foreign_io(callee, used) => {}
            Used::Function(callee, how) => self.add_function(used, callee, how),
            _ if self.analysis.is_taken_by_loop(self.function, used) => {}
            Used::Variable(variable) | Used::Construct(Construct::LocalStatic(variable)) => {
                self.add_variable(used, variable)
            }
            Used::Failed(fail, span) => {
                self.found.named.extend((fail.kind != FailKind::Dependent).then_some((span, true)))
            }
            Used::Lambda(_) => {}
            Used::Construct(_) if self.is_in_toolkit(used.written) => {}
            Used::Construct(construct) => self.add_construct(used, construct),
        }
    }

    fn add_construct(&mut self, used: &Use<'a>, construct: Construct<'a>) {
        match construct {
            Construct::Local(variable) => self.add_local(used, variable),
            Construct::Destruction(ty) if ty.is_array() => self.add_array_destruction(used, ty),
            Construct::New(new) => self.add_new(used, new),
            Construct::Unaligned(span) => self.add(used, Kind::Unaligned, span),
            Construct::Vector => self.found.has_vectors = true,
            Construct::Member(field) => {
                if self.analysis.unit.forcing.is_managed
                    && field.class.closure().is_none()
                    && self.builder.has_irregular_overlap(field.class) == Ok(true)
                {
                    self.add_foreign_layout(used, HostObject::Overlap);
                }
                self.add_unaligned_members(field.class)
            }
            Construct::StoredLongDouble => self.add_foreign_layout(used, HostObject::LongDouble),
            Construct::IndirectCall(..) => self.add_indirect_call(used),
            Construct::Object(ty) => {
                let sema = self.analysis.sema;
                let parts = |class| {
                    sema.subobjects(class).unwrap_or_default().into_iter().any(|own| own.1.innermost().is_vector())
                };
                self.found.has_vectors |= ty
                    .innermost()
                    .class()
                    .is_some_and(|own| self.analysis.rules.regions.is_in_program(own.at) && parts(own));
                ty.innermost().class().into_iter().for_each(|class| self.add_unaligned_members(class))
            }
            Construct::Complex if matches!(used.expr, Some(Expr { kind: ExprKind::Assign { .. }, .. })) => {
                self.add(used, Kind::ComplexAssignment, Span::token(used.written))
            }
            Construct::Complex => self.builder.program.is_undecided = true,
            Construct::Aggregate(value) => {
                let site = self.builder.rows(value, self.variables.contains(&value.at));
                self.found.sites.extend(site.map(|site| Site { reach: reach_of(used), ..site }))
            }
            // The syntax shows these, or they are nothing to nvcc.
            Construct::Builtin
            | Construct::Throw
            | Construct::Try
            | Construct::Asm
            | Construct::Constraint
            | Construct::Register
            | Construct::RunTimeType
            | Construct::Default(_)
            | Construct::LocalStatic(_)
            | Construct::Access(_)
            | Construct::VirtualBase(_)
            | Construct::Destruction(_)
            | Construct::InLambda(_) => {}
        }
    }

    fn add_foreign_layout(&mut self, used: &Use<'a>, what: HostObject) {
        if self.analysis.unit.forcing.is_managed && self.analysis.rules.regions.is_in_program(used.written) {
            self.add(used, Kind::ForeignLayout(what), Span::token(used.written));
        }
    }

    /// The expression with its operator at this token stops the kernel.
    pub(super) fn add_dead_end(&mut self, at: At) {
        if let Some((span, is_in_block)) = self.text.dead_end(at, self.analysis) {
            self.found.dead_ends.push(self.builder.site(Kind::DeadEnd { is_in_block, cause: at }, span.start, span));
        }
    }

    /// The same expression may be guarded by a comparison of two members, one of which is a loop's counter.
    fn add_bounds_checks(&mut self, at: At, uses: &[Use<'a>]) {
        let is_member = |operand: &ast::Expr| {
            matches!(operand.kind, ast::ExprKind::Name(_) | ast::ExprKind::Member { .. })
                && uses.iter().any(|used| {
                    matches!(used.what, Used::Construct(Construct::Member(_))) && operand.span.contains(used.written)
                })
        };
        for comparison in self.text.guards(at, self.analysis) {
            if matches!(comparison.kind, ast::ExprKind::Binary(_, left, right) if is_member(left) && is_member(right))
                && self.analysis.rules.regions.is_in_program(at)
            {
                self.found.sites.push(self.builder.site(Kind::BoundsCheck, comparison.at, comparison.span));
            }
        }
    }
}

/// Whether the object of a virtual call is named with its dynamic type, so that the compiler calls the function itself.
pub fn is_devirtualized<'a>(sema: &Sema<'a>, call: Option<&'a Expr<'a>>) -> bool {
    let Some(&Expr { kind: ExprKind::Call { object: Some(mut object), .. }, .. }) = call else { return false };
    while let ExprKind::Base(inner, _) | ExprKind::Adjust(inner) = object.kind {
        object = inner;
    }
    match object.kind {
        ExprKind::Variable(variable) => sema.variable_type(variable).is_ok_and(|ty| !ty.is_reference()),
        ExprKind::Field(_, field) => sema.field_type(field).is_ok_and(|ty| !ty.is_reference()),
        _ => matches!(object.kind, ExprKind::Materialize(_)),
    }
}
