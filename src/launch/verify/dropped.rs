//! The calls that nvcc drops, as its listing shows them. One that the resolver has not foreseen gets a site here.

use super::listing::Undeclared;
use super::{Verifier, names};
use crate::cuda::site::{Callee, Kind, Reach, Site};
use crate::cuda::{Action, DeviceProgram, library};
use crate::lower;
use crate::outline::{Body, Decl, DeclId};
use crate::source::sym;
use crate::syntax::ast::{At, Span};

impl Verifier<'_> {
    /// A site for the dropped call, unless the program has one or knows it to be dead. Any function of its name may be meant.
    pub(super) fn unforeseen(&self, program: &DeviceProgram, call: &Undeclared) -> Option<Site> {
        let (index, name) = (self.index, names::demangled(call.name));
        let last = names::unqualified(&name);
        let tokens: Vec<At> = call.lines.iter().filter_map(|&line| self.token(line)).collect();
        let (&statement, callers) = tokens.split_first()?;
        let spelled = |at: At| index.unit.sources.names.get(index.unit.tokens[at as usize].sym);
        if !self.is_host_function(call.name, call.is_called) {
            return None;
        }
        let function = index.function_at(statement);
        let is_here =
            |at: At| index.function_at(at) == function || function.is_none() || index.function_at(at).is_none();
        let accounts_for_it = |site: &Site| match &site.kind {
            Kind::HostCall { callee, .. } | Kind::HostAddress { callee, .. } => {
                names::unqualified(&callee.name) == last && !lower::is_observable(callee, index)
            }
            Kind::HostVirtualCall(callee) => names::unqualified(&callee.name) == last,
            Kind::HostBuiltin | Kind::Supplied { .. } | Kind::NoReturn { .. } => {
                site.action(self.options) == Action::RefuseIfLive && spelled(site.at).ends_with(last.as_bytes())
            }
            _ => false,
        };
        if program.sites.iter().any(|site| {
            accounts_for_it(site) && (is_here(site.at) || site.callers.first().is_some_and(|&at| is_here(at)))
        }) || program.unfollowed.iter().any(|(at, callee)| names::unqualified(callee) == last && is_here(*at))
        {
            return None;
        }
        let mut rest = (statement..index.unit.tokens.len() as At)
            .take_while(|&at| index.unit.tokens[at as usize].sym != sym::SEMI);
        let at = rest
            .find(|&at| spelled(at).strip_prefix(b"__builtin_").unwrap_or(spelled(at)) == last.as_bytes())
            .unwrap_or(statement);
        let is_named = |&(id, decl): &(DeclId, &Decl)| {
            last != "operator" && spelled(decl.name.at) == last.as_bytes() && self.declares_for_host(id, last)
        };
        let declarations: Vec<_> = index.tree.decls.enumerate().filter(is_named).map(|(id, _)| id).collect();
        let first = declarations.first().map(|&id| &index.tree.decls[id]);
        let is_defined = declarations
            .iter()
            .filter_map(|&id| index.function(id))
            .any(|(_, function)| matches!(function.body, Body::Defined { .. }));
        let callee = Callee {
            name,
            declared_at: first.map_or(at, |decl| decl.name.at),
            declarations,
            is_defined,
            is_internal: true,
            launches: false,
            does_io: false,
        };
        let (kind, owner) = (Kind::HostCall { callee, is_written: false }, index.regions.owner(at));
        Some(Site {
            kind,
            at,
            span: Span::token(at),
            owner,
            reach: Reach::Direct,
            is_conjectural: false,
            callers: callers.to_vec(),
        })
    }

    /// Whether a symbol that the listing uses and does not declare is that of a host function.
    pub(super) fn is_host_function(&self, symbol: &str, is_called: bool) -> bool {
        if symbol.starts_with("_Z") {
            return names::is_function(symbol);
        }
        let (index, names) = (self.index, &self.index.unit.sources.names);
        // A builtin may be listed without its prefix. The functions `__c99_*` do complex arithmetic.
        let is_builtin = |name: &String| {
            library::is_builtin(name) && !library::is_native(name) && names.find(name.as_bytes()).is_some()
        };
        let is_c_function = || {
            let declared = names.find(symbol.as_bytes()).map_or(&[][..], |name| index.named(name));
            // nvcc has its own helpers for arrays, whatever `cxxabi.h` declares.
            declared.iter().any(|&id| self.declares_for_host(id, symbol))
                && !symbol.starts_with("__cxa_vec_")
                && !library::is_native(&format!("__builtin_{symbol}"))
                && !declared.iter().any(|&id| index.written_on(&index.tree.decls[id]).runs_on_device())
        };
        is_called
            && ([symbol.to_owned(), format!("__builtin_{symbol}")].iter().any(is_builtin)
                || symbol.starts_with("__c99_")
                || is_c_function())
    }

    fn declares_for_host(&self, id: DeclId, name: &str) -> bool {
        let index = self.index;
        index.function(id).is_some_and(|(decl, _)| {
            !index.written_on(decl).runs_on_device() && names::unqualified(&index.name(decl)) == name
        })
    }
}
