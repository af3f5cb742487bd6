//! Telling the implementation's headers from third-party ones that share `/usr/include` with them.

use std::path::Path;

/// The headers of ISO C and POSIX, and the C library's common extensions, without `.h`.
const HEADERS: &str = "aio alloca assert byteswap complex cpio ctype dirent dlfcn elf endian err errno error \
    execinfo fcntl features fenv float fmtmsg fnmatch ftw getopt glob grp iconv ifaddrs inttypes iso646 langinfo \
    libgen libintl limits link locale malloc math memory monetary mqueue netdb nl_types poll pthread pty pwd regex \
    sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbit stdbool stdc-predef stdckdint stddef \
    stdint stdio stdlib stdnoreturn string strings syscall syslog tar termios tgmath threads time uchar ucontext \
    ulimit unistd utime utmpx wchar wctype wordexp";

/// Folders that belong to the C library and the kernel.
const FOLDERS: [&str; 9] = ["arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys"];

/// Whether `path` is a header of the compiler or its libraries, given the compiler's own search path.
pub fn is_implementation_header(path: &Path, search_path: &[impl AsRef<Path>]) -> bool {
    search_path.iter().map(AsRef::as_ref).any(|dir| {
        let Ok(name) = path.strip_prefix(dir) else { return false };
        // `…/include/c++/12` and `…/lib/gcc/TRIPLE/12/include` hold nothing else.
        let mut folders = dir.iter().rev().take(4).skip(1);
        folders.any(|folder| folder == "c++" || folder == "gcc" || folder == "clang")
            || FOLDERS.iter().any(|folder| name.starts_with(folder))
            || name
                .to_str()
                .and_then(|name| name.strip_suffix(".h"))
                .is_some_and(|stem| HEADERS.split(' ').any(|h| h == stem))
    })
}
