//! `--prune` for one pass. nvcc adds code of the toolkit after preprocessing, so what that code names must stay too.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::cache::{Cache, Key};
use crate::cuda::Index;
use crate::files::Stamp;
use crate::job::Job;
use crate::lower::{self, Edits};
use crate::pp::Unit;

/// Leaves the pass whole if the toolkit's code cannot be read.
pub fn prune(job: &Job, index: &Index, edits: &mut Edits, support: &str) {
    if let Some(runtime) = runtime_text(job, index.unit) {
        lower::prune(index, edits, &[support, &runtime]);
    }
}

/// The header that each generated stub includes: as written, for its macros, and as the host compiler reads it.
fn runtime_text(job: &Job, unit: &Unit) -> Option<String> {
    let names = &unit.sources.names;
    let prelude =
        unit.sources.files.iter().map(|file| names.path(file.path)).find(|path| path.ends_with("cuda_runtime.h"))?;
    let header = prelude.with_file_name("crt/host_runtime.h");
    let (cache, key) = (Cache::from_environment(), Key::of("stub", (&header, Stamp::of_path(&header), &job.compiler)));
    let bytes = cache.as_ref().and_then(|cache| cache.read(&key)).or_else(|| {
        let bytes = [fs::read(&header).ok()?, preprocessed(&job.compiler, &header, prelude.parent()?)?].concat();
        cache.inspect(|cache| cache.write(&key, &bytes));
        Some(bytes)
    })?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn preprocessed(compiler: &Path, header: &Path, folder: &Path) -> Option<Vec<u8>> {
    let mut command = Command::new(compiler);
    command.args(["-E", "-P", "-x", "c++", "-D__CUDA_ARCH__=900", "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__"]);
    // nvcc's output includes it twice, and only the second time brings the mathematical functions.
    command.arg("-D__CUDA_INTERNAL_COMPILATION__").arg("-I").arg(folder).arg(header);
    let output = command.stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}
