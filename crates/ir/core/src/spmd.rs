//! What the ISPC front end tells the optimizer and the back ends. It travels as attributes, so that it survives printing.

use crate::{Attribute, Attrs, Context};

const MASK_BITS: &str = "lanewright-mask-bits";
const ADDRESSING: &str = "lanewright-addressing";

/// How a function that came from ISPC source runs its gang. No other function has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    /// The width of a mask's lanes: 1 where there are mask registers.
    pub mask_bits: u32,
    /// Whether the byte offset that signed 32-bit indices add to a uniform base fits in 32 signed bits, in active lanes.
    pub has_32_bit_offsets: bool,
}

impl Gang {
    pub fn of(cx: &Context, function: Attrs) -> Option<Gang> {
        let mask_bits = str::from_utf8(cx.text_attr(function, MASK_BITS)?).ok()?.parse().ok()?;
        let is_lane_width = matches!(mask_bits, 1 | 8 | 16 | 32 | 64);
        is_lane_width.then(|| Gang { mask_bits, has_32_bit_offsets: cx.text_attr(function, ADDRESSING) == Some(b"32") })
    }

    pub fn attributes(self, cx: &Context) -> impl Iterator<Item = Attribute> + use<> {
        let addressing = self.has_32_bit_offsets.then(|| Attribute::text(cx, ADDRESSING, "32"));
        [Attribute::text(cx, MASK_BITS, &self.mask_bits.to_string())].into_iter().chain(addressing)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// On a parameter: it is the mask of the call, and so has a lane on.
    CallMask,
    /// On a parameter: it points into a varying variable on the stack.
    VaryingStack,
    /// On a narrow parameter or result that the ABI does not extend: C declares it unsigned.
    Unsigned,
    /// On a function: `target-cpu` only stands for an instruction set, and the code must be good on all that have it.
    AnyProcessor,
    /// On a function: subnormals are to count as zero from its start until it returns.
    FlushesToZero,
}

impl Mark {
    fn key(self) -> &'static str {
        match self {
            Mark::CallMask => "lanewright-mask",
            Mark::VaryingStack => "lanewright-stack",
            Mark::Unsigned => "lanewright-unsigned",
            Mark::AnyProcessor => "lanewright-any-cpu",
            Mark::FlushesToZero => "lanewright-flush-to-zero",
        }
    }

    pub fn attribute(self, cx: &Context) -> Attribute {
        Attribute::text(cx, self.key(), "")
    }

    pub fn removed_from(self, cx: &Context, attrs: Attrs) -> Attrs {
        let mark = self.attribute(cx);
        cx.attrs(cx.attr_items(attrs).iter().filter(|&item| *item != mark).cloned())
    }

    pub fn is_in(self, cx: &Context, attrs: Attrs) -> bool {
        cx.text_attr(attrs, self.key()).is_some()
    }
}
