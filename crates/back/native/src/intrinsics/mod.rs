//! Replaces the `lanewright.*` intrinsics with what LLVM knows: the machine's own instructions, or plain IR.

mod quicker;

use crate::Machine;
use lanewright_analysis::View;
use lanewright_cpu::{Cpu, Feature};
use lanewright_ir::{
    Align, BinOp, Builder, CastOp, Constant, Context, Flags, GlobalId, IntPred, Intrinsic, Module, Type, Value,
};

/// The element, lanes, the feature needed, and the intrinsic with `*` for `rcp` or `rsqrt`. The best comes first.
const X86_ESTIMATES: [(Type, u32, Feature, &str); 7] = [
    (Type::FLOAT, 16, Feature::Avx512f, "llvm.x86.avx512.*14.ps.512"),
    (Type::FLOAT, 8, Feature::Avx512vl, "llvm.x86.avx512.*14.ps.256"),
    (Type::FLOAT, 4, Feature::Avx512vl, "llvm.x86.avx512.*14.ps.128"),
    (Type::FLOAT, 8, Feature::Avx, "llvm.x86.avx.*.ps.256"),
    (Type::FLOAT, 4, Feature::Sse, "llvm.x86.sse.*.ps"),
    (Type::DOUBLE, 8, Feature::Avx512f, "llvm.x86.avx512.*14.pd.512"),
    (Type::DOUBLE, 4, Feature::Avx512vl, "llvm.x86.avx512.*14.pd.256"),
];

/// Bits, lanes, the feature needed, and the intrinsic.
const X86_PERMUTES: [(u32, u32, Feature, &str); 6] = [
    (8, 16, Feature::Ssse3, "llvm.x86.ssse3.pshuf.b.128"),
    (8, 32, Feature::Avx512vbmi, "llvm.x86.avx512.permvar.qi.256"),
    (8, 64, Feature::Avx512vbmi, "llvm.x86.avx512.permvar.qi.512"),
    (16, 8, Feature::Avx512bw, "llvm.x86.avx512.permvar.hi.128"),
    (16, 16, Feature::Avx512bw, "llvm.x86.avx512.permvar.hi.256"),
    (16, 32, Feature::Avx512bw, "llvm.x86.avx512.permvar.hi.512"),
];

/// Bits, the feature needed, and what names them in `vpermi2var`.
const X86_PAIRS: [(u32, Feature, &str); 4] = [
    (8, Feature::Avx512vbmi, "qi"),
    (16, Feature::Avx512bw, "hi"),
    (32, Feature::Avx512vl, "d"),
    (64, Feature::Avx512vl, "q"),
];

pub fn expand_intrinsics(module: &mut Module, machine: &Machine) {
    let (cx, cpu) = (module.cx.clone(), machine.processor());
    for id in module.globals.ids().collect::<Vec<_>>() {
        let Some(mut body) = module.bodies.take(id) else { continue };
        let attrs = module.globals[id].function().expect("it has a body").attrs.function;
        let avoids_zmm = cx.text_attr(attrs, "min-legal-vector-width").is_some();
        let insts = body.blocks().flat_map(|block| body.insts(block));
        let uses: Vec<_> = insts.filter_map(|inst| Some((inst, body.op(inst).intrinsic()?))).collect();
        for (inst, intrinsic) in uses {
            let operands = body.operands(inst).to_vec();
            let mut expander = Expander {
                builder: Builder::before(&cx, &mut body, inst),
                module,
                function: id,
                cpu: &cpu,
                avoids_zmm,
            };
            let value = match intrinsic {
                Intrinsic::RcpEstimate => Some(expander.estimate("rcp", operands[0])),
                Intrinsic::RsqrtEstimate => Some(expander.estimate("rsqrt", operands[0])),
                Intrinsic::Permute => Some(expander.permute(operands[0], operands[1])),
                Intrinsic::Compress => Some(expander.compress(operands[0], operands[1])),
                _ if machine.opt_level > 0 => expander.quicker_form(intrinsic, &operands),
                _ => None,
            };
            if let Some(value) = value {
                body.replace(inst, value);
            }
        }
        module.bodies.put(id, body);
    }
}

struct Expander<'a> {
    builder: Builder<'a>,
    module: &'a mut Module,
    function: GlobalId,
    cpu: &'a Cpu,
    avoids_zmm: bool,
}

impl Expander<'_> {
    fn lanes(&self, value: Value) -> u32 {
        self.builder.cx.lanes(self.builder.type_of(value)).unwrap_or(1)
    }

    /// Calls a function whose result has the type of its first argument.
    fn call(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.call_giving(self.builder.type_of(arguments[0]), name, arguments)
    }

    fn call_giving(&mut self, result: Type, name: &str, arguments: &[Value]) -> Value {
        let types: Vec<Type> = arguments.iter().map(|&argument| self.builder.type_of(argument)).collect();
        let ty = self.builder.cx.function_type(result, &types, false);
        let callee = self.module.declare_function(name, ty);
        self.builder.call(ty, self.module.address(callee).into(), arguments).into()
    }

    fn estimate(&mut self, operation: &str, value: Value) -> Value {
        let (cx, ty, lanes) = (self.builder.cx, self.builder.type_of(value), self.lanes(value));
        let is_single = cx.scalar_type(ty) == Type::FLOAT;
        if is_single && !cx.is_vector(ty) && self.cpu.has(Feature::Sse) {
            let vector = self.builder.splat(value, 4);
            let estimates = self.estimate(operation, vector);
            return self.builder.extract_lane(estimates, 0);
        }
        let fits = |&&(element, width, feature, name): &&(Type, u32, Feature, &str)| {
            let is_allowed = self.cpu.has(feature) && !(self.avoids_zmm && name.ends_with("512"));
            is_allowed && element == cx.scalar_type(ty) && lanes.is_power_of_two() && width <= lanes
        };
        let Some(&(_, width, _, name)) = X86_ESTIMATES.iter().find(fits) else {
            let divisor =
                if operation == "rcp" { value } else { self.builder.intrinsic(Intrinsic::Sqrt, ty, &[value]) };
            let one = self.builder.int(cx.with_scalar(ty, Type::I32), 1);
            let one = self.builder.cast(CastOp::SIToFP, one, ty);
            return self.builder.binary(BinOp::FDiv, one, divisor);
        };
        if width < lanes {
            let order: Vec<u32> = (0..lanes).collect();
            let [low, high] = [&order[..order.len() / 2], &order[order.len() / 2..]].map(|half| {
                let half = self.builder.swizzle(value, half);
                self.estimate(operation, half)
            });
            return self.builder.shuffle(low, high, &order);
        }
        // The AVX-512 form also takes a mask, and values for the lanes that it leaves out.
        let arguments = [value, value, self.builder.int(cx.int_type(width.max(8)), -1)];
        self.call(&name.replace('*', operation), &arguments[..if name.contains("avx512") { 3 } else { 1 }])
    }

    /// For bytes and halves LLVM does not find the instruction, as the indices are wider.
    fn permute_narrow(&mut self, values: Value, indices: Value) -> Option<Value> {
        let (cx, ty, lanes) = (self.builder.cx, self.builder.type_of(values), self.lanes(values));
        let bits = cx.size_in_bits(cx.scalar_type(ty)) as u32;
        let &(.., feature, name) = X86_PERMUTES.iter().find(|row| (row.0, row.1) == (bits, lanes))?;
        if indices.is_constant() || !self.cpu.has(feature) || (self.avoids_zmm && bits * lanes > 256) {
            return None;
        }
        let integers = cx.with_scalar(ty, cx.int_type(bits));
        let indices = self.builder.resize(indices, integers, false);
        let arguments = [
            self.builder.cast(CastOp::BitCast, values, integers),
            self.builder.binary_int(BinOp::And, indices, lanes - 1),
        ];
        Some(self.call(name, &arguments))
    }

    /// Indices that are a scalar plus constants are quicker to make at another width than to convert.
    fn rotation_as(&mut self, indices: Value, ty: Type) -> Option<Value> {
        let (lanes, b) = (self.lanes(indices), &mut self.builder);
        let f = View { cx: b.cx, globals: &self.module.globals, id: self.function, body: b.body };
        let (first, steps) = f.as_splat_plus_constants(indices)?;
        let first = b.resize(first, b.cx.scalar_type(ty), false);
        let (all, steps) = (b.splat(first, lanes), b.resize(steps.into(), ty, false));
        Some(b.binary(BinOp::Add, all, steps))
    }

    /// AVX-512 draws on two registers at once.
    fn permute_pair(&mut self, values: Value, indices: Value) -> Option<Value> {
        let (cx, ty, lanes) = (self.builder.cx, self.builder.type_of(values), self.lanes(values));
        let (bits, width) = (cx.size_in_bits(cx.scalar_type(ty)) as u32, if self.avoids_zmm { 256 } else { 512 });
        let &(_, feature, suffix) = X86_PAIRS.iter().find(|row| row.0 == bits)?;
        if indices.is_constant() || !self.cpu.has(feature) || bits * lanes != 2 * width {
            return None;
        }
        let (order, integers) = (Vec::from_iter(0..lanes), cx.with_scalar(ty, cx.int_type(bits)));
        let indices = self.rotation_as(indices, integers).unwrap_or(indices);
        let b = &mut self.builder;
        let wholes = [b.cast(CastOp::BitCast, values, integers), b.resize(indices, integers, false)];
        let (first, second) = order.split_at(order.len() / 2);
        let [[low, high], indices] = wholes.map(|whole| [first, second].map(|half| b.swizzle(whole, half)));
        let [low, high] =
            indices.map(|own| self.call(&format!("llvm.x86.avx512.vpermi2var.{suffix}.{width}"), &[low, own, high]));
        Some(self.builder.shuffle(low, high, &order))
    }

    /// LLVM recognizes the lane-by-lane form as a permute instruction, where there is one.
    fn permute(&mut self, values: Value, indices: Value) -> Value {
        let (cx, lanes) = (self.builder.cx, self.lanes(values));
        let ty = self.builder.type_of(values);
        if let Some(moved) = (!self.builder.cx.is_pointer(cx.scalar_type(ty)))
            .then(|| self.permute_narrow(values, indices).or_else(|| self.permute_pair(values, indices)))
            .flatten()
        {
            return self.builder.cast(CastOp::BitCast, moved, ty);
        }
        let indices = self.builder.binary_int(BinOp::URem, indices, lanes);
        let indices: Vec<Value> = (0..lanes).map(|lane| self.builder.extract_lane(indices, lane)).collect();
        if let Some(order) = indices.iter().map(|&index| Some(cx.as_int(index)? as u32)).collect::<Option<Vec<_>>>() {
            return self.builder.swizzle(values, &order);
        }
        (0..).zip(indices).fold(values, |result, (lane, index)| {
            let element = self.builder.extract_element(values, index);
            self.builder.insert_lane(result, element, lane)
        })
    }

    /// The high half's lanes are rotated to where those of the low half end.
    fn compress_halves(&mut self, values: Value, mask: Value) -> Value {
        let (cx, order) = (self.builder.cx, Vec::from_iter(0..16));
        let [(low, low_mask), (high, _)] = [&order[..8], &order[8..]].map(|half| {
            let [values, mask] = [values, mask].map(|whole| self.builder.swizzle(whole, half));
            (self.compress(values, mask), mask)
        });
        let b = &mut self.builder;
        let bits = b.cast(CastOp::BitCast, low_mask, Type::I8);
        let bits = b.resize(bits, Type::I32, false);
        let count = b.intrinsic(Intrinsic::Ctpop, Type::I32, &[bits]);
        let (counts, numbers) = (b.splat(count, 8), cx.int_vector(Type::I32, 0..8).into());
        let (indices, is_low) = (b.binary(BinOp::Sub, numbers, counts), b.icmp(IntPred::Slt, numbers, counts));
        let rotated = self.permute(high, indices);
        let first = self.builder.select(is_low, low, rotated);
        self.builder.shuffle(first, rotated, &order)
    }

    fn compress(&mut self, values: Value, mask: Value) -> Value {
        let (cx, ty, lanes) = (self.builder.cx, self.builder.type_of(values), self.lanes(values));
        let bits = cx.size_in_bits(cx.scalar_type(ty));
        let has_table = bits == 32 && self.cpu.has(Feature::Avx2) && !self.cpu.has(Feature::Avx512f);
        if has_table && lanes == 16 {
            return self.compress_halves(values, mask);
        }
        if lanes > 8 || !has_table {
            let integers = cx.with_scalar(ty, cx.int_type(bits as u32));
            let arguments = [self.builder.cast(CastOp::BitCast, values, integers), mask, cx.poison(integers).into()];
            let packed = self.call(&format!("llvm.experimental.vector.compress.v{lanes}i{bits}"), &arguments);
            return self.builder.cast(CastOp::BitCast, packed, ty);
        }
        let table = self
            .module
            .find(COMPRESS_TABLE)
            .unwrap_or_else(|| self.module.add_constant(COMPRESS_TABLE, compress_table(cx)));
        let key = self.builder.cast(CastOp::BitCast, mask, cx.int_type(lanes));
        let key = self.builder.resize(key, Type::I32, false);
        let entry = self.builder.gep(Flags::NONE, Type::I32, self.module.address(table).into(), &[key]);
        let digits = self.builder.load(Type::I32, entry, Align::of(4));
        let digits = self.builder.splat(digits, lanes);
        let shifts = cx.int_vector(Type::I32, (0..lanes.into()).map(|lane: i64| 4 * lane));
        let indices = self.builder.binary(BinOp::LShr, digits, shifts.into());
        self.permute(values, indices)
    }
}

const COMPRESS_TABLE: &str = "lanewright.compress.table";

/// For each mask of 8 lanes, its active lanes in order, one to a hexadecimal digit.
fn compress_table(cx: &Context) -> Constant {
    let entry =
        |mask: u32| (0..8).rev().filter(|lane| mask >> lane & 1 != 0).fold(0u32, |digits, lane| digits << 4 | lane);
    let entries: Vec<Constant> = (0..256).map(|mask| cx.int(Type::I32, entry(mask))).collect();
    cx.aggregate(cx.array_type(Type::I32, 256), &entries)
}
