//! Each file in `cases` must preprocess as g++ does: its tokens, its macros and its dependencies.

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use common::{command, flags, hdpp, locate, run, tokens};

fn equals_gcc(path: &Path, source: String) -> datatest_stable::Result<()> {
    let (folder, name) = locate(path);
    let both = |extra: &[&str]| {
        let ours = run(hdpp(folder).arg("pp").args(flags(&source)).args(extra).arg(name)).ok().out;
        (ours, run(command("g++", folder).arg("-E").args(flags(&source)).args(extra).arg(name)).ok().out)
    };
    for extra in [&[][..], &["-P"]] {
        let (ours, theirs) = both(extra);
        assert_eq!(tokens(&ours), tokens(&theirs), "with {extra:?}");
    }
    let (ours, theirs) = both(&["-dM"]);
    let macros = |text: &str| text.lines().map(tokens).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(macros(&ours).symmetric_difference(&macros(&theirs)).collect::<Vec<_>>(), Vec::<&Vec<_>>::new());
    for extra in [&["-M"][..], &["-MM", "-MP", "-MT", "target"]] {
        let (ours, theirs) = both(extra);
        let words = |text: &str| {
            text.split_whitespace()
                .filter(|&word| word != "\\")
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(words(&ours), words(&theirs), "with {extra:?}");
    }
    Ok(())
}

datatest_stable::harness! { { test = equals_gcc, root = "tests/pp/cases", pattern = r"\.cpp$" } }
