//! Changes fields and records of bitcode, and leaves its framing intact.

use fastrand::Rng;
use spivot_llvm::bitstream::{Abbreviations, Block, Encoding, Entry, FIRST_ABBREVIATION, Record, Writer};

const MAGIC: &[u8] = b"BC\xC0\xDE";
const INFO_BLOCK: u32 = 0;
const FUNCTION_BLOCK: u32 = 12;
/// Names of metadata kinds, of operand bundles and the like, which are long and say little.
const DULL_BLOCKS: [u32; 4] = [13, 21, 22, 25];
const MOST_LEVELS: usize = 4;
/// Enough for an abbreviation of each blob in a block.
const ABBREVIATION_WIDTH: u32 = 8;
const EDGE_FIELDS: [u64; 10] = [0, 1, 2, 3, 8, 64, 0xFFFF, 1 << 31, u32::MAX as u64, u64::MAX];

/// A step of the file, in order.
#[derive(Clone)]
enum Item<'b> {
    Enter(u32),
    Leave,
    Record { block: u32, code: u32, fields: Vec<u64>, blob: &'b [u8] },
}

/// `None` if the input has no framing.
pub fn damage_bitcode(bitcode: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let (mut items, mut file) =
        (Vec::new(), Block::outermost(bitcode, bitcode.starts_with(MAGIC).then_some(MAGIC.len())?));
    while file.bits_left() > 64 {
        let Entry::Block(block) = file.next(&Abbreviations::default(), &mut Record::default()).ok()? else {
            return None;
        };
        list(block, &mut Abbreviations::default(), 0, &mut items)?;
    }
    for _ in 0..random.u8(1..=3) {
        change(&mut items, random)?;
    }
    let mut file = Writer::new(2);
    for &byte in MAGIC.iter() {
        file.fixed(byte.into(), 8);
    }
    write(&mut items.into_iter(), &mut file);
    Some(file.into_bytes())
}

fn list<'b>(mut block: Block<'b>, known: &mut Abbreviations, level: usize, items: &mut Vec<Item<'b>>) -> Option<()> {
    items.push(Item::Enter(block.id));
    loop {
        let mut record = Record::default();
        match block.next(known, &mut record).ok().filter(|_| level < MOST_LEVELS)? {
            Entry::End => break,
            Entry::Block(inner) if inner.id == INFO_BLOCK => *known = inner.into_abbreviations().ok()?,
            Entry::Block(inner) => list(inner, known, level + 1, items)?,
            Entry::Record => items.push(Item::Record {
                block: block.id,
                code: record.code,
                fields: record.fields.to_vec(),
                blob: record.blob,
            }),
        }
    }
    items.push(Item::Leave);
    Some(())
}

fn change(items: &mut Vec<Item>, random: &mut Rng) -> Option<()> {
    let in_function = random.bool();
    let is_candidate = |&at: &usize| matches!(items[at], Item::Record { block, .. } if !DULL_BLOCKS.contains(&block) && (block == FUNCTION_BLOCK) == in_function);
    let candidates: Vec<_> = (0..items.len()).filter(is_candidate).collect();
    let (here, there) = (*random.choice(&candidates)?, *random.choice(&candidates)?);
    let Item::Record { code, fields, .. } = &mut items[here] else { return None };
    let (kind, near) = (random.u8(..20), random.u64(..24));
    match (kind, random.choice(0..fields.len())) {
        (0, _) => drop(items.remove(here)),
        (1, _) => items.swap(here, there),
        (2, _) => items.insert(there, items[here].clone()),
        (3, _) => *code = random.u32(..70),
        (4, _) | (_, None) => fields.push(near),
        (5, Some(at)) => drop(fields.remove(at)),
        (6 | 7, Some(at)) => fields[at] = EDGE_FIELDS[random.usize(..EDGE_FIELDS.len())],
        (8 | 9, Some(at)) => fields[at] ^= 1 << random.u8(..12),
        (10..=14, Some(at)) => fields[at] = fields[at].wrapping_add_signed(random.i64(-3..=3)),
        (_, Some(at)) => fields[at] = near,
    }
    Some(())
}

fn write<'b>(items: &mut impl Iterator<Item = Item<'b>>, out: &mut Writer) {
    let mut abbreviations = FIRST_ABBREVIATION..1 << ABBREVIATION_WIDTH;
    while let Some(item) = items.next() {
        match item {
            Item::Leave => return,
            Item::Enter(id) => {
                let mut content = Writer::new(ABBREVIATION_WIDTH);
                write(items, &mut content);
                out.block(id, content);
            }
            Item::Record { code, fields, blob: [], .. } => out.record(code, &fields),
            Item::Record { code, fields, blob, .. } => {
                let Some(id) = abbreviations.next() else { continue };
                let literals = [code.into()].into_iter().chain(fields).map(Encoding::Literal);
                out.define_abbreviation(&literals.chain([Encoding::Blob]).collect::<Vec<_>>());
                out.abbreviated(id, &[]);
                out.blob(blob);
            }
        }
    }
}
