//! From what the audit has found to errors at the user's lines, which name the cause and what to do.

use super::Audit;
use crate::cuda::{Entity, HostCall, Origin, Side};
use crate::diag::Diagnostic;
use crate::launch::messages;
use crate::launch::ptx::Finding;
use crate::lower::{Options, Plan, probe};
use crate::source::{Loc, Owner, sym};

/// How many calls of the way from a kernel an error shows.
const MAX_NOTES: usize = 8;

impl Audit<'_> {
    fn loc(&self, at: u32) -> Loc {
        self.program.unit.tokens[at as usize].loc
    }

    /// The tokens of the names that the expression at `at` calls.
    pub(super) fn called_names(&self, at: u32) -> impl Iterator<Item = u32> {
        let cursor = self.program.cursor_in_function(at);
        let end = probe::postfix_expression(cursor).end;
        let next = move |&at: &u32| Some(if cursor.sym_at(at) == sym::L_PAREN { cursor.partner(at) } else { at } + 1);
        let outer = std::iter::successors(Some(at), next).take_while(move |&at| at < end);
        outer.filter(move |&at| cursor.is_identifier(at) && matches!(cursor.sym_at(at + 1), sym::L_PAREN | sym::LESS))
    }

    /// If the call at `at` fails because its callee was left on the host: nvcc's reason for that.
    pub(super) fn excluded_callee(
        &self,
        at: u32,
        callers: impl Iterator<Item = u32>,
        options: &Options,
    ) -> Option<Diagnostic> {
        let program = self.program;
        let names: Vec<_> = self.called_names(at).map(|at| program.unit.tokens[at as usize].sym).collect();
        let is_called =
            |site: u32| program.function_at(site).is_some_and(|id| names.contains(&program.tree.decls[id].name.sym));
        let (&site, words) = options.lessons.excluded.iter().find(|(site, _)| is_called(**site))?;
        let error = self.error(site, words.replace(" \" ", "\" ").replace('"', "`"), [at].into_iter().chain(callers));
        let help = "the device gets a copy of a host variable only if that is const and needs no code to fill it";
        Some(if messages::undefined_name(words).is_some() { error.with_note(None, help) } else { error })
    }

    /// The resolver's host call in the expression at `at`, unless an edit has replaced it.
    fn host_call(&self, at: u32, plan: &Plan) -> Option<(u32, &HostCall)> {
        let end = probe::postfix_expression(self.program.cursor_in_function(at)).end.max(at + 1);
        let calls = self.program.resolved(Side::Device)?.code.host_calls.range(at..end);
        calls.map(|(&at, call)| (at, call)).find(|&(at, _)| !plan.edits.is_removed(at))
    }

    /// If nvcc has refused a call at `at` that `--infer` cannot follow.
    pub(super) fn refused_call(&self, at: u32, plan: &Plan) -> Option<Diagnostic> {
        let (at, call) = self.host_call(at, plan).filter(|_| self.program.unit.forcing.infers)?;
        Some(self.host_call_error(
            at,
            &call.callee,
            Some((call.declared_at, call.is_defined)),
            call.callers.iter().copied(),
        ))
    }

    pub(super) fn dropped_call(&self, call: &Finding, plan: &Plan, options: &Options) -> Diagnostic {
        let program = self.program;
        let mut lines = [call.site].into_iter().chain(call.callers.iter().map(|caller| caller.1));
        let at = lines.find_map(|line| self.token_of_line(line)).unwrap_or_default();
        if let Some(error) = self.excluded_callee(at, self.callers(call), options) {
            return error;
        }
        if let Some((at, known)) = self.host_call(at, plan) {
            return self.host_call_error(
                at,
                &known.callee,
                Some((known.declared_at, known.is_defined)),
                self.callers(call),
            );
        }
        let symbol = |at: u32| program.unit.tokens[at as usize].sym;
        let stays_on_host =
            |entity: &&Entity| !entity.written.runs_on_device() && entity.origin == Origin::None || !entity.is_defined;
        let callee = self.called_names(at).find(|&at| {
            program.named(symbol(at)).is_empty() && program.unit.sources.names.get(symbol(at)).starts_with(b"__builtin")
                || program.functions_named(symbol(at)).any(|entity| stays_on_host(&entity))
        });
        let Some(callee) = callee else {
            return self.error(
                at,
                "device code calls a function that runs only on the host".into(),
                self.callers(call),
            );
        };
        let declared = match program.functions_named(symbol(callee)).filter(stays_on_host).collect::<Vec<_>>()[..] {
            [only] => Some((program.tree.decls[only.decls[0]].name.at, only.is_defined)),
            _ => None,
        };
        self.host_call_error(callee, &program.unit.sources.names.text(symbol(callee)), declared, self.callers(call))
    }

    /// `declared` is the callee's name in its declaration, and whether the unit defines it.
    fn host_call_error(
        &self,
        at: u32,
        name: &str,
        declared: Option<(u32, bool)>,
        callers: impl Iterator<Item = u32>,
    ) -> Diagnostic {
        let unit = self.program.unit;
        let lacks_body = unit.forcing.infers && declared.is_some_and(|(_, is_defined)| !is_defined);
        let why = if lacks_body { "has no visible body" } else { "runs only on the host" };
        let error = self.error(at, format!("device code calls `{name}`, which {why}"), callers);
        let Some((declared_at, is_defined)) = declared else { return error };
        let is_the_librarys = unit.sources.owner(self.loc(declared_at)) == Owner::Implementation;
        let help = match (is_defined, is_the_librarys) {
            (true, _) if unit.forcing.infers => "it is declared here, for the host alone",
            (true, true) => "it is declared here; `--infer` lets a kernel call the standard library",
            (true, false) => "to run it on the device, put it in a `force_cuda_host_device` region, or give `--infer`",
            (false, true) => {
                "its code is in a library of the host; do without it, or put the call under `#ifndef __CUDA_ARCH__`"
            }
            (false, false) => {
                "this file only declares it; include its definition, or force it in both files and build with `-rdc=true`"
            }
        };
        error.with_note(self.loc(declared_at), help)
    }

    pub(super) fn callers(&self, finding: &Finding) -> impl Iterator<Item = u32> {
        finding.callers.iter().filter_map(|call| self.token_of_line(call.1))
    }

    /// An error at `at` or, if that is in a system header, at the user's call that leads there.
    pub(super) fn error(&self, at: u32, message: String, callers: impl Iterator<Item = u32>) -> Diagnostic {
        let chain: Vec<Loc> = [at].into_iter().chain(callers).map(|at| self.loc(at)).collect();
        let user = chain.iter().position(|&loc| self.program.unit.sources.owner(loc) == Owner::User).unwrap_or(0);
        let mut error = Diagnostic::error(chain[user], message);
        if user > 0 {
            error = error.with_note(chain[0], "it happens here");
        }
        chain[user + 1..].iter().take(MAX_NOTES).fold(error, |error, &loc| error.with_note(loc, "reached from here"))
    }
}
