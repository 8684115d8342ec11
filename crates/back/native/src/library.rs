//! Work done by libLLVM in this process.
//!
//! LLVM ends the process when its fatal error handler returns. So each task has a thread of its own, and the handler
//! reports to the caller and parks that thread for good. So does the handler of failed allocations.

use crate::api::{Api, Handle};
use crate::{Error, Format, Llc, Machine, Task, llc};
use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io::ErrorKind;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, Once, mpsc};
use std::thread;

const STACK_BYTES: usize = 64 << 20;
const SEVERITY_ERROR: c_int = 0;
const SEVERITY_WARNING: c_int = 1;
const VERIFIER_RETURNS_STATUS: c_int = 2;

/// The start of a triple, and the back end that serves it. LLVM has more of them than the CPU crate describes.
#[rustfmt::skip]
const BACK_ENDS: &[(&str, &str)] = &[
    ("x86", "X86"), ("amd64", "X86"), ("i386", "X86"), ("i486", "X86"), ("i586", "X86"), ("i686", "X86"),
    ("aarch64", "AArch64"), ("arm64", "AArch64"), ("arm", "ARM"), ("thumb", "ARM"), ("powerpc", "PowerPC"),
    ("ppc", "PowerPC"), ("riscv", "RISCV"), ("wasm", "WebAssembly"), ("s390x", "SystemZ"), ("mips", "Mips"),
    ("loongarch", "LoongArch"), ("sparc", "Sparc"),
];

type Outcome = Result<Vec<u8>, Error>;

thread_local! {
    /// The fatal error handler takes no argument that could carry this.
    static CALLER: OnceCell<mpsc::SyncSender<Outcome>> = const { OnceCell::new() };
}

pub fn run(api: &'static Api, input: Vec<u8>, task: Task) -> Outcome {
    // With its room made beforehand, a report needs no memory.
    let (sender, receiver) = mpsc::sync_channel(1);
    catch_failed_allocations(api);
    let work = move || {
        CALLER.with(|caller| caller.set(sender.clone()).expect("the thread is new"));
        // SAFETY: the context is this thread's alone, and `session` outlives its use by the diagnostic handler.
        unsafe {
            let context = (api.create_context)();
            let warnings = if let Task::GenerateAsLlc(_, warnings) = &task { Some(warnings.clone()) } else { None };
            let session = Session { api, context, first_error: OnceCell::new(), warnings };
            (api.set_diagnostic_handler)(context, record_diagnostic, (&raw const session).cast_mut().cast());
            let outcome = session.perform(&input, &task);
            (api.dispose_context)(context);
            sender.send(outcome).ok();
        }
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Failed(error.to_string()),
    })?;
    receiver.recv().expect("the thread reports before it ends")
}

/// LLVM's C interface lacks these two functions, so they go by their names in the Itanium C++ ABI.
fn catch_failed_allocations(api: &Api) {
    type Install = unsafe extern "C" fn(extern "C" fn(*mut c_void, *const c_char, bool), *mut c_void);
    static INSTALLED: Once = Once::new();
    // SAFETY: the signatures are those of `llvm/Support/ErrorHandling.h`, as the names themselves spell out.
    INSTALLED.call_once(|| unsafe {
        if let Ok(install) = api.library.get::<Install>(b"_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_\0") {
            install(report_failed_allocation, null_mut());
        }
        let name = b"_ZN4llvm33install_out_of_memory_new_handlerEv\0";
        if let Ok(route_new) = api.library.get::<unsafe extern "C" fn()>(name) {
            route_new();
        }
    });
}

/// Returns only on a thread that is not ours.
fn abandon_task(error: Error) {
    if CALLER.with(|caller| caller.get().is_some_and(|caller| caller.send(Err(error)).is_ok())) {
        loop {
            thread::park();
        }
    }
}

extern "C" fn report_failed_allocation(_: *mut c_void, _: *const c_char, _: bool) {
    abandon_task(Error::OutOfMemory);
    std::process::abort();
}

extern "C" fn report_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    let first_line = reason.lines().next().unwrap_or_default().to_owned();
    abandon_task(Error::Failed(first_line));
}

extern "C" fn record_diagnostic(diagnostic: Handle, session: *mut c_void) {
    // SAFETY: `run` registered a live session, and LLVM passes a live diagnostic.
    unsafe {
        let session = &*session.cast::<Session>();
        let text = || session.take_message((session.api.diagnostic_text)(diagnostic));
        match ((session.api.diagnostic_severity)(diagnostic), &session.warnings) {
            (SEVERITY_ERROR, _) => _ = session.first_error.set(text()),
            (SEVERITY_WARNING, Some(warnings)) => _ = warnings.send(text()),
            _ => {}
        }
    }
}

struct Session {
    api: &'static Api,
    context: Handle,
    first_error: OnceCell<String>,
    warnings: Option<mpsc::Sender<String>>,
}

impl Session {
    fn perform(&self, input: &[u8], task: &Task) -> Outcome {
        let api = self.api;
        let (mut module, mut message) = (null_mut(), null_mut());
        // SAFETY: the parser takes over the buffer, and the context owns the module.
        unsafe {
            (api.install_fatal_handler)(report_fatal_error);
            let buffer = (api.create_buffer)(input.as_ptr().cast(), input.len(), c"module".as_ptr());
            if (api.parse)(self.context, buffer, &mut module, &mut message) != 0
                || (api.verify)(module, VERIFIER_RETURNS_STATUS, &mut message) != 0
            {
                return Err(Error::Rejected(self.take_message(message)));
            }
            (api.dispose_message)(message);
            match task {
                Task::Generate(machine, format) => self.generate(module, machine, *format),
                Task::GenerateAsLlc(llc, _) => self.generate_as_llc(module, llc),
                Task::WriteBitcode => Ok(self.take_buffer((api.write_bitcode)(module))),
                Task::WriteText => Ok((self.take_message((api.print)(module)) + "\n").into_bytes()),
            }
        }
    }

    /// # Safety
    /// `module` belongs to this session's context.
    unsafe fn generate(&self, module: Handle, machine: &Machine, format: Format) -> Outcome {
        let api = self.api;
        let c_string = |text: &String| CString::new(text.as_str()).map_err(|error| Error::Failed(error.to_string()));
        let (triple, cpu, features) =
            (c_string(&machine.triple)?, c_string(&machine.cpu)?, c_string(&machine.features)?);
        // The values of `LLVMRelocMode` and `LLVMCodeModel`.
        let relocation = if machine.position_independent { 2 } else { 0 };
        let code_model = if machine.large_code_model { 6 } else { 0 };
        let target = self.find_target(&triple, machine.intel_syntax)?;
        // SAFETY: every handle comes from the call before it, and is checked before use.
        unsafe {
            (api.set_triple)(module, triple.as_ptr());
            let level = c_int::from(machine.opt_level);
            let generator = (api.create_machine)(
                target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level,
                relocation,
                code_model,
            );
            self.emit(generator, module, format)
        }
    }

    /// # Safety
    /// `module` belongs to this session's context.
    unsafe fn generate_as_llc(&self, module: Handle, llc: &Llc) -> Outcome {
        let triple = CString::new(llc.triple.as_str()).map_err(|error| Error::Failed(error.to_string()))?;
        self.find_target(&triple, false)?;
        let generator = llc::create_machine(self.api, llc);
        let generator = generator.ok_or_else(|| Error::Failed(format!("it has no machine for `{}`", llc.triple)))?;
        // SAFETY: the generator is new, and the module is the caller's promise.
        unsafe { self.emit(generator, module, Format::Object) }
    }

    /// # Safety
    /// `generator` is a target machine that the caller gives up, and `module` belongs to this session's context.
    unsafe fn emit(&self, generator: Handle, module: Handle, format: Format) -> Outcome {
        let (api, mut buffer, mut message) = (self.api, null_mut(), null_mut());
        // The value of `LLVMCodeGenFileType`.
        let file_type = c_int::from(format == Format::Object);
        // SAFETY: the caller's promise. LLVM makes the buffer even when it fails.
        unsafe {
            let failed = (api.emit)(generator, module, file_type, &mut message, &mut buffer) != 0;
            let code = self.take_buffer(buffer);
            (api.dispose_machine)(generator);
            match self.first_error.get() {
                Some(error) => Err(Error::Failed(error.clone())),
                None if failed => Err(Error::Failed(self.take_message(message))),
                None => Ok(code),
            }
        }
    }

    /// Registers only the back end that is needed, as all of them take longer than a small compilation.
    fn find_target(&self, triple: &CStr, intel_syntax: bool) -> Result<Handle, Error> {
        static REGISTERED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        static INTEL_SYNTAX: Once = Once::new();
        let mut registered = REGISTERED.lock().expect("registration does not panic");
        let back_end = BACK_ENDS.iter().find(|row| triple.to_bytes().starts_with(row.0.as_bytes())).map(|row| row.1);
        let (mut target, mut message) = (null_mut(), null_mut());
        // SAFETY: the initializers take no arguments, and the lock keeps LLVM's registry to one thread.
        unsafe {
            if let Some(back_end) = back_end.filter(|back_end| !registered.contains(back_end)) {
                registered.push(back_end);
                for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                    let symbol = format!("LLVMInitialize{back_end}{part}");
                    if let Ok(initialize) = self.api.library.get::<unsafe extern "C" fn()>(symbol.as_bytes()) {
                        initialize();
                    }
                }
            }
            if intel_syntax {
                let arguments = [c"lanewright".as_ptr(), c"--x86-asm-syntax=intel".as_ptr()];
                INTEL_SYNTAX.call_once(|| (self.api.parse_options)(2, arguments.as_ptr(), null()));
            }
            match (self.api.find_target)(triple.as_ptr(), &mut target, &mut message) {
                0 => Ok(target),
                _ => Err(Error::Failed(self.take_message(message))),
            }
        }
    }

    /// # Safety
    /// `message` is a string that LLVM allocated for the caller.
    unsafe fn take_message(&self, message: *mut c_char) -> String {
        // SAFETY: the caller's promise.
        unsafe {
            let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
            (self.api.dispose_message)(message);
            text
        }
    }

    /// # Safety
    /// `buffer` is a memory buffer that the caller owns.
    unsafe fn take_buffer(&self, buffer: Handle) -> Vec<u8> {
        // SAFETY: the caller's promise.
        unsafe {
            let bytes =
                std::slice::from_raw_parts((self.api.buffer_start)(buffer), (self.api.buffer_size)(buffer)).to_vec();
            (self.api.dispose_buffer)(buffer);
            bytes
        }
    }
}
