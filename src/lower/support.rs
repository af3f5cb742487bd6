//! The headers of `include/hdpp` that edits call, made ready to stand in front of a lowered unit.
//!
//! Text that says `::__hdpp::JOB::` needs `device_JOB.h` or `runtime_JOB.h`, and any other `::__hdpp::` name needs
//! `device.h`. That holds for the headers' own text too, so each header comes once, after those that it names. The
//! `device` ones come first in a unit, and the `runtime` ones after `cuda_runtime.h`.

use super::Edits;
use crate::pp::print::Preamble;
use crate::toolchain::embedded_header;
use crate::toolchain::gcc::Flags;

/// The text that goes before a unit with these edits. It has no macros.
pub fn support_text(edits: &Edits, flags: &Flags, cplusplus: u32) -> Preamble {
    let mut headers = Headers::default();
    for edit in edits.by_token.values() {
        headers.add_for(&edit.before);
        headers.add_for(&edit.after);
    }
    edits.needs.iter().for_each(|job| headers.add_for(&format!("::__hdpp::{job}::")));
    let has_own_stream = ["CUDA_API_PER_THREAD_DEFAULT_STREAM", "__CUDART_API_PER_THREAD_DEFAULT_STREAM"]
        .iter()
        .any(|name| flags.definition(name).is_some());
    let words = [
        ("HDPP_REJECTED_", super::REJECTED),
        ("HDPP_TRY_NEW", if edits.needs.contains("allocation") { "__builtin_malloc" } else { "operator new" }),
        ("HDPP_CONSTEXPR14", if cplusplus >= 201402 { "constexpr" } else { "inline" }),
        ("HDPP_PREPARE_EXIT", if edits.needs.contains("exit") { "exit::status() = plan.status" } else { "" }),
        ("HDPP_STREAM", if has_own_stream { "_ptsz" } else { "" }),
    ];
    let filled = |text| words.iter().fold(text, |text: String, (word, meaning)| text.replace(word, meaning));
    Preamble { first: filled(headers.text.first), after_runtime: filled(headers.text.after_runtime) }
}

#[derive(Default)]
struct Headers {
    /// The jobs of those in `text`; that of `device.h` is empty.
    jobs: Vec<String>,
    text: Preamble,
}

impl Headers {
    fn add_for(&mut self, code: &str) {
        for rest in code.split("::__hdpp::").skip(1) {
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
            let job = if rest[name.len()..].starts_with("::") { name } else { "" };
            if !self.jobs.iter().any(|known| known == job) {
                self.jobs.push(job.into());
                let first = prepared(&if job.is_empty() { "device.h".into() } else { format!("device_{job}.h") });
                let later = prepared(&format!("runtime_{job}.h"));
                [&first, &later].into_iter().for_each(|header| self.add_for(header));
                self.text.first += &first;
                self.text.after_runtime += &later;
            }
        }
    }
}

/// An embedded header without its comments, and with its targets spelled out.
pub(super) fn prepared(name: &str) -> String {
    let lines = embedded_header(name).unwrap_or_default().split_inclusive('\n');
    let code: String = lines.filter(|line| *line != "\n" && !line.trim_start().starts_with("//")).collect();
    code.replace("HDPP_HD", super::targets::HOST_DEVICE).replace("HDPP_DEVICE", super::targets::DEVICE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_headers_come_and_each_after_those_that_it_names() {
        let namespaces = |code: &str| {
            let mut edits = Edits::default();
            edits.insert_before(0, code);
            let text = support_text(&edits, &Flags::default(), 201703).first;
            text.lines().filter_map(|line| line.strip_prefix("namespace __hdpp {")).collect::<String>()
        };
        assert_eq!(namespaces("__device__"), "");
        assert_eq!(
            namespaces("::__hdpp::numbers::atoi(::__hdpp::ctype::tolower"),
            " namespace ctype { namespace numbers {"
        );
    }
}
