//! What the integration tests share. All of them go through the `hdpp` binary.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails_with(self, message: &str) -> Self {
        assert!(self.status == 1 && self.err.contains(message), "expected `{message}`: {self:?}");
        self
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: output.status.code().unwrap_or_else(|| panic!("killed: {err}")), out, err }
}

/// `program` in `folder`, with a fixed date and no cache.
pub fn command(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).env("HDPP_CACHE", "off").env("SOURCE_DATE_EPOCH", "0").env_remove("HDPP_FLAGS");
    command
}

pub fn hdpp(folder: &Path) -> Command {
    command(env!("CARGO_BIN_EXE_hdpp"), folder)
}

/// nvcc's path. A test that needs it fails without it.
pub fn nvcc() -> PathBuf {
    which::which("nvcc").expect("this test needs nvcc on PATH; scripts/test fetches it")
}

/// The C compiler, for position-independent code and with warnings as errors.
pub fn c_compiler() -> Command {
    let target = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let mut build = cc::Build::new();
    build.target(&target).host(&target).opt_level(1).cargo_metadata(false).pic(true).warnings_into_errors(true);
    build.get_compiler().to_command()
}

/// The words of a case's `// flags:` line.
pub fn flags(source: &str) -> Vec<&str> {
    source.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or_default().split_whitespace().collect()
}

/// A case's folder and its name there.
pub fn locate(path: &Path) -> (&Path, &str) {
    (path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap())
}

/// A temporary folder of files, with a space in its name.
pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("hdpp test").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn write_program(&self, name: &str, script: impl AsRef<[u8]>) {
        // Written by a child, since a program that another thread's fork holds open for writing cannot be run.
        self.write(&format!("{name}.text"), script);
        self.run("install", &format!("'{name}.text' '{name}'")).ok();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path().join(name)).unwrap()).into_owned()
    }

    /// Runs hdpp with arguments that are split as a shell would split them.
    #[track_caller]
    pub fn hdpp(&self, arguments: &str) -> Run {
        run(hdpp(self.path()).args(shlex::split(arguments).unwrap()))
    }

    #[track_caller]
    pub fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Run {
        run(command(program, self.path()).args(shlex::split(arguments).unwrap()))
    }
}

/// Splits preprocessed text into tokens, each with its presumed file and system flag.
pub fn tokens(text: &str) -> Vec<(String, String)> {
    const PUNCTUATORS: &str =
        "%:%: <<= >>= <=> ->* ... ## %: <: :> <% %> :: .* -> ++ -- << >> <= >= == != && || += -= *= /=";
    let (mut tokens, mut origin) = (Vec::new(), String::new());
    for line in text.lines() {
        if let Some((name, flags)) =
            line.strip_prefix("# ").and_then(|marker| marker.split_once('"')?.1.rsplit_once('"'))
        {
            origin = format!("{name}{}", if flags.contains('3') { " (system)" } else { "" });
            continue;
        }
        let mut rest = line.trim();
        while let Some(first) = rest.chars().next() {
            let mut escaped = false;
            let mut closes = |c: char| {
                !std::mem::replace(&mut escaped, false)
                    && (c == first || {
                        escaped = c == '\\';
                        false
                    })
            };
            let length = match first {
                '"' | '\'' => rest[1..].find(&mut closes).map_or(rest.len(), |end| end + 2),
                _ if first.is_alphanumeric() || first == '_' => {
                    rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
                }
                _ => PUNCTUATORS.split(' ').find(|p| rest.starts_with(p)).map_or(first.len_utf8(), str::len),
            };
            tokens.push((rest[..length].to_owned(), origin.clone()));
            rest = rest[length..].trim_start();
        }
    }
    tokens
}
