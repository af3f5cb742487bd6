//! Imports between the top-level modules of `src/` run one way.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. A module may name itself and those before it.
const LAYERS: &[&str] = &[
    "source",
    "diag",
    "files",
    "cache",
    "toolchain",
    "lex",
    "pragma",
    "pp",
    "snapshot",
    "job",
    "outline",
    "syntax",
    "sema",
    "cuda",
    "report",
    "lower",
    "launch",
    "request",
    "validate",
    "annotate",
    "lsp",
    "cli",
];

/// What any module may take from `lib.rs`. Its re-exports would be a way round the order.
const ROOT_ITEMS: &[&str] = &["with_stack"];

#[test]
fn imports_run_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut faults, files) = (Vec::new(), rust_files(&root));
    for file in &files {
        let path = file.strip_prefix(&root).unwrap();
        if path != Path::new("lib.rs") && path != Path::new("main.rs") {
            faults.extend(faults_in(path, &fs::read_to_string(file).unwrap()));
        }
    }
    let is_gone = |name: &&&str| !files.iter().any(|file| file.with_extension("").starts_with(root.join(name)));
    faults.extend(LAYERS.iter().filter(is_gone).map(|name| format!("`{name}` is in the table, but not in src/")));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_form_of_path_is_seen() {
    let faults = |path: &str, text| faults_in(Path::new(path), text);
    for text in [
        "use crate::cli::Options;",
        "fn f() { crate::cli::run() }",
        "macro_rules! m { () => { $crate::cli::run() } }",
        "use crate::{\n    diag::{self, sema},\n    cli,\n};",
        "use super::super::cli;",
        "use super::{super::cli};",
        "const URL: &str = \"a://b\"; use crate::cli;",
    ] {
        assert_eq!(faults("pp/expand.rs", text), ["pp/expand.rs names `cli`, which is not below `pp`"], "{text}");
    }
    assert_eq!(faults("pp/mod.rs", "use super::cli;").len(), 1);
    assert_eq!(faults("pp/mod.rs", "use crate::*; use crate::Request;").len(), 2);
    assert_eq!(faults("new.rs", ""), ["`new` is missing from the table of layers"]);
    assert!(faults("pp/a.rs", "/// [`crate::cli`]\nuse super::cli; pub(crate) use crate::{lex, pp};").is_empty());
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// `path` starts below `src/`.
fn faults_in(path: &Path, text: &str) -> Vec<String> {
    let stem = path.with_extension("");
    let module: Vec<&str> = stem.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
    let own = module[0];
    let Some(layer) = LAYERS.iter().position(|&name| name == own) else {
        return vec![format!("`{own}` is missing from the table of layers")];
    };
    let mut names = names_from_root(text, module.len());
    names.retain(|name| !LAYERS[..=layer].contains(name) && !ROOT_ITEMS.contains(name));
    names.iter().map(|name| format!("{} names `{name}`, which is not below `{own}`", path.display())).collect()
}

/// The first name below the crate's root of each path that gets there, in a file that is `depth` modules down.
fn names_from_root(text: &str, mut depth: usize) -> Vec<&str> {
    let (tokens, mut names) = (tokens(text), Vec::new());
    // How far below the root the current path is, and the same for each open brace that continues a path.
    let (mut level, mut groups) = (None::<usize>, Vec::new());
    for (at, &token) in tokens.iter().enumerate() {
        let continues = tokens.get(at + 1) == Some(&":");
        level = match token {
            ":" => level,
            "crate" if continues => Some(0),
            "super" if continues => Some(level.unwrap_or(depth).saturating_sub(1)),
            "{" => {
                let opens_module = at >= 2 && tokens[at - 2] == "mod";
                groups.push((level, depth));
                depth += usize::from(opens_module);
                level
            }
            "}" => {
                depth = groups.pop().map_or(depth, |group| group.1);
                None
            }
            "," => groups.last().and_then(|group| group.0),
            _ => {
                names.extend((level == Some(0)).then_some(token));
                None
            }
        };
    }
    names
}

/// Words and single marks, without the lines that are comments.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for mut rest in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}
