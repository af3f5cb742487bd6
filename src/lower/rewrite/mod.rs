//! Lowering as source text: the user's own file with the edits written into it.
//!
//! The edits of both passes become patches (`tokens`), and the files that have any are written out as one (`files`).
//! Line directives keep nvcc's messages on the user's files and lines.

mod files;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::Edits;
use super::targets::{DEVICE, HOST, HOST_DEVICE};
use crate::cuda::Side;
use crate::diag::Diagnostic;
use crate::lex;
use crate::pp::{Span, Unit};
use crate::source::{InclusionId, Pos, Sources};

/// Text that takes the place of a stretch of a file.
struct Patch {
    span: Span,
    /// Of two insertions at one place, what follows a token comes before what precedes the next.
    precedes: bool,
    text: Vec<u8>,
}

struct Rewriter<'a> {
    unit: &'a Unit,
    /// By side.
    edits: [&'a Edits; 2],
    /// The real path of the output's folder.
    folder: Option<PathBuf>,
    calls: HashMap<Pos, Pos>,
    /// The outermost macro call of each use of `__COUNTER__`, ascending.
    counters: Vec<Pos>,
    patches: BTreeMap<InclusionId, Vec<Patch>>,
}

/// The text of the main file, lowered, for a file in `folder`.
pub fn rewrite(
    unit: &Unit,
    edits: &Edits,
    host_edits: &Edits,
    [host_support, support]: [&str; 2],
    folder: &Path,
) -> Result<Vec<u8>, Diagnostic> {
    let calls = unit.macro_calls.iter().map(|call| (call.start, call.end)).collect();
    let counter = unit.sources.names.find(b"__COUNTER__");
    let counters = unit.sources.expansions.iter().filter(|expansion| Some(expansion.name) == counter);
    let mut counters: Vec<Pos> = counters.map(|expansion| expansion.site).collect();
    counters.sort();
    let mut rewriter = Rewriter {
        counters,
        unit,
        edits: [host_edits, edits],
        folder: folder.canonicalize().ok(),
        calls,
        patches: BTreeMap::new(),
    };
    let expanded = rewriter.expand_macro_calls();
    [Side::Host, Side::Device].into_iter().for_each(|side| rewriter.patch_tokens(side, &expanded));
    let inlined = rewriter.inlined_headers()?;
    let mut out = Vec::new();
    if !edits.is_empty() || !host_edits.is_empty() {
        let sides = |device, host| format!("#define HDPP_DEVICE(...){device}\n#define HDPP_HOST(...){host}\n");
        let (device, host) = (sides(" __VA_ARGS__", ""), sides("", " __VA_ARGS__"));
        let (support, host_support) = (readable(support), readable(host_support));
        out.extend(b"// Lowered by hdpp. Compile with `nvcc --expt-relaxed-constexpr`.\n");
        out.extend(format!("#ifdef __CUDA_ARCH__\n{device}{support}#else\n{host}{host_support}#endif\n").bytes());
    }
    rewriter.write_file(Sources::MAIN_INCLUSION, &inlined, &mut out);
    Ok(out)
}

fn readable(text: &str) -> String {
    text.replace(HOST_DEVICE, "__host__ __device__").replace(DEVICE, "__device__").replace(HOST, "__host__")
}

impl Rewriter<'_> {
    fn patch(&mut self, Span { start, end }: Span, precedes: bool, text: impl Into<Vec<u8>>) {
        self.patches.entry(self.unit.sources.inclusion_id(start)).or_default().push(Patch {
            span: Span { start, end },
            precedes,
            text: text.into(),
        });
    }

    fn source(&self, span: Span) -> &[u8] {
        let inclusion = self.unit.sources.inclusion(span.start);
        let text = self.unit.sources.text(inclusion);
        let [start, end] = [span.start, span.end].map(|pos| text.to_physical(inclusion.offset(pos)));
        &text.physical()[start..end]
    }

    /// A directive that numbers the next line as the one that `pos` is on.
    fn line_directive(&self, pos: Pos, changes_owner: bool) -> Vec<u8> {
        let place = self.unit.sources.presumed(pos);
        let name = lex::quote(self.unit.sources.names.get(place.name));
        let flag = if place.owner.is_system() && changes_owner { " 3" } else { "" };
        [
            format!("#{} {} ", if changes_owner { "" } else { "line" }, place.line).as_bytes(),
            &name,
            flag.as_bytes(),
            b"\n",
        ]
        .concat()
    }
}
