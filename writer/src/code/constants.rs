//! Constants, each of which exists once.

use spivot_common::spirv::{MAX_INSTRUCTION_WORDS, Op};

use super::{Code, Id, Operand, Operands, Ty, Type};

impl Code {
    /// A boolean, integer or float with these bits, or a vector with them in every lane.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Id {
        let width = self.types.scalar_bits(ty);
        let bits = if width < 64 { bits & ((1 << width) - 1) } else { bits };
        if let Some(&known) = self.scalars.get(&(ty, bits)) {
            return known;
        }
        let id = match self.types[ty] {
            Type::Vector(scalar, lanes) => {
                let lane = self.constant(scalar, bits);
                self.constant_composite(ty, &vec![lane; lanes as usize])
            }
            Type::Bool => self.intern(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            _ => self.intern(Op::Constant, ty, &literal_words(&[bits], width)),
        };
        self.scalars.insert((ty, bits), id);
        id
    }

    /// An integer of any width, from its least significant bits.
    pub fn wide_constant(&mut self, ty: Ty, limbs: &[u64]) -> Id {
        if limbs.iter().skip(1).all(|&limb| limb == 0) {
            return self.constant(ty, limbs[0]);
        }
        let scalar = self.types.scalar(ty);
        let lane = self.intern(Op::Constant, scalar, &literal_words(limbs, self.types.scalar_bits(ty)));
        if scalar == ty { lane } else { self.constant_composite(ty, &vec![lane; self.types.lanes(ty) as usize]) }
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.constant(Ty::U32, value.into())
    }

    /// What has no null, such as an image, is left undefined.
    pub fn null(&mut self, ty: Ty) -> Id {
        match self.types[ty] {
            Type::Bool | Type::Int(_) | Type::Float(..) => self.constant(ty, 0),
            _ if self.types.has_null(ty) => self.intern(Op::ConstantNull, ty, &[]),
            Type::Other(..) => self.undef(ty),
            _ => self.scalars.get(&(ty, 0)).copied().unwrap_or_else(|| self.null_by_member(ty)),
        }
    }

    /// Emission refuses more members than an instruction holds, so no more than that are made.
    fn null_by_member(&mut self, ty: Ty) -> Id {
        let count = self.types.member_count(ty).min(MAX_INSTRUCTION_WORDS as u64) as u32;
        let members: Vec<_> = (0..count).map(|index| self.null(self.types.member(ty, index))).collect();
        let id = self.constant_composite(ty, &members);
        self.scalars.insert((ty, 0), id);
        id
    }

    pub fn undef(&mut self, ty: Ty) -> Id {
        self.intern(Op::Undef, ty, &[])
    }

    /// The members must be global. As in LLVM, a composite of zeros has one form, and so has one of undefined members.
    pub fn constant_composite(&mut self, ty: Ty, members: &[Id]) -> Id {
        if members.iter().all(|&member| self.is_zero(member)) {
            return self.null(ty);
        }
        if members.iter().any(|&member| self[member].op == Op::PoisonKHR) {
            // A constant may hold no poison, and any value can stand for it.
            let settled =
                |&member: &Id| if self[member].op == Op::PoisonKHR { self.undef(self.ty(member)) } else { member };
            let members: Vec<_> = members.iter().map(settled).collect();
            return self.constant_composite(ty, &members);
        }
        if members.iter().all(|&member| self[member].op == Op::Undef) {
            return self.undef(ty);
        }
        let plain = members.iter().all(|&member| self.is_plain_constant(member));
        let operands: Vec<_> = members.iter().map(|&member| Operand::Id(member)).collect();
        self.intern(if plain { Op::ConstantComposite } else { Op::SpecConstantComposite }, ty, &operands)
    }

    /// Whether it is known without specialization or linking.
    #[inline]
    pub fn is_plain_constant(&self, id: Id) -> bool {
        matches!(
            self[id].op,
            Op::Constant
                | Op::ConstantTrue
                | Op::ConstantFalse
                | Op::ConstantNull
                | Op::ConstantComposite
                | Op::Undef
                | Op::PoisonKHR
        )
    }

    pub fn is_zero(&self, id: Id) -> bool {
        self[id].op == Op::ConstantNull || self[id].op != Op::ConstantComposite && self.known_bits(id) == Some(0)
    }

    /// The bits of a constant that `constant` could have made.
    pub fn known_bits(&self, id: Id) -> Option<u64> {
        match (self[id].op, self.operands(id)) {
            (Op::ConstantTrue, _) => Some(1),
            (Op::ConstantFalse | Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[Operand::Literal(bits)]) => Some(bits.into()),
            (Op::Constant, &[Operand::Literal(low), Operand::Literal(high), ref rest @ ..]) => {
                rest.iter().all(|&word| word == Operand::Literal(0)).then_some(u64::from(high) << 32 | u64::from(low))
            }
            (Op::ConstantComposite, all @ &[Operand::Id(first), ..]) if self.types.lanes(self.ty(id)) > 1 => {
                all.iter().all(|&lane| lane == all[0]).then(|| self.known_bits(first))?
            }
            _ => None,
        }
    }
}

pub fn literal_words(limbs: &[u64], bits: u32) -> Operands {
    let word = |index: usize| limbs.get(index / 2).map_or(0, |limb| (limb >> (32 * (index % 2))) as u32);
    let mut words = Operands::new();
    for index in 0..bits.div_ceil(32) as usize {
        words.push(Operand::Literal(word(index)));
    }
    words
}
