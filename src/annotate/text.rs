//! One file's bytes, before and after its attributes.

use std::io::{self, Write};
use std::path::Path;

use similar::TextDiff;

use super::marks::{Mark, What};
use crate::cuda::Target;
use crate::diag::Failure;
use crate::report::slot::spelling;

pub struct Annotated {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    /// How many declarations have gained attributes.
    pub count: usize,
}

impl Annotated {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let old = crate::pp::read_file(path).map_err(Failure::io("read", path))?;
        Ok(Self { new: old.clone(), old, count: 0 })
    }

    /// `marks` are ascending. The macro `name` stands for both targets.
    pub(super) fn insert(&mut self, marks: &[Mark], name: Option<&str>) -> Result<(), Failure> {
        let (mut text, mut copied) = (Vec::with_capacity(self.new.len()), 0);
        for Mark { slot, what } in marks {
            let changed = || Failure::Other(format!("`{}` has changed meanwhile", slot.point.path.display()));
            let (before, after) = self.new.split_at_checked(slot.offset).ok_or_else(changed)?;
            let inserted = match (*what, name) {
                (What::Function(target), Some(name)) if target == Target::HOST | Target::DEVICE => {
                    let inserted = slot.text(name);
                    if before.ends_with(inserted.as_bytes()) || after.starts_with(inserted.as_bytes()) {
                        let place = format!("{}:{}", slot.point.path.display(), slot.point.line + 1);
                        return Err(Failure::Other(format!(
                            "`{name}` does not stand for `{}` at {place}",
                            spelling(target)
                        )));
                    }
                    inserted
                }
                (What::Function(target), _) => slot.text(spelling(target)),
                (What::Constant, _) => for_device_pass(before, after),
            };
            text.extend([&before[copied..], inserted.as_bytes()].concat());
            copied = slot.offset;
        }
        text.extend(&self.new[copied..]);
        (self.new, self.count) = (text, self.count + marks.len());
        Ok(())
    }

    /// A unified diff, for `patch -p1` or `git apply` in the folder that `path` starts from.
    pub fn write_diff(&self, path: &Path, out: &mut dyn Write) -> io::Result<()> {
        let name = path.as_os_str().as_encoded_bytes();
        // A tab tells `patch` where a name with spaces ends.
        let end: &[u8] = if name.contains(&b' ') { b"\t\n" } else { b"\n" };
        out.write_all(&[b"--- a/", name, end, b"+++ b/", name, end].concat())?;
        let [old, new] =
            [&self.old, &self.new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
        diff.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut *out))
    }
}

/// `__device__` between `before` and `after`, for the device pass alone, so that the host keeps its own constant.
fn for_device_pass(before: &[u8], after: &[u8]) -> String {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let line = &before[before.iter().rposition(is_end).map_or(0, |end| end + 1)..];
    let end =
        if [before, after].iter().any(|text| memchr::memmem::find(text, b"\r\n").is_some()) { "\r\n" } else { "\n" };
    let indent = String::from_utf8_lossy(&line[..line.len() - line.trim_ascii_start().len()]);
    let start = if indent.len() == line.len() { "" } else { end };
    format!("{start}#ifdef __CUDA_ARCH__{end}{indent}__device__{end}{indent}#endif{end}{indent}")
}
