//! A code generator that is set up by the flags of `llc`.
//!
//! LLVM's C interface cannot ask for a section for each function, for tables of significant addresses, or for much else
//! that a C compiler's flags do. The two functions that `llc` uses can. They go by their names in the Itanium C++ ABI,
//! which spell out their parameters, so one that has changed is not found.

use crate::api::{Api, Handle};
use std::ffi::{CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::OnceLock;

const REGISTER_FLAGS: &[u8] = b"_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev\0";
const CREATE_MACHINE: &[u8] = b"_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE\0";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Llc {
    pub triple: String,
    /// From 0 to 3.
    pub opt_level: u8,
    /// Such as `-function-sections`. LLVM says nothing of one that it does not know, so each needs a test.
    pub flags: Vec<String>,
}

/// An `Expected<unique_ptr<TargetMachine>>`.
#[repr(C)]
struct Expected {
    machine: Handle,
    /// The lowest bit says that there is an error in the machine's place.
    state: u8,
    /// C++ returns that class through a pointer, as C does only with a struct of more than two words.
    padding: MaybeUninit<[usize; 2]>,
}

type Register = unsafe extern "C" fn(*mut c_void);
type Create = unsafe extern "C" fn(*const u8, usize, c_int) -> Expected;

pub(crate) fn adopt_flags(api: &Api, flags: &[String]) -> bool {
    static ADOPTED: OnceLock<Option<Vec<String>>> = OnceLock::new();
    let adopt = || {
        let words = ["lanewright"].into_iter().chain(flags.iter().map(String::as_str));
        let words: Vec<CString> = words.map(|word| CString::new(word).ok()).collect::<Option<_>>()?;
        let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        // SAFETY: the constructor is that of an empty class, and LLVM copies what it keeps of the words.
        unsafe {
            api.library.get::<Create>(CREATE_MACHINE).ok()?;
            api.library.get::<Register>(REGISTER_FLAGS).ok()?([0u8].as_mut_ptr().cast());
            (api.parse_options)(pointers.len() as c_int, pointers.as_ptr(), null());
        }
        Some(flags.to_vec())
    };
    ADOPTED.get_or_init(adopt).as_deref() == Some(flags)
}

/// The flags must have been adopted, and the triple's back end registered.
pub(crate) fn create_machine(api: &Api, llc: &Llc) -> Option<Handle> {
    // SAFETY: a `StringRef` is passed as its pointer and its length, and the level is an `int`.
    let created = unsafe {
        api.library.get::<Create>(CREATE_MACHINE).ok()?(llc.triple.as_ptr(), llc.triple.len(), llc.opt_level.into())
    };
    (created.state & 1 == 0).then_some(created.machine)
}
