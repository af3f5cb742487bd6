//! A report as a SARIF 2.1.0 log with one run.
//!
//! Invariant: a property with no value is left out, since the schema allows no nulls.

use serde_json::{Value, json};

use super::Report;
use super::message::{Message, Remark, Site};
use crate::cuda::check::{RULES, Rule};
use crate::diag::Severity;

impl Report {
    pub fn sarif(&self) -> Value {
        let rules: Vec<_> = RULES.iter().copied().map(descriptor).collect();
        // What has no place is about the run, and no result.
        let (placed, others): (Vec<_>, Vec<_>) = self.messages().partition(|message| message.remark.site.is_some());
        let notification =
            |message: &&Message| json!({ "level": message.severity.label(), "message": text(&message.remark.message) });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "hdpp", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
                "invocations": [{
                    "executionSuccessful": others.iter().all(|message| message.severity != Severity::Error),
                    "toolExecutionNotifications": others.iter().map(notification).collect::<Vec<_>>(),
                }],
                "columnKind": "unicodeCodePoints",
                "results": placed.into_iter().map(result).collect::<Vec<_>>(),
                "properties": self.summary,
            }],
        })
    }
}

/// A single brace would open a placeholder.
fn text(message: &str) -> Value {
    json!({ "text": message.replace('{', "{{").replace('}', "}}") })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": text(rule.summary),
        "help": text(rule.help),
        "defaultConfiguration": { "level": rule.severity.label() },
    })
}

fn result(message: &Message) -> Value {
    // Related locations must differ, and an id sees to that.
    let related = |(id, note): (usize, &Remark)| {
        let mut related = location(note).unwrap_or_else(|| json!({}));
        related["id"] = json!(id);
        related["message"] = text(&note.message);
        related
    };
    let mut result = json!({
        "level": message.severity.label(),
        "message": text(&message.remark.message),
        "locations": Vec::from_iter(location(&message.remark)),
        "relatedLocations": message.notes.iter().enumerate().map(related).collect::<Vec<_>>(),
        "properties": { "sides": message.sides },
    });
    if let Some(rule) = message.rule {
        result["ruleId"] = json!(rule);
    }
    result
}

fn location(remark: &Remark) -> Option<Value> {
    let Site { place, character, .. } = remark.site.as_ref()?;
    Some(json!({
        "physicalLocation": {
            "artifactLocation": { "uri": crate::files::uri(place.file.as_ref()) },
            "region": { "startLine": place.line.max(1), "startColumn": character },
        },
    }))
}
