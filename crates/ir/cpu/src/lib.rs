//! What a CPU can do, and at what cost. Nothing else reads a triple, a processor's name or a list of features.

mod costs;
mod features;
mod lanes;
mod models;
mod triple;

pub use costs::{Cost, Family};
pub use features::{Feature, Features};
pub use lanes::{LANE_MOVE, Lanewise, Operand};
pub use triple::{Arch, Os, Triple};

use lanewright_ir::{Attrs, Context, Mark, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    preferred_bits: u32,
    pub triple: Triple,
    pub features: Features,
    /// What the code is tuned for.
    pub family: Family,
}

/// Wider registers slow some CPUs down.
const DEFAULT_PREFERRED_BITS: u32 = 256;

fn text_attr<'a>(cx: &'a Context, attrs: Attrs, key: &str) -> &'a str {
    cx.text_attr(attrs, key).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
}

impl Cpu {
    /// From LLVM's name of a processor, and a list such as `+avx2,-fma`. Either may be empty.
    pub fn new(triple: &str, name: &str, features: &str) -> Cpu {
        let triple = Triple::parse(triple);
        let (family, own) = models::find(triple, name);
        Cpu {
            triple,
            family,
            preferred_bits: DEFAULT_PREFERRED_BITS,
            features: models::baseline(triple).union(own.unwrap_or_default()).edited_by(features),
        }
    }

    /// What a function with these attributes is compiled for.
    pub fn of_function(cx: &Context, triple: &str, attrs: Attrs) -> Cpu {
        let cpu = Cpu::new(triple, text_attr(cx, attrs, "target-cpu"), text_attr(cx, attrs, "target-features"));
        let preferred =
            text_attr(cx, attrs, "prefer-vector-width").parse().ok().filter(|bits| [128, 512].contains(bits));
        let cpu = Cpu { preferred_bits: preferred.unwrap_or(DEFAULT_PREFERRED_BITS), ..cpu };
        match text_attr(cx, attrs, "tune-cpu") {
            _ if Mark::AnyProcessor.is_in(cx, attrs) => Cpu { family: Family::Unknown, ..cpu },
            "" => cpu,
            name => Cpu { family: models::find(cpu.triple, name).0, ..cpu },
        }
    }

    /// Whether a function with the attributes `caller` may hold the instructions of one with the attributes `callee`.
    /// A feature or a processor that has no row here must be named by both.
    pub fn can_hold_code_of(cx: &Context, triple: &str, caller: Attrs, callee: Attrs) -> bool {
        let [own, wanted] = [caller, callee].map(|attrs| text_attr(cx, attrs, "target-features"));
        let [own_name, wanted_name] = [caller, callee].map(|attrs| text_attr(cx, attrs, "target-cpu"));
        if (own, own_name) == (wanted, wanted_name) {
            return true;
        }
        let [outer, inner] = [(own_name, own), (wanted_name, wanted)].map(|(name, list)| Cpu::new(triple, name, list));
        let has_processor =
            [own_name, "", "generic"].contains(&wanted_name) || models::find(inner.triple, wanted_name).1.is_some();
        let is_added = |list: &str, name: &str| {
            features::edits(list).filter(|edit| edit.1 == name).last().is_some_and(|(is_added, _)| is_added)
        };
        let mut unknown = features::edits(wanted).filter(|&(_, name)| Feature::from_name(name).is_none());
        has_processor
            && outer.features.includes(inner.features)
            && outer.has(Feature::SoftFloat) == inner.has(Feature::SoftFloat)
            && unknown.all(|(_, name)| !is_added(wanted, name) || is_added(own, name))
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Whether there are vector registers that compute on integers and floats as IEEE 754 says. 32-bit Arm's do not.
    pub fn has_vectors(&self) -> bool {
        let has_neon = self.triple.arch == Arch::Aarch64 && self.has(Feature::Neon);
        (self.has(Feature::Sse2) || has_neon) && !self.has(Feature::SoftFloat)
    }

    pub fn has_mask_registers(&self) -> bool {
        self.has(Feature::Avx512f)
    }

    /// The width of the vector registers that integers can use.
    pub fn register_bits(&self) -> u32 {
        let widths = [(Feature::Avx512f, 512), (Feature::Avx2, 256)];
        widths.into_iter().find(|row| self.has(row.0)).map_or(128, |row| row.1)
    }

    pub fn vector_register_count(&self) -> u32 {
        match self.triple.arch {
            Arch::X86 => 8,
            Arch::X86_64 if !self.has(Feature::Avx512f) => 16,
            Arch::Arm => 16,
            _ => 32,
        }
    }

    /// How many vector registers a value fills: none if it is no vector.
    pub fn vector_registers_for(&self, cx: &Context, ty: Type) -> u32 {
        if cx.is_vector(ty) { (cx.size_in_bits(ty) as u32).div_ceil(self.register_bits()) } else { 0 }
    }
}

#[cfg(test)]
mod tests;
