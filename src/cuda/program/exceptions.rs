//! The standard exception classes, whose members are compiled into libstdc++. Their constructors and destructors call
//! one another, so all get their bodies as soon as the device needs one.

use super::Builder;
use crate::cuda::library::{self, Provided};
use crate::cuda::site::{Gain, Kind, Reach};
use crate::outline::{Body, NameKind};
use crate::source::{Owner, sym};

impl Builder<'_, '_> {
    pub(super) fn add_exception_classes(&mut self) {
        let (analysis, index) = (self.analysis, self.index);
        let (sema, tokens) = (analysis.sema, &analysis.unit.tokens);
        let is_needed = |node: usize| {
            let function = self.function_of(node).filter(|_| self.reach_of(node) > Reach::None);
            function.is_some_and(|function| {
                matches!(analysis.rules.provided(sema, function), Some(Provided::OfException(_)))
            })
        };
        if !(0..self.graph.nodes.len()).any(is_needed) {
            return;
        }
        for (id, _) in index.tree.decls.enumerate() {
            let Some((decl, function)) = index.function(id) else { continue };
            let class = sema.text(index.tree.scopes[decl.scope].name);
            let Some(Provided::OfException(body)) =
                library::provided(class, decl.name.kind, sema.spelling(decl.name.at))
            else {
                continue;
            };
            if analysis.rules.owner(decl.name.at) != Owner::Implementation || function.body == Body::Defaulted {
                continue;
            }
            let find = |from: u32, wanted| (from..decl.tokens.end).find(|&at| tokens[at as usize].sym == wanted);
            let Some(close) = find(decl.name.at, sym::R_PAREN) else { continue };
            let (last, takes_one) = (close - 1, body.contains("$0"));
            if decl.name.kind == NameKind::Constructor && !takes_one && tokens[last as usize].sym != sym::L_PAREN {
                continue;
            }
            self.lower(id, Gain::Inferred);
            if function.body == Body::None {
                let is_named = tokens[last as usize].kind == crate::lex::Kind::Identifier;
                let name = if is_named { analysis.unit.spell(last..close) } else { "__hdpp_from".into() };
                if takes_one && !is_named {
                    self.add_at(Kind::Provided(format!(" {name})")), close);
                }
                let end = decl.tokens.end - 1;
                self.add_at(Kind::Provided(body.replace("$0", &name)), end);
            }
        }
    }
}
