//! What needs the C library: `print`, `assert`, `new` and `delete`.

use crate::emitter::Emitter;
use crate::memory::Address;
use crate::shape::Val;
use lanewright_ir::{self as ir, CastOp, Value};
use lanewright_sema::Scalar;
use lanewright_sema::tree::Expr;
use lanewright_sema::types::Type;
use lanewright_source::Span;
use lanewright_target::Os;

const HEAP_ALIGNMENT: u64 = 64;

/// One call of `printf`, so that the lines of different tasks do not mix.
#[derive(Default)]
struct Output {
    format: String,
    arguments: Vec<Value>,
}

impl Emitter<'_, '_> {
    fn text(&mut self, text: &str) -> Value {
        self.unit.string(text.as_bytes()).into()
    }

    fn text_if(&mut self, condition: Value, if_true: &str, if_false: &str) -> Value {
        let (if_true, if_false) = (self.text(if_true), self.text(if_false));
        self.b.select(condition, if_true, if_false)
    }

    fn write(&mut self, output: Output) {
        let ty = self.b.cx.function_type(ir::Type::I32, &[ir::Type::PTR], true);
        let (printf, format) = (self.unit.external("printf", ty), self.text(&output.format));
        self.b.call(ty, printf.into(), &[&[format], &output.arguments[..]].concat());
        self.call_external("fflush", ir::Type::I32, &[self.b.cx.zero(ir::Type::PTR).into()]);
    }

    /// The user's text is never a format: its pieces are arguments.
    pub fn print(&mut self, format: &[u8], sources: &[Expr]) {
        let text = self.unit.string(format).into();
        let mut output = Output::default();
        let mut start = 0;
        for (index, piece) in format.split(|&byte| byte == b'%').enumerate() {
            if !piece.is_empty() {
                output.format += "%.*s";
                output
                    .arguments
                    .extend([self.i32(piece.len() as u64), self.b.offset(ir::Flags::INBOUNDS, text, start)]);
            }
            start += piece.len() as i64 + 1;
            if let Some(source) = sources.get(index) {
                let value = self.value(source);
                self.format_value(value, source.ty, &mut output);
            }
        }
        self.write(output);
    }

    fn format_value(&mut self, value: Val, ty: Type, output: &mut Output) {
        let (value, scalar) = match self.unit.types.target(ty) {
            Some(target) => (self.pointer_number(Address::behind(&value, target)), None),
            None => (value.one(), self.unit.types.representation(ty)),
        };
        if !ty.is_varying() {
            return self.format_scalar(value, scalar, Value::TRUE, output);
        }
        let mask = self.mask();
        // Only the inactive lanes are frozen, so that `check` sees an active one that is undefined.
        let frozen = if mask == self.flow.all_on { value } else { self.b.freeze(value) };
        let value = self.b.select(mask, value, frozen);
        for lane in 0..self.unit.width {
            output.format += if lane == 0 { "[" } else { "," };
            let (one, is_active) = (self.b.extract_lane(value, lane), self.b.extract_lane(mask, lane));
            self.format_scalar(one, scalar, is_active, output);
        }
        output.format += "]";
    }

    /// `scalar` is `None` for an address.
    fn format_scalar(&mut self, value: Value, scalar: Option<Scalar>, is_active: Value, output: &mut Output) {
        let (conversion, argument) = match scalar {
            Some(Scalar::Bool) => {
                let (word, blank) = (self.text_if(value, "true", "false"), self.text("_________"));
                output.format += "%s";
                return output.arguments.push(self.b.select(is_active, word, blank));
            }
            None => ("%p", self.b.cast(CastOp::IntToPtr, value, ir::Type::PTR)),
            Some(scalar) if scalar.is_float() => ("%f", self.convert_scalar(value, scalar, Scalar::Double)),
            Some(scalar) if scalar.is_signed() => ("%lld", self.convert_scalar(value, scalar, Scalar::Int64)),
            Some(scalar) => ("%llu", self.convert_scalar(value, scalar, Scalar::Uint64)),
        };
        if is_active == Value::TRUE {
            output.format += conversion;
            output.arguments.push(argument);
        } else {
            output.format += &format!("%s{conversion}%s");
            output.arguments.extend([self.text_if(is_active, "", "(("), argument, self.text_if(is_active, "", "))")]);
        }
    }

    pub fn assert(&mut self, text: &[u8], condition: &Expr, span: Span) -> Val {
        let holds = self.value(condition).one();
        self.locate(span);
        let fails = if condition.ty.is_varying() {
            let failing = self.lanes_where(holds, false);
            self.b.any(failing)
        } else {
            self.b.not(holds)
        };
        let (failure, success) = (self.b.body.add_block(), self.b.body.add_block());
        self.b.cond_br(fails, failure, success);
        self.b.move_to_end(failure);
        let place =
            self.unit.sources.locate(span).map(|place| format!("{}:{}:{}: ", place.name, place.line, place.column));
        let message =
            self.text(&format!("{}Assertion failed: {} \n", place.unwrap_or_default(), String::from_utf8_lossy(text)));
        self.write(Output { format: "%s".to_owned(), arguments: vec![message] });
        self.call_external("abort", ir::Type::VOID, &[]);
        self.b.unreachable();
        self.b.move_to_end(success);
        Val::VOID
    }

    fn is_windows(&self) -> bool {
        self.unit.program.options.target.os == Os::Windows
    }

    /// Null if there is no memory.
    fn allocate_bytes(&mut self, size: Value, align: u64) -> Value {
        let size_type = self.b.cx.index_type(ir::Type::PTR);
        let align = self
            .unit
            .options
            .heap_alignment
            .map_or(align.max(HEAP_ALIGNMENT), u64::from)
            .max(self.pointer_align().bytes());
        let (size, align) = (self.b.resize(size, size_type, false), self.b.int(size_type, align));
        if self.is_windows() {
            return self.call_external("_aligned_malloc", ir::Type::PTR, &[size, align]);
        }
        let slot = self.spill(Val::One(self.b.cx.zero(ir::Type::PTR).into()), Type::POINTER);
        self.call_external("posix_memalign", ir::Type::I32, &[slot.pointer, align, size]);
        self.load(slot).one()
    }

    pub fn allocate(&mut self, count: &Expr, initializer: Option<&Expr>, source: &Expr) -> Val {
        let allocated = self.unit.types.target(source.ty).expect("`new` gives a pointer");
        let layout = self.unit.types.layout(allocated);
        let count = self.value(count).one();
        self.locate(source.span);
        let size = self.b.binary_int(ir::BinOp::Mul, count, layout.size);
        let pointer = if source.ty.is_varying() {
            let ty = Type::POINTER.varying_if(true);
            let pointers = self.spill(Val::One(self.b.cx.zero(self.unit.register_type(ty)).into()), ty);
            self.each_lane(|emitter, lane| {
                let size = emitter.b.extract_element(size, lane);
                let (one, all) = (emitter.allocate_bytes(size, layout.align), emitter.load(pointers).one());
                let all = emitter.b.insert_element(all, one, lane);
                emitter.overwrite(pointers, Val::One(all));
            });
            self.load(pointers).one()
        } else {
            self.allocate_bytes(size, layout.align)
        };
        let result = self.pointer_to(Address::shared(pointer, allocated), source.ty);
        if let Some(initializer) = initializer {
            let value = self.value(initializer);
            self.store(Address::behind(&result, allocated), value);
        }
        result
    }

    pub fn delete(&mut self, pointer: Value) -> Val {
        let free = if self.is_windows() { "_aligned_free" } else { "free" };
        if self.is_vector(pointer) {
            self.each_lane(|emitter, lane| {
                let one = emitter.b.extract_element(pointer, lane);
                emitter.call_external(free, ir::Type::VOID, &[one]);
            });
        } else {
            self.call_external(free, ir::Type::VOID, &[pointer]);
        }
        Val::VOID
    }
}
