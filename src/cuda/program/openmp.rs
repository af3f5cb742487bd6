//! OpenMP in device code: the sites of `critical` and `atomic`, and what keeps a `parallel for` on the host.
//!
//! Invariant: a loop is offloaded only if nothing that it may get to is refused, missing, or different on the device.

use hashbrown::HashMap;

use super::Builder;
use super::reach::Blocker;
use super::uses::Examiner;
use crate::cuda::site::{Atomic, Kind, Reach, Site};
use crate::cuda::{Action, Analysis};
use crate::pp::openmp::Directive;
use crate::sema::model::Storage;
use crate::sema::uses::{Construct, Use, Used};
use crate::source::Owner;
use crate::syntax::ast::{self, At, Expr, ExprKind, FunctionBody, Operator, Span, Statement, StatementKind};
use crate::syntax::walk::{Node, Walk};

/// In bytes. Each resident thread of the device would have such a variable.
const LARGEST_LOCAL: u64 = 8 << 10;

/// A token, and what is wrong there.
type Obstacle = (At, String);

impl<'a> Examiner<'_, '_, 'a> {
    pub(super) fn add_directives(&mut self, function: &'a ast::Function<'a>, uses: &[Use<'a>]) {
        let Analysis { sema, unit, .. } = self.analysis;
        let FunctionBody::Defined(body) = function.body else { return };
        let directives = unit.openmp.directives_in(body.span.tokens());
        if directives.is_empty() || !unit.forcing.supplies() || sema.standard < 201402 {
            return;
        }
        let mut statements = HashMap::new();
        Walk::new(&sema.syntax).function(function, &mut |node, _| {
            if let Node::Statement(statement) = node {
                statements.entry(statement.span.start).or_insert(statement);
            }
        });
        let is_bit_field = |place: Span| {
            uses.iter().any(|used| {
                matches!(used.what, Used::Construct(Construct::Member(field)) if field.is_bit_field())
                    && place.contains(used.written)
            })
        };
        for (at, directive) in directives {
            let (kind, span) = match (directive, statements.get(at)) {
                (Directive::Critical(name), Some(own)) => (Kind::Critical(name.clone()), own.span),
                (&Directive::Atomic { is_read, is_ordered }, Some(own))
                    if let Some(atomic) = self.analysis.atomic(own, is_read).filter(|own| !is_bit_field(own.place)) =>
                {
                    (Kind::Atomic(Box::new(Atomic { is_ordered, ..atomic })), own.span)
                }
                (Directive::Other(name), _) => (Kind::Directive(name.clone()), Span::token(*at)),
                _ => (Kind::Directive("atomic".into()), Span::token(*at)),
            };
            self.found.sites.push(self.builder.site(kind, *at, span));
        }
    }
}

impl Analysis<'_, '_> {
    fn is_same(&self, one: Span, other: Span) -> bool {
        let symbols = |span: Span| span.tokens().map(|at| self.unit.tokens[at as usize].sym);
        symbols(one).eq(symbols(other))
    }

    /// `x++`, `x += e`, `x = x + e`, `x = e + x` or `x = e`.
    fn update(&self, expr: &Expr) -> Option<Atomic> {
        let of = |place: &Expr, operator, operand: Option<&Expr>| Atomic {
            place: place.without_parentheses().span,
            operator: Some(operator),
            operand: operand.map(|own| own.span),
            ..Atomic::default()
        };
        let step = |operator| if operator == Operator::Increment { Operator::Plus } else { Operator::Minus };
        let is =
            |one: &Expr, other: &Expr| self.is_same(one.without_parentheses().span, other.without_parentheses().span);
        match expr.without_parentheses().kind {
            ExprKind::Prefix(own @ (Operator::Increment | Operator::Decrement), place)
            | ExprKind::Postfix(own @ (Operator::Increment | Operator::Decrement), place) => {
                Some(of(place, step(own), None))
            }
            ExprKind::Binary(Operator::Assign, place, value) => match value.without_parentheses().kind {
                ExprKind::Binary(operator, left, right) if is(left, place) => Some(of(place, operator, Some(right))),
                ExprKind::Binary(operator, left, right) if is(right, place) => {
                    Some(Atomic { is_reversed: true, ..of(place, operator, Some(left)) })
                }
                _ => Some(of(place, Operator::Assign, Some(value))),
            },
            ExprKind::Binary(operator, place, value) => Some(of(place, operator.compounded()?, Some(value))),
            _ => None,
        }
    }

    /// None if it has none of OpenMP's forms.
    fn atomic(&self, statement: &Statement, is_read: bool) -> Option<Atomic> {
        let copy = |statement: &Statement, own: &Atomic| match statement.kind {
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, place), .. })
                if self.is_same(place.without_parentheses().span, own.place) =>
            {
                Some(result.span)
            }
            _ => None,
        };
        let update =
            |statement: &Statement| if let StatementKind::Expr(own) = statement.kind { self.update(own) } else { None };
        let atomic = match statement.kind {
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, place), .. }) if is_read => {
                Atomic { place: place.span, capture: Some((result.span, false)), ..Atomic::default() }
            }
            StatementKind::Expr(&Expr { kind: ExprKind::Binary(Operator::Assign, result, value), .. })
                if let Some(inner) = self.update(value) =>
            {
                let is_after = !matches!(value.without_parentheses().kind, ExprKind::Postfix(..));
                Atomic { capture: Some((result.span, is_after)), ..inner }
            }
            StatementKind::Block([first, second]) => [(first, second, false), (second, first, true)]
                .into_iter()
                .find_map(|(reading, changing, is_after)| {
                    let own = update(changing)?;
                    Some(Atomic { capture: Some((copy(reading, &own)?, is_after)), ..own })
                })?,
            _ => update(statement)?,
        };
        // In `x = x + a + b` the operand is no single expression.
        let names_place = |operand: Span| {
            let length = atomic.place.end - atomic.place.start;
            operand
                .tokens()
                .any(|at| at + length <= operand.end && self.is_same((at..at + length).into(), atomic.place))
        };
        Some(atomic)
            .filter(|own| !matches!(own.operator, Some(Operator::Assign)) || !own.operand.is_some_and(names_place))
    }
}

impl<'a> Builder<'_, 'a> {
    /// For each OpenMP loop of the unit, why it has to stay on the host, if it does.
    pub(super) fn obstacles_to_openmp(&mut self) -> Vec<Option<String>> {
        let unit = self.analysis.unit;
        let described = |(at, what): Obstacle| {
            let place = unit.sources.presumed(unit.sources.site(unit.tokens[at as usize].loc));
            format!("{what} ({}:{})", unit.sources.names.text(place.name), place.line)
        };
        unit.openmp.loops.iter().map(|own| self.obstacle_to_loop(own.0).map(described)).collect()
    }

    fn said_of(&self, site: &Site) -> Obstacle {
        let finding = site.finding(self.index, &site.callers);
        (finding.at, finding.message)
    }

    fn obstacle_to_loop(&mut self, pragma: At) -> Option<Obstacle> {
        let lowered = self.sites.values().find(|site| matches!(site.kind, Kind::Loop(_)) && site.at == pragma);
        let next = self.analysis.unit.kernel_loops.iter().map(|own| own.start).find(|&own| own > pragma);
        let tokens = pragma..lowered.map(|site| site.span.end).or(next).unwrap_or(At::MAX);
        let refused = self
            .sites
            .values()
            .filter(|site| tokens.contains(&site.at) && site.action(&self.options) == Action::Refuse);
        if let Some(site) = refused.min_by_key(|site| site.at) {
            return Some(self.said_of(site));
        } else if !matches!(lowered, Some(Site { kind: Kind::Loop(own), .. }) if own.runs_on_host) {
            return Some((pragma, "nothing instantiates it for the host".into()));
        }
        let mut open = self.lambdas.get(&pragma).cloned().unwrap_or_default();
        let mut seen: hashbrown::HashSet<_> = open.iter().copied().collect();
        while let Some(node) = open.pop() {
            match self.callees_in_openmp(node) {
                Ok(callees) => open.extend(callees.into_iter().filter(|&callee| seen.insert(callee))),
                Err(obstacle) => return Some(obstacle),
            }
        }
        None
    }

    /// What the node may call, unless an OpenMP loop cannot run it on the device.
    fn callees_in_openmp(&mut self, node: usize) -> Result<Vec<usize>, Obstacle> {
        let (sema, examined) = (self.analysis.sema, self.examine(node));
        let syntax = self.function_of(node).and_then(|own| self.definition(own));
        if let Some(FunctionBody::Defined(body)) = syntax.map(|own| own.body)
            && let Some(inner) = self.analysis.unit.kernel_loops.iter().find(|own| body.span.contains(own.start))
        {
            return Err((inner.start, "it gets to another parallel loop".into()));
        }
        match self.blocker(node) {
            Some(Blocker::Site(site)) => return Err(self.said_of(&site)),
            Some(Blocker::Undecided(at)) => return Err((at, "hdpp cannot resolve all that it calls".into())),
            None => {}
        }
        let difference = |site: &Site| Some((site.at, difference(site)?));
        let uses = self.graph.nodes[node].uses.iter().filter(|used| !used.is_dead);
        if let Some(obstacle) =
            examined.sites.iter().find_map(difference).or(uses.clone().find_map(|used| self.unfit_use(used)))
        {
            return Err(obstacle);
        }
        let mut callees = Vec::new();
        for edge in
            examined.edges.iter().filter(|edge| edge.reach > Reach::Compiled && !edge.is_slot && !edge.is_virtual)
        {
            if self.is_import(edge.to) {
                return Err((
                    edge.at,
                    format!("it calls `{}`, which has no visible body", sema.function_name(edge.to)),
                ));
            }
            let is_needed = !examined.dead_ends.iter().any(|site| site.span.contains(edge.at));
            callees.extend(self.node_of(edge.to).filter(|_| is_needed));
        }
        for call in &examined.indirect_calls {
            let Some(mut targets) = self.targets_of(call) else { continue };
            targets.retain(|&own| !self.function_of(own).is_some_and(|function| function.is_pure()));
            if targets.is_empty() {
                return Err((call.at, "this file has no function that this call could mean".into()));
            }
            for &own in &targets {
                if let Some(unfit) = self.function_of(own).filter(|_| !self.can_offer(own)) {
                    return Err((
                        call.at,
                        format!("it may call `{}`, which cannot run on the device", sema.function_name(unfit)),
                    ));
                }
            }
            callees.extend(targets);
        }
        Ok(callees)
    }

    fn unfit_use(&self, used: &Use<'a>) -> Option<Obstacle> {
        let Analysis { sema, unit, rules, .. } = self.analysis;
        let what = match used.what {
            Used::Variable(own) | Used::Construct(Construct::LocalStatic(own))
                if rules.regions.is_in_program(own.at)
                    && (own.has(ast::Specifier::THREAD_LOCAL) || unit.openmp.thread_private.contains(&own.name)) =>
            {
                format!("each thread of the host has its own `{}`", sema.variable_name(own))
            }
            Used::Construct(Construct::Local(own))
                if own.storage == Storage::Automatic
                    && sema.variable_type(own).is_ok_and(|ty| {
                        !ty.is_reference() && sema.size_of(ty, own.at).is_ok_and(|size| size > LARGEST_LOCAL)
                    }) =>
            {
                format!("`{}` is too large for each thread to have", sema.variable_name(own))
            }
            _ => return None,
        };
        Some((used.at, what))
    }
}

/// What the device would do otherwise than the host at a site that it can run.
fn difference(site: &Site) -> Option<String> {
    Some(match &site.kind {
        Kind::Directive(name) => format!("the device does not have this `omp {name}`"),
        Kind::LongDouble if site.owner != Owner::Implementation => "the device has no `long double`".into(),
        _ if site.reach <= Reach::Compiled => return None,
        Kind::Try { .. } if site.owner != Owner::Implementation => "the device runs no handler of an exception".into(),
        Kind::Supplied { replacement, .. } if replacement.function.contains("::random::") => {
            "the device's threads would have to take turns at `rand`".into()
        }
        _ => return None,
    })
}
