//! The state of one function's lowering, and its locals.

use crate::Purpose;
use crate::flow::{Flow, Scope};
use crate::function::MaskUse;
use crate::memory::{Address, Owner};
use crate::shape::Val;
use crate::unit::Unit;
use lanewright_ir::{self as ir, Builder, Intrinsic, Location, Md, MdNode, Value};
use lanewright_sema::Scalar;
use lanewright_sema::tree::{Body, Function, LocalId, Place, PlaceKind};
use lanewright_source::Span;

#[derive(Clone, Default)]
pub(crate) enum Slot {
    #[default]
    Unseen,
    /// A local that never changes and has no address.
    Register(Val),
    Memory(Address),
}

pub(crate) struct Emitter<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub b: Builder<'u>,
    pub function: &'a Function,
    pub source: &'a Body,
    pub slots: Vec<Slot>,
    pub flow: Flow,
    pub mask_use: MaskUse,
    /// Where the result waits, if `return` does not leave the function at once.
    pub result: Option<Address>,
    pub task_handle: Option<Value>,
    /// Under `-g`: the innermost scope, and the variable `__mask`.
    pub scope: Option<Md>,
    pub shown_mask: Option<Value>,
    /// For the checker: the memory of the locals whose blocks have not ended on every path.
    pub living: Vec<Value>,
    located: (u32, Option<Md>),
}

impl<'u, 'a> Emitter<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, body: &'u mut ir::Body, function: &'a Function, source: &'a Body) -> Self {
        let entry = body.add_block();
        let b = Builder::at_end(unit.cx, body, entry);
        let flow = Flow::new(unit.cx, unit.width, source.label_count);
        let slots = vec![Slot::Unseen; source.locals.len()];
        Emitter {
            unit,
            b,
            function,
            source,
            slots,
            flow,
            mask_use: MaskUse::default(),
            result: None,
            task_handle: None,
            scope: None,
            shown_mask: None,
            living: Vec::new(),
            located: (0, None),
        }
    }

    /// The library has no places: its instructions take the caller's when they are inlined.
    pub fn locate(&mut self, span: Span) {
        let origin = (self.unit.sources.origin(span).start, self.scope);
        if std::mem::replace(&mut self.located, origin) == origin {
            return;
        }
        if let Some(place) = self.unit.sources.locate(span) {
            let (line, column, file) = (place.line, place.column, self.b.cx.name(place.name));
            self.b.location = Some(self.b.cx.node(MdNode::Location(Location {
                line,
                column,
                file,
                scope: self.scope,
                ..Location::default()
            })));
        }
    }

    pub fn i32(&self, value: impl Into<i128>) -> Value {
        self.b.int(ir::Type::I32, value)
    }

    pub fn is_vector(&self, value: Value) -> bool {
        self.b.cx.is_vector(self.b.type_of(value))
    }

    /// The value in every lane, unless it has lanes already.
    pub fn spread(&mut self, value: Value) -> Value {
        if self.is_vector(value) { value } else { self.b.splat(value, self.unit.width) }
    }

    pub fn spread_if(&mut self, value: Value, is_varying: bool) -> Value {
        if is_varying { self.spread(value) } else { value }
    }

    pub fn lane_numbers(&self) -> Value {
        self.b.cx.int_vector(ir::Type::I32, 0..self.unit.width.into()).into()
    }

    pub fn local_address(&mut self, id: LocalId) -> Address {
        let local = &self.source.locals[id.0];
        match &self.slots[id.0] {
            Slot::Memory(address) => *address,
            Slot::Register(value) => self.spill(value.clone(), local.ty),
            Slot::Unseen => {
                // A mask that nobody can see in memory need not be widened to bytes.
                let is_bare = local.ty.as_scalar() == Some(Scalar::Bool)
                    && !local.is_address_taken
                    && !self.unit.options.debug_info;
                let ty = if is_bare { self.unit.register_type(local.ty) } else { self.unit.memory_type(local.ty) };
                let pointer = self.b.entry_alloca(ty, self.unit.alignment(local.ty, local.alignment));
                if let Some(inst) = pointer.as_inst() {
                    self.b.body.set_name(inst, self.b.cx.name(&local.name));
                    self.b.body.set_location(inst, self.b.location);
                }
                let position = if id.0 < self.function.parameters.len() { id.0 + 1 } else { 0 };
                self.describe_variable(&local.name, local.span, local.ty, position, pointer);
                let address = Address { is_bare, ..self.own_memory(pointer, local.ty) };
                self.slots[id.0] = Slot::Memory(address);
                address
            }
        }
    }

    /// Starts the life of a local that lives in memory.
    pub fn declare(&mut self, id: LocalId) -> Address {
        if matches!(self.slots[id.0], Slot::Register(_)) {
            self.slots[id.0] = Slot::Unseen;
        }
        let address = Address { owner: Owner::Local(self.flow.scope), ..self.local_address(id) };
        self.slots[id.0] = Slot::Memory(address);
        // A jump past the declaration would find the local dead.
        if self.is_for_check() && self.source.locals[id.0].is_address_taken && !self.flow.may_skip_declarations() {
            self.b.intrinsic(Intrinsic::LifetimeStart, ir::Type::VOID, &[address.pointer]);
            self.living.push(address.pointer);
        }
        address
    }

    pub fn is_for_check(&self) -> bool {
        self.unit.options.purpose == Purpose::Check
    }

    /// Starts the life of a local that has no value yet. In a loop, it must not seem to keep that of the round before.
    pub fn declare_unset(&mut self, id: LocalId) {
        let address = self.declare(id);
        if !self.flow.continues.is_empty() && !self.unit.is_large(address.stored) {
            let ty = if address.is_bare {
                self.unit.register_type(address.stored)
            } else {
                self.unit.memory_type(address.stored)
            };
            self.b.store(self.b.cx.undef(ty).into(), address.pointer, ir::Align::ONE);
        }
    }

    /// Once `unmasked` code or a `foreach` has given values to all lanes of a local, its inactive lanes matter.
    pub fn note_assignment(&mut self, target: &Place) {
        if let PlaceKind::Local(id) = target.root().kind
            && let Slot::Memory(address) = &mut self.slots[id.0]
            && !self.flow.is_inherited
            && self.flow.mask == self.flow.all_on
            && address.owner != Owner::Local(self.flow.scope)
        {
            address.owner = Owner::Local(Scope::NONE);
        }
    }

    /// Starts the life of a local with its value.
    pub fn bind(&mut self, id: LocalId, value: Val) {
        let local = &self.source.locals[id.0];
        let is_fixed = !local.is_assigned && !local.is_address_taken && !matches!(value, Val::At(_));
        if is_fixed
            && !self.flow.may_skip_declarations()
            && !self.unit.options.debug_info
            && !self.unit.shape(local.ty).has_array
        {
            if let Val::One(one) = value
                && let Some(inst) = one.as_inst().filter(|&inst| self.b.body.name(inst) == ir::Name::EMPTY)
            {
                self.b.body.set_name(inst, self.b.cx.name(&local.name));
            }
            self.slots[id.0] = Slot::Register(value);
        } else {
            let address = self.declare(id);
            self.overwrite(address, value);
        }
    }
}
