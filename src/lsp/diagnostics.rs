//! A unit's messages, as one of its documents shows them.
//!
//! A message stands at its own place. If no open document shows that place, it stands where this document leads there: at a
//! call on the way from the kernel, or at the `#include`.

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range};

use super::documents::Positions;
use super::survey::is_preprocessors_error;
use super::workspace::{View, Workspace};
use crate::cuda::check::SYNTAX;
use crate::diag::Severity;
use crate::report::check::{Message, Remark};
use crate::report::point::Point;

/// Each with the message that it shows, if it is one of the unit's.
pub fn of<'w>(workspace: &Workspace, view: &View<'w>) -> Vec<(Diagnostic, Option<&'w Message>)> {
    let mut positions = workspace.positions();
    let mut all = Vec::new();
    for why in view.unit.fault.iter().chain(&view.survey.failure) {
        all.push((plain(Range::default(), DiagnosticSeverity::WARNING, None, why.clone()), None));
    }
    for (point, why) in view.survey.strays.iter().filter(|stray| stray.0.path == *view.path) {
        let error = |range| (plain(range, DiagnosticSeverity::ERROR, Some(SYNTAX.name), (*why).into()), None);
        all.extend(positions.range(point).map(error));
    }
    let shown = |message| Some((diagnostic(message, workspace, view, &mut positions)?, Some(message)));
    all.extend(view.survey.messages.iter().filter_map(shown));
    all
}

fn plain(range: Range, severity: DiagnosticSeverity, rule: Option<&str>, message: String) -> Diagnostic {
    let code = rule.map(|rule| NumberOrString::String(rule.into()));
    Diagnostic::new(range, Some(severity), code, Some("hdpp".into()), message, None, None)
}

fn diagnostic(message: &Message, workspace: &Workspace, view: &View, positions: &mut Positions) -> Option<Diagnostic> {
    let (is_here, is_main) = (|point: &&Point| point.path == *view.path, view.unit.main == *view.path);
    let (mut text, mut remarks) = (message.remark.message.clone(), Vec::from_iter(&message.notes));
    let range = match message.remark.point() {
        Some(own) if is_here(&own) => positions.range(own)?,
        Some(own) if workspace.is_shown_in(&own.path, view.unit) => return None,
        Some(own) => {
            let included_at =
                || view.survey.atlases.iter().find_map(|atlas| atlas.files.get(&own.path)?.included_at.as_ref());
            let near =
                message.notes.iter().filter_map(Remark::point).find(is_here).or_else(|| included_at().filter(is_here));
            text = format!("in {}:{}: {text}", own.path.file_name().unwrap_or_default().display(), own.line + 1);
            remarks.insert(0, &message.remark);
            near.and_then(|near| positions.range(near)).or(is_main.then(Range::default))?
        }
        None => is_main.then(Range::default)?,
    };
    let mut related = Vec::new();
    for remark in remarks {
        match remark.point().and_then(|point| positions.location(point)) {
            Some(location) => related.push(DiagnosticRelatedInformation { location, message: remark.message.clone() }),
            None if remark.site.is_none() => text += &format!("\nnote: {}", remark.message),
            None => {}
        }
    }
    text.extend(message.help.map(|help| format!("\nhelp: {help}")));
    let severity = match message.severity {
        Severity::Error if view.unit.is_guess && is_preprocessors_error(message) => {
            text += "\nnote: hdpp lacks this file's compile command or a CUDA toolkit, so the build may not have this error";
            DiagnosticSeverity::WARNING
        }
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    let related_information = (!related.is_empty()).then_some(related);
    Some(Diagnostic { related_information, ..plain(range, severity, message.rule, text) })
}
