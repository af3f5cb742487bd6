//! What an editor shows in place: hovers, and the hints of targets that are not written.

use std::collections::BTreeMap;

use lsp_types::{
    Hover, HoverContents, InlayHint, InlayHintLabel, InlayHintParams, InlayHintTooltip, MarkupContent, MarkupKind,
    TextDocumentPositionParams,
};

use super::workspace::{View, Workspace};
use crate::cuda::{FunctionTarget, Target};
use crate::pp::drafts::Revision;
use crate::report::Origin;
use crate::report::atlas::{Atlas, Text};
use crate::report::explain::{Explanation, Spot};
use crate::report::point::Point;
use crate::report::slot::spelling;

pub fn hover(workspace: &Workspace, params: &TextDocumentPositionParams, revision: &Revision) -> Option<Hover> {
    let (view, mut positions) = (workspace.view(&params.text_document.uri)?, workspace.positions());
    let point = positions.cursor(params)?;
    let atlases = || view.survey.atlases.iter();
    let declared = atlases().find_map(|atlas| Some((atlas, atlas.declared_at(&point).next()?)));
    let is_call = atlases().any(|atlas| atlas.calls_at(&point).next().is_some());
    let value = match declared {
        Some((atlas, text)) => describe(atlas, text),
        // An ill-formed call is in no atlas.
        None if is_call || positions.looks_called(&point) => explain(&view, &point, revision)?,
        None => return None,
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
        range: positions.range(&point),
    })
}

fn describe(atlas: &Atlas, text: &Text) -> String {
    let way = atlas.way_to(text);
    let reach = match way.first() {
        Some(kernel) => {
            let names: Vec<_> = way.iter().chain([&text]).map(|text| format!("`{}`", text.name)).collect();
            format!("\n\nThe kernel `{}` reaches it: {}", kernel.name, names.join(" → "))
        }
        None if text.target == FunctionTarget::Kernel => String::new(),
        None => "\n\nNo kernel of this unit reaches it.".into(),
    };
    format!("`{}`: **{}** ({}){reach}", text.name, text.target, text.origin)
}

/// The table needs the resolver's journal, so the unit is read once more, as far as the line needs.
fn explain(view: &View, point: &Point, revision: &Revision) -> Option<String> {
    let spot = Spot {
        file: point.path.to_path_buf(),
        line: point.line + 1,
        column: Some(point.column + 1),
        is_physical: true,
    };
    // What keeps the unit from being read is among its diagnostics.
    let explanation = view.unit.passes(revision).and_then(|passes| Explanation::of(&passes, &spot)).ok()?.found?;
    let has_answer = explanation.sides.iter().any(|side| side.note.is_none());
    has_answer.then(|| format!("```text\n{explanation}```"))
}

pub fn hints(workspace: &Workspace, params: &InlayHintParams) -> Vec<InlayHint> {
    let Some(view) = workspace.view(&params.text_document.uri) else { return Vec::new() };
    let lines = params.range.start.line..=params.range.end.line;
    let mut hints = BTreeMap::new();
    for text in view.survey.atlases.iter().flat_map(|atlas| &atlas.texts) {
        let Some(target) = hinted(text) else { continue };
        for (name, slot) in &text.declarations {
            // A macro's definition serves other functions too.
            let slot = slot.as_ref().filter(|slot| !slot.is_in_macro);
            let (point, follows) = slot.map_or((name, false), |slot| (&slot.point, slot.follows));
            if point.path == *view.path && lines.contains(&point.line) {
                hints.entry(point).or_insert((target, follows, &text.origin));
            }
        }
    }
    let mut positions = workspace.positions();
    let hint = |(point, (target, follows, origin)): (&Point, (Target, bool, &Origin))| {
        Some(InlayHint {
            position: positions.range(point)?.start,
            label: InlayHintLabel::String(spelling(target).into()),
            tooltip: Some(InlayHintTooltip::String(origin.to_string())),
            padding_left: Some(follows),
            padding_right: Some(!follows),
            kind: None,
            text_edits: None,
            data: None,
        })
    };
    hints.into_iter().filter_map(hint).collect()
}

/// A target that a pragma or an option gives, or one that the language implies and a kernel makes use of.
fn hinted(text: &Text) -> Option<Target> {
    let is_shown = match text.origin {
        Origin::Pragma(_) | Origin::Force | Origin::Pushed | Origin::Visible { call: Some(_) } => true,
        Origin::Constexpr | Origin::Lambda | Origin::Inferred { .. } => text.is_reached(),
        _ => false,
    };
    match text.target {
        FunctionTarget::HostDevice if is_shown => Some(Target::HOST | Target::DEVICE),
        FunctionTarget::Device if is_shown => Some(Target::DEVICE),
        FunctionTarget::Host if is_shown => Some(Target::HOST),
        _ => None,
    }
}
