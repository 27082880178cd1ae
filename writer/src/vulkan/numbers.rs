//! Scalars, and the arithmetic on them.
//!
//! An integer of any width lies in one of 32 or 64 bits, with zeros above it. So no device needs narrow arithmetic.

use smallvec::SmallVec;
use spivot_common::Error;
use spivot_common::consumer::vulkan::Feature;
use spivot_common::spirv::Op;

use super::words::{Id, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int(u32),
    Float(u32),
}

pub const WORD: Scalar = Scalar::Int(32);
pub const LONG: Scalar = Scalar::Int(64);

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) | Self::Float(bits) => bits,
        }
    }

    /// The integer that holds one of this width.
    pub fn container(self) -> Self {
        if self.bits() <= 32 { WORD } else { LONG }
    }

    fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(self.bits())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Result(Id),
    /// A constant is declared only when an instruction uses it.
    Bits(u64),
}

/// One scalar of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub ty: Scalar,
    source: Source,
}

pub type Lanes = SmallVec<[Lane; 4]>;

impl Lane {
    pub fn new(ty: Scalar, id: Id) -> Self {
        Self { ty, source: Source::Result(id) }
    }

    pub fn constant(ty: Scalar, bits: u64) -> Self {
        Self { ty, source: Source::Bits(bits & ty.mask()) }
    }

    pub fn word(bits: u32) -> Self {
        Self::constant(WORD, bits.into())
    }

    pub fn known(self) -> Option<u64> {
        if let Source::Bits(bits) = self.source { Some(bits) } else { None }
    }

    /// Takes an integer for one of another width, in the same container. It must have no bits beyond that width.
    pub fn as_type(self, ty: Scalar) -> Self {
        Self { ty, ..self }
    }
}

impl Words {
    pub fn ty(&self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Bool => self.shared(Op::TypeBool, 0, &[]),
            Scalar::Int(..=32) => self.shared(Op::TypeInt, 0, &[32, 0]),
            Scalar::Int(bits) => {
                if bits > 64 {
                    self.fail(Error::unsupported(format!("an integer of {bits} bits cannot run on Vulkan here")));
                }
                self.need(Feature::Int64);
                self.shared(Op::TypeInt, 0, &[64, 0])
            }
            Scalar::Float(bits) => {
                if bits != 32 {
                    self.need(if bits == 16 { Feature::Float16 } else { Feature::Float64 });
                }
                self.shared(Op::TypeFloat, 0, &[bits])
            }
        }
    }

    /// One lane is no vector.
    pub fn vector_type(&self, lane: Id, count: usize) -> Id {
        if count == 1 { lane } else { self.shared(Op::TypeVector, 0, &[lane, count as u32]) }
    }

    pub fn id(&self, lane: Lane) -> Id {
        match (lane.source, lane.ty) {
            (Source::Result(id), _) => id,
            (Source::Bits(0), Scalar::Bool) => self.shared(Op::ConstantFalse, self.ty(lane.ty), &[]),
            (Source::Bits(_), Scalar::Bool) => self.shared(Op::ConstantTrue, self.ty(lane.ty), &[]),
            (Source::Bits(bits), ty) => self.shared(
                Op::Constant,
                self.ty(ty),
                &[bits as u32, (bits >> 32) as u32][..1 + usize::from(ty.bits() > 32)],
            ),
        }
    }

    pub fn ids(&self, lanes: &[Lane]) -> SmallVec<[Id; 8]> {
        lanes.iter().map(|&lane| self.id(lane)).collect()
    }

    /// Gives the id of a constant word.
    pub fn number(&self, bits: u32) -> Id {
        self.id(Lane::word(bits))
    }

    pub fn compute(&self, op: Op, ty: Scalar, operands: &[Lane]) -> Lane {
        Lane::new(ty, self.value(op, self.ty(ty), &self.ids(operands)))
    }

    /// Gives a vector of lanes of one type, or the only lane.
    pub fn pack(&self, lanes: &[Lane]) -> Id {
        match lanes {
            &[only] => self.id(only),
            _ => self.value(
                Op::CompositeConstruct,
                self.vector_type(self.ty(lanes[0].ty), lanes.len()),
                &self.ids(lanes),
            ),
        }
    }

    /// Takes apart a vector or a struct with members of these types. A single lane stands as it is.
    pub fn unpack(&self, whole: Id, types: &[Scalar]) -> Lanes {
        let member = |(index, &ty)| Lane::new(ty, self.value(Op::CompositeExtract, self.ty(ty), &[whole, index]));
        match types {
            &[only] => Lanes::from_slice(&[Lane::new(only, whole)]),
            _ => (0..).zip(types).map(member).collect(),
        }
    }

    /// Computes on two containers, and folds what addresses are made of. The result is not cut to its width.
    pub fn binary(&self, op: Op, left: Lane, right: Lane) -> Lane {
        let folded = match (op, left.known(), right.known()) {
            (Op::IAdd | Op::BitwiseOr | Op::ShiftLeftLogical | Op::ShiftRightLogical, _, Some(0)) => return left,
            (Op::IMul, _, Some(1)) => return left,
            (Op::IAdd | Op::BitwiseOr, Some(0), _) => return right,
            (Op::IAdd, Some(x), Some(y)) => x.wrapping_add(y),
            (Op::IMul, Some(x), Some(y)) => x.wrapping_mul(y),
            (Op::BitwiseAnd, Some(x), Some(y)) => x & y,
            (Op::BitwiseOr, Some(x), Some(y)) => x | y,
            (Op::ShiftLeftLogical, Some(x), Some(y @ ..64)) => x << y,
            (Op::ShiftRightLogical, Some(x), Some(y @ ..64)) => x >> y,
            _ => return self.compute(op, left.ty, &[left, right]),
        };
        Lane::constant(left.ty.container(), folded).as_type(left.ty)
    }

    /// The same with a constant on the right.
    pub fn with(&self, op: Op, left: Lane, right: u64) -> Lane {
        self.binary(op, left, Lane::constant(left.ty.container(), right)).as_type(left.ty)
    }

    pub fn equals(&self, left: Lane, right: u64) -> Lane {
        match left.known() {
            Some(known) => Lane::constant(Scalar::Bool, (known == right).into()),
            None => self.compute(Op::IEqual, Scalar::Bool, &[left, Lane::constant(left.ty, right)]),
        }
    }

    pub fn select(&self, condition: Lane, yes: Lane, no: Lane) -> Lane {
        match condition.known() {
            Some(0) => no,
            Some(_) => yes,
            None if yes == no => yes,
            None => self.compute(Op::Select, yes.ty, &[condition, yes, no]),
        }
    }

    /// Clears the bits beyond an integer's width.
    pub fn cut(&self, lane: Lane) -> Lane {
        if lane.ty == lane.ty.container() { lane } else { self.with(Op::BitwiseAnd, lane, lane.ty.mask()) }
    }

    /// Makes an integer of another width of an integer or a boolean.
    pub fn resize(&self, lane: Lane, bits: u32, is_signed: bool) -> Lane {
        let (from, to) = (lane.ty, Scalar::Int(bits));
        let extends = is_signed && bits > from.bits();
        if let Some(known) = lane.known() {
            let unused = 64u32.saturating_sub(from.bits());
            return Lane::constant(to, if extends { ((known << unused) as i64 >> unused) as u64 } else { known });
        }
        if from == Scalar::Bool {
            return self.select(lane, Lane::constant(to, if extends { u64::MAX } else { 1 }), Lane::constant(to, 0));
        }
        let (mut whole, unused) =
            (lane.as_type(from.container()), u64::from(from.container().bits().saturating_sub(from.bits())));
        if extends && unused != 0 {
            whole = self.with(Op::ShiftRightArithmetic, self.with(Op::ShiftLeftLogical, whole, unused), unused);
        }
        if from.container() != to.container() {
            whole = self.compute(if extends { Op::SConvert } else { Op::UConvert }, to.container(), &[whole]);
        }
        if extends || bits < from.bits() { self.cut(whole.as_type(to)) } else { whole.as_type(to) }
    }

    /// Extends the sign of an integer or a boolean through a container.
    pub fn signed(&self, lane: Lane) -> Lane {
        self.resize(lane, lane.ty.container().bits(), true)
    }

    /// Gives the integer that has a lane's bits.
    pub fn bits_of(&self, lane: Lane) -> Lane {
        match lane.ty {
            Scalar::Int(_) => lane,
            Scalar::Bool => self.resize(lane, 1, false),
            Scalar::Float(bits) if lane.known().is_some() => lane.as_type(Scalar::Int(bits)),
            Scalar::Float(16) => {
                let pair = self.pack(&[lane, Lane::constant(lane.ty, 0)]);
                Lane::new(Scalar::Int(16), self.value(Op::Bitcast, self.ty(WORD), &[pair]))
            }
            Scalar::Float(bits) => self.compute(Op::Bitcast, Scalar::Int(bits), &[lane]),
        }
    }

    /// Gives the lane that has the lowest bits of an integer.
    pub fn of_bits(&self, bits: Lane, ty: Scalar) -> Lane {
        let bits = self.resize(bits, ty.bits(), false);
        match ty {
            Scalar::Int(_) => bits,
            Scalar::Bool => self.equals(bits, 1),
            Scalar::Float(_) if bits.known().is_some() => bits.as_type(ty),
            Scalar::Float(16) => {
                let pair = self.value(Op::Bitcast, self.vector_type(self.ty(ty), 2), &[self.id(bits)]);
                Lane::new(ty, self.value(Op::CompositeExtract, self.ty(ty), &[pair, 0]))
            }
            Scalar::Float(_) => self.compute(Op::Bitcast, ty, &[bits]),
        }
    }

    /// Regroups the bits of lanes of one type into so many lanes of another. The first lane has the lowest bits.
    pub fn regroup(&self, lanes: &[Lane], ty: Scalar, count: usize) -> Lanes {
        if lanes[0].ty == ty {
            return lanes[..count].into();
        }
        let (from, to) = (u64::from(lanes[0].ty.bits()), u64::from(ty.bits()));
        let sources: Lanes = lanes.iter().map(|&lane| self.bits_of(lane)).collect();
        let mut result = Lanes::new();
        for start in (0..count as u64).map(|index| index * to) {
            let mut whole = Lane::constant(Scalar::Int(ty.bits()), 0);
            for index in start / from..(start + to).div_ceil(from) {
                let piece =
                    self.with(Op::ShiftRightLogical, sources[index as usize], start.saturating_sub(index * from));
                let piece = self.with(
                    Op::ShiftLeftLogical,
                    self.resize(piece, ty.bits(), false),
                    (index * from).saturating_sub(start),
                );
                whole = self.binary(
                    Op::BitwiseOr,
                    whole,
                    if (index + 1) * from > start + to && from < to { self.cut(piece) } else { piece },
                );
            }
            result.push(self.of_bits(whole, ty));
        }
        result
    }

    /// Writes a selection. It gives the lanes of `yes` if the condition holds, and else those of `no`.
    pub fn either(&self, condition: Lane, yes: impl FnOnce() -> Lanes, no: impl FnOnce() -> Lanes) -> Lanes {
        if let Some(known) = condition.known() {
            return if known == 0 { no() } else { yes() };
        }
        let [first, second, after] = [(); 3].map(|()| self.new_id());
        self.act(Op::SelectionMerge, &[after, 0]);
        self.end_block(Op::BranchConditional, &[self.id(condition), first, second]);
        self.start_block(first);
        let (yes, from_yes) = (yes(), self.end_block(Op::Branch, &[after]).unwrap_or(first));
        self.start_block(second);
        let (no, from_no) = (no(), self.end_block(Op::Branch, &[after]).unwrap_or(second));
        self.start_block(after);
        let phi = |(yes, no): (Lane, Lane)| {
            Lane::new(yes.ty, self.value(Op::Phi, self.ty(yes.ty), &[self.id(yes), from_yes, self.id(no), from_no]))
        };
        yes.into_iter().zip(no).map(phi).collect()
    }

    /// Runs `work` for the one of these cases whose key a lane has. The last case stands for any other key.
    pub fn dispatch<T: Copy>(&self, key: Lane, cases: &[(u64, T)], work: &dyn Fn(T) -> Lanes) -> Lanes {
        match cases {
            [] => Lanes::new(),
            [only] => work(only.1),
            [first, rest @ ..] => {
                self.either(self.equals(key, first.0), || work(first.1), || self.dispatch(key, rest, work))
            }
        }
    }
}
