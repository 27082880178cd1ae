//! Takes apart the formats of `printf`.

use spivot_common::conventions::space;
use spivot_llvm::ir::Value;

use super::Library;
use crate::edit::Emitter;

/// One conversion of a format, such as `%-8v4hd`, without its number of lanes.
pub struct Conversion<'f> {
    pub whole: &'f [u8],
    pub style: &'f [u8],
    pub length: &'f [u8],
    pub letter: u8,
}

/// Moves the text up to the next conversion to `copy`, and takes that conversion.
pub fn next_conversion<'f>(rest: &mut &'f [u8], copy: &mut Vec<u8>) -> Option<Conversion<'f>> {
    let (text, start) = rest.split_at(rest.iter().take_while(|&&byte| byte != b'%').count());
    copy.extend(text);
    *rest = start.get(1..)?;
    let mut take = |letters: &[u8]| {
        let taken;
        (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| letters.contains(byte)).count());
        taken
    };
    let (style, _lanes, length) = (take(b"-+ #0123456789."), take(b"v0123456789"), take(b"hl"));
    let letter = rest.split_off_first().copied().unwrap_or(b'%');
    Some(Conversion { whole: &start[..start.len() - rest.len()], style, length, letter })
}

/// Gives the text of a string literal, if the pointer is its variable.
pub fn text_of(e: &Emitter<impl Library>, pointer: Value) -> Option<Vec<u8>> {
    let (variable, module) = (e.b.variable_of(pointer)?, e.b.module());
    module
        .c_string(pointer)
        .filter(|_| module.variables[variable].is_constant || module.variables[variable].space == space::CONSTANT)
        .map(<[u8]>::to_vec)
}
