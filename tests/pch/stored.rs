//! One stored file for each format version. They are never made again: each must open in every later release.
//!
//! Their compiler is a script with fixed answers, so they depend on nothing of the machine.

use std::path::Path;

use crate::common::{hdpp, run};

#[test]
fn version_1_opens_whole() {
    let folder = Path::new("tests/pch/version-1");
    let run = |arguments: &str| run(hdpp(folder).env_remove("CPATH").args(arguments.split(' ')));
    insta::assert_snapshot!(run("pch show header.pch").ok().out);
    for command in ["pp", "pp -dM", "pp -M"] {
        for side in ["host", "device"] {
            let command = format!("{command} -ccbin ./compiler++ -nocudainc -arch=sm_90 --side {side} main.cu");
            let (loaded, included) = (
                run(&format!("{command} -include-pch header.pch")).ok(),
                run(&format!("{command} -include header.h")).ok(),
            );
            assert_eq!((loaded.out, loaded.err), (included.out, included.err));
        }
    }
    insta::assert_snapshot!(
        run("pp -P -ccbin ./compiler++ -nocudainc -arch=sm_90 -include-pch header.pch main.cu").ok().out
    );
    let wrong = run("pp -ccbin ./compiler++ -nocudainc -arch=sm_90 -include-pch header.pch wrong.cu");
    insta::assert_snapshot!(wrong.fails_with("poisoned").err);
}
