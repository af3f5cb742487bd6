//! Constructs that nvcc rejects in device code, even in a function that nobody calls.

use super::{Lowering, OnThrow, Site};
use crate::lex::{Kind, literal};
use crate::outline::{Cursor, NameKind, NameUse, Parsed, Tokens, Unknown};
use crate::source::{Symbol, sym};

impl Lowering<'_> {
    /// `throw E`. As an arm of `?:` it takes the other arm's type, so it is followed by a copy of that arm.
    pub(super) fn throw(&mut self, site: Site) -> Parsed<()> {
        let (at, mut cursor) = (site.cursor.at(), site.cursor);
        if (cursor.sym_at(at + 1), cursor.sym_at(at + 2)) == (sym::L_PAREN, sym::R_PAREN) {
            return Ok(());
        }
        cursor.bump();
        cursor.expression(false)?;
        let trap = site.owner.is_system() || self.options.on_throw == OnThrow::Trap;
        if trap {
            self.doom(site, at);
        }
        let mut text = self.stop(at, "device code cannot throw", trap);
        if let Some(arm) = other_arm(cursor, at..cursor.at()) {
            text = format!("({text}, {})", self.program.unit.spell(arm));
        }
        self.plan.edits.replace(at..cursor.at(), &text);
        Ok(())
    }

    /// Nothing is thrown on the device, so `try { A } catch (…) { B }` is `{ A }`.
    pub(super) fn try_block(&mut self, site: Site) -> Parsed<()> {
        let (at, mut cursor) = (site.cursor.at(), site.cursor);
        if cursor.eat(sym::TRY) {
            self.plan.edits.explain(at, "`try` and its handlers go: device code has no exceptions");
        } else {
            cursor.bump();
            cursor.group(sym::L_PAREN)?;
            cursor.group(sym::L_BRACE)?;
        }
        self.plan.edits.remove(at..cursor.at());
        Ok(())
    }

    /// Inline assembly that is not PTX. An empty one is only a barrier to the optimiser, and just goes.
    pub(super) fn asm(&mut self, site: Site) -> Parsed<()> {
        let (at, mut cursor) = (site.cursor.at(), site.cursor);
        if !starts_statement(cursor, at) {
            return Ok(());
        }
        while cursor.peek().is_keyword() {
            cursor.bump();
        }
        let operands = cursor.group(sym::L_PAREN)?;
        let (tokens, names) = (&self.program.unit.tokens, &self.program.unit.sources.names);
        let mut strings = tokens[operands.start as usize + 1..operands.end as usize].iter().peekable();
        let pieces = std::iter::from_fn(|| strings.next_if(|token| token.kind == Kind::String));
        let template: Vec<u8> = pieces.flat_map(|token| literal::string(names.get(token.sym))).collect();
        let mut constraints =
            strings.filter(|token| token.kind == Kind::String).map(|token| literal::string(names.get(token.sym)));
        if template.trim_ascii().is_empty() {
            if constraints.any(|constraint| constraint != b"memory") {
                self.plan.edits.replace(at..cursor.at(), "(void)0");
                self.plan.edits.explain(at, "this empty `asm` goes: its operands are the host's");
            }
        } else if !is_ptx(&template) || !constraints.all(|constraint| is_ptx_constraint(&constraint)) {
            let text = self.stop(at, "device code cannot run the host's assembly", false);
            self.plan.edits.replace(at..cursor.at(), &text);
        }
        Ok(())
    }

    /// `typeid(…)` and `dynamic_cast<T>(…)` become calls with the same type.
    pub(super) fn run_time_type(&mut self, site: Site) -> Parsed<()> {
        let (at, mut cursor) = (site.cursor.at(), site.cursor);
        if cursor.eat(sym::TYPEID) {
            cursor.group(sym::L_PAREN)?;
            let stop = self.stop(at, "device code cannot use `typeid`", false);
            self.plan
                .edits
                .replace(at..cursor.at(), &format!("({stop}, ::__hdpp::unreachable<const ::std::type_info &>())"));
        } else {
            let stop = self.stop(at, "device code cannot use `dynamic_cast`", false);
            // The marker's template argument goes in front of the cast's.
            self.plan.edits.replace(at..at + 2, &stop.replace("fault", "failed_cast").replace(">()", ","));
        }
        Ok(())
    }

    /// A `thread_local` variable, or a `static` one that is initialized at run time, becomes automatic.
    pub(super) fn local_static(&mut self, site: Site) -> Parsed<()> {
        let (at, cursor) = (site.cursor.at(), site.cursor);
        let start = (0..=at).rev().find(|&at| !cursor.sym_at(at - 1).is_keyword()).unwrap_or(at);
        if !matches!(cursor.sym_at(start - 1), sym::SEMI | sym::L_BRACE | sym::R_BRACE | sym::COLON) {
            return Ok(());
        }
        let mut end = cursor;
        while !matches!(end.peek(), sym::SEMI | sym::R_BRACE | sym::EMPTY) {
            end.operand()?;
        }
        let storage = |at: &u32| matches!(cursor.sym_at(*at), sym::STATIC | sym::THREAD_LOCAL | sym::GNU_THREAD);
        let keywords: Vec<u32> =
            (start..end.at()).take_while(|&at| cursor.kind_at(at) == Kind::Identifier).filter(storage).collect();
        let what = if keywords.iter().any(|&at| cursor.sym_at(at) != sym::STATIC) {
            "device code cannot have a `thread_local` variable"
        } else if self.is_dynamic(site, start..end.at()) {
            "device code cannot initialize a static variable at run time"
        } else {
            return Ok(());
        };
        // A local class's static member function is no variable.
        let in_local_class =
            self.program.function_at(at).is_some_and(|id| self.program.tree.decls[id].tokens.start >= start);
        if !in_local_class {
            let stop = self.stop(at, what, false);
            self.plan.edits.insert_before(start, &format!("{stop};"));
            keywords.into_iter().for_each(|at| self.plan.edits.remove(at..at + 1));
        }
        Ok(())
    }

    /// Whether the declaration in `tokens` surely needs code to run: it uses a parameter, or see `runs_code`.
    fn is_dynamic(&self, site: Site, tokens: Tokens) -> bool {
        let cursor = site.cursor;
        let parameters = site.function.typed.signature().map_or(&[][..], |signature| &signature.parameters);
        let is_parameter =
            |name: Symbol| parameters.iter().any(|parameter| parameter.typed.declarator.name.sym == name);
        let uses_parameter = |at: u32| is_parameter(cursor.sym_at(at)) && !self.program.is_member_access(at);
        !tokens.clone().any(|at| matches!(cursor.sym_at(at), sym::CONSTEXPR | sym::CONSTINIT))
            && (evaluated(cursor, tokens.clone()).any(uses_parameter) || self.runs_code(cursor, tokens))
    }

    /// Whether `tokens` allocate, call a function that is not `constexpr`, or make an object that needs one.
    pub(super) fn runs_code(&self, cursor: Cursor, tokens: Tokens) -> bool {
        evaluated(cursor, tokens).any(|at| {
            let name = cursor.sym_at(at);
            let mut after = cursor.to(at);
            if !cursor.is_identifier(at)
                || after.name(NameUse::Expression).is_err()
                || cursor.sym_at(at + 1) == sym::SCOPE
            {
                return name == sym::NEW;
            }
            let mut functions = self.program.functions_named(name).peekable();
            let calls = after.peek() == sym::L_PAREN
                && functions.peek().is_some()
                && functions.all(|entity| !entity.is_constexpr);
            let is_callable_type = self.program.classes_named(name).next().is_some();
            let makes_no_object =
                matches!(after.peek(), sym::STAR | sym::AMP | sym::EQUAL | sym::L_BRACKET | sym::SEMI | sym::DOT);
            calls && !is_callable_type || !makes_no_object && self.needs_construction(name)
        })
    }

    /// Whether every class called `name` has a destructor, or constructors, that are not `constexpr`.
    fn needs_construction(&self, name: Symbol) -> bool {
        let program = self.program;
        let mut classes = program.classes_named(name).peekable();
        classes.peek().is_some()
            && classes.all(|(_, scope)| {
                let special = |kind: NameKind| {
                    let members =
                        program.members(scope).iter().filter(move |&&id| program.tree.decls[id].name.kind == kind);
                    members.filter_map(|&id| program.entity(id))
                };
                let runs = |entity: &crate::cuda::Entity| entity.is_defined && !entity.is_constexpr;
                special(NameKind::Destructor).any(runs)
                    || special(NameKind::Constructor).next().is_some() && special(NameKind::Constructor).all(runs)
            })
    }

    /// The body of a host function that is annotated only because of its override family.
    pub(super) fn forbid_body(&mut self, site: Site, whole: &Tokens) {
        let at = site.function.typed.declarator.name.at;
        let stop = self.stop(at, "this override runs only on the host", false);
        self.plan.edits.replace(whole.clone(), &format!("{{ {stop}; }}"));
    }
}

/// The indices in `tokens`, less the operands of `sizeof` and its like, and the bodies of lambdas.
fn evaluated(cursor: Cursor, tokens: Tokens) -> impl Iterator<Item = u32> {
    let next = move |&at: &u32| match (cursor.sym_at(at), cursor.sym_at(at + 1)) {
        (sym::SIZEOF | sym::ALIGNOF | sym::DECLTYPE | sym::NOEXCEPT | sym::ATTRIBUTE, sym::L_PAREN)
        | (sym::R_PAREN, sym::L_BRACE) => Some(cursor.partner(at + 1) + 1),
        (sym::SIZEOF, _) => Some(at + 2),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(tokens.start), next).take_while(move |&at| at < tokens.end)
}

fn starts_statement(cursor: Cursor, at: u32) -> bool {
    match cursor.sym_at(at - 1) {
        sym::SEMI | sym::L_BRACE | sym::R_BRACE | sym::COLON | sym::ELSE | sym::DO | sym::EXTENSION => true,
        sym::R_PAREN => cursor.closes_condition(at - 1),
        _ => false,
    }
}

/// If `arm`, perhaps in parentheses, is an arm of `?:`, the other arm, unless that throws too.
fn other_arm(cursor: Cursor, mut arm: Tokens) -> Option<Tokens> {
    while cursor.sym_at(arm.start - 1) == sym::L_PAREN && cursor.partner(arm.start - 1) == arm.end {
        arm = arm.start - 1..arm.end + 1;
    }
    let other = match cursor.sym_at(arm.start - 1) {
        sym::QUESTION if cursor.sym_at(arm.end) == sym::COLON => {
            let mut end = cursor.to(arm.end + 1);
            end.expression(false).ok()?;
            arm.end + 1..end.at()
        }
        sym::COLON => matching_question(cursor, arm.start - 1).ok()? + 1..arm.start - 1,
        _ => return None,
    };
    // In `a ? throw : b ? x : throw`, the last arm that throws nothing stands for the rest.
    let throws = |tokens: &Tokens| tokens.clone().any(|at| cursor.sym_at(at) == sym::THROW);
    if !throws(&other) {
        return Some(other);
    }
    let starts = other.clone().filter(|&at| matches!(cursor.sym_at(at), sym::QUESTION | sym::COLON));
    let arms = starts.filter_map(|at| {
        let mut end = cursor.to(at + 1);
        end.expression(false).ok().map(|()| at + 1..end.at())
    });
    arms.into_iter().find(|arm| !throws(arm))
}

/// The `?` that the `:` at `colon` belongs to; an error after a label.
fn matching_question(cursor: Cursor, colon: u32) -> Parsed<u32> {
    let (mut at, mut open) = (colon, 1);
    while open > 0 {
        at = at.checked_sub(1).ok_or(Unknown)?;
        match cursor.sym_at(at) {
            sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE => at = cursor.partner(at).min(at),
            sym::SEMI | sym::L_BRACE | sym::L_PAREN | sym::CASE => return Err(Unknown),
            sym::COLON => open += 1,
            sym::QUESTION => open -= 1,
            _ => {}
        }
    }
    Ok(at)
}

/// PTX statements end in `;`, and nearly all of its mnemonics have a dotted suffix.
fn is_ptx(template: &[u8]) -> bool {
    let dotted = template.windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_alphabetic());
    let text = template.trim_ascii();
    let bare = [&b"trap"[..], b"exit", b"brkpt", b"//", b"/*", b"{", b"}"].iter().any(|start| text.starts_with(start));
    bare || dotted && text.contains(&b';') && !text.starts_with(b".byte")
}

fn is_ptx_constraint(constraint: &[u8]) -> bool {
    constraint == b"memory" || constraint.iter().all(|letter| b"=+hrlqfdnC".contains(letter) || letter.is_ascii_digit())
}
