//! Plugins: shared libraries whose handlers stand in the registry beside the built-in ones.

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::mem::offset_of;
use std::path::Path;
use std::rc::Rc;

use libloading::Library;
use xxhash_rust::xxh3::xxh3_64;

use super::abi::{self, Call, Descriptor};
use super::visit::{Described, Subject, Visit};
use super::{Context, Outcome, Registry};
use crate::diag::Failure;
use crate::source::Interner;

/// A plugin with its state for one run of the preprocessor.
pub struct Plugin {
    pub name: String,
    /// Tells this build of the plugin, with this argument, from any other.
    pub identity: String,
    /// One of its handlers has run.
    pub has_run: Cell<bool>,
    descriptor: Descriptor,
    state: *mut c_void,
    _library: Library,
}

impl Plugin {
    /// Loads `LIB` or `LIB=ARG`, and adds its pragmas to `registry`.
    pub fn load(request: &str, registry: &mut Registry, names: &mut Interner) -> Result<Rc<Self>, Failure> {
        let (path, argument) = request.split_once('=').unwrap_or((request, ""));
        let refuse = |why: String| Failure::Other(format!("cannot load the plugin `{path}`: {why}"));
        let contents = std::fs::read(path).map_err(Failure::io("load the plugin", path))?;
        let (library, descriptor) = open(&Path::new(".").join(path)).map_err(refuse)?;
        let create = descriptor.create.ok_or_else(|| refuse("it has no `create` function".into()))?;
        // SAFETY: the descriptor is the plugin's own, and the arguments live through the call.
        let name = String::from_utf8_lossy(unsafe { abi::string(descriptor.name) }).into_owned();
        let text = CString::new(argument).map_err(|error| refuse(error.to_string()))?;
        let mut call =
            Call::Create { pragmas: Vec::new(), is_free: &mut |name| registry.is_free(name, names), error: None };
        // SAFETY: as above.
        let state = unsafe { create(&abi::API, &mut call, text.as_ptr()) };
        let identity = format!("{name}={argument} ({:016x})", xxh3_64(&contents));
        let plugin = Rc::new(Self { name, identity, has_run: Cell::new(false), descriptor, state, _library: library });
        let pragmas = match call {
            Call::Create { error: Some(error), .. } => return Err(refuse(error)),
            Call::Create { pragmas, .. } => pragmas,
            _ => Vec::new(),
        };
        for (name, handler) in pragmas {
            let plugin = Rc::clone(&plugin);
            registry.add(&name, Rc::new(move |pragma: &mut dyn Context| plugin.handle(handler, pragma)), names);
        }
        Ok(plugin)
    }

    fn handle(&self, handler: abi::Handler, pragma: &mut dyn Context) -> Outcome {
        self.has_run.set(true);
        // SAFETY: the plugin registered `handler` for this state, and its library is still loaded.
        let result = unsafe { handler(self.state, &mut Call::Handle { pragma, operands: [None, None] }) };
        if result == abi::PASSED { Outcome::Passed } else { Outcome::Consumed }
    }

    pub fn checks(&self) -> bool {
        self.descriptor.check.is_some()
    }

    pub fn check(&self, function: Described, subject: &mut dyn Subject) {
        let (visit, entity) = Visit::new(function, subject);
        if let Some(check) = self.descriptor.check {
            // SAFETY: the function and the state are the plugin's own, and the visit keeps the entity alive.
            unsafe { check(self.state, &mut Call::Check(visit), entity) };
        }
    }

    pub fn save(&self) -> Vec<u8> {
        let mut call = Call::Save(Vec::new());
        if let Some(save) = self.descriptor.save {
            // SAFETY: the function and the state are the plugin's own.
            unsafe { save(self.state, &mut call) };
        }
        if let Call::Save(bytes) = call { bytes } else { Vec::new() }
    }

    pub fn restore(&self, bytes: &[u8]) -> Result<(), Failure> {
        // SAFETY: the function and the state are the plugin's own, and `bytes` lives through the call.
        let restore = |restore: unsafe extern "C" fn(_, _, _) -> _| unsafe {
            restore(self.state, bytes.as_ptr().cast(), bytes.len())
        };
        let restored = self.descriptor.restore.map_or(bytes.is_empty(), |function| restore(function) != 0);
        restored
            .then_some(())
            .ok_or_else(|| Failure::Other(format!("the plugin `{}` cannot restore its state", self.name)))
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        if let Some(destroy) = self.descriptor.destroy {
            // SAFETY: the state is not used again, and the library is unloaded only after this.
            unsafe { destroy(self.state) };
        }
    }
}

fn open(path: &Path) -> Result<(Library, Descriptor), String> {
    let describe =
        |error: libloading::Error| std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
    // SAFETY: the user has asked for this library's code to run, and `plugin.h` fixes its entry's type. Every
    // version of the descriptor starts with its version and size, which are read before the rest.
    unsafe {
        let library = Library::new(path).map_err(describe)?;
        let entry = library.get::<unsafe extern "C" fn() -> *const Descriptor>(b"hdpp_plugin_entry");
        let descriptor = entry.map_err(|_| "it has no function `hdpp_plugin_entry`")?();
        match descriptor.cast::<[u32; 2]>().as_ref() {
            Some(&[abi::VERSION, size]) if size as usize >= offset_of!(Descriptor, check) => {
                // What an older plugin lacks stays null.
                let mut own = Descriptor::default();
                let length = size_of::<Descriptor>().min(size as usize);
                descriptor.cast::<u8>().copy_to_nonoverlapping((&raw mut own).cast(), length);
                Ok((library, own))
            }
            Some(&[abi::VERSION, _]) | None => Err("its `hdpp_plugin` is incomplete".into()),
            Some(&[version, _]) => {
                Err(format!("it is built for ABI version {version}, and hdpp has version {}", abi::VERSION))
            }
        }
    }
}
