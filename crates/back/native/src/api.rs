//! The part of LLVM's C interface that we call.

use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;

/// Any of LLVM's opaque references.
pub type Handle = *mut c_void;
type Text = *const c_char;
type Message = *mut c_char;

macro_rules! functions {
    ($($field:ident $symbol:literal ($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            pub library: Library,
            $(pub $field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            pub fn load(path: &Path) -> Result<Api, libloading::Error> {
                // SAFETY: LLVM's initializers only register its options, and the signatures are those of `llvm-c`.
                unsafe {
                    let library = Library::new(path)?;
                    Ok(Api { $($field: *library.get(concat!($symbol, "\0").as_bytes())?,)* library })
                }
            }
        }
    };
}

functions! {
    version "LLVMGetVersion" (*mut c_uint, *mut c_uint, *mut c_uint);
    install_fatal_handler "LLVMInstallFatalErrorHandler" (extern "C" fn(Text));
    parse_options "LLVMParseCommandLineOptions" (c_int, *const Text, Text);
    dispose_message "LLVMDisposeMessage" (Message);

    create_context "LLVMContextCreate" () -> Handle;
    dispose_context "LLVMContextDispose" (Handle);
    set_diagnostic_handler "LLVMContextSetDiagnosticHandler" (Handle, extern "C" fn(Handle, *mut c_void), *mut c_void);
    diagnostic_severity "LLVMGetDiagInfoSeverity" (Handle) -> c_int;
    diagnostic_text "LLVMGetDiagInfoDescription" (Handle) -> Message;

    create_buffer "LLVMCreateMemoryBufferWithMemoryRangeCopy" (Text, usize, Text) -> Handle;
    buffer_start "LLVMGetBufferStart" (Handle) -> *const u8;
    buffer_size "LLVMGetBufferSize" (Handle) -> usize;
    dispose_buffer "LLVMDisposeMemoryBuffer" (Handle);

    parse "LLVMParseIRInContext" (Handle, Handle, *mut Handle, *mut Message) -> c_int;
    verify "LLVMVerifyModule" (Handle, c_int, *mut Message) -> c_int;
    print "LLVMPrintModuleToString" (Handle) -> Message;
    write_bitcode "LLVMWriteBitcodeToMemoryBuffer" (Handle) -> Handle;
    set_triple "LLVMSetTarget" (Handle, Text);

    find_target "LLVMGetTargetFromTriple" (Text, *mut Handle, *mut Message) -> c_int;
    create_machine "LLVMCreateTargetMachine" (Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    dispose_machine "LLVMDisposeTargetMachine" (Handle);
    emit "LLVMTargetMachineEmitToMemoryBuffer" (Handle, Handle, c_int, *mut Message, *mut Handle) -> c_int;
}
