//! The shape of a kernel loop's nest: each level is counted, as OpenMP's canonical loops are, or goes over a contiguous
//! range. No header depends on an outer level, and no jump leaves the body.

use ast::{ExprKind as Written, Span, StatementKind as Syntax};

use super::Block;
use super::kernel_loop::{Parts, Unfit, unfit};
use crate::sema::prelude::*;
use crate::syntax::walk::{Node, Walk};

/// A `for` statement of either kind.
pub(super) struct Header<'a> {
    statement: &'a ast::Statement<'a>,
    pub body: &'a ast::Statement<'a>,
}

impl<'a> Header<'a> {
    /// The loop that the statement is, in any number of braces.
    pub fn of(mut statement: &'a ast::Statement<'a>) -> Option<Self> {
        while let Syntax::Block([only]) = statement.kind {
            statement = only;
        }
        let (Syntax::For { body, .. } | Syntax::RangeFor { body, .. }) = statement.kind else { return None };
        Some(Self { statement, body })
    }

    fn span(&self) -> Span {
        Span { start: self.statement.span.start, end: self.body.span.start }
    }
}

fn identifier(expr: &ast::Expr) -> Option<Symbol> {
    match expr.without_parentheses().kind {
        Written::Name(name) if !name.is_qualified() => name.identifier(),
        _ => None,
    }
}

/// The counter that the expression steps, by how much, and whether that is subtracted.
fn stepping<'a>(step: &'a ast::Expr<'a>) -> Option<(&'a ast::Expr<'a>, Option<&'a ast::Expr<'a>>, bool)> {
    use Operator::{Assign, Decrement, Increment, Minus, MinusAssign, Plus, PlusAssign};
    match step.without_parentheses().kind {
        Written::Prefix(operator @ (Increment | Decrement), counter)
        | Written::Postfix(operator @ (Increment | Decrement), counter) => Some((counter, None, operator == Decrement)),
        Written::Binary(operator @ (PlusAssign | MinusAssign), counter, amount) => {
            Some((counter, Some(amount), operator == MinusAssign))
        }
        Written::Binary(Assign, counter, sum) => match sum.without_parentheses().kind {
            Written::Binary(operator @ (Plus | Minus), own, amount) if identifier(own) == identifier(counter) => {
                Some((counter, Some(amount), operator == Minus))
            }
            Written::Binary(Plus, amount, own) if identifier(own) == identifier(counter) => {
                Some((counter, Some(amount), false))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The relation, with the counter on its left, and the bound.
fn comparison<'a>(condition: &'a ast::Expr<'a>, counter: Symbol) -> Option<(Operator, &'a ast::Expr<'a>)> {
    use Operator::{Greater, GreaterEqual, Less, LessEqual, NotEqual};
    let Written::Binary(relation, left, right) = condition.without_parentheses().kind else { return None };
    let mirrored = match relation {
        Less => Greater,
        Greater => Less,
        LessEqual => GreaterEqual,
        GreaterEqual => LessEqual,
        NotEqual => NotEqual,
        _ => return None,
    };
    [(relation, left, right), (mirrored, right, left)]
        .into_iter()
        .find_map(|(relation, own, bound)| (identifier(own) == Some(counter)).then_some((relation, bound)))
}

/// Whether all that the statement does is to give the counter a value, or to declare it among other variables.
fn starts(init: &ast::Statement, counter: Symbol) -> bool {
    match init.kind {
        Syntax::Declarations(all) => all.iter().any(|declaration| {
            matches!(declaration.kind, ast::DeclarationKind::Variable(own) if own.name.identifier() == Some(counter))
        }),
        Syntax::Expr(&ast::Expr { kind: Written::Binary(Operator::Assign, own, _), .. }) => identifier(own) == Some(counter),
        _ => false,
    }
}

impl<'a> Sema<'a> {
    pub(super) fn level(&self, header: &Header<'a>, block: &mut Block<'a>, parts: &mut Parts<'a>) -> Result<(), Unfit> {
        let span = header.span();
        if let Some(at) = self.first_named(header.statement, span, &parts.varying) {
            let name = String::from_utf8_lossy(self.spelling(at));
            return unfit(LoopRule::Rectangular, at, format!("this loop depends on `{name}`, of a loop around it"));
        }
        let form = match header.statement.kind {
            Syntax::RangeFor { init, variable, colon, range, .. } => {
                self.init_of_level(init, block)?;
                self.contiguous_level(variable, colon, range, block, parts)?
            }
            _ => self.counted_level(header, block, parts)?,
        };
        parts.levels.push(Level { header: span, body: header.body.span, form });
        Ok(())
    }

    /// The first use of one of the names in these tokens of the statement.
    fn first_named(&self, statement: &'a ast::Statement<'a>, tokens: Span, names: &[Symbol]) -> Option<At> {
        let mut first = None;
        Walk::new(&self.syntax).statement(statement, &mut |node, walk| {
            if let Node::Name(name) = node
                && tokens.contains(name.at)
                && walk.is_evaluated()
                && !name.is_qualified()
                && name.identifier().is_some_and(|own| names.contains(&own))
            {
                first.get_or_insert(name.at);
            }
        });
        first
    }

    fn counted_level(&self, header: &Header<'a>, block: &mut Block<'a>, parts: &mut Parts<'a>) -> Result<Form, Unfit> {
        let at = header.statement.span.start;
        let not_counted = |why: &str| unfit(LoopRule::Counted, at, format!("this loop is not counted: {why}"));
        let Syntax::For { init, condition: Some(ast::Test::Expr(condition)), step: Some(step), .. } =
            header.statement.kind
        else {
            return not_counted("it needs a condition and a step");
        };
        let Some((named, amount, subtracts, counter)) =
            stepping(step).and_then(|(named, amount, subtracts)| Some((named, amount, subtracts, identifier(named)?)))
        else {
            return not_counted("its step must add to one variable, or subtract from it");
        };
        let Some((relation, bound)) = comparison(condition, counter) else {
            return not_counted("its condition must compare the counter with a bound, by `<`, `<=`, `>`, `>=` or `!=`");
        };
        let names_counter = |part: &ast::Expr| self.first_named(header.statement, part.span, &[counter]).is_some();
        if names_counter(bound) || amount.is_some_and(names_counter) {
            return not_counted("its bound or its step depends on its counter");
        } else if !parts.levels.is_empty() && !init.is_some_and(|init| starts(init, counter)) {
            return not_counted("an inner loop must begin by giving its counter a value");
        }
        self.init_of_level(init, block)?;
        let env = block.env;
        let promoted =
            |part: &'a ast::Expr<'a>| self.unary(Operator::Plus, self.expr(part, env)?, env, part.at).if_valid();
        let is_integer = |ty: Ty| ty.is_integral() && ty.fundamental().is_some_and(|own| own.size() <= 8);
        let value = self.expr(named, env)?;
        if !(value.ty.is_pointer() || is_integer(value.ty)) || value.ty.is(Fundamental::Bool) {
            return not_counted("its counter must be a pointer, or an integer of up to 64 bits");
        }
        let is_bound = |own: &&Expr| if value.ty.is_pointer() { own.ty.is_pointer() } else { is_integer(own.ty) };
        let Some(limit) = promoted(bound)?.filter(is_bound) else {
            return not_counted("its bound must be a pointer or an integer, as its counter is");
        };
        let Some(stride) =
            amount.map_or(Ok(Some(self.integer(1, self.int(), at))), promoted)?.filter(|own| is_integer(own.ty))
        else {
            return not_counted("its step must be an integer");
        };
        let ascends = matches!(relation, Operator::Less | Operator::LessEqual);
        let is_astray =
            |size: i128| size == 0 || relation != Operator::NotEqual && (size > 0) != (ascends != subtracts);
        if self.evaluate_integer(stride).is_ok_and(is_astray) {
            return not_counted("its step does not lead to its bound");
        }
        let last = self.discarded(self.binary(Operator::PlusAssign, value, stride, env, step.at)?)?;
        block.statements.extend([limit, last].map(Statement::Expr));
        parts.counters.push(self.invent_variable(counter, named.at, Storage::Automatic, env, value.ty, None));
        parts.varying.push(counter);
        let amount = amount.map(|amount| amount.span);
        Ok(Form::Counted {
            counter,
            condition: condition.span,
            relation,
            bound: bound.span,
            step: step.span,
            amount,
            subtracts,
            is_outer: init.is_some_and(|init| matches!(init.kind, Syntax::Expr(_)) && starts(init, counter)),
        })
    }

    /// A range is contiguous if its iterators are pointers, or give lvalues of the type that its `data()` points to.
    fn contiguous_level(
        &self,
        declaration: &'a ast::Declaration<'a>,
        at: At,
        syntax: &'a ast::Expr<'a>,
        block: &mut Block<'a>,
        parts: &mut Parts<'a>,
    ) -> Result<Form, Unfit> {
        let env = block.env;
        let (range, begin, end) = self.range_and_ends(syntax, at, block)?;
        let element = self.unrecorded(|| self.unary(Operator::Star, begin, env, at))?;
        let data = self.symbol("data").map(|name| self.member_named(range, name, None, at)).transpose()?.flatten();
        let data = data.map(|member| self.unrecorded(|| self.call_value(member, &[], at)).if_valid()).transpose()?;
        let has_data = data.flatten().and_then(|data| data.ty.pointee()).is_some_and(|own| own.is_like(element.ty));
        let has_length = self.unrecorded(|| self.binary(Operator::Minus, end, begin, env, at)).if_valid()?.is_some();
        if !has_length || !element.is_lvalue() || !(begin.ty.is_pointer() || has_data) {
            return unfit(
                LoopRule::Counted,
                syntax.at,
                format!("`{}` is no contiguous range", self.show_type(range.ty)),
            );
        }
        let mut inner = Block { statements: Vec::new(), env: block.env };
        self.declare_local(declaration, Some(self.stand_in(self.lvalue_reference(element.ty), at)), &mut inner)?;
        let declared = inner.env.chain().take_while(|&scope| scope != block.env);
        parts.varying.extend(declared.filter_map(|scope| match scope.kind {
            ScopeKind::Local(Key::Identifier(name), _) => Some(name),
            _ => None,
        }));
        parts.prologue.extend(inner.statements);
        parts.ranges.push(self.lvalue(range.kind, range.ty, syntax.at));
        block.env = inner.env;
        let is_list = range.ty.class().is_some_and(|class| self.text(class.name) == b"initializer_list");
        Ok(Form::Range { declaration: Span { start: declaration.span.start, end: at }, range: syntax.span, is_list })
    }
}

/// A fault for each statement that leaves the body.
pub(super) fn jumps<'a>(syntax: &crate::syntax::Syntax<'a>, body: &'a ast::Statement<'a>) -> Vec<LoopFault> {
    let (mut lambda, mut breakable) = (Span::default(), Span::default());
    let (mut labels, mut leaving) = (Vec::new(), Vec::new());
    let word = |at: At| syntax.unit.tokens[at as usize].sym;
    Walk::new(syntax).statement(body, &mut |node, _| match node {
        Node::Expr(&ast::Expr { kind: Written::Lambda(_), span, .. }) if !lambda.contains(span.start) => lambda = span,
        Node::Statement(&ast::Statement { kind, span }) if !lambda.contains(span.start) => match kind {
            Syntax::Label => labels.push(word(span.end - 2)),
            Syntax::Goto => leaving.push((span.start, "goto", Some(word(span.end - 2)))),
            Syntax::Return(_) | Syntax::CoReturn(_) => leaving.push((span.start, "return", None)),
            _ if breakable.contains(span.start) => {}
            Syntax::Break => leaving.push((span.start, "break", None)),
            Syntax::For { .. } | Syntax::RangeFor { .. } | Syntax::Do(..) | Syntax::Switch { .. } => breakable = span,
            _ => {}
        },
        _ => {}
    });
    leaving.retain(|(.., label)| label.is_none_or(|label| !labels.contains(&label)));
    let fault =
        |(at, word, _)| LoopFault { rule: LoopRule::Jump, at, message: format!("this `{word}` leaves a kernel loop") };
    leaving.into_iter().map(fault).collect()
}
