//! Folders that the include path has gained or lost since a snapshot was made, and that none of its searches would notice.
//!
//! Invariant: if the change is accepted, each search of the image ends at the same file, or again at none.

use std::path::Path;

use crate::pp::{Image, StoredPath};

pub const SETTING: &str = "the include path";

/// Each flag with its folder, from the setting's value. None if a name has an escape.
fn folders(setting: &str) -> Option<Vec<(&str, &Path)>> {
    let entries = setting.strip_suffix('"').unwrap_or(setting).split_terminator("\" ");
    let parse = |entry| str::split_once(entry, " \"").map(|(flag, folder)| (flag, Path::new(folder)));
    entries.map(parse).collect::<Option<_>>().filter(|_| !setting.contains('\\'))
}

/// Whether the image suits the path `current`, provided that the paths are absent that this adds to it.
pub fn adapt(image: &mut Image, stored: &str, current: &str) -> bool {
    let Some((stored, current)) = folders(stored).zip(folders(current)) else { return false };
    let (kept, lost): (Vec<_>, Vec<_>) = stored.iter().partition(|entry| current.contains(entry));
    let (still, gained): (Vec<_>, Vec<_>) = current.iter().partition(|entry| stored.contains(entry));
    let headers = &mut image.summary.headers;
    let found = || headers.files.iter().filter_map(|file| Some(file.found_at.as_ref()?.0.path()));
    if kept != still || found().any(|path| lost.iter().any(|(_, folder)| path.starts_with(folder))) {
        return false;
    }
    // Every search has tried at least one folder, so its name is among these.
    let tried = found().chain(headers.absent.iter().map(StoredPath::path));
    let names = tried.flat_map(|path| stored.iter().filter_map(move |(_, folder)| path.strip_prefix(folder).ok()));
    let absent: Vec<_> =
        names.flat_map(|name| gained.iter().map(move |(_, folder)| StoredPath::new(folder.join(name)))).collect();
    headers.absent.extend(absent);
    !stored.is_empty()
}
