//! Global variables. Each is a struct of arrays, one for each run of like scalars, so its bytes are the IR's on any
//! compiler and it is initialized before any code runs.

use crate::Unit;
use crate::constant::float_literal;
use crate::names::{bare, string_literal};
use lanewright_ir::{CastOp, Constant, ConstantKind, Op, Type};

/// Some compilers refuse longer string literals.
const LONGEST_STRING: usize = 4096;
/// Fewer zeros than this are written out, to keep a table in one piece.
const SHORTEST_GAP: u64 = 64;
const ITEMS_ON_A_LINE: usize = 8;

struct Run {
    element: String,
    count: u64,
    /// The rest are zeros.
    items: Vec<String>,
}

#[derive(Default)]
struct Image {
    runs: Vec<Run>,
    end: u64,
}

impl Image {
    fn skip_to(&mut self, offset: u64) {
        if offset > self.end {
            self.runs.push(Run { element: "u8".into(), count: offset - self.end, items: Vec::new() });
            self.end = offset;
        }
    }

    fn push(&mut self, offset: u64, element: String, size: u64, item: String) {
        self.skip_to(offset);
        self.end += size;
        match self.runs.last_mut().filter(|run| run.element == element && !run.items.is_empty()) {
            Some(run) => {
                run.count += 1;
                run.items.push(item);
            }
            None => self.runs.push(Run { element, count: 1, items: vec![item] }),
        }
    }
}

impl Unit<'_> {
    /// The members of the variable's struct, and its initializer.
    pub fn image(&self, initializer: Constant) -> (String, String) {
        if let ConstantKind::Bytes(bytes) = self.cx.constant_kind(initializer)
            && let [text @ .., 0] = &bytes[..]
            && text.len() < LONGEST_STRING
        {
            return (format!("char text[{}];", bytes.len()), format!("{{{}}}", string_literal(text)));
        }
        let mut image = Image::default();
        self.lay_out(initializer, 0, &mut image);
        image.skip_to(self.cx.alloc_size(self.cx.constant_type(initializer)).max(1));
        let member = |(index, run): (usize, &Run)| format!("{} m{index}[{}];", run.element, run.count);
        let list = |run: &Run| {
            let lines: Vec<_> = run.items.chunks(ITEMS_ON_A_LINE).map(|line| line.join(", ")).collect();
            format!("{{{}}}", lines.join(",\n    "))
        };
        let members: Vec<_> = image.runs.iter().enumerate().map(member).collect();
        let lists: Vec<_> = image.runs.iter().map(list).collect();
        (members.join(" "), format!("{{{}}}", lists.join(",\n    ")))
    }

    fn lay_out(&self, constant: Constant, offset: u64, image: &mut Image) {
        let (cx, ty) = (self.cx, self.cx.constant_type(constant));
        let (size, is_blank) = (cx.store_size(ty), cx.is_zero(constant) || cx.is_undef_or_poison(constant));
        let is_aligned = size.is_power_of_two() && size <= 8 && offset.is_multiple_of(size);
        match *cx.constant_kind(constant) {
            _ if is_blank && size >= SHORTEST_GAP => {}
            _ if self.is_mask(ty) => drop(self.refuse("a vector of `i1` in a variable")),
            _ if cx.member_count(ty).is_some() => {
                for (index, member) in (0..).zip(self.members(constant)) {
                    self.lay_out(member, offset + cx.member_offset(ty, index), image);
                }
            }
            ConstantKind::Float(bits) if is_aligned && float_literal(ty, bits).is_some() => {
                image.push(offset, self.type_name(ty), size, bare(&self.constant(constant)).to_owned());
            }
            ConstantKind::Int(bits) | ConstantKind::Float(bits) if is_aligned => {
                image.push(offset, format!("u{}", 8 * size), size, format!("{bits}u"));
            }
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                (0..size)
                    .for_each(|at| image.push(offset + at, "u8".into(), 1, ((bits >> (8 * at)) as u8).to_string()));
            }
            _ if is_blank => {}
            _ if is_aligned && size == cx.store_size(Type::PTR) => {
                image.push(offset, "ptr".into(), size, self.address_constant(constant));
            }
            _ => drop(self.refuse("an address that is cut short or misaligned in an initializer")),
        }
    }

    /// An address in a form that compilers resolve when they link.
    fn address_constant(&self, constant: Constant) -> String {
        match self.cx.constant_kind(constant) {
            ConstantKind::Global(_) => self.constant(constant),
            ConstantKind::Int(address) => format!("ptr({address}u)"),
            ConstantKind::Zero => "nullptr".into(),
            ConstantKind::Expression { op: Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), operands, .. } => {
                self.address_constant(operands[0])
            }
            ConstantKind::Expression { op: Op::Gep(element), operands, .. } => {
                let indices: Vec<_> = operands[1..].iter().map(|&index| self.constant_operand(index)).collect();
                match self.address_terms(*element, &indices) {
                    (bytes, terms) if terms.is_empty() => {
                        format!("ptr((char *){} + {bytes})", self.address_constant(operands[0]))
                    }
                    _ => self.refuse("an address as an index in an initializer"),
                }
            }
            _ => self.refuse("arithmetic on addresses in an initializer"),
        }
    }
}
