//! Joins encoded blocks with the shortest jumps, and aligns loops.

use lanewright_machine::{CODE_ALIGN, Code};
use std::ops::Range;

/// Where a block goes on, by labels.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    None,
    Jump(usize),
    /// To the first if the condition holds.
    Branch(u8, usize, usize),
}

pub(crate) struct Piece {
    pub label: usize,
    pub bytes: Range<usize>,
    pub exit: Exit,
    pub is_aligned: bool,
}

struct Jump {
    condition: Option<u8>,
    target: usize,
    is_long: bool,
}

impl Jump {
    fn length(&self) -> usize {
        if self.is_long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }
}

/// After this many rounds the jumps are all made long, since each round may settle only one.
const MAX_ROUNDS: usize = 16;

const NOPS: [&[u8]; 12] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Drops the blocks that only jump on. Gives, for each label, the label that stands for it.
fn skip_empty(pieces: &mut Vec<Piece>) -> Vec<usize> {
    let mut standing_for: Vec<usize> = (0..pieces.len()).collect();
    let resolve = |standing_for: &[usize], mut label: usize| {
        while standing_for[label] != label {
            label = standing_for[label];
        }
        label
    };
    for piece in pieces[1..].iter().rev().filter(|piece| piece.bytes.is_empty() && !piece.is_aligned) {
        if let Exit::Jump(target) = piece.exit {
            standing_for[piece.label] = resolve(&standing_for, target);
        }
    }
    pieces.retain(|piece| standing_for[piece.label] == piece.label);
    (0..standing_for.len()).map(|label| resolve(&standing_for, label)).collect()
}

fn jumps(exit: Exit, standing_for: &[usize], next: Option<usize>) -> Vec<Jump> {
    let jump = |condition, target: usize| Jump { condition, target: standing_for[target], is_long: false };
    let is_next = |target: usize| Some(standing_for[target]) == next;
    match exit {
        Exit::None => Vec::new(),
        Exit::Jump(target) if is_next(target) => Vec::new(),
        Exit::Jump(target) => vec![jump(None, target)],
        Exit::Branch(code, if_true, if_false) if is_next(if_true) => vec![jump(Some(code ^ 1), if_false)],
        Exit::Branch(code, if_true, if_false) if is_next(if_false) => vec![jump(Some(code), if_true)],
        // A jump back is likelier, and comes first.
        Exit::Branch(code, if_true, if_false) if standing_for[if_false] < standing_for[if_true] => {
            vec![jump(Some(code ^ 1), if_false), jump(None, if_true)]
        }
        Exit::Branch(code, if_true, if_false) => vec![jump(Some(code), if_true), jump(None, if_false)],
    }
}

pub(crate) fn lay_out(mut code: Code, mut pieces: Vec<Piece>) -> Code {
    let standing_for = skip_empty(&mut pieces);
    let next = |index: usize| pieces.get(index + 1).map(|piece| piece.label);
    let mut exits: Vec<Vec<Jump>> =
        pieces.iter().enumerate().map(|(index, piece)| jumps(piece.exit, &standing_for, next(index))).collect();
    let mut starts = vec![0; standing_for.len()];
    for round in 0.. {
        let (mut end, mut is_settled) = (0usize, true);
        for (piece, jumps) in pieces.iter().zip(&exits) {
            starts[piece.label] = if piece.is_aligned { end.next_multiple_of(CODE_ALIGN as usize) } else { end };
            end = starts[piece.label] + piece.bytes.len() + jumps.iter().map(Jump::length).sum::<usize>();
        }
        for (piece, jumps) in pieces.iter().zip(&mut exits) {
            let mut end = starts[piece.label] + piece.bytes.len();
            for jump in jumps {
                end += jump.length();
                if !jump.is_long
                    && (round == MAX_ROUNDS || i8::try_from(starts[jump.target] as i64 - end as i64).is_err())
                {
                    (jump.is_long, is_settled) = (true, false);
                }
            }
        }
        if is_settled {
            break;
        }
    }
    let mut bytes = Vec::with_capacity(code.bytes.len() + 8 * pieces.len());
    for (piece, jumps) in pieces.iter().zip(&exits) {
        while bytes.len() < starts[piece.label] {
            bytes.extend(NOPS[(starts[piece.label] - bytes.len()).min(NOPS.len() - 1)]);
        }
        bytes.extend(&code.bytes[piece.bytes.clone()]);
        for jump in jumps {
            let distance = (starts[jump.target] as i32 - (bytes.len() + jump.length()) as i32).to_le_bytes();
            match (jump.condition, jump.is_long) {
                (None, false) => bytes.push(0xeb),
                (None, true) => bytes.push(0xe9),
                (Some(code), false) => bytes.push(0x70 + code),
                (Some(code), true) => bytes.extend([0x0f, 0x80 + code]),
            }
            bytes.extend(&distance[..if jump.is_long { 4 } else { 1 }]);
        }
    }
    // Where two blocks meet, an end belongs to the first and a start to the second.
    let moved = |offset: &mut u32, is_end: bool| {
        let index = pieces.partition_point(|piece| piece.bytes.end < *offset as usize + usize::from(!is_end));
        let piece = &pieces[index.min(pieces.len() - 1)];
        *offset = (*offset as usize - piece.bytes.start + starts[piece.label]) as u32;
    };
    code.relocations.iter_mut().for_each(|relocation| moved(&mut relocation.offset, false));
    code.frame.iter_mut().for_each(|step| moved(&mut step.0, true));
    code.locations.iter_mut().for_each(|location| moved(&mut location.0, false));
    for bytes in code.variables.iter_mut().flat_map(|variable| &mut variable.homes).filter_map(|home| home.0.as_mut()) {
        moved(&mut bytes.start, false);
        moved(&mut bytes.end, true);
    }
    Code { bytes, ..code }
}

#[test]
fn a_loop_is_aligned_by_three_instructions_at_most() {
    let piece = |label: usize| Piece { label, bytes: label..label + 1, exit: Exit::None, is_aligned: label == 1 };
    let code = lay_out(Code { bytes: vec![0x50, 0x58], ..Code::default() }, vec![piece(0), piece(1)]);
    assert_eq!(code.bytes, [&[0x50], NOPS[11], NOPS[11], NOPS[9], &[0x58]].concat());
    assert!(NOPS.iter().enumerate().all(|(length, nop)| nop.len() == length));
}
