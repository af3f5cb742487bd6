//! A kernel loop keeps its tokens where they are. Each header comes to count its iterations, and the body becomes a
//! member of a local class:
//!
//! ```text
//! for (int i = 0; i < n; i++) sum += a[i];
//!
//! { Launch loop("file:1");
//!   { int i = 0; auto bound = +(n); auto level = counted<Less>(loop, i, bound, 1);
//!     if (level.count) {
//!       auto &v0 = a; auto &v1 = sum;
//!       struct Body { static HD void run(decltype(v0) a, decltype(v1) sum, Counter &i) { do sum += a[i]; while (false); } };
//!       run<Name, Body>(loop, levels(level), copied("a", v0), reduced<Sum>("sum", v1)); } } }
//! ```
//!
//! Both passes get the same text. `run` launches a kernel on the host, and is a plain loop on the device.

use super::Emitter;
use super::targets::HOST_DEVICE;
use crate::cuda::Side;
use crate::cuda::site::{Loop, Passing, Pointer, Shared, Site};
use crate::lex;
use crate::sema::model::{Form, Level};
use crate::source::Symbol;
use crate::syntax::ast::{At, ClauseKind, Span};

const LOOPS: &str = "::__hdpp::loops::";

pub(super) fn quoted(text: &[u8]) -> String {
    String::from_utf8_lossy(&lex::quote(text)).into_owned()
}

impl Emitter<'_> {
    /// `"FILE:LINE"`, for a message at run time.
    pub(super) fn place_literal(&self, at: At) -> String {
        let sources = &self.index.unit.sources;
        let place = sources.presumed(sources.site(self.index.unit.tokens[at as usize].loc));
        quoted(&[sources.names.get(place.name), format!(":{}", place.line).as_bytes()].concat())
    }

    fn need_loops(&mut self) {
        self.edits.needs.insert(if self.side == Side::Host { "launch" } else { "kernel" });
    }

    /// If hdpp has not seen an instantiation that the host compiler emits, that fails: the loop would run on the host.
    pub(super) fn unlowered_loop(&mut self, pragma: Span, is_placed: bool) {
        self.edits.remove(pragma);
        if is_placed {
            self.need_loops();
            self.edits.insert_before(pragma.start, &format!("if ({LOOPS}unlowered()) {{}} else"));
        }
    }

    /// Removes the tokens of `whole` that are not those of `kept`.
    fn keep_only(&mut self, whole: Span, kept: Span) {
        self.edits.remove(whole.start..kept.start);
        self.edits.remove(kept.end..whole.end);
    }

    pub(super) fn kernel_loop(&mut self, site: &Site, own: &Loop) {
        self.need_loops();
        let place = self.place_literal(own.pragma.end);
        let kind = match (own.is_openmp, self.index.unit.forcing.is_managed) {
            (true, _) => format!(", {LOOPS}OpenMp"),
            (false, true) => format!(", {LOOPS}Managed"),
            (false, false) => String::new(),
        };
        self.edits.wrap(site.span, &format!("{{ {LOOPS}Launch __hdpp_loop({place}{kind});"), "}");
        let lists_variables =
            |kind| matches!(kind, ClauseKind::Reduction(_) | ClauseKind::Private | ClauseKind::FirstPrivate);
        let kept = own.clauses.iter().filter(|own| !lists_variables(own.0)).map(|own| own.1);
        own.pragma
            .tokens()
            .filter(|&at| !kept.clone().any(|span| span.contains(at)))
            .for_each(|at| self.edits.remove(Span::token(at)));
        kept.for_each(|clause| self.edits.wrap(clause, "__hdpp_loop.", ";"));
        let elements: Vec<_> = own
            .levels
            .iter()
            .enumerate()
            .filter_map(|(depth, level)| self.level(depth, level, own.is_openmp))
            .collect();
        let Some(&Level { header, body, .. }) = own.levels.last() else { return };
        self.edits.append(header.end - 1, &self.head_of_body(own, &elements.concat()));
        self.edits.insert_after(body.end - 1, &self.tail_of_body(own, site.span));
        if !own.runs_on_host && self.side == Side::Host {
            own.callees.iter().for_each(|&at| self.edits.insert_before(at, "__attribute__((unused))"));
            return self.edits.replace_whole(body, ";");
        }
        own.this.iter().filter(|_| !own.is_nested).for_each(|this| self.this(this, body));
        self.replace_declared_types(&own.declared_types);
        for &at in own.function_names.iter().filter(|_| !own.is_nested) {
            self.edits.replace(Span::token(at), &quoted(own.function.as_bytes()));
        }
    }

    /// Gives the declaration with which the body starts, if the loop goes over a range.
    fn level(&mut self, depth: usize, &Level { header, body, form }: &Level, is_openmp: bool) -> Option<String> {
        let (level, close) = (format!("__hdpp_level{depth}"), header.end - 1);
        self.edits.replace(header.start..header.start + 2, "{");
        self.edits.insert_after(body.end - 1, "} }");
        let element = match form {
            Form::Counted { counter, condition, relation, bound, step, amount, subtracts, is_outer } => {
                if is_outer && is_openmp {
                    let name = self.text(counter);
                    self.edits.append(
                        header.start + 1,
                        &format!("decltype({LOOPS}Private<decltype({name})>::value) {name};"),
                    );
                }
                self.keep_only(condition, bound);
                self.edits.wrap(bound, &format!("auto __hdpp_bound{depth} = +("), ")");
                let counted = format!(
                    "auto {level} = {LOOPS}counted(__hdpp_loop, {}, {LOOPS}{relation:?}, __hdpp_bound{depth}, {}, +(",
                    self.text(counter),
                    if subtracts { "-1" } else { "1" }
                );
                match amount {
                    Some(amount) => {
                        self.keep_only(step, amount);
                        self.edits.wrap(amount, &counted, "))");
                    }
                    None => self.edits.replace(step, &format!("{counted}1))")),
                }
                None
            }
            Form::Range { declaration, range, is_list } => {
                let element =
                    format!("{} = *__hdpp_element{depth}; ", self.edits.spell(self.index.unit, declaration.tokens()));
                let name = quoted(self.spell(range).as_bytes());
                self.edits.replace_whole(declaration.start..range.start, &format!("auto &&__hdpp_range{depth} ="));
                self.edits.insert_after(
                    range.end - 1,
                    &format!("; auto {level} = {LOOPS}elements(__hdpp_loop, {name}, __hdpp_range{depth}, {is_list})"),
                );
                Some(format!("[[gnu::unused]] {element}"))
            }
        };
        self.edits.replace(Span::token(close), &format!("; if ({level}.count) {{"));
        element
    }

    /// The name by which the host knows the variable from the end of the headers on, and the one in the body.
    fn names_of(&self, position: usize, variable: &Shared) -> (String, String) {
        let name = variable.name.map_or("__hdpp_object".into(), |name| self.text(name));
        (if variable.is_pack { name.clone() } else { format!("__hdpp_shared{position}") }, name)
    }

    fn head_of_body(&self, own: &Loop, elements: &str) -> String {
        let mut text = self.declared_type_aliases(&own.declared_types);
        let (mut parameters, mut packs) = (Vec::new(), Vec::new());
        for (position, variable) in own.variables.iter().enumerate() {
            let (alias, name) = self.names_of(position, variable);
            if variable.is_pack {
                // As in a lambda, a pack has to change its name twice.
                parameters.push(format!("decltype({name}) &...__hdpp_{name}"));
                packs.push(format!("decltype(__hdpp_{name}) ...{name}"));
            } else {
                let object = if own.is_nested { "*__hdpp_this" } else { "*this" };
                text += &format!("auto &{alias} = {}; ", if variable.name.is_some() { &name } else { object });
                let is_private = own.privates.iter().any(|own| Some(own.0) == variable.name);
                parameters.push(format!(
                    "[[gnu::unused]] decltype({alias}) {}{name}",
                    if is_private { "__hdpp_first_" } else { "" }
                ));
            }
        }
        for (depth, level) in own.levels.iter().enumerate() {
            let name = match level.form {
                Form::Counted { counter, .. } => self.text(counter),
                Form::Range { .. } => format!("__hdpp_element{depth}"),
            };
            parameters.push(format!("[[gnu::unused]] decltype(__hdpp_level{depth}.counter) &{name}"));
        }
        let mut privates = String::new();
        for &(name, is_copy) in &own.privates {
            let name = self.text(name);
            text += &format!("typedef {LOOPS}Private<decltype({name})> __hdpp_Private_{name}; ");
            let value = if is_copy {
                format!("((__hdpp_Private_{name} &){LOOPS}as_private(__hdpp_first_{name}))")
            } else {
                String::new()
            };
            privates += &format!(
                "__hdpp_Private_{name} __hdpp_own_{name}{value}; [[gnu::unused]] auto &{name} = __hdpp_own_{name}.value; "
            );
        }
        text += &format!(
            "struct __hdpp_Body {{ static {HOST_DEVICE} __attribute__((always_inline{})) void run({}) {{ ",
            if own.is_emitted { ", used" } else { "" },
            parameters.join(", ")
        );
        if own.this.is_some() {
            text += "[[gnu::unused]] auto *const __hdpp_this = __builtin_addressof(__hdpp_object); ";
        }
        text += &self.repeated_constants(&own.constants);
        let packs = if packs.is_empty() { String::new() } else { format!("[&]({}) {{ ", packs.join(", ")) };
        format!("{text}{privates}{packs}{{ {elements}do")
    }

    fn tail_of_body(&self, own: &Loop, span: Span) -> String {
        let packs = own.variables.iter().filter(|own| own.is_pack).filter_map(|own| own.name);
        let packs: Vec<_> = packs.map(|name| format!("__hdpp_{}...", self.text(name))).collect();
        let mut text = format!(
            "while (false); }} {}}} }}; ",
            if packs.is_empty() { String::new() } else { format!("}}({}); ", packs.join(", ")) }
        );
        own.pointers.iter().for_each(|pointer| text += &self.pointer_check(own, pointer));
        let levels: Vec<_> = (0..own.levels.len()).map(|depth| format!("__hdpp_level{depth}")).collect();
        let name = self.name_of(span, &own.arguments);
        let verb = if self.index.unit.forcing.is_managed && own.runs_on_host { "offload" } else { "run" };
        text += &format!("{LOOPS}{verb}<{name}, __hdpp_Body>(__hdpp_loop, {LOOPS}nest({})", levels.join(", "));
        for (position, variable) in own.variables.iter().enumerate() {
            let passing = match variable.passing {
                Passing::Copied => "copied".into(),
                Passing::Guarded => "guarded".into(),
                Passing::Staged => "staged".into(),
                Passing::Referenced => "referenced".into(),
                Passing::Reduced(combiner) => format!("reduced<{LOOPS}{combiner:?}>"),
            };
            let ((alias, name), dots) = (self.names_of(position, variable), if variable.is_pack { "..." } else { "" });
            let name = if variable.name.is_some() { &name } else { "*this" };
            text += &format!(", {LOOPS}{passing}(\"{name}\", {alias}){dots}");
        }
        text + ");"
    }

    fn pointer_check(&self, own: &Loop, Pointer { variable, size, offset, path, is_function }: &Pointer) -> String {
        let is_counter = |level: &Level, name: Option<Symbol>| matches!(level.form, Form::Counted { counter, .. } if Some(counter) == name);
        let object = match own.levels.iter().position(|level| is_counter(level, *variable)) {
            Some(depth) => format!("__hdpp_level{depth}.counter"),
            None => (own.variables.iter().enumerate().filter(|(_, own)| own.name == *variable))
                .map(|(position, own)| self.names_of(position, own).0 + if own.is_pack { "..." } else { "" })
                .collect(),
        };
        let verb = if *is_function { "calls" } else { "follows" };
        format!("__hdpp_loop.{verb}<{}, {offset}>(\"{path}\", {object}); ", size.unwrap_or(0))
    }
}
