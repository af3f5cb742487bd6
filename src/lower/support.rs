//! The headers of `include/hdpp` that edits call, made ready to stand in front of a lowered unit.
//!
//! Text that says `::__hdpp::JOB::` needs `device_JOB.h` or `runtime_JOB.h`, and any other `::__hdpp::` name needs
//! `device.h`. That holds for the headers' own text too, so each header comes once, after those that it names. The
//! `device` ones come first in a unit, and the `runtime` ones after `cuda_runtime.h`. Under `--managed`, a
//! `managed_JOB.h` has the place of the `device` one.

use super::Edits;
use crate::cuda::library;
use crate::cuda::runtime::Runtime;
use crate::pp::print::Preamble;
use crate::toolchain::embedded_header;
use crate::toolchain::gcc::Flags;

/// The text that goes before a unit with these edits. It has no macros.
pub fn support_text(edits: &Edits, runtime: &Runtime, flags: &Flags, cplusplus: u32) -> Preamble {
    let has_own_stream = flags.definition("CUDA_API_PER_THREAD_DEFAULT_STREAM").is_some();
    let can_sleep =
        flags.definition("__CUDA_ARCH__").and_then(|own| own.parse().ok()).is_some_and(|own: u32| own >= 700);
    let when = |holds, text, otherwise| if holds { text } else { otherwise };
    // The linker of `-rdc` takes one of the inline functions of a name, so those that differ between units get a namespace.
    let variant = format!("errno{}_blocks{}", u8::from(runtime.has_errno), u8::from(runtime.tracks_blocks));
    let words = [
        ("HDPP_REJECTED_", super::REJECTED),
        ("HDPP_TRY_NEW", when(edits.needs.contains("allocation"), "__builtin_malloc", "operator new")),
        ("HDPP_CONSTEXPR14", when(cplusplus >= 201402, "constexpr", "inline")),
        ("HDPP_PREPARE_EXIT", when(edits.needs.contains("exit"), "::__hdpp::exit::status() = plan.status", "")),
        ("HDPP_FRAME", when(runtime.loops_have_frames, "::__hdpp::threads::Frame frame", "")),
        ("HDPP_MAY_EXIT", when(edits.needs.contains("exit"), "true", "false")),
        ("HDPP_ATOMIC_SCOPE", when(runtime.is_managed, ".sys", "")),
        ("HDPP_FENCE_SCOPE", when(runtime.is_managed, "sys", "gl")),
        ("HDPP_STREAM", when(has_own_stream, "_ptsz", "")),
        ("HDPP_SLEEP", when(can_sleep, "\"nanosleep.u32 64;\"", "\"\"")),
        ("HDPP_STOP", "::__hdpp::failure::stop"),
        ("HDPP_SET_ERRNO", when(runtime.has_errno, "::__hdpp::threads::set_errno", "void")),
        ("HDPP_MALLOC", when(runtime.tracks_blocks, "::__hdpp::reallocation::malloc", "__builtin_malloc")),
        ("HDPP_DESTROYS_THREAD_LOCALS", when(runtime.destroys_thread_locals || runtime.imports, "true", "false")),
        ("HDPP_VARIANT", &variant),
    ];
    let mut headers =
        Headers { words: &words, is_managed: runtime.is_managed, jobs: Vec::new(), text: Preamble::default() };
    for edit in edits.by_token.values() {
        headers.add_for(&edit.before);
        headers.add_for(&edit.after);
    }
    edits.needs.iter().for_each(|job| headers.add_for(&format!("::__hdpp::{job}::")));
    headers.text
}

struct Headers<'w> {
    /// What each name in capitals stands for.
    words: &'w [(&'w str, &'w str)],
    is_managed: bool,
    /// The jobs of those in `text`; that of `device.h` is empty.
    jobs: Vec<String>,
    text: Preamble,
}

impl Headers<'_> {
    fn add_for(&mut self, code: &str) {
        for job in code.match_indices("::__hdpp::").map(|(at, _)| library::job(&code[at..]).unwrap_or_default()) {
            if !self.jobs.iter().any(|known| known == job) {
                self.jobs.push(job.into());
                let managed =
                    Some(format!("managed_{job}.h")).filter(|own| self.is_managed && embedded_header(own).is_some());
                let names = [
                    managed.unwrap_or(if job.is_empty() { "device.h".into() } else { format!("device_{job}.h") }),
                    format!("runtime_{job}.h"),
                ];
                let [first, later] = names.map(|name| {
                    self.words.iter().fold(prepared_header(&name), |text, (word, meaning)| text.replace(word, meaning))
                });
                [&first, &later].into_iter().for_each(|header| self.add_for(header));
                self.text.first += &first;
                self.text.after_runtime += &later;
            }
        }
    }
}

/// An embedded header without its comments, and with its targets spelled out.
pub fn prepared_header(name: &str) -> String {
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
            let text = support_text(&edits, &Runtime::default(), &Flags::default(), 201703).first;
            text.lines().filter_map(|line| line.strip_prefix("namespace __hdpp {")).collect::<String>()
        };
        assert_eq!(namespaces("__device__"), "");
        assert_eq!(
            namespaces("::__hdpp::numbers::atoi(::__hdpp::ctype::tolower"),
            " namespace ctype { namespace numbers { inline namespace errno0_blocks0 {"
        );
    }
}
