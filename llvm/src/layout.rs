//! The data layout: the sizes and alignments of scalars, pointers and vectors.

use crate::{Error, Result};

pub const SPIR_32: &str = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
pub const SPIR_64: &str = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Lists widths in bits from the narrowest, each with the alignment in bytes that it needs and the one it prefers.
type Alignments = Vec<(u64, [u64; 2])>;

/// Chooses one of the two alignments that a type has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aligned {
    AsNeeded,
    AsPreferred,
}

/// The pointers into one address space.
#[derive(Clone, Copy, Debug)]
pub struct Pointers {
    space: u32,
    pub bits: u32,
    pub(crate) alignments: [u64; 2],
    /// `getelementptr` computes with this many bits, and leaves the higher ones of an address as they are.
    pub index_bits: u32,
    /// Whether the layout says that a null pointer has all bits set.
    pub is_null_all_ones: bool,
}

impl Pointers {
    const fn plain(bits: u32) -> Self {
        Self { space: 0, bits, alignments: [bits as u64 / 8; 2], index_bits: bits, is_null_all_ones: false }
    }
}

#[derive(Clone, Debug)]
pub struct DataLayout {
    /// The layout's text, as the module states it.
    pub text: String,
    pub is_big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub(crate) global_space: u32,
    pub(crate) aggregate_alignments: [u64; 2],
    /// Whether a vector that is not listed has the alignment of its lanes, and not that of its size.
    aligns_vectors_as_lanes: bool,
    integers: Alignments,
    floats: Alignments,
    vectors: Alignments,
    /// The first is for all address spaces that are not listed.
    pointers: Vec<Pointers>,
    /// Text may name an address space by these.
    pub(crate) space_names: Vec<(String, u32)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            is_big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            aggregate_alignments: [1, 8],
            aligns_vectors_as_lanes: false,
            integers: vec![(8, [1; 2]), (16, [2; 2]), (32, [4; 2]), (64, [4, 8])],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![Pointers::plain(64)],
            space_names: Vec::new(),
        }
    }
}

/// Parses numbers between colons. An empty place counts as 0.
fn numbers(text: &str) -> Option<Vec<u32>> {
    let number = |field: &str| if field.is_empty() { Some(0) } else { field.parse().ok().filter(|&it| it < 1 << 24) };
    text.split(':').map(number).collect()
}

/// Takes the needed alignment in bits, which the preferred one may follow.
fn in_bytes(bits: &[u32]) -> Option<[u64; 2]> {
    let (&[needed @ preferred] | &[needed, preferred]) = bits else { return None };
    let bytes = |bits: u32| (bits.is_power_of_two() && bits >= 8).then_some(u64::from(bits / 8));
    Some([bytes(needed)?, bytes(preferred)?])
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self> {
        const MOST_PARTS: usize = 256;
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for (index, part) in text.split('-').filter(|part| !part.is_empty()).enumerate() {
            if index >= MOST_PARTS || layout.apply(part).is_none() {
                let message = format!("the data layout has the unknown or malformed part `{}`", part.escape_debug());
                return Err(Error::invalid(message));
            }
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letters, rest) = part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
        if let Some(marks) = letters.strip_prefix('p') {
            return self.apply_pointers(marks, rest);
        }
        // The mangling of symbols does not bear on what a program computes.
        if letters == "m" {
            return matches!(rest, ":a" | ":e" | ":l" | ":m" | ":o" | ":w" | ":x").then_some(());
        }
        match (letters, &numbers(rest)?[..]) {
            ("e" | "E", [0]) => self.is_big_endian = letters == "E",
            ("ve", [0]) => self.aligns_vectors_as_lanes = true,
            ("A", &[space]) => self.alloca_space = space,
            ("P", &[space]) => self.program_space = space,
            ("G", &[space]) => self.global_space = space,
            ("a", [0, alignments @ ..]) => {
                self.aggregate_alignments = in_bytes(&alignments.iter().map(|&bits| bits.max(8)).collect::<Vec<_>>())?;
            }
            ("i", &[8, alignment, ..]) if alignment != 8 => return None,
            ("i" | "f" | "v", &[bits @ (1..), ref alignments @ ..]) => {
                let rows = match letters {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                let bits = u64::from(bits);
                rows.retain(|row| row.0 != bits);
                rows.insert(rows.partition_point(|row| row.0 < bits), (bits, in_bytes(alignments)?));
            }
            // Nor do the alignments of the stack and of code, the native widths, and what optimisers may assume.
            ("S" | "Fi" | "Fn", [_]) | ("n" | "ni" | "s", _) => {}
            _ => return None,
        }
        Some(())
    }

    /// Applies a part such as `pu1(global):64:64:64:32`, whose letters after the `p` are `marks`.
    fn apply_pointers(&mut self, marks: &str, rest: &str) -> Option<()> {
        let (head, fields) = rest.split_once(':').filter(|_| marks.chars().all(|mark| "uezo".contains(mark)))?;
        let (space, name) = head.strip_suffix(')').and_then(|head| head.split_once('(')).unwrap_or((head, ""));
        let space = numbers(space)?[0];
        let (bits, alignments, index_bits) = match numbers(fields)?[..] {
            [bits, needed, preferred, index_bits @ (1..)] if index_bits <= bits => {
                (bits, in_bytes(&[needed, preferred])?, index_bits)
            }
            [bits @ (1..), ref alignments @ ..] => (bits, in_bytes(alignments)?, bits),
            _ => return None,
        };
        let row = Pointers { space, bits, alignments, index_bits, is_null_all_ones: marks.contains('o') };
        match self.pointers.iter_mut().find(|known| known.space == space) {
            Some(known) => *known = row,
            None => self.pointers.push(row),
        }
        if !name.is_empty() {
            self.space_names.push((name.to_owned(), space));
        }
        Some(())
    }

    /// Gives the same layout with pointers of this width in every address space.
    pub fn with_pointer_bits(&self, bits: u32) -> Self {
        let is_kept = |part: &&str| !part.is_empty() && !part.starts_with('p');
        let pointers = format!("p:{bits}:{bits}");
        let parts: Vec<_> = self.text.split('-').filter(is_kept).chain([&*pointers]).collect();
        Self { text: parts.join("-"), pointers: vec![Pointers::plain(bits)], ..self.clone() }
    }

    pub fn pointer(&self, space: u32) -> Pointers {
        *self.pointers.iter().find(|row| row.space == space).unwrap_or(&self.pointers[0])
    }

    /// An integer has the alignment of the next wider one that is listed, or else of the widest.
    pub(crate) fn integer_alignment(&self, bits: u64, aligned: Aligned) -> u64 {
        self.integers.iter().find(|row| row.0 >= bits).or(self.integers.last()).map_or(1, |row| row.1[aligned as usize])
    }

    pub(crate) fn float_alignment(&self, bits: u64, aligned: Aligned) -> u64 {
        listed(&self.floats, bits, aligned).unwrap_or(natural(bits))
    }

    pub(crate) fn vector_alignment(&self, bits: u64, lane_alignment: u64, aligned: Aligned) -> u64 {
        let unlisted = if self.aligns_vectors_as_lanes { lane_alignment } else { natural(bits) };
        listed(&self.vectors, bits, aligned).unwrap_or(unlisted)
    }
}

fn listed(rows: &Alignments, bits: u64, aligned: Aligned) -> Option<u64> {
    rows.iter().find(|row| row.0 == bits).map(|row| row.1[aligned as usize])
}

fn natural(bits: u64) -> u64 {
    bits.div_ceil(8).next_power_of_two()
}
