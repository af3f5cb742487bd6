//! Sites that stop the kernel, or that must not be live.

use super::loops::quoted;
use super::{Emitter, Markers, is_observable};
use crate::cuda::Action;
use crate::cuda::site::{Arm, Kind, Reach, Site};
use crate::lex::{self, literal};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

/// The instruction that `ptxas` rejects, before the number of its site.
pub const REJECTED: &str = "hdpp_a_kernel_reaches_code_that_cannot_run_on_the_device_";

impl Emitter<'_> {
    pub(super) fn fault(&mut self, number: usize, site: &Site, action: Action) {
        let (at, span) = (site.at, site.span);
        let markers = match self.markers {
            _ if action == Action::Trap => Markers::Trap,
            // Whatever is behind a pointer stays in the PTX, called or not.
            Markers::Reject if site.reach < Reach::Direct => Markers::Trap,
            markers => markers,
        };
        let function = match markers {
            Markers::Trap => "::__hdpp::trap".into(),
            Markers::Reject => format!("::__hdpp::reject<{number}>"),
            Markers::Observed => format!("::__hdpp::observe<{number}>"),
        };
        let marker = if action == Action::Trap { self.stop(site) } else { format!("{function}()") };
        // For what never goes on to the next statement.
        let stop = if markers == Markers::Observed { format!("({marker}, ::__hdpp::trap())") } else { marker.clone() };
        // A mere marker would be one for all instantiations of a template, and nvcc drops the call in any case.
        let is_templated =
            || self.index.function_at(at).is_none_or(|id| self.index.is_templated(&self.index.tree.decls[id]));
        let marks = markers == Markers::Observed || markers == Markers::Reject && !is_templated();
        // A dropped call would take the sites after it along. One that holds a lambda has no type that can be asked for.
        let is_replaceable = markers == Markers::Observed
            && !is_templated()
            && span.tokens().all(|at| self.index.unit.tokens[at as usize].sym != sym::L_BRACKET);
        let edits = &mut self.edits;
        match &site.kind {
            Kind::Throw(None) | Kind::HostAsm | Kind::NoReturn { is_void: true } => edits.replace(span, &stop),
            // A comma keeps the type and the value category of the other arm, as `throw` does.
            &Kind::Throw(Some(Arm { question, colon, is_first: true })) => {
                edits.wrap(span, "(", ")");
                edits.replace(question + 1..colon + 1, &format!("{stop} : void(),"));
            }
            &Kind::Throw(Some(Arm { question, colon, .. })) => {
                edits.wrap(span, "(", ")");
                edits.insert_after(question, &format!("void() : {stop},"));
                edits.remove(colon..span.end);
            }
            Kind::NoReturn { .. } => edits.wrap(span, &format!("({stop}, ::__hdpp::never<decltype("), ")>())"),
            Kind::DeadEnd { is_in_block, .. } => {
                edits.insert_before(at, &format!("{stop}{}", if *is_in_block { ";" } else { "," }))
            }
            Kind::HostOverride => edits.replace(span, &format!("{{ {stop}; }}")),
            Kind::Typeid => edits.replace(span, &format!("({marker}, ::__hdpp::anything<const ::std::type_info &>())")),
            Kind::DynamicCast => edits.replace(at..at + 2, &format!("::__hdpp::cast<{function},")),
            Kind::DeviceLaunch { .. } => edits.replace(span, &marker),
            Kind::LocalStatic { keywords, .. } => {
                edits.insert_before(span.start, &format!("{marker};"));
                keywords.iter().for_each(|&keyword| edits.remove(Span::token(keyword)));
            }
            &Kind::VariableLength { bound } => {
                edits.insert_before(span.start, &format!("{marker};"));
                edits.replace(bound, "1");
            }
            // It has no expression of its own to hold a marker.
            Kind::ForeignLayout(_) => return,
            Kind::ShortLivedTemporary => edits.wrap(span, &format!("({marker},"), ")"),
            Kind::HostVariable { .. } | Kind::Constant(_) => {
                edits.wrap(span, &format!("({marker}, ::__hdpp::anything<decltype(("), "))>())")
            }
            // nvcc refuses a pointer to a host member wherever it is evaluated.
            Kind::HostAddress { is_member: true, is_plain: true, .. } => {
                edits.wrap(span, &format!("({marker}, ::__hdpp::anything<decltype("), ")>())")
            }
            Kind::HostCall { callee, .. } if markers == Markers::Observed && is_observable(callee, self.index) => {
                return;
            }
            Kind::HostCall { is_written: false, .. } | Kind::HostAddress { is_plain: false, .. } => return,
            Kind::HostCall { .. } | Kind::HostBuiltin if is_replaceable => {
                edits.wrap(span, &format!("({marker}, ::__hdpp::anything<decltype("), ")>())")
            }
            _ if marks => edits.wrap(span, &format!("({marker},"), ")"),
            _ => return,
        }
        let what = match &site.kind {
            Kind::DeadEnd { .. } => "every path from here leads to a trap, so the trap comes first".into(),
            Kind::NoReturn { .. } => "this host function does not return, so its call becomes a trap".into(),
            _ => {
                let becomes = if action == Action::Trap { "it becomes a trap" } else { "no kernel may get here" };
                format!("{}: {becomes}", site.finding(self.index, &[]).message)
            }
        };
        self.edits.explain(at, what);
    }

    /// The call that stops the kernel at a `throw`, or at the call of a function that does not return.
    fn stop(&self, site: &Site) -> String {
        let (unit, names) = (self.index.unit, &self.index.unit.sources.names);
        let cause = match site.kind {
            Kind::DeadEnd { cause, .. } => cause - u32::from(unit.tokens[cause as usize].sym == sym::L_PAREN),
            Kind::Throw(_) | Kind::NoReturn { .. } => site.at,
            _ => {
                return format!(
                    "::__hdpp::failure::stop({} \": the device cannot do this\")",
                    self.place_literal(site.at)
                );
            }
        };
        let (word, rest) = (unit.spell(cause..cause + 1), cause + 1..site.span.end);
        let is_name = |&at: &At| {
            !matches!(unit.tokens[at as usize].sym, sym::SEMI | sym::L_PAREN | sym::L_BRACE | sym::COLON | sym::R_PAREN)
        };
        let what = match word.strip_prefix("__throw_") {
            Some(class) => format!("std::{} is thrown", class.trim_end_matches("_fmt")),
            None if word == "throw" => {
                let start = rest.clone().find(|&at| unit.tokens[at as usize].sym != sym::L_PAREN).unwrap_or(rest.end);
                let class = unit.spell(start..(start..rest.end).find(|at| !is_name(at)).unwrap_or(rest.end));
                format!("{} is thrown", if class.is_empty() { "an exception" } else { &class })
            }
            None => format!("`{word}` is called"),
        };
        let detail = rest.rev().find(|&at| unit.tokens[at as usize].kind == lex::Kind::String);
        let detail = detail.map(|at| literal::string(names.get(unit.tokens[at as usize].sym))).unwrap_or_default();
        // What follows a format's first conversion means nothing without the arguments.
        let detail =
            String::from_utf8_lossy(detail.split(|&byte| byte == b'%').next().unwrap_or_default()).into_owned();
        let detail = Some(detail.trim_end_matches("(which is ").trim())
            .filter(|own| own.len() > 3)
            .map(|own| format!(" ({own})"));
        let text = format!(": {what}{}", detail.unwrap_or_default());
        format!("::__hdpp::failure::stop({} {})", self.place_literal(cause), quoted(text.as_bytes()))
    }
}
