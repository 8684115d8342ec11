//! The interpreter's values and memory.

use crate::checker::Checker;
use crate::tree::*;
use crate::types::{Rate, Type};
use lanewright_source::Span;
use lanewright_syntax::MAX_NESTING;
use rustc_hash::FxHashMap;

/// What a member or an element costs to make, which bounds the memory.
const STEPS_PER_PART: u64 = 8;

/// One bit for each lane.
pub type Mask = u64;

/// Where the evaluation stopped, and why, as a clause.
pub type Evaluated<T> = Result<T, (Span, String)>;

#[derive(Clone, Debug)]
pub enum Value {
    Unset,
    Number(Constant),
    Members(Vec<Value>),
    Pointer(Location),
    Function(FunctionId),
}

/// An object, and the positions that lead to a part of it. Those may differ from lane to lane.
#[derive(Clone, Debug)]
pub struct Location {
    pub object: usize,
    pub path: Vec<Constant>,
    /// Whether the last position is in an array, so that arithmetic may move it.
    pub is_element: bool,
}

#[derive(Default)]
pub struct Frame<'c> {
    /// None for the expression that is being evaluated, which cannot see the locals around it.
    pub body: Option<&'c Body>,
    pub locals: FxHashMap<usize, usize>,
    pub objects: Vec<usize>,
    pub result: Option<(Value, Type)>,
    /// The lanes that have left the innermost loop or `switch`, and those that wait for the loop's next round.
    pub broken: Mask,
    pub continued: Mask,
}

pub struct Machine<'c, 'a> {
    pub checker: &'c Checker<'a>,
    pub steps_left: u64,
    pub all_lanes: Mask,
    pub frame: Frame<'c>,
    /// Of the node being evaluated.
    pub span: Span,
    depth: u32,
    /// Numbers are never used again, so a pointer to a dead object finds nothing.
    pub objects: FxHashMap<usize, Value>,
    object_count: usize,
    globals: FxHashMap<GlobalId, usize>,
}

pub fn lanes_of(mask: Mask) -> impl Iterator<Item = usize> {
    (0..64).filter(move |lane| mask >> lane & 1 != 0)
}

impl Value {
    fn weight(&self) -> u64 {
        match self {
            Value::Members(members) => members.iter().map(Value::weight).sum::<u64>() + 1,
            Value::Number(Constant::Lanes(lanes)) => 1 + lanes.len() as u64 / 8,
            _ => 1,
        }
    }
}

impl<'c, 'a> Machine<'c, 'a> {
    pub fn new(checker: &'c Checker<'a>, steps_left: u64) -> Self {
        Machine {
            checker,
            steps_left,
            all_lanes: u64::MAX >> (64 - checker.options.target.width),
            frame: Frame::default(),
            span: Span::default(),
            depth: 0,
            objects: FxHashMap::default(),
            object_count: 0,
            globals: FxHashMap::default(),
        }
    }

    pub fn run(&mut self, source: &Expr) -> Evaluated<Static> {
        let value = self.value(source, self.all_lanes)?;
        self.span = source.span;
        self.to_static(value)
    }

    fn to_static(&self, value: Value) -> Evaluated<Static> {
        match value {
            Value::Number(constant) => Ok(Static::Constant(constant)),
            Value::Function(id) => Ok(Static::Function(id)),
            Value::Members(members) => {
                members.into_iter().map(|member| self.to_static(member)).collect::<Evaluated<_>>().map(Static::Members)
            }
            Value::Unset => self.stop("a part of it has no value"),
            Value::Pointer(_) => self.stop("it holds an address that is known only during the evaluation"),
        }
    }

    pub fn stop<T>(&self, cause: impl Into<String>) -> Evaluated<T> {
        Err((self.span, cause.into()))
    }

    pub fn spend(&mut self, steps: u64) -> Evaluated<()> {
        let has_enough = self.steps_left >= steps;
        self.steps_left = self.steps_left.saturating_sub(steps);
        if has_enough {
            Ok(())
        } else {
            self.stop(format!("evaluation passes the limit of {} steps", super::MAX_STEPS))
        }
    }

    /// Evaluates a node. The library's have no place, so they keep that of the call.
    pub fn nested<T>(&mut self, span: Span, evaluate: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        let outer = self.span;
        self.span = if span == Span::default() { outer } else { span };
        self.spend(1)?;
        if self.depth >= MAX_NESTING {
            return self.stop(format!("evaluation nests deeper than the limit of {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let result = evaluate(self);
        (self.depth, self.span) = (self.depth - 1, outer);
        result
    }

    /// A number from each lane's bits. It is a splat if they are equal.
    pub fn by_lane(&self, bits: impl FnMut(usize) -> u64) -> Constant {
        let lanes: std::rc::Rc<[u64]> = (0..self.all_lanes.count_ones() as usize).map(bits).collect();
        if lanes.iter().all(|&lane| lane == lanes[0]) { Constant::Splat(lanes[0]) } else { Constant::Lanes(lanes) }
    }

    /// A value of the type, with `leaf` in every part.
    pub fn filled(&mut self, ty: Type, leaf: &Value) -> Evaluated<Value> {
        let types = &self.checker.types;
        if matches!(ty.rate, Rate::Soa(_)) {
            return self.stop("it uses `soa` data");
        }
        let Some(count) = types.member_count(ty) else { return Ok(leaf.clone()) };
        self.spend(STEPS_PER_PART * count as u64)?;
        (0..count).map(|index| self.filled(types.member(ty, index), leaf)).collect::<Evaluated<_>>().map(Value::Members)
    }

    pub fn zero(&mut self, ty: Type) -> Evaluated<Value> {
        self.filled(ty, &Value::Number(Constant::Splat(0)))
    }

    fn value_of_static(&mut self, known: &Static, ty: Type) -> Evaluated<Value> {
        let types = &self.checker.types;
        match (known, types.member_count(ty)) {
            (Static::Zero, _) => self.zero(ty),
            (Static::Constant(constant), _) => self.filled(ty, &Value::Number(constant.clone())),
            (Static::Function(id), _) => Ok(Value::Function(*id)),
            (Static::Members(members), Some(count)) => {
                self.spend(STEPS_PER_PART * count as u64)?;
                let member =
                    |index| self.value_of_static(members.get(index).unwrap_or(&Static::Zero), types.member(ty, index));
                (0..count).map(member).collect::<Evaluated<_>>().map(Value::Members)
            }
            _ => Ok(Value::Unset),
        }
    }

    fn add_object(&mut self, value: Value) -> usize {
        self.object_count += 1;
        self.objects.insert(self.object_count, value);
        self.object_count
    }

    /// An object that lasts until the function returns.
    pub fn temporary(&mut self, value: Value) -> Evaluated<usize> {
        self.spend(STEPS_PER_PART)?;
        let object = self.add_object(value);
        self.frame.objects.push(object);
        Ok(object)
    }

    /// A declaration in a loop uses its object again.
    pub fn declare(&mut self, id: LocalId, value: Value) -> Evaluated<usize> {
        if let Some(&object) = self.frame.locals.get(&id.0) {
            self.objects.insert(object, value);
            return Ok(object);
        }
        let object = self.temporary(value)?;
        self.frame.locals.insert(id.0, object);
        Ok(object)
    }

    pub fn local(&mut self, id: LocalId) -> Evaluated<usize> {
        match (self.frame.locals.get(&id.0), self.frame.body) {
            (Some(&object), _) => Ok(object),
            (None, Some(body)) => {
                self.filled(body.locals[id.0].ty, &Value::Unset).and_then(|unset| self.declare(id, unset))
            }
            (None, None) => match self.checker.state.locals.get(id.0) {
                Some(Local { constant: Some(constant), .. }) => self.declare(id, Value::Number(constant.clone())),
                local => self.stop(format!("it uses the variable `{}`", local.map_or("", |local| &local.name))),
            },
        }
    }

    pub fn global(&mut self, id: GlobalId) -> Evaluated<usize> {
        if let Some(&object) = self.globals.get(&id) {
            return Ok(object);
        }
        let global = &self.checker.globals[id.0];
        let Some(known) = global.value.as_ref().filter(|_| global.ty.is_const) else {
            return self.stop(format!("it uses the variable `{}`", global.name.split('.').next().unwrap_or_default()));
        };
        let value = self.value_of_static(known, global.ty)?;
        let object = self.add_object(value);
        self.globals.insert(id, object);
        Ok(object)
    }

    fn part(&mut self, location: &Location, lane: usize) -> Evaluated<&mut Value> {
        let span = self.span;
        let mut part =
            self.objects.get_mut(&location.object).ok_or((span, "it uses a local that has ended".to_owned()))?;
        for position in location.path.iter().map(|position| position.lane(lane)) {
            let Value::Members(members) = part else { return Err((span, "it reinterprets memory".to_owned())) };
            let count = members.len();
            let outside = || (span, format!("the index {} is outside the {count} elements", position as i64));
            part = members.get_mut(position as usize).ok_or_else(outside)?;
        }
        Ok(part)
    }

    pub fn load(&mut self, location: &Location, place: &Place, mask: Mask) -> Evaluated<Value> {
        let mut result = Value::Unset;
        for lane in lanes_of(mask).take(if place.is_varying { 64 } else { 1 }) {
            let part = self.part(location, lane)?.clone();
            self.spend(part.weight())?;
            if matches!(part, Value::Unset) {
                return self.stop("it reads a variable that has no value");
            }
            result = self.merged(result, part, place.value_type(), 1 << lane)?;
        }
        Ok(result)
    }

    pub fn store(&mut self, location: &Location, place: &Place, value: &Value, mask: Mask) -> Evaluated<()> {
        for lane in lanes_of(mask).take(if place.is_varying { 64 } else { 1 }) {
            self.spend(value.weight())?;
            let old = std::mem::replace(self.part(location, lane)?, Value::Unset);
            *self.part(location, lane)? =
                self.merged(old, value.clone(), place.stored, if place.is_varying { 1 << lane } else { mask })?;
        }
        Ok(())
    }

    /// `new` in the lanes of `mask`, and `old` in the others. A uniform part takes the first of those lanes.
    pub fn merged(&self, old: Value, new: Value, ty: Type, mask: Mask) -> Evaluated<Value> {
        Ok(match (old, new) {
            (Value::Members(old), Value::Members(new)) => {
                let pairs = old.into_iter().zip(new).enumerate();
                let parts =
                    pairs.map(|(index, (old, new))| self.merged(old, new, self.checker.types.member(ty, index), mask));
                Value::Members(parts.collect::<Evaluated<_>>()?)
            }
            (_, Value::Number(new)) if !ty.is_varying() => {
                Value::Number(Constant::Splat(new.lane(mask.trailing_zeros() as usize)))
            }
            (Value::Unset, new) => new,
            (_, new) if !ty.is_varying() || mask == self.all_lanes => new,
            (old, Value::Unset) => old,
            (Value::Number(old), Value::Number(new)) => {
                Value::Number(self.by_lane(|lane| if mask >> lane & 1 != 0 { &new } else { &old }.lane(lane)))
            }
            (Value::Pointer(old), Value::Pointer(new))
                if (old.object, old.path.len()) == (new.object, new.path.len()) =>
            {
                let position = |(old, new): (&Constant, &Constant)| {
                    self.by_lane(|lane| if mask >> lane & 1 != 0 { new } else { old }.lane(lane))
                };
                Value::Pointer(Location { path: old.path.iter().zip(&new.path).map(position).collect(), ..new })
            }
            _ => return self.stop("the lanes of a pointer lead to different objects"),
        })
    }
}
