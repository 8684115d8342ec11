//! The functions of ISPC's math library. They branch on their arguments only to save time, which is no fault of a
//! program that never uses the result. So they run on defined arguments, and a lane of the result is then made
//! undefined if that lane of an argument was.

use super::{Translated, Translator};
use crate::code::{Arithmetic, Span};
use crate::libc;
use lanewright_ir::{Type, Value};

impl Translator<'_> {
    /// The library's functions have mangled names, and unlike the user's no locations.
    fn is_math_function(&self, name: &str, result: Type) -> bool {
        let is_known = |stem: &str| libc::is_math_function(stem) || ["rsqrt", "erf", "erfc"].contains(&stem);
        name.split_once("___").is_some_and(|(stem, _)| is_known(stem))
            && self.cx.float_kind(result).is_some()
            && self.body.all_insts().all(|inst| self.body.location(inst).is_none())
    }

    /// Reserves registers for the arguments as they were given.
    pub(super) fn set_arguments_aside(&mut self, name: &str, result: Type) -> Translated {
        if self.is_math_function(name, result) {
            for index in (0..self.arguments.len()).filter(|&index| self.body.type_of(Value::argument(index)) == result)
            {
                let given = self.reserve(result)?;
                self.copy(given, self.arguments[index].start);
                self.emit(self.lanes(Arithmetic::Freeze, 64, self.arguments[index], &[given]));
                self.given_arguments.push(given);
            }
        }
        Ok(())
    }

    pub(super) fn taint_result(&mut self, result: Span) {
        for given in self.given_arguments.clone() {
            let bits = self.width(self.body.type_of(self.body.operand(self.current, 0)));
            self.emit(self.lanes(Arithmetic::Taint, bits, result, &[result, given]));
        }
    }
}
