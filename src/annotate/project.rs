//! Which files are the user's to change.

use std::path::{Path, PathBuf};

use crate::diag::Failure;

pub struct Project {
    /// A real path.
    pub root: PathBuf,
}

impl Project {
    pub fn named(folder: &Path) -> Result<Self, Failure> {
        Ok(Self { root: folder.canonicalize().map_err(Failure::io("find", folder))? })
    }

    /// The repository that holds `input`; else the working directory, if that does; else the input's own folder.
    pub fn around(input: &Path) -> Result<Self, Failure> {
        let input = input.canonicalize().map_err(Failure::io("read", input))?;
        let working = Self::named(Path::new("."))?.root;
        let holds = |folder: &&Path| *folder == working && folder.parent().is_some();
        let folders = || input.ancestors().skip(1);
        let root = folders().find(|folder| is_repository(folder)).or(folders().find(holds)).or(input.parent());
        Ok(Self { root: root.unwrap_or(&input).into() })
    }

    /// `file` is a real path. A repository within the project, such as a submodule, is another project.
    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.root)
            && !file.ancestors().skip(1).take_while(|&folder| folder != self.root).any(is_repository)
    }
}

fn is_repository(folder: &Path) -> bool {
    [".git", ".hg", ".jj"].iter().any(|name| folder.join(name).exists())
}
