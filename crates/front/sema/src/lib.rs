//! Turns the syntax tree into a typed tree. Internal to Lanewright.

pub mod primitives;
