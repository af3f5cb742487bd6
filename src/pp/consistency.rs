//! Whether an image's indices and positions all lead somewhere. A checksum shows only that a file is as it was
//! written, and a named snapshot may have been written by anything.

use super::image::Image;
use super::macros::{Macro, Traits};
use crate::diag::Diagnostic;
use crate::lex::{Flags, Kind, Token};
use crate::source::{Id, Loc, Pos, Sources, Symbol};

impl Image<'_> {
    /// For an image that was taken before the main file.
    pub fn is_consistent(&self) -> bool {
        let bounds = self.spelling_bounds;
        bounds.is_sorted()
            && bounds.last().is_some_and(|&end| end as usize <= self.spellings.len())
            && self.has_sound_files()
            && self.has_sound_expansions()
            && self.has_sound_macros()
            && self.has_sound_output()
    }

    fn has_symbol(&self, symbol: Symbol) -> bool {
        symbol.index() + 1 < self.spelling_bounds.len()
    }

    fn has_pos(&self, pos: Pos) -> bool {
        pos < self.summary.end
    }

    fn has_loc(&self, loc: Loc) -> bool {
        self.has_pos(loc.pos) && loc.expansion.index() < self.expansions.len()
    }

    fn is_token(&self, token: &Token) -> bool {
        let quotes = |quote| self.spelling(token.sym).iter().filter(|&&byte| byte == quote).count();
        self.has_loc(token.loc)
            && self.has_symbol(token.sym)
            && match token.kind {
                Kind::String => quotes(b'"') >= 2,
                Kind::Character => quotes(b'\'') >= 2,
                Kind::Identifier | Kind::Number | Kind::Punctuator | Kind::Other => {
                    !self.spelling(token.sym).is_empty()
                }
                Kind::End | Kind::Parameter | Kind::VaOpt | Kind::Placemarker => false,
            }
    }

    fn has_sound_files(&self) -> bool {
        let (summary, mut rest) = (&self.summary, &self.line_starts[..]);
        let files = &summary.headers.files;
        let sizes: Vec<usize> =
            files.iter().map(|file| file.text.as_ref().map_or(file.size as usize, Vec::len)).collect();
        let has_lines = files.iter().zip(&sizes).all(|(file, &size)| {
            let starts = rest.split_off(..file.lines as usize).unwrap_or_default();
            let is_named = [file.name].into_iter().chain(file.guard).all(|name| self.has_symbol(name));
            is_named
                && starts.first() == Some(&0)
                && starts.is_sorted()
                && starts.iter().all(|&start| start as usize <= size)
        });
        let [main, others @ ..] = &summary.inclusions[..] else { return false };
        let ends = others.iter().skip(1).map(|next| next.start).chain([summary.end]);
        let fit = others.iter().zip(ends).all(|(inclusion, end)| {
            let size = inclusion.file.index().checked_sub(1).and_then(|index| sizes.get(index));
            size.is_some_and(|size| (1..=size + 1).contains(&end.index().wrapping_sub(inclusion.start.index())))
                && inclusion.included_at.is_none_or(|at| at < inclusion.start)
        });
        let are_noted = summary.inclusions.iter().all(|inclusion| {
            let notes = &inclusion.notes;
            notes.first().is_some_and(|note| note.offset == 0)
                && notes.is_sorted_by_key(|note| note.offset)
                && notes.iter().all(|note| self.has_symbol(note.name))
        });
        let cut = summary.cut.inclusion.index().checked_sub(1).and_then(|index| others.get(index));
        has_lines
            && fit
            && are_noted
            && (main.file, main.start, main.included_at) == (Sources::MAIN_FILE, Sources::MAIN, None)
            && others.first().is_some_and(|first| first.start.index() == 0)
            && summary.end <= Sources::MAIN
            && cut.is_some_and(|inclusion| summary.cut.offset as usize <= sizes[inclusion.file.index() - 1])
            && summary.cut.conditionals.is_empty()
    }

    fn has_sound_expansions(&self) -> bool {
        !self.expansions.is_empty()
            && self.expansions.iter().enumerate().all(|(index, expansion)| {
                self.has_symbol(expansion.name)
                    && self.has_pos(expansion.site)
                    && self.has_pos(expansion.call.pos)
                    && expansion.call.expansion.index() < index.max(1)
            })
    }

    fn has_sound_macros(&self) -> bool {
        let pushed = self.summary.pushed_macros.iter().flat_map(|(name, stack)| stack.iter().map(|&id| (*name, id)));
        let mut bound = self.bindings.iter().map(|bound| (bound.name, bound.definition)).chain(pushed);
        let mut names = self.summary.pushed_macros.iter().map(|pushed| &pushed.0).chain(&self.summary.poisoned);
        !self.macros.is_empty()
            && bound.all(|(name, id)| self.has_symbol(name) && id.index() < self.macros.len())
            && names.all(|&name| self.has_symbol(name))
            && self.macro_tokens.iter().all(|token| {
                matches!(token.kind, Kind::Parameter | Kind::VaOpt) && self.has_loc(token.loc) || self.is_token(token)
            })
            && self.macros.iter().all(|definition| self.is_macro(definition))
    }

    fn is_macro(&self, definition: &Macro) -> bool {
        let (Some(parameters), Some(body)) =
            (self.macro_tokens.get(definition.parameters()), self.macro_tokens.get(definition.body()))
        else {
            return false;
        };
        let has = |traits| definition.traits.contains(traits);
        let substitutes = has(Traits::FUNCTION_LIKE | Traits::SUBSTITUTES);
        let is_sound = |(index, token): (usize, &Token)| match token.kind {
            Kind::Parameter => substitutes && token.sym.index() < parameters.len(),
            Kind::VaOpt => substitutes && has(Traits::VARIADIC) && index + token.sym.index() < body.len(),
            _ => true,
        };
        self.has_loc(definition.loc)
            && parameters.iter().all(|token| self.is_token(token))
            && !(has(Traits::VARIADIC) && parameters.is_empty())
            && body.last().is_none_or(|token| !token.has(Flags::PASTE))
            && body.iter().enumerate().all(is_sound)
    }

    fn has_sound_output(&self) -> bool {
        let summary = &self.summary;
        let spans = self.macro_calls.iter().chain(self.includes.iter().map(|include| &include.span));
        let mut places = summary.pragmas.force.open.iter().chain(&summary.plugin_edit);
        let is_placed = |diagnostic: &Diagnostic| diagnostic.loc.is_none_or(|loc| self.has_loc(loc));
        self.tokens.iter().all(|token| self.is_token(token))
            && self.marks.is_sorted_by_key(|mark| mark.at)
            && self.marks.iter().all(|mark| {
                mark.at as usize <= self.tokens.len() && self.has_loc(mark.loc) && self.has_symbol(mark.text)
            })
            && self.force_changes.is_sorted_by_key(|change| change.at)
            && spans.into_iter().all(|span| span.start <= span.end && self.has_pos(span.end))
            && self.includes.iter().all(|include| include.file.index() <= summary.headers.files.len())
            && places.all(|&loc| self.has_loc(loc))
            && summary
                .diagnostics
                .iter()
                .all(|diagnostic| is_placed(diagnostic) && diagnostic.notes.iter().all(is_placed))
    }
}
