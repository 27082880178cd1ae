//! Small random changes that leave most of an input's structure intact.

use fastrand::Rng;
use spivot_common::spirv::Op;
use spivot_common::spirv::binary::{Binary, HEADER_WORDS};
use spivot_common::spirv::grammar::INSTRUCTIONS;

const EDGE_WORDS: [u32; 10] = [0, 1, 2, 3, 8, 64, 0xFFFF, 0x1_0000, 0x8000_0000, u32::MAX];

/// An instruction without its length.
#[derive(Clone)]
struct Loose {
    op: Op,
    words: Vec<u32>,
}

/// A copy with a few words or instructions changed, whose framing still holds. `None` if the input has no framing.
pub fn damage_module(module: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let binary = Binary::parse(module).ok()?;
    let words = binary.words();
    let loosen = |start: usize| Loose {
        op: Op(words[start] as u16),
        words: words[start + 1..start + (words[start] >> 16) as usize].to_vec(),
    };
    let mut all: Vec<_> = binary.instructions().map(|inst| loosen(inst.offset as usize)).collect();
    let mut header = words[..HEADER_WORDS].to_vec();
    for _ in 0..random.u8(1..=3) {
        if !all.is_empty() {
            change(&mut all, &mut header, random);
        }
    }
    let body = all.iter().flat_map(|inst| {
        [(inst.words.len() as u32 + 1) << 16 | u32::from(inst.op.0)].into_iter().chain(inst.words.iter().copied())
    });
    Some(header.into_iter().chain(body).flat_map(u32::to_le_bytes).collect())
}

fn change(all: &mut Vec<Loose>, header: &mut [u32], random: &mut Rng) {
    let (here, there) = (random.usize(..all.len()), random.usize(..all.len()));
    let bound = header[3].max(1);
    let word = match random.u8(..8) {
        0 => EDGE_WORDS[random.usize(..EDGE_WORDS.len())],
        1..=3 => random.choice(&all[there].words).copied().unwrap_or(0),
        _ => random.u32(..bound),
    };
    let inst = &mut all[here];
    match random.u8(..16) {
        0 => drop(all.remove(here)),
        1 => all.swap(here, there),
        2 => inst.words.push(word),
        3 => drop(inst.words.pop()),
        4 => inst.op = INSTRUCTIONS[random.usize(..INSTRUCTIONS.len())].op,
        5 => inst.op = Op(inst.op.0.wrapping_add_signed(random.i16(-8..=8))),
        6 => header[4] = random.u32(..256),
        7 | 8 => {
            let mut copy = inst.clone();
            let result = copy.op.info().filter(|info| info.has_result).map(|info| usize::from(info.has_type));
            if let Some(id) = result.and_then(|place| copy.words.get_mut(place)) {
                (*id, header[3]) = (bound, bound.saturating_add(1));
            }
            all.insert(if random.bool() { here + 1 } else { there }, copy);
        }
        kind => {
            if let Some(old) = random.choice(&mut inst.words) {
                *old = if kind == 9 { *old ^ 1 << random.u8(..32) } else { word };
            }
        }
    }
}

/// One of the samples, with a few stretches replaced by stretches of others.
pub fn damage_text(samples: &[&str], random: &mut Rng) -> String {
    let sample = |random: &mut Rng| samples[random.usize(..samples.len())].chars().collect::<Vec<_>>();
    let stretch = |length: usize, random: &mut Rng| {
        let start = random.usize(..=length);
        start..length.min(start + random.usize(..6))
    };
    let mut text = sample(random);
    for _ in 0..random.u8(1..=3) {
        let donor = sample(random);
        text.splice(stretch(text.len(), random), donor[stretch(donor.len(), random)].iter().copied());
    }
    text.into_iter().collect()
}

/// Gives a copy of LLVM's text in which a few tokens or lines are dropped, repeated or replaced by others of the text.
pub fn damage_tokens(text: &[u8], random: &mut Rng) -> Vec<u8> {
    const EDGE_NUMBERS: [&[u8]; 7] = [b"0", b"1", b"-1", b"255", b"65536", b"4294967295", b"18446744073709551616"];
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#$._-".contains(byte);
    let is_code = |line: &&[u8]| !line.trim_ascii().is_empty() && !line.trim_ascii().starts_with(b";");
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(is_code);
    let mut pieces: Vec<&[u8]> = match random.u8(..4) {
        0 => lines.collect(),
        _ => lines.flat_map(|line| line.chunk_by(|left, right| is_in_word(left) && is_in_word(right))).collect(),
    };
    for _ in 0..random.u8(1..=2) {
        let visible: Vec<_> = (0..pieces.len()).filter(|&index| !pieces[index].trim_ascii().is_empty()).collect();
        let Some(&here) = random.choice(&visible) else { break };
        let is_alike = |index: &&usize| pieces[**index][0] == pieces[here][0];
        let alike: Vec<_> = visible.iter().filter(is_alike).collect();
        let (any, similar) =
            (pieces[visible[random.usize(..visible.len())]], pieces[*alike[random.usize(..alike.len())]]);
        match random.u8(..8) {
            0 => _ = pieces.remove(here),
            1 => pieces.insert(here, any),
            2 => pieces[here] = any,
            _ if pieces[here][0].is_ascii_digit() => pieces[here] = EDGE_NUMBERS[random.usize(..EDGE_NUMBERS.len())],
            _ => pieces[here] = similar,
        }
    }
    pieces.concat()
}
