//! Loading on other processors than x86-64: the system's linker makes a shared library, and the system loads it.

use crate::process::address_in;
use lanewright_ir::{Body, Builder, CallInfo, CastOp, Linkage, Module, Type, Value};
use libloading::Library;
use std::process::Command;
use std::{env, fs};

/// No linker knows the functions of the runtime and of the host, so each gets a body that calls its address.
pub fn define_imports(module: &mut Module, imports: &dyn Fn(&str) -> Option<usize>) {
    let cx = module.cx.clone();
    for id in module.globals.ids().collect::<Vec<_>>() {
        let global = &module.globals[id];
        let Some(function) = global.function().filter(|_| global.is_declaration()) else { continue };
        let name = cx.name_text(global.name);
        let Some(address) = imports(&name).or_else(|| crate::runtime::address(&name)) else { continue };
        let (result, parameters, _) = cx.signature(global.ty);
        let mut body = Body::new(&cx, parameters);
        let block = body.add_block();
        let mut b = Builder::at_end(&cx, &mut body, block);
        let callee = b.cast(CastOp::IntToPtr, b.int(cx.index_type(Type::PTR), address as u64), Type::PTR);
        let call = CallInfo { ty: global.ty, attrs: function.attrs.clone(), ..CallInfo::default() };
        let value = b.call_with(call, callee, &(0..parameters.len()).map(Value::argument).collect::<Vec<_>>());
        b.ret((result != Type::VOID).then_some(value.into()));
        module.globals[id].linkage = Linkage::Internal;
        module.set_body(id, Some(body));
    }
}

pub struct Linked(Library);

impl Linked {
    pub fn load(object: &[u8]) -> Result<Linked, String> {
        let failure = |error| format!("cannot use a temporary folder: {error}");
        let folder = tempfile::tempdir().map_err(failure)?;
        let [input, output] = ["code.o", "code.so"].map(|name| folder.path().join(name));
        fs::write(&input, object).map_err(failure)?;
        let compiler = env::var_os("CC").unwrap_or("cc".into());
        let mut command = Command::new(&compiler);
        command.arg("-shared").arg(&input).args(["-lm", "-o"]).arg(&output);
        // As in memory, the module's own functions come before those of the process.
        command.arg(if cfg!(target_vendor = "apple") { "-Wl,-undefined,dynamic_lookup" } else { "-Wl,-Bsymbolic" });
        let ran = command.output().map_err(|error| {
            let name = compiler.display();
            format!("this processor needs a linker, and `{name}` cannot be run; CC names another C compiler: {error}")
        })?;
        if !ran.status.success() {
            return Err(format!("linking failed: {}", String::from_utf8_lossy(&ran.stderr)));
        }
        // A function that is missing must be an error now, and not at its first call.
        #[cfg(unix)]
        // SAFETY: ISPC code has no initializers to run.
        let library = unsafe { libloading::os::unix::Library::open(Some(&output), libloading::os::unix::RTLD_NOW) };
        #[cfg(windows)]
        // SAFETY: as above.
        let library = unsafe { Library::new(&output) };
        library.map(|library| Linked(Library::from(library))).map_err(|error| format!("cannot load the code: {error}"))
    }

    pub fn address(&self, name: &str) -> Option<usize> {
        address_in(&self.0, name)
    }
}
