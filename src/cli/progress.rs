//! Work on many files, side by side, with a bar on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::diag::Failure;

/// The results are in the order of the items.
pub fn each<I: Sync, T: Send>(
    doing: &str,
    items: &[I],
    pool: &ThreadPool,
    work: impl Fn(&I) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let style = ProgressStyle::with_template(&format!("{doing} {{wide_bar}} {{pos}}/{{len}}"));
    let bar = if items.len() > 1 { ProgressBar::new(items.len() as u64) } else { ProgressBar::hidden() };
    bar.set_style(style.expect("the template is well-formed"));
    bar.tick();
    let results = pool.install(|| items.par_iter().with_max_len(1).map(&work).inspect(|_| bar.inc(1)).collect());
    bar.finish_and_clear();
    results
}
