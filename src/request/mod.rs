//! From a command's or a caller's arguments to jobs, and the library's way to ask the resolver about a file.

pub mod options;
pub mod round_trip;
pub mod setup;
pub mod task;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use crate::cuda::{CallGraph, Language, Side};
use crate::diag::Failure;
use crate::report::calls::Call;
use crate::report::explain::{Explanation, Spot};
use crate::report::pass::{Analyzed, Pass};
use crate::toolchain::nvcc::Mixed;
use setup::Prelude;

/// A CUDA file and its flags. Each question reads the file afresh.
///
/// The host compiler is asked for its macros and search path, but nvcc is never started. The file gets hdpp's own
/// small prelude, or the toolkit's if a flag such as `-I/usr/local/cuda/include` makes `cuda_runtime.h` visible.
///
/// ```
/// use hdpp::{Request, Side};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("main.cu");
/// # let source = "
/// # __host__ int f(int);
/// # __device__ int f(long);
/// # __global__ void kernel() { f(1); }";
/// # std::fs::write(&path, source)?;
/// // Line 4 of the file is `__global__ void kernel() { f(1); }`.
/// let request = Request::new(&path).flags(["-std=c++20", "-nocudainc"]);
/// let calls = request.calls(Side::Device)?;
/// assert_eq!(calls[0].callee.as_ref().and_then(|callee| callee.line), Some(3));
///
/// let explanation = request.explain(&path, 4, None)?;
/// let winner = explanation.sides[0].decisions[0].winner();
/// assert_eq!(winner.map(|winner| winner.function.signature.as_str()), Some("f(long)"));
/// println!("{explanation}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Request {
    file: PathBuf,
    flags: Vec<OsString>,
}

/// Why a question has no answer: a bad flag, a file that cannot be read, or the preprocessor's errors.
///
/// A call that is ill-formed or undecided is part of an answer, and no error.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Request {
    /// The file is read as CUDA, whatever its name.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), flags: Vec::new() }
    }

    /// Adds flags in nvcc's or gcc's spelling, or clang's `-nocudainc`, `-fgpu-exclude-wrong-side-overloads` and
    /// `-fno-cuda-host-device-constexpr`.
    #[must_use]
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Every call that the file's code leads to on one side, once for each instantiation, as `hdpp calls` lists them.
    pub fn calls(&self, side: Side) -> Result<Vec<Call>, Error> {
        let work = || self.passes(&[side])?[0].analyze(|analysis| analysis.calls(&CallGraph::of_unit(analysis)));
        answer(work())
    }

    /// Explains the calls on a line, or the one at a column of it, for both sides, as `hdpp explain` does.
    /// `file` is the request's own file or a header that it includes. Lines and columns count from 1.
    pub fn explain(&self, file: impl Into<PathBuf>, line: u32, column: Option<u32>) -> Result<Explanation, Error> {
        let spot = Spot { file: file.into(), line, column, is_physical: false };
        answer(self.passes(&[Side::Host, Side::Device]).and_then(|passes| Explanation::of(&passes, &spot)))
    }

    fn passes(&self, sides: &[Side]) -> Result<Vec<Pass>, Failure> {
        let mut flags = self.flags.clone();
        let mut take = |flag: &str| flags.extract_if(.., |word| word == flag).count() > 0;
        // nvcc tells its flags only to the `hdpp` program, by starting that again.
        let prelude = if take("-nocudainc") { Prelude::None } else { Prelude::Own };
        let language = Language {
            excludes_wrong_side: take("-fgpu-exclude-wrong-side-overloads"),
            constexpr_stays_on_host: take("-fno-cuda-host-device-constexpr"),
            is_relocatable: take("-fgpu-rdc"),
        };
        flags.push(self.file.clone().into());
        setup::sides(&Mixed::parse(flags), sides, &setup::Options { reading: Default::default(), prelude }, language)
    }
}

fn answer<T>(result: Result<Analyzed<T>, Failure>) -> Result<T, Error> {
    let Analyzed { found, messages } = result.map_err(|failure| Error(failure.to_string()))?;
    found.ok_or_else(|| Error(anstream::adapter::strip_str(messages.trim_end()).to_string()))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
