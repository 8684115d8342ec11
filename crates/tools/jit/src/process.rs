//! The symbols of this process and of its C library.

use libloading::Library;

/// Those that a program need not have loaded, or whose symbols are not found without their names.
const LIBRARIES: &[&str] = if cfg!(windows) {
    &["ucrtbase.dll", "msvcrt.dll", "kernel32.dll", "ntdll.dll"]
} else if cfg!(all(target_os = "linux", target_env = "gnu")) {
    &["libm.so.6"]
} else {
    &[]
};

/// The addresses that it gives last as long as it does.
pub struct Process(Vec<Library>);

impl Process {
    pub fn open() -> Process {
        #[cfg(unix)]
        let own = Some(libloading::os::unix::Library::this().into());
        #[cfg(windows)]
        let own = libloading::os::windows::Library::this().ok().map(Library::from);
        // SAFETY: these are the system's libraries, which are safe to load at any time.
        let others = LIBRARIES.iter().filter_map(|name| unsafe { Library::new(name) }.ok());
        Process(own.into_iter().chain(others).collect())
    }

    pub fn address(&self, name: &str) -> Option<usize> {
        self.0.iter().find_map(|library| address_in(library, name))
    }
}

pub fn address_in(library: &Library, name: &str) -> Option<usize> {
    // SAFETY: only the address is taken.
    unsafe { library.get::<*const u8>(name.as_bytes()) }.ok().map(|symbol| *symbol as usize)
}
