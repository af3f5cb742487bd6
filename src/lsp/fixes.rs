//! Quick fixes for a call of the other side's function: give it the missing target, or put its header in a region.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Range, TextEdit, WorkspaceEdit};

use super::diagnostics;
use super::documents::Positions;
use super::workspace::{View, Workspace};
use crate::cuda::check::{NO_VIABLE_TARGET, WRONG_SIDE_CALL};
use crate::cuda::{FunctionTarget, Target};
use crate::report::Origin;
use crate::report::atlas::{Atlas, Text};
use crate::report::check::{Message, Remark};
use crate::report::point::Point;
use crate::report::slot::{Slot, spelling};
use crate::source::Owner;

/// Its title, and each insertion with its file.
type Fix = (String, Vec<(Point, TextEdit)>);

pub fn actions(workspace: &Workspace, params: &CodeActionParams) -> Vec<CodeAction> {
    let Some(view) = workspace.view(&params.text_document.uri) else { return Vec::new() };
    let (mut positions, mut actions) = (workspace.positions(), Vec::new());
    let is_near = |range: Range| range.start.line <= params.range.end.line && params.range.start.line <= range.end.line;
    for (diagnostic, message) in diagnostics::of(workspace, &view).into_iter().filter(|own| is_near(own.0.range)) {
        let Some((atlas, callee)) = message.and_then(|message| callee(message, &view)) else { continue };
        let all = with_host_callees(atlas, callee);
        let whole = (all.len() > 1).then(|| mark(&all, &mut positions)).flatten();
        let fixes =
            whole.into_iter().chain(mark(&[callee], &mut positions)).chain(force(atlas, callee, &mut positions));
        for (number, (title, edits)) in fixes.collect::<Vec<_>>().into_iter().enumerate() {
            let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
            edits.into_iter().for_each(|(point, edit)| changes.entry(point.path).or_default().push(edit));
            let changes = changes.into_iter().filter_map(|(path, edits)| Some((positions.uri(&path)?, edits)));
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(WorkspaceEdit::new(changes.collect())),
                is_preferred: Some(number == 0),
                ..CodeAction::default()
            });
        }
    }
    actions
}

/// The function that a note of the message shows the declaration of.
fn callee<'s>(message: &Message, view: &View<'s>) -> Option<(&'s Atlas, &'s Text)> {
    let is_of_call = [WRONG_SIDE_CALL.name, NO_VIABLE_TARGET.name].map(Some).contains(&message.rule);
    let declared = message.notes.iter().filter_map(Remark::point).next().filter(|_| is_of_call)?;
    let mut atlases = view.survey.atlases.iter().filter(|atlas| message.sides.contains(&atlas.side));
    atlases.find_map(|atlas| Some((atlas, atlas.declared_at(declared).next()?)))
}

fn is_unmarked(text: &Text) -> bool {
    text.target == FunctionTarget::Host && text.origin == Origin::Default
}

/// The function, and the user's host functions that it leads to.
fn with_host_callees<'s>(atlas: &'s Atlas, first: &'s Text) -> Vec<&'s Text> {
    let (mut all, mut open, mut seen) = (vec![first], vec![first], BTreeSet::new());
    while let Some(caller) = open.pop().filter(|_| is_unmarked(first)) {
        for callee in caller.calls.iter().filter(|call| seen.insert(call.1)).map(|call| &atlas.texts[call.1]) {
            let is_marked = is_unmarked(callee) && slots(callee).is_some() && !std::ptr::eq(callee, first);
            all.extend(is_marked.then_some(callee));
            // An implicit member or a lambda follows the targets around it, and needs its callees to have them.
            open.extend((is_marked || callee.is_implicit || callee.origin == Origin::Lambda).then_some(callee));
        }
    }
    all
}

/// None unless all its declarations, and those of its override family, are the user's to change.
fn slots(text: &Text) -> Option<Vec<&Slot>> {
    let all = text.declarations.iter().map(|own| &own.1).chain(&text.family);
    let slots: Vec<_> =
        all.map(|slot| slot.as_ref().filter(|slot| slot.owner == Owner::User)).collect::<Option<_>>()?;
    (!slots.is_empty()).then_some(slots)
}

fn mark(texts: &[&Text], positions: &mut Positions) -> Option<Fix> {
    let (first, both) = (texts[0], Target::HOST | Target::DEVICE);
    let lacking = match (first.target, &first.origin) {
        (FunctionTarget::Host, Origin::Default) => both,
        (FunctionTarget::Host, Origin::Written) => Target::DEVICE,
        (FunctionTarget::Device, Origin::Written) => Target::HOST,
        _ => return None,
    };
    let slots: BTreeSet<_> =
        texts.iter().map(|text| slots(text)).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    let edit = |slot: &Slot| {
        let start = positions.range(&slot.point)?.start;
        Some((slot.point.clone(), TextEdit::new(Range::new(start, start), slot.text(spelling(lacking)))))
    };
    let others = if texts.len() > 1 { " and the functions that it calls" } else { "" };
    Some((
        format!("Mark `{}`{others} `{}`", first.name, spelling(both)),
        slots.into_iter().map(edit).collect::<Option<_>>()?,
    ))
}

fn force(atlas: &Atlas, callee: &Text, positions: &mut Positions) -> Option<Fix> {
    let file = atlas
        .files
        .get(&callee.point.path)
        .filter(|file| file.owner != Owner::Implementation && is_unmarked(callee))?;
    let directive = file.included_at.as_ref()?;
    let (start, end, ending) = positions.around_line(directive)?;
    let pragma = "#pragma clang force_cuda_host_device";
    let edits = [(start, format!("{pragma} begin{ending}")), (end, format!("{ending}{pragma} end"))];
    let edits = edits.map(|(at, text)| (directive.clone(), TextEdit::new(Range::new(at, at), text)));
    Some((
        format!("Put the `#include` that declares `{}` in a `force_cuda_host_device` region", callee.name),
        edits.into(),
    ))
}
