//! Places in the source. All files of a compilation share one space of byte offsets.

/// The macro expansion that produced a token. The default stands for text outside any macro.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExpansionId(pub u32);

/// A range of bytes where a token is spelled. The default is no place at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub expansion: ExpansionId,
}

impl Span {
    /// From the start of `self` to the end of `last`, or just `self` when a macro boundary lies between them.
    pub fn to(self, last: Span) -> Span {
        if self.expansion == last.expansion && self.start <= last.end { Span { end: last.end, ..self } } else { self }
    }
}
