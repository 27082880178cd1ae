//! Loads, stores and atomics.
//!
//! Private and local memory are arrays of words. A narrower piece is taken out of its word, and put into it with
//! atomics if another work-item may write its neighbour.

use smallvec::SmallVec;
use spivot_common::consumer::vulkan::Feature;
use spivot_common::spirv::{BuiltIn, MemoryAccess, Op, Scope, StorageClass};
use spivot_llvm::ir::{Access, Flags, TypeId, Value};
use spivot_passes::for_vulkan::{Spaces, Tag};

use super::Body;
use crate::vulkan::instance::{Global, LOCAL_START};
use crate::vulkan::layout::Run;
use crate::vulkan::numbers::{LONG, Lane, Lanes, Scalar, WORD};
use crate::vulkan::words::Id;

#[derive(Clone, Copy, PartialEq)]
enum Memory {
    /// It has the variable of the array, and its words.
    Private(Id, u32),
    Local,
    Global,
}

/// Where an access goes.
#[derive(Clone, Copy)]
struct Place {
    memory: Memory,
    address: Lane,
    offset: u64,
    /// The address, without the offset, is a multiple of this.
    alignment: u64,
    is_volatile: bool,
}

impl Place {
    fn at(self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    fn alignment(self) -> u64 {
        1 << (self.alignment | self.offset).trailing_zeros()
    }

    /// Gives the type of the pieces in which a run is moved, how many there are, and how many go at once.
    fn pieces(self, run: &Run) -> (Scalar, usize, usize) {
        let lane = u64::from(run.stored.bits() / 8);
        let (bytes, is_global) = (lane * run.count as u64, self.memory == Memory::Global);
        if is_global && lane >= 4 && self.alignment() >= lane {
            return (run.stored, run.count, 16 / lane as usize);
        }
        let piece = 1 << (self.alignment() | bytes | 4).trailing_zeros();
        (Scalar::Int(8 * piece as u32), (bytes / piece) as usize, if is_global && piece == 4 { 4 } else { 1 })
    }
}

impl Body<'_> {
    pub(super) fn spaces(&self, pointer: Value) -> Spaces {
        self.program.pointers.spaces(self.module, self.id, pointer, self.type_of(pointer))
    }

    pub(super) fn tag(&self, address: Lane) -> Lane {
        self.w.resize(self.w.with(Op::ShiftRightLogical, address, Tag::SHIFT.into()), 32, false)
    }

    /// Runs `work` for the memory that the pointer reaches, which its tag tells if there are several.
    fn reach(
        &self,
        pointer: Value,
        spaces: Spaces,
        alignment: u64,
        flags: Flags,
        work: &dyn Fn(Place) -> Lanes,
    ) -> Lanes {
        let (w, mut cases) = (self.w, SmallVec::<[_; 3]>::new());
        if spaces.contains(Spaces::PRIVATE)
            && let Some((number, words)) = self.program.frames.array(&self.program.pointers, self.id, pointer)
        {
            cases.push((Tag::Private as u64, Memory::Private(self.global(Global::Private(number, words)), words)));
        }
        if spaces.contains(Spaces::LOCAL) {
            cases.push((Tag::Local as u64, Memory::Local));
        }
        if spaces.contains(Spaces::GLOBAL) || cases.is_empty() {
            cases.push((0, Memory::Global));
        }
        let (address, is_volatile) = (self.lane(pointer), flags.contains(Flags::VOLATILE));
        let key = if cases.len() > 1 { self.tag(address) } else { address };
        self.w.dispatch(key, &cases, &|memory| {
            let mut address = if memory == Memory::Global { address } else { w.resize(address, 32, false) };
            if let (Memory::Private(_, words), 2..) = (memory, cases.len()) {
                // lavapipe loads from an address that all work-items share even in an arm that none takes. So a private
                // offset must stay in its array, and a global address must seem to differ between work-items.
                address = w.select(
                    w.compute(Op::ULessThan, Scalar::Bool, &[address, Lane::word(4 * words)]),
                    address,
                    Lane::word(0),
                );
            } else if memory == Memory::Global && cases.len() > 1 && w.device.has(Feature::SubGroups) {
                let zero = w.with(Op::ShiftRightLogical, self.input(BuiltIn::SubgroupLocalInvocationId, 0), 31);
                address = w.binary(Op::IAdd, address, w.resize(zero, 64, false));
            }
            work(Place { memory, address, offset: 0, alignment, is_volatile })
        })
    }

    pub(super) fn load(&self, pointer: Value, ty: TypeId, access: Access, flags: Flags) -> Lanes {
        let (w, layout) = (self.w, self.writer.layout(ty));
        self.reach(pointer, self.spaces(pointer), 1 << access.alignment_log2, flags, &|place| {
            let mut lanes = Lanes::new();
            for run in &layout.runs {
                let ((piece, count, group), mut pieces) = (place.at(run.offset).pieces(run), Lanes::new());
                for first in (0..count).step_by(group) {
                    let offset = run.offset + first as u64 * u64::from(piece.bits() / 8);
                    pieces.extend(self.load_pieces(place.at(offset), piece, group.min(count - first)));
                }
                let stored = w.regroup(&pieces, run.stored, run.count);
                lanes.extend(
                    stored.iter().map(|&lane| if run.held == run.stored { lane } else { w.of_bits(lane, run.held) }),
                );
            }
            lanes
        })
    }

    pub(super) fn store(&self, pointer: Value, value: Value, access: Access, flags: Flags) -> Lanes {
        let (w, layout, lanes) = (self.w, self.writer.layout(self.type_of(value)), self.lanes(value));
        self.reach(pointer, self.spaces(pointer), 1 << access.alignment_log2, flags, &|place| {
            let mut rest = lanes.iter();
            for run in &layout.runs {
                let widen =
                    |&lane: &Lane| if run.held == run.stored { lane } else { w.resize(lane, run.stored.bits(), false) };
                let stored: Lanes = rest.by_ref().take(run.count).map(widen).collect();
                let (piece, count, group) = place.at(run.offset).pieces(run);
                for (index, pieces) in w.regroup(&stored, piece, count).chunks(group).enumerate() {
                    self.store_pieces(
                        place.at(run.offset + (index * group) as u64 * u64::from(piece.bits() / 8)),
                        pieces,
                    );
                }
            }
            Lanes::new()
        })
    }

    /// Gives the type in which global memory holds a piece of under 32 bits, if the device has one.
    fn narrow_type(&self, place: Place, piece: Scalar) -> Option<Id> {
        let feature = if piece.bits() == 8 { Feature::Bytes } else { Feature::Shorts };
        (place.memory == Memory::Global && self.w.device.has(feature)).then(|| {
            self.w.need(feature);
            self.w.shared(Op::TypeInt, 0, &[piece.bits(), 0])
        })
    }

    /// Gives the word that holds a narrow piece, and the piece's position in it.
    fn word_around(&self, place: Place) -> (Place, Lane) {
        let w = self.w;
        if place.alignment >= 4 {
            return (Place { offset: place.offset & !3, ..place }, Lane::word(8 * (place.offset & 3) as u32));
        }
        let address = w.with(Op::IAdd, place.address, place.offset);
        let shift = w.with(Op::ShiftLeftLogical, w.with(Op::BitwiseAnd, w.resize(address, 32, false), 3), 3);
        let address = if place.memory == Memory::Global { w.with(Op::BitwiseAnd, address, !3) } else { address };
        (Place { address, offset: 0, alignment: 4, ..place }, shift)
    }

    /// Gives a pointer to a type. Outside global memory that is a word, or for an atomic a 64-bit integer.
    fn pointer(&self, place: Place, ty: Id, is_wide: bool) -> Id {
        let (w, shift) = (self.w, 2 + u64::from(is_wide));
        let index = |start: u32| {
            let first = w.with(Op::ShiftRightLogical, place.address, shift);
            w.id(w.with(Op::IAdd, first, (place.offset >> shift).wrapping_sub(u64::from(start) >> shift)))
        };
        match place.memory {
            Memory::Private(array, _) => {
                w.value(Op::AccessChain, w.pointer_type(StorageClass::Private, ty), &[array, index(0)])
            }
            Memory::Local => {
                let view =
                    *self.kernel.local.borrow_mut().views[usize::from(is_wide)].get_or_insert_with(|| w.new_id());
                let mut path = vec![view, index(LOCAL_START)];
                if self.writer.has_two_views {
                    path.insert(1, w.number(0));
                }
                w.value(Op::AccessChain, w.pointer_type(StorageClass::Workgroup, ty), &path)
            }
            Memory::Global => {
                let address = w.id(w.with(Op::IAdd, place.address, place.offset));
                w.value(Op::ConvertUToPtr, w.pointer_type(StorageClass::PhysicalStorageBuffer, ty), &[address])
            }
        }
    }

    /// Gives the operands that follow the pointer or the value. A volatile access also goes past the caches.
    fn operands(&self, place: Place, publishes: MemoryAccess) -> SmallVec<[u32; 3]> {
        let (mut mask, mut operands) = (MemoryAccess::empty(), SmallVec::from_slice(&[0]));
        let is_shared = !matches!(place.memory, Memory::Private(..));
        mask.set(MemoryAccess::Volatile, place.is_volatile && is_shared);
        mask.set(MemoryAccess::NonPrivatePointer, self.writer.synchronizes && is_shared);
        if place.memory == Memory::Global {
            mask |= MemoryAccess::Aligned;
            operands.push(place.alignment().min(16) as u32);
            if place.is_volatile && self.writer.synchronizes {
                mask |= publishes;
                operands.push(self.w.number(Scope::QueueFamily.0));
            }
        }
        operands[0] = mask.0;
        if mask.is_empty() { SmallVec::new() } else { operands }
    }

    fn load_whole(&self, place: Place, ty: Id) -> Id {
        let operands = self.operands(place, MemoryAccess::MakePointerVisible);
        self.w.value(Op::Load, ty, &[&[self.pointer(place, ty, false)], &operands[..]].concat())
    }

    fn store_whole(&self, place: Place, ty: Id, value: Id) {
        let operands = self.operands(place, MemoryAccess::MakePointerAvailable);
        self.w.act(Op::Store, &[&[self.pointer(place, ty, false), value], &operands[..]].concat());
    }

    fn load_pieces(&self, place: Place, piece: Scalar, count: usize) -> Lanes {
        let w = self.w;
        if piece.bits() >= 32 {
            return w.unpack(self.load_whole(place, w.vector_type(w.ty(piece), count)), &[piece; 4][..count]);
        }
        Lanes::from_slice(&[match self.narrow_type(place, piece) {
            Some(ty) => Lane::new(piece, w.value(Op::UConvert, w.ty(WORD), &[self.load_whole(place, ty)])),
            None => {
                let (word, shift) = self.word_around(place);
                let word = Lane::new(WORD, self.load_whole(word, w.ty(WORD)));
                w.resize(w.binary(Op::ShiftRightLogical, word, shift), piece.bits(), false)
            }
        }])
    }

    fn store_pieces(&self, place: Place, pieces: &[Lane]) {
        let (w, piece) = (self.w, pieces[0]);
        if piece.ty.bits() >= 32 {
            return self.store_whole(place, w.vector_type(w.ty(piece.ty), pieces.len()), w.pack(pieces));
        }
        if let Some(ty) = self.narrow_type(place, piece.ty) {
            return self.store_whole(place, ty, w.value(Op::UConvert, ty, &[w.id(piece)]));
        }
        let ((word, shift), ty) = (self.word_around(place), w.ty(WORD));
        let placed = |lane: Lane| w.binary(Op::ShiftLeftLogical, lane.as_type(WORD), shift);
        let (kept, new) = (w.compute(Op::Not, WORD, &[placed(Lane::constant(piece.ty, u64::MAX))]), placed(piece));
        let (pointer, scope) = match place.memory {
            Memory::Private(..) => {
                let old = w.binary(Op::BitwiseAnd, Lane::new(WORD, self.load_whole(word, ty)), kept);
                return self.store_whole(word, ty, w.id(w.binary(Op::BitwiseOr, old, new)));
            }
            Memory::Local => (self.pointer(word, ty, false), Scope::Workgroup),
            Memory::Global if self.writer.synchronizes => (self.pointer(word, ty, false), Scope::QueueFamily),
            Memory::Global => (self.pointer(word, ty, false), Scope::Device),
        };
        // The first step keeps the bits that the second sets. So a store of the value that is there changes nothing.
        for (op, operand) in [(Op::AtomicAnd, w.binary(Op::BitwiseOr, kept, new)), (Op::AtomicOr, new)] {
            w.value(op, ty, &[pointer, w.number(scope.0), w.number(0), w.id(operand)]);
        }
    }

    /// `operands` are those after the pointer.
    pub(super) fn atomic(&self, op: Op, result: TypeId, pointer: Value, operands: &[Value]) -> Lanes {
        let w = self.w;
        let operands: Lanes = operands.iter().map(|&operand| self.lane(operand)).collect();
        let ty = if result == TypeId::VOID { operands[operands.len() - 1].ty } else { self.scalar(result) };
        if ty.bits() < 32 {
            return self.refuse(&format!("an atomic on {} bits", ty.bits()), result);
        }
        self.reach(pointer, self.spaces(pointer) - Spaces::PRIVATE, 8, Flags::empty(), &|place| {
            match ty {
                LONG if place.memory == Memory::Local => w.need(Feature::LocalInt64Atomics),
                LONG => w.need(Feature::GlobalInt64Atomics),
                Scalar::Float(32) => w.need(Feature::AtomicAdd32),
                Scalar::Float(_) => w.need(Feature::AtomicAdd64),
                _ => {}
            }
            let all = [&[self.pointer(place, w.ty(ty), ty == LONG)], &w.ids(&operands)[..]].concat();
            if result == TypeId::VOID {
                w.act(op, &all);
                return Lanes::new();
            }
            Lanes::from_slice(&[Lane::new(ty, w.value(op, w.ty(ty), &all))])
        })
    }
}
