//! LLVM's bitstream container: nested blocks of records, which abbreviations may shorten.

mod bits;
mod read;
mod record;
mod write;

pub use read::{Abbreviations, Block, Entry};
pub use record::Record;
pub use write::Writer;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
pub const FIRST_ABBREVIATION: u64 = 4;

/// One part of an abbreviation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Literal(u64),
    Fixed(u32),
    /// In chunks of this many bits, whose highest says that another follows.
    Variable(u32),
    /// A length, and as many values in the encoding that follows.
    Array,
    Char6,
    Blob,
}

/// A signed number has its sign in the lowest bit.
pub fn rotate_sign(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

pub fn unrotate_sign(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 0 => field >> 1,
        _ => (field >> 1).wrapping_neg(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: u32 = 7;

    /// Gives the records of the block that `content` makes, or the error, if the block claims so many words fewer.
    fn read_back(content: Writer, missing_words: u32) -> crate::Result<Vec<Vec<u64>>> {
        let mut file = Writer::new(2);
        file.block(8, content);
        let (mut bytes, known) = (file.into_bytes(), Abbreviations::default());
        let length = u32::from_le_bytes(bytes[4..8].try_into().unwrap()) - missing_words;
        bytes[4..8].copy_from_slice(&length.to_le_bytes());
        let Entry::Block(mut block) = Block::outermost(&bytes, 0).next(&known, &mut Record::default())? else {
            panic!("the file starts with a block")
        };
        let mut records = Vec::new();
        block.for_each_record(&known, |record| {
            assert_eq!(record.code, CODE);
            records.push(record.fields.to_vec());
            Ok(())
        })?;
        Ok(records)
    }

    fn with_four_fields() -> Writer {
        let mut out = Writer::new(3);
        out.define_abbreviation(&[vec![Encoding::Literal(CODE.into())], vec![Encoding::Variable(6); 4]].concat());
        out
    }

    #[test]
    fn records_of_every_length_come_back_from_every_way_of_writing() {
        let (mut out, mut random, mut written) = (with_four_fields(), fastrand::Rng::with_seed(1), Vec::new());
        for index in 0..30_000 {
            let most_bits = [6, 16, 26, 64][index % 4];
            let fields = [(); 4].map(|()| (u64::MAX >> (63 - random.u32(0..most_bits))).wrapping_add(random.u64(0..2)));
            match index % 3 {
                0 => out.record(CODE, &fields),
                1 => out.abbreviated(FIRST_ABBREVIATION, &fields),
                _ => out.abbreviated_four(FIRST_ABBREVIATION, fields),
            }
            written.push(fields.to_vec());
        }
        assert_eq!(read_back(out, 0).unwrap(), written);
    }

    #[test]
    fn literals_fixed_fields_and_arrays_come_back_from_short_and_long_records() {
        use Encoding::*;
        let (mut out, mut random, mut written) = (Writer::new(3), fastrand::Rng::with_seed(1), Vec::new());
        out.define_abbreviation(&[Literal(CODE.into()), Fixed(3), Literal(1 << 40), Variable(4), Array, Variable(6)]);
        for index in 0..3000 {
            let mut fields = vec![random.u64(..8), 1 << 40];
            fields.extend(
                (0..1 + index % 40).map(|_| random.u64(..) >> random.u32(if index % 7 == 0 { 0 } else { 56 }..64)),
            );
            out.fixed(FIRST_ABBREVIATION, 3);
            out.fixed(fields[0], 3);
            out.variable(fields[2], 4);
            out.variable(fields.len() as u64 - 3, 6);
            fields[3..].iter().for_each(|&element| out.variable(element, 6));
            written.push(fields);
        }
        assert_eq!(read_back(out, 0).unwrap(), written);
    }

    #[test]
    fn a_record_that_runs_past_its_block_is_refused() {
        for missing_words in 1..8 {
            let mut out = with_four_fields();
            for _ in 0..20 {
                out.abbreviated_four(FIRST_ABBREVIATION, [1, 2, 3, 4]);
            }
            assert_eq!(read_back(out, missing_words).unwrap_err().0.message, "a block is cut short");
        }
    }
}
