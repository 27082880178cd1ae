//! DWARF expressions, and the numbers that their operations have in SPIR-V.

pub use spivot_llvm::metadata::dwarf::op;

/// One operation, as DWARF and SPIR-V number it.
#[derive(Clone, Copy)]
pub struct Operation {
    pub dwarf: u64,
    pub spirv: u32,
    pub operands: usize,
    /// How many entries it needs on the stack, and how many it leaves in their place.
    pub stack: (usize, usize),
}

const fn row(dwarf: u64, spirv: u32, operands: usize, stack: (usize, usize)) -> Operation {
    Operation { dwarf, spirv, operands, stack }
}

const UNARY: (usize, usize) = (1, 1);
const BINARY: (usize, usize) = (2, 1);
const PUSH: (usize, usize) = (0, 1);

/// The operations that both LLVM and SPIR-V know, and that name no register of a machine.
const OPERATIONS: &[Operation] = &[
    row(op::DEREF, 0, 0, UNARY),
    row(0x22, 1, 0, BINARY), // plus
    row(0x1c, 2, 0, BINARY), // minus
    row(0x23, 3, 1, UNARY),  // plus_uconst
    row(op::SWAP, 5, 0, (2, 2)),
    row(op::XDEREF, 6, 0, BINARY),
    row(op::STACK_VALUE, 7, 0, (0, 0)),
    row(op::CONSTU, 8, 1, PUSH),
    row(op::FRAGMENT, 9, 2, (0, 0)),
    row(op::CONVERT, 10, 2, UNARY),
    row(op::CONSTS, 20, 1, PUSH),
    row(0x12, 21, 0, (1, 2)), // dup
    row(0x14, 23, 0, (2, 3)), // over
    row(0x1a, 27, 0, BINARY), // and
    row(0x1b, 28, 0, BINARY), // div
    row(0x1d, 29, 0, BINARY), // mod
    row(0x1e, 30, 0, BINARY), // mul
    row(0x20, 32, 0, UNARY),  // not
    row(0x21, 33, 0, BINARY), // or
    row(0x24, 34, 0, BINARY), // shl
    row(0x25, 35, 0, BINARY), // shr
    row(0x26, 36, 0, BINARY), // shra
    row(0x27, 37, 0, BINARY), // xor
    row(0x29, 39, 0, BINARY), // eq
    row(0x2a, 40, 0, BINARY), // ge
    row(0x2b, 41, 0, BINARY), // gt
    row(0x2c, 42, 0, BINARY), // le
    row(0x2d, 43, 0, BINARY), // lt
    row(0x2e, 44, 0, BINARY), // ne
    row(0x94, 146, 1, UNARY), // deref_size
    row(0x97, 149, 0, PUSH),  // push_object_address
    row(op::ARG, 165, 1, PUSH),
];

/// The longest expression: far more than LLVM's optimiser makes, and far less than an instruction holds.
pub const MAX_WORDS: usize = 1024;

/// SPIR-V's number for `DW_OP_lit0`. The next 31 follow it.
pub const SPIRV_LIT0: u32 = 46;

impl Operation {
    pub fn of_dwarf(dwarf: u64) -> Option<Self> {
        OPERATIONS.iter().find(|row| row.dwarf == dwarf).copied()
    }

    pub fn of_spirv(spirv: u32) -> Option<Self> {
        OPERATIONS.iter().find(|row| row.spirv == spirv).copied()
    }

    /// Whether every debug set has it. The others belong to NonSemantic.Shader.DebugInfo.200.
    pub fn is_standard(self) -> bool {
        self.spirv <= 9
    }
}

/// The bits of a variable that a value gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub offset: u64,
    pub size: u64,
}

/// Takes an expression apart into its operations with their operands. `None` stands for an unknown
/// operation, after which nothing can be told apart.
pub fn operations(mut words: &[u64]) -> impl Iterator<Item = Option<(u64, &[u64])>> {
    std::iter::from_fn(move || {
        let (&code, rest) = std::mem::take(&mut words).split_first()?;
        let count = match code {
            op::LIT0..=op::LIT31 => Some(0),
            _ => Operation::of_dwarf(code).map(|operation| operation.operands),
        };
        Some(count.and_then(|count| rest.split_at_checked(count)).map(|(operands, rest)| {
            words = rest;
            (code, operands)
        }))
    })
}

/// Parts an expression from the fragment that ends it.
pub fn split_fragment(words: &[u64]) -> (&[u64], Option<Fragment>) {
    // A constant can look like the operation, so the search starts at the front where it can.
    let ends_otherwise = || operations(words).last().flatten().is_some_and(|last| last.0 != op::FRAGMENT);
    match *words {
        [ref body @ .., op::FRAGMENT, offset, size] if !ends_otherwise() => (body, Some(Fragment { offset, size })),
        _ => (words, None),
    }
}

/// Whether an expression pushes its value itself, and so starts with an empty stack.
pub fn names_value(words: &[u64]) -> bool {
    operations(words).flatten().any(|(code, _)| code == op::ARG)
}

/// Whether an expression without its fragment can be evaluated over one value, as LLVM demands.
pub fn is_sound(words: &[u64]) -> bool {
    let (mut depth, mut ended) = (usize::from(!names_value(words)), false);
    operations(words).all(|operation| {
        let Some((code, operands)) = operation else { return false };
        let (needed, left) = Operation::of_dwarf(code).map_or(PUSH, |operation| operation.stack);
        let fits = match (code, operands) {
            (op::FRAGMENT, _) => false,
            (op::ARG, &[index]) => index == 0,
            (op::CONVERT, &[bits, encoding]) => (1..=128).contains(&bits) && (1..=8).contains(&encoding),
            _ => true,
        };
        let sound = fits && !ended && depth >= needed;
        (depth, ended) = ((depth + left).saturating_sub(needed), code == op::STACK_VALUE);
        sound
    })
}

/// Leaves out the operations with which clang only names the address space of every variable.
pub fn without_address_space(words: &[u64]) -> &[u64] {
    match words {
        [op::CONSTU, _, op::SWAP, op::XDEREF, rest @ ..] | [op::LIT0..=op::LIT31, op::SWAP, op::XDEREF, rest @ ..] => {
            rest
        }
        _ => words,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_is_not_taken_for_a_fragment() {
        let words = [op::CONSTU, op::FRAGMENT, 0x22, op::STACK_VALUE];
        assert_eq!(split_fragment(&words), (&words[..], None));
    }

    #[test]
    fn soundness_follows_the_stack() {
        assert!(is_sound(&[op::LIT0, op::SWAP, op::XDEREF, op::STACK_VALUE]));
        assert!(is_sound(&[op::CONSTU, 3, op::ARG, 0, 0x1c]));
        for unsound in [&[op::SWAP][..], &[op::STACK_VALUE, op::DEREF], &[op::ARG, 1], &[op::CONSTU]] {
            assert!(!is_sound(unsound), "{unsound:x?}");
        }
    }

    #[test]
    fn a_fragment_is_found_behind_an_unknown_operation() {
        let fragment = Some(Fragment { offset: 32, size: 8 });
        assert_eq!(split_fragment(&[0x1003, 1, op::FRAGMENT, 32, 8]), (&[0x1003, 1][..], fragment));
    }
}
