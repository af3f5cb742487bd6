//! The C boundary: `shim.c`, and the driver library that it is handed.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::{fmt, ptr};

use libloading::Library;
use serde::{Deserialize, Serialize};

const LIBRARY: &str = "libcuda.so.1";
const LOG_SIZE: usize = 16 << 10;

type Address = u64;
type Find = extern "C" fn(&Library, *const c_char) -> Option<extern "C" fn()>;

#[repr(C)]
struct RawFault {
    call: *const c_char,
    name: *const c_char,
    code: c_uint,
}

#[repr(C)]
struct RawDevice {
    name: [u8; 256],
    major: c_int,
    minor: c_int,
    driver_version: c_int,
    /// Whether the host may touch managed memory while a kernel runs, kernels may touch any, and they do by the host's tables.
    memory: [c_int; 3],
}

#[expect(improper_ctypes, reason = "the shim only hands the library back to `find`")]
unsafe extern "C" {
    fn hdpp_shim_open(find: Find, library: &Library, about: &mut RawDevice, fault: &mut RawFault) -> c_int;
    fn hdpp_shim_load(
        image: *const u8,
        stack_size: usize,
        log: *mut u8,
        log_size: usize,
        fault: &mut RawFault,
    ) -> c_int;
    fn hdpp_shim_allocate(contents: *const u8, size: usize, address: &mut Address, fault: &mut RawFault) -> c_int;
    fn hdpp_shim_variable(name: *const c_char, address: &mut Address, size: &mut usize, fault: &mut RawFault) -> c_int;
    fn hdpp_shim_launch(
        entry: *const c_char,
        grid: c_uint,
        block: c_uint,
        arguments: *mut *mut c_void,
        fault: &mut RawFault,
    ) -> c_int;
    fn hdpp_shim_synchronize(fault: &mut RawFault) -> c_int;
    fn hdpp_shim_read(to: *mut u8, from: Address, size: usize, fault: &mut RawFault) -> c_int;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    /// As in `sm_90`.
    pub architecture: String,
    /// The CUDA version that the driver supports.
    pub driver: String,
    /// How kernels get at the host's memory, and what `--managed` makes of that.
    pub memory: String,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({}), driver for CUDA {}", self.name, self.architecture, self.driver)
    }
}

/// Why a run did not get to its end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fault {
    pub message: String,
    /// The driver's name for the error, if it is the driver's.
    pub error: Option<String>,
    /// What the JIT compiler has said.
    pub log: String,
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

/// Device memory.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub address: Address,
    size: usize,
}

/// Proof that the shim has its functions.
pub struct Driver(());

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}

fn c_string(text: &str) -> Result<CString, Fault> {
    CString::new(text).map_err(|_| "the PTX holds a null byte".to_owned().into())
}

fn checked(call: impl FnOnce(&mut RawFault) -> c_int) -> Result<(), Fault> {
    let mut fault = RawFault { call: ptr::null(), name: ptr::null(), code: 0 };
    if call(&mut fault) == 0 {
        return Ok(());
    }
    // SAFETY: the shim leaves null or static strings, its own or those of a library that is never closed.
    let [call, name] = [fault.call, fault.name]
        .map(|text| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()));
    let call = call.unwrap_or_default();
    let message = match (&name, fault.code) {
        (Some(name), _) => format!("`{call}` failed with {name}"),
        (None, 0) => format!("the driver has no `{call}`"),
        (None, code) => format!("`{call}` failed with error {code}"),
    };
    Err(Fault { message, error: name, log: String::new() })
}

extern "C" fn find(library: &Library, name: *const c_char) -> Option<extern "C" fn()> {
    // SAFETY: the shim passes a string literal, and casts the function to its real type before a call.
    unsafe { library.get::<extern "C" fn()>(CStr::from_ptr(name)) }.ok().map(|symbol| *symbol)
}

impl Driver {
    pub fn open() -> Result<(Self, Device), Fault> {
        // SAFETY: loading runs the driver's initializers, as it does in any CUDA program.
        let library =
            unsafe { Library::new(LIBRARY) }.map_err(|_| format!("the driver `{LIBRARY}` cannot be loaded"))?;
        let library = Box::leak(Box::new(library));
        let mut raw = RawDevice { name: [0; 256], major: 0, minor: 0, driver_version: 0, memory: [0; 3] };
        // SAFETY: the structures are laid out as in `shim.c`, and the library stays open.
        checked(|fault| unsafe { hdpp_shim_open(find, library, &mut raw, fault) })?;
        let architecture = format!("sm_{}{}", raw.major, raw.minor);
        let driver = format!("{}.{}", raw.driver_version / 1000, raw.driver_version % 1000 / 10);
        let memory = match raw.memory.map(|holds| holds != 0) {
            [_, true, true] => "system (ATS): kernels reach all of the host's memory",
            [_, true, false] => "system (HMM): kernels reach all of the host's memory",
            [true, false, _] => "managed: `--managed` keeps the heap in managed memory, and maps the rest",
            [false, false, _] => "mapped: managed memory is unsafe here, so `--managed` maps the host's",
        };
        Ok((Self(()), Device { name: text(&raw.name), architecture, driver, memory: memory.into() }))
    }

    /// `image` is PTX or a cubin.
    pub fn load(&self, image: &[u8], stack_size: Option<usize>) -> Result<(), Fault> {
        assert!(image.ends_with(b"\0"), "the driver reads PTX up to a null byte");
        let (stack_size, mut log) = (stack_size.unwrap_or(0), vec![0; LOG_SIZE + 1]);
        // SAFETY: `log` has room for `LOG_SIZE` bytes.
        checked(|fault| unsafe { hdpp_shim_load(image.as_ptr(), stack_size, log.as_mut_ptr(), LOG_SIZE, fault) })
            .map_err(|fault| Fault { log: text(&log), ..fault })
    }

    pub fn allocate(&self, contents: &[u8]) -> Result<Buffer, Fault> {
        let mut buffer = Buffer { address: 0, size: contents.len() };
        // SAFETY: the pointer and the size are those of one slice.
        checked(|fault| unsafe { hdpp_shim_allocate(contents.as_ptr(), contents.len(), &mut buffer.address, fault) })?;
        Ok(buffer)
    }

    pub fn variable(&self, name: &str) -> Result<Buffer, Fault> {
        let (name, mut buffer) = (c_string(name)?, Buffer { address: 0, size: 0 });
        // SAFETY: `name` ends in a null byte.
        checked(|fault| unsafe { hdpp_shim_variable(name.as_ptr(), &mut buffer.address, &mut buffer.size, fault) })?;
        Ok(buffer)
    }

    /// # Safety
    /// `arguments` must have the number and the sizes of the kernel's parameters.
    pub unsafe fn launch(&self, entry: &str, grid: u32, block: u32, arguments: &mut [Vec<u8>]) -> Result<(), Fault> {
        let entry = c_string(entry)?;
        let mut pointers: Vec<_> = arguments.iter_mut().map(|bytes| bytes.as_mut_ptr().cast()).collect();
        // SAFETY: the caller vouches for what the driver reads through the pointers.
        checked(|fault| unsafe { hdpp_shim_launch(entry.as_ptr(), grid, block, pointers.as_mut_ptr(), fault) })
    }

    pub fn synchronize(&self) -> Result<(), Fault> {
        // SAFETY: it needs only the open driver.
        checked(|fault| unsafe { hdpp_shim_synchronize(fault) })
    }

    pub fn read(&self, buffer: Buffer) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; buffer.size];
        // SAFETY: the pointer and the size are those of one vector.
        checked(|fault| unsafe { hdpp_shim_read(bytes.as_mut_ptr(), buffer.address, bytes.len(), fault) })?;
        Ok(bytes)
    }
}
