//! Whether reading the files again would give a stored image. Each refusal is a clause that names its cause.

use std::fs;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::diag::describe;
use crate::files::Stamp;
use crate::pp::{self, Configuration, Image, Preprocessor};

/// Settings that explain other differences, so they are named first.
const TELLING: [&str; 6] =
    ["`__CUDACC__`", "`__CUDA_ARCH__`", "`__VERSION__`", "`__cplusplus`", "the macro", "plugins"];

/// Each setting that differs, the most telling first.
pub fn differences(stored: &Configuration, current: &Configuration) -> Vec<String> {
    let added = current.keys().filter(|&key| !stored.contains_key(key));
    let mut keys: Vec<_> =
        stored.keys().filter(|&key| stored.get(key) != current.get(key)).chain(added).cloned().collect();
    keys.sort_by_key(|key| TELLING.iter().position(|part| key.contains(part)).unwrap_or(TELLING.len()));
    keys
}

pub fn change(key: &str, stored: &Configuration, current: &Configuration) -> String {
    let show = |value: Option<&String>| match value {
        None => "undefined".into(),
        Some(value) if value.is_empty() => "empty".into(),
        Some(value) => format!("`{value}`"),
    };
    format!("{key} was {} and is now {}", show(stored.get(key)), show(current.get(key)))
}

/// Checks the files and the compiler's answers, and brings the files' stamps up to date.
pub fn inputs(image: &mut Image, preprocessor: &mut Preprocessor, has_times: bool) -> Result<(), String> {
    let headers = &mut image.summary.headers;
    // Files with one text are one to `#pragma once` if they have one time too.
    let once: HashSet<u64> = headers.files.iter().filter(|file| file.once && has_times).map(|file| file.hash).collect();
    let mut seen = HashSet::new();
    let twins: HashSet<u64> =
        headers.files.iter().map(|file| file.hash).filter(|&hash| once.contains(&hash) && !seen.insert(hash)).collect();
    for file in &mut headers.files {
        let Some(path) = file.found_at.as_ref().filter(|_| file.text.is_none()).map(|(path, _)| path.path()) else {
            continue;
        };
        let stamp = Stamp::of_path(path);
        if preprocessor.drafts().text(path, stamp).is_some() {
            return Err(format!("`{}` has changes that are not saved", path.display()));
        }
        if stamp.is_none() || stamp != file.stamp {
            let bytes = pp::read_file(path)
                .map_err(|error| format!("cannot read `{}`: {}", path.display(), describe(&error)))?;
            if (bytes.len() as u64, xxh3_64(&bytes)) != (file.size, file.hash) || twins.contains(&file.hash) {
                return Err(format!("`{}` has changed", path.display()));
            }
        }
        file.stamp = Some(stamp.unwrap_or(Stamp { size: file.size, ..Stamp::default() }));
    }
    let new_file =
        headers.absent.iter().find(|path| fs::metadata(path.path()).is_ok_and(|metadata| !metadata.is_dir()));
    if let Some(path) = new_file.or_else(|| headers.absent_folders.iter().find(|folder| folder.path().exists())) {
        return Err(format!(
            "`{}` is new, and an `#include` or `__has_include` would now find it",
            path.path().display()
        ));
    }
    for (question, stored) in &image.summary.answers {
        let answer = preprocessor.ask(question).map_err(|failure| failure.to_string())?;
        if answer != *stored {
            return Err(format!("the compiler's `{question}` was `{stored}` and is now `{answer}`"));
        }
    }
    Ok(())
}
