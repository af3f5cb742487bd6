//! Embeds the headers of `include/hdpp`, so that the binary works with no checkout beside it.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include/hdpp");
    let mut headers = fs::read_dir("include/hdpp")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    headers.sort();
    let mut table = String::from("&[");
    for header in headers {
        let name = header.file_name().expect("a folder's entries have names");
        _ = write!(table, "({name:?}, include_str!({:?})),", header.canonicalize()?);
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("headers.rs"), table + "]")
}
