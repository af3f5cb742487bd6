//! The automatic cache: snapshots of the prelude and of a file's leading includes.
//!
//! An entry's key is the configuration and a prefix of those includes, so any file that starts the same way
//! finds it. The longest valid prefix is restored. Entries are stored after the prelude, after the first
//! run of `<…>` includes and after the last include: an edit to the user's own header spares the first two.
//! A named snapshot is part of the prelude, so its inputs are checked by their times too once it has been used.

use std::path::Path;

use super::{Provenance, format, origin, restore, warning_flags};
use crate::cache::{Cache, Key};
use crate::diag::Failure;
use crate::files::{Stamp, spelled_folder};
use crate::pp::{LeadingInclude, Preprocessor};

/// How many of a file's leading includes are considered.
const MAX_INCLUDES: usize = 256;

/// Reads the prelude and enters the main file, perhaps as far as the end of its leading includes.
pub fn read_start(
    preprocessor: &mut Preprocessor,
    input: &Path,
    named: Option<&Path>,
    cache: &Cache,
) -> Result<(), Failure> {
    let mut leading = preprocessor.leading_includes();
    leading.truncate(MAX_INCLUDES);
    let is_angled = |include: &&LeadingInclude| include.name.starts_with(b"<");
    let angled = leading.iter().take_while(is_angled).count();
    let base = Key::of(
        "snapshot",
        (
            preprocessor.configuration(),
            warning_flags(preprocessor),
            &preprocessor.flags().forced_includes,
            named.map(Stamp::of_path),
        ),
    );
    let key = |count: usize| {
        let names: Vec<&[u8]> = leading[..count].iter().map(|include| &*include.name).collect();
        // A name in quotes is looked for beside the file, under the path as it is spelled.
        let folder = (count > angled).then(|| spelled_folder(input.as_os_str().as_encoded_bytes()));
        // Relative paths mean other files in another folder, which should not displace these.
        let is_relative =
            folder.is_some_and(|folder| !folder.starts_with(b"/")) || preprocessor.flags().has_relative_paths();
        Key::of("snapshot", (base.name(), names, folder, std::env::current_dir().ok().filter(|_| is_relative)))
    };
    let keys: Vec<Key> = (0..=leading.len()).map(key).collect();
    let restored = (0..keys.len()).rev().find(|&count| {
        let hit = format::map(&cache.path(&keys[count]))
            .and_then(|bytes| restore(preprocessor, &bytes, Provenance::Cache))
            .is_ok();
        if hit {
            cache.touch(&keys[count]);
        }
        hit
    });
    let store = |preprocessor: &Preprocessor, count: usize| {
        if preprocessor.is_reproducible() {
            cache.store(&keys[count], |out| {
                format::write_one(out, &origin(preprocessor, Vec::new()), &preprocessor.image(true))
            });
        }
    };
    match restored {
        Some(0) => preprocessor.enter_main(),
        Some(count) => preprocessor.adopt_leading_includes(&leading[..count]),
        None => {
            super::read_prelude(preprocessor, named)?;
            if named.is_some() || !preprocessor.flags().forced_includes.is_empty() {
                store(preprocessor, 0);
            }
            preprocessor.enter_main();
        }
    }
    let mut done = restored.unwrap_or(0);
    for count in [angled, leading.len()] {
        if count > done {
            preprocessor.read_until(leading[count - 1].span.end);
            store(preprocessor, count);
            done = count;
        }
    }
    Ok(())
}
