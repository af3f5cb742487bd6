//! Macros of the command line and of the compiler that differ from a snapshot's, but that its text has never asked about.
//!
//! Invariant: reading the files again with such a macro changed would give the same image, but for that macro.

use memchr::memmem;

use crate::pp::{self, Configuration, Image};
use crate::source::{Id, Symbol};

/// These choose the pass or the dialect, whatever the text says.
const DECISIVE: [&str; 8] = [
    "__CUDACC__",
    "__CUDA_ARCH__",
    "__VERSION__",
    "__cplusplus",
    "__STDC_VERSION__",
    "__STRICT_ANSI__",
    "_OPENMP",
    "__clang__",
];

/// The macro that a setting is about, unless that is decisive.
pub fn name(setting: &str) -> Option<&str> {
    let (_, rest) = setting.split_once("macro `")?;
    rest.split(['`', '(']).next().filter(|name| !DECISIVE.contains(name) && !name.contains(['\\', ' ']))
}

/// Those of `names` on which the image may depend. `stored` is what it was made with.
pub fn asked<'n>(names: &[&'n str], image: &Image, stored: &Configuration) -> Vec<&'n str> {
    let symbols = (0..image.spelling_bounds.len() - 1).map(Symbol::from_index);
    let spelled = symbols
        .filter_map(|symbol| Some((symbol, *names.iter().find(|name| name.as_bytes() == image.spelling(symbol))?)));
    // A name that nothing has spelled cannot have been asked about. One that was defined has been spelled for that.
    let (mut doubtful, mut asked): (Vec<_>, Vec<_>) = spelled.partition(|&(symbol, own)| {
        stored.iter().any(|(setting, value)| name(setting) == Some(own) && value != "-U")
            && image.expansions.iter().all(|expansion| expansion.name != symbol)
            && image.tokens.iter().all(|token| token.sym != symbol)
    });
    for (path, _) in image.summary.headers.files.iter().filter_map(|file| file.found_at.as_ref()) {
        if !doubtful.is_empty() {
            // The check of the inputs reports a file that cannot be read.
            let text = crate::source::Text::new(pp::read_file(path.path()).unwrap_or_default(), false);
            asked.extend(doubtful.extract_if(.., |(_, name)| has_word(text.logical(), name)));
        }
    }
    asked.into_iter().map(|(_, name)| name).collect()
}

fn has_word(text: &[u8], word: &str) -> bool {
    let continues = |at: usize| text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    memmem::find_iter(text, word).any(|at| !continues(at.wrapping_sub(1)) && !continues(at + word.len()))
}
