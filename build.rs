//! Embeds the headers of `include/hdpp`, so that the binary works with no checkout beside it, and names the
//! build after its sources, so that it never takes the cache entries of another. Also compiles the driver shim.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include/hdpp");
    println!("cargo::rerun-if-changed=src");
    cc::Build::new().file("src/validate/shim.c").std("c99").compile("hdpp_shim");
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=HDPP_BUILD={:016x}", hasher.finish());

    let mut table = String::from("&[");
    for header in sorted_entries(Path::new("include/hdpp"))? {
        let name = header.file_name().expect("a folder's entries have names");
        _ = write!(table, "({name:?}, include_str!({:?})),", header.canonicalize()?);
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("headers.rs"), table + "]")
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|entry| hash_tree(entry, hasher));
    }
    fs::read(path).map(|bytes| hasher.write(&bytes))
}
