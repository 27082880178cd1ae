use pretty_assertions::assert_eq;

use super::*;
use crate::spirv::Decoration;

fn module(instructions: &[(Op, &[u32])]) -> Vec<u32> {
    let mut words = vec![MAGIC_NUMBER, Version::V1_4.word(), 0, 100, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(op.0));
        words.extend(*operands);
    }
    words
}

/// Each operand as `i` for an id or `l` for anything else, with its length in words.
fn shape(op: Op, words: &[u32], case_words: usize) -> String {
    let words = module(&[(op, words)]);
    let binary = Binary::parse(bytemuck::cast_slice(&words)).unwrap();
    let operands = binary.instruction_at(5).decode(case_words).unwrap();
    operands
        .iter()
        .map(|operand| format!("{}{}", if operand.is_id() { 'i' } else { 'l' }, operand.words.len()))
        .collect()
}

#[test]
fn both_byte_orders_and_unaligned_bytes_give_the_same_words() {
    let words = module(&[(Op::Name, &[1, u32::from_le_bytes(*b"abcd"), 0]), (Op::IAdd, &[2, 3, 4, 5])]);
    let big: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    let shifted: Vec<u8> = [0].into_iter().chain(words.iter().flat_map(|word| word.to_le_bytes())).collect();
    for bytes in [bytemuck::cast_slice(&words), &big[..], &shifted[1..]] {
        let binary = Binary::parse(bytes).unwrap();
        let all: Vec<_> = binary.instructions().collect();
        assert_eq!(binary.version(), Version::V1_4);
        assert_eq!(all[0].string(1).unwrap(), (&b"abcd"[..], &[][..]));
        assert_eq!(all[1], Instruction { op: Op::IAdd, offset: 9, ty: 2, id: 3, operands: &[4, 5] });
    }
}

#[test]
fn tells_ids_from_literals() {
    assert_eq!(shape(Op::Load, &[1, 2, 3, 0x10002, 4, 9], 1), "i1l1l1i1");
    assert_eq!(shape(Op::Switch, &[1, 2, 7, 0, 3], 2), "i1i1l2i1");
    assert_eq!(shape(Op::SpecConstantOp, &[1, 2, Op::CompositeExtract.0.into(), 3, 0], 1), "l1i1l1");
    assert_eq!(shape(Op::Decorate, &[1, Decoration::LinkageAttributes.0, 0x6161_6161, 0, 1], 1), "i1l1l2l1");
    assert_eq!(shape(Op(60000), &[1, 2], 1), "l1l1");
}

#[test]
fn a_wrong_length_is_reported_with_its_word() {
    let whole = module(&[(Op::Nop, &[]), (Op::IAdd, &[1, 2, 3, 4])]);
    for words in [&whole[..whole.len() - 1], &module(&[(Op::Nop, &[]), (Op::IAdd, &[1])])] {
        let error = Binary::parse(bytemuck::cast_slice(words)).err().unwrap();
        assert_eq!(error.location().to_string(), "word 6, OpIAdd");
    }
}

#[test]
fn other_kinds_of_file_are_named() {
    let cases: [(&[u8], &str); 5] = [
        (b"", "empty"),
        (b"BC\xC0\xDE", "LLVM bitcode"),
        (b"\xEF\xBB\xBF  OpCapability Kernel\r\n", "assembly text"),
        (b"define void @f()", "LLVM IR text"),
        (b"\x03\x02\x23\x07\0\0", "cut short"),
    ];
    for (bytes, cause) in cases {
        assert!(Binary::parse(bytes).err().unwrap().message().contains(cause), "{cause}");
    }
}
