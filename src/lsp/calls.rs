//! Following calls: to the definition of the overload that wins, and up and down the call hierarchy.
//!
//! A call counts on each side that runs its caller, so one in a host-device function may have two callees. The hierarchy
//! joins the units of all open documents, and knows a function in each by its name and its place.

use std::collections::BTreeMap;

use lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyIncomingCallsParams, CallHierarchyItem, CallHierarchyOutgoingCall,
    CallHierarchyOutgoingCallsParams, Location, Range, SymbolKind, TextDocumentIdentifier, TextDocumentPositionParams,
};

use super::documents::Positions;
use super::workspace::Workspace;
use crate::report::atlas::{Atlas, Text};
use crate::report::point::Point;

pub fn definition(workspace: &Workspace, params: &TextDocumentPositionParams) -> Vec<Location> {
    let mut positions = workspace.positions();
    meant(workspace, params).into_iter().filter_map(|text| positions.location(&text.point)).collect()
}

pub fn prepare(workspace: &Workspace, params: &TextDocumentPositionParams) -> Vec<CallHierarchyItem> {
    let mut positions = workspace.positions();
    meant(workspace, params).into_iter().filter_map(|text| item(text, &mut positions)).collect()
}

/// The functions that the word under the cursor declares or calls, the device's first.
fn meant<'w>(workspace: &'w Workspace, params: &TextDocumentPositionParams) -> Vec<&'w Text> {
    let Some((view, point)) = workspace.view(&params.text_document.uri).zip(workspace.positions().cursor(params))
    else {
        return Vec::new();
    };
    let atlases = || view.survey.atlases.iter();
    let mut all: Vec<_> = atlases().flat_map(|atlas| atlas.declared_at(&point)).collect();
    if all.is_empty() {
        all.extend(atlases().flat_map(|atlas| atlas.calls_at(&point)));
    }
    // A temporary's destructor runs at the same token as the call that makes it.
    if all.iter().any(|text| !text.is_destructor) {
        all.retain(|text| !text.is_destructor);
    }
    let mut seen = hashbrown::HashSet::new();
    all.retain(|text| seen.insert(&text.point));
    all
}

pub fn incoming(workspace: &Workspace, params: &CallHierarchyIncomingCallsParams) -> Vec<CallHierarchyIncomingCall> {
    let calls = calls(workspace, &params.item, |caller, callee| (callee, caller));
    calls.into_iter().map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect()
}

pub fn outgoing(workspace: &Workspace, params: &CallHierarchyOutgoingCallsParams) -> Vec<CallHierarchyOutgoingCall> {
    let calls = calls(workspace, &params.item, |caller, callee| (caller, callee));
    calls.into_iter().map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect()
}

/// The functions at the other end of the calls that have `own` at one, each with its calls. `ends` puts those in that order.
fn calls(
    workspace: &Workspace,
    own: &CallHierarchyItem,
    ends: for<'t> fn(&'t Text, &'t Text) -> (&'t Text, &'t Text),
) -> Vec<(CallHierarchyItem, Vec<Range>)> {
    let mut positions = workspace.positions();
    let document = TextDocumentIdentifier::new(own.uri.clone());
    let point = positions.cursor(&TextDocumentPositionParams::new(document, own.selection_range.start));
    let mut others: BTreeMap<_, (&Text, Vec<&Point>)> = BTreeMap::new();
    for (caller, at, callee) in workspace.surveys().flat_map(|survey| &survey.atlases).flat_map(Atlas::calls) {
        let (near, far) = ends(caller, callee);
        if near.name == own.name && Some(&near.point) == point.as_ref() {
            // A range can only be in the caller's file, which that of a default argument may not be.
            let calls = &mut others.entry((&far.point, &far.name)).or_insert((far, Vec::new())).1;
            calls.extend((at.path == caller.point.path).then_some(at));
        }
    }
    let shown = |(text, mut calls): (&Text, Vec<&Point>)| {
        calls.sort();
        calls.dedup();
        Some((item(text, &mut positions)?, calls.into_iter().filter_map(|at| positions.range(at)).collect()))
    };
    others.into_values().filter_map(shown).collect()
}

fn item(text: &Text, positions: &mut Positions) -> Option<CallHierarchyItem> {
    let Location { uri, range } = positions.location(&text.point)?;
    Some(CallHierarchyItem {
        name: text.name.clone(),
        kind: SymbolKind::FUNCTION,
        detail: Some(format!("{} ({})", text.target, text.origin)),
        uri,
        range,
        selection_range: range,
        tags: None,
        data: None,
    })
}
