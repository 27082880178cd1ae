//! Canonical listings of SPIR-V modules, their diff, and the round trip that compares two of them.

mod decode;
mod graph;
mod listing;
mod naming;

use std::time::Duration;

use similar::{Algorithm, TextDiff};
use spivot_common::Result;
use spivot_common::spirv::binary::Binary;

use crate::decode::{Operand, decode};

/// After this, the diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// A module as text that does not depend on ids, `OpName`s, the generator or the order of declarations.
pub fn listing(module: &[u8]) -> Result<String> {
    let module = Binary::parse(module)?;
    Ok(listing::print(&module.version().to_string(), &graph::Graph::new(decode(&module)?)))
}

/// The hunks of a unified diff between two listings, if they differ.
pub fn diff(first: &str, second: &str) -> Option<String> {
    (first != second).then(|| {
        let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(DIFF_TIME).diff_lines(first, second);
        diff.unified_diff().to_string()
    })
}

/// Writes, reads and writes again, and gives the diff between the two modules. SPIR-V is read first.
pub fn roundtrip(input: &[u8], options: &spivot_writer::Options) -> Result<Option<String>> {
    let read_options = spivot_reader::Options {
        kernel_argument_names: true,
        kernel_argument_type_strings: options.kernel_argument_type_strings,
        ..Default::default()
    };
    let read = |module: &[u8]| spivot_reader::read(module, &read_options).map(|output| output.bytes);
    let write = |ir: &[u8], options| spivot_writer::write(ir, options).map(|output| to_bytes(&output.words));
    let first = if Binary::is_spirv(input) { write(&read(input)?, options)? } else { write(input, options)? };
    // The triple that may have allowed the first module's intrinsics is gone.
    let lenient = spivot_writer::Options { unknown_intrinsic_prefixes: vec![String::new()], ..options.clone() };
    let second = read(&first).and_then(|ir| write(&ir, &lenient)).map_err(|error| {
        error.with_help("spivot wrote the module that this fails on, so it is a bug in spivot; please report it")
    })?;
    Ok(if first == second { None } else { diff(&listing(&first)?, &listing(&second)?) })
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// A module in the assembly syntax of SPIRV-Tools, with its own ids.
pub fn disassemble(module: &[u8]) -> Result<String> {
    let module = Binary::parse(module)?;
    let mut text = format!("; SPIR-V\n; Version: {}\n; Bound: {}\n", module.version(), module.bound());
    for instruction in decode(&module)? {
        text.extend(instruction.result.map(|id| format!("%{id} = ")));
        text += &format!("{:?}", instruction.op);
        text.extend(instruction.result_type.map(|id| format!(" %{id}")));
        text.extend(instruction.operands.iter().map(|operand| match operand {
            Operand::Id(id) => format!(" %{id}"),
            Operand::Text(literal) => format!(" {literal}"),
        }));
        text.push('\n');
    }
    Ok(text)
}
