//! The data layout: the sizes and alignments of scalars, pointers and vectors.

use crate::{Error, Result};

pub const SPIR_32: &str = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
pub const SPIR_64: &str = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Widths in bits with their alignments in bytes, from the narrowest.
type Alignments = Vec<(u64, u64)>;

#[derive(Clone, Debug)]
pub struct DataLayout {
    /// The layout's text, as the module states it.
    pub text: String,
    pub is_big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub(crate) aggregate_alignment: u64,
    integers: Alignments,
    floats: Alignments,
    vectors: Alignments,
    /// Each address space, its pointers' width in bits, and their alignment. The first is for all that are not listed.
    pointers: Vec<(u32, u32, u64)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            is_big_endian: false,
            alloca_space: 0,
            program_space: 0,
            aggregate_alignment: 1,
            integers: vec![(8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, 64, 8)],
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self> {
        const MOST_PARTS: usize = 256;
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for (index, part) in text.split('-').filter(|part| !part.is_empty()).enumerate() {
            if index >= MOST_PARTS || layout.apply(part).is_none() {
                return Err(Error::invalid(format!(
                    "the data layout has the malformed part `{}`",
                    part.escape_debug()
                )));
            }
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letters, numbers) = part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
        let mut fields = numbers.split(':').map(|field| if field.is_empty() { Some(0) } else { field.parse().ok() });
        let mut next = || fields.next().flatten().filter(|&number: &u32| number < 1 << 24);
        let in_bytes = |bits: u32| (bits.is_power_of_two() && bits >= 8).then_some(u64::from(bits / 8));
        match letters {
            "e" | "E" => self.is_big_endian = letters == "E",
            "A" => self.alloca_space = next()?,
            "P" => self.program_space = next()?,
            "a" => self.aggregate_alignment = in_bytes(next().and(next())?.max(8))?,
            "i" | "f" | "v" => {
                let (bits, alignment) = (next()?.into(), in_bytes(next()?)?);
                if letters == "i" && bits == 8 && alignment != 1 {
                    return None;
                }
                let rows = match letters {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                rows.retain(|row| row.0 != bits);
                rows.insert(rows.partition_point(|row| row.0 < bits), (bits, alignment));
            }
            "p" | "pu" | "pe" | "pue" | "peu" => {
                let row = (next()?, next().filter(|&bits| bits != 0)?, in_bytes(next()?)?);
                match self.pointers.iter_mut().find(|known| known.0 == row.0) {
                    Some(known) => *known = row,
                    None => self.pointers.push(row),
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Gives the same layout with pointers of this width in every address space.
    pub fn with_pointer_bits(&self, bits: u32) -> Self {
        let is_kept = |part: &&str| !part.is_empty() && !part.starts_with('p');
        let pointers = format!("p:{bits}:{bits}");
        let parts: Vec<_> = self.text.split('-').filter(is_kept).chain([&*pointers]).collect();
        Self { text: parts.join("-"), pointers: vec![(0, bits, u64::from(bits / 8))], ..self.clone() }
    }

    /// The width in bits, and the alignment.
    pub fn pointer(&self, space: u32) -> (u32, u64) {
        let &(_, bits, alignment) = self.pointers.iter().find(|row| row.0 == space).unwrap_or(&self.pointers[0]);
        (bits, alignment)
    }

    /// An integer has the alignment of the next wider one that is listed, or else of the widest.
    pub(crate) fn integer_alignment(&self, bits: u64) -> u64 {
        self.integers.iter().find(|row| row.0 >= bits).or(self.integers.last()).map_or(1, |row| row.1)
    }

    pub(crate) fn float_alignment(&self, bits: u64) -> u64 {
        listed_or_natural(&self.floats, bits)
    }

    pub(crate) fn vector_alignment(&self, bits: u64) -> u64 {
        listed_or_natural(&self.vectors, bits)
    }
}

fn listed_or_natural(rows: &Alignments, bits: u64) -> u64 {
    rows.iter().find(|row| row.0 == bits).map_or(bits.div_ceil(8).next_power_of_two(), |row| row.1)
}
