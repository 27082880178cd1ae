//! Canonical listings of SPIR-V modules, and their diff.

mod decode;
mod graph;
mod listing;
mod naming;

use std::time::Duration;

use similar::{Algorithm, TextDiff};
use spivot_common::Result;
use spivot_common::spirv::binary::Binary;
use spivot_common::spirv::limits::Budget;

use crate::decode::{Token, decode};

/// After this, the diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// A module as text that does not depend on ids, `OpName`s, the generator or the order of declarations.
pub fn listing(module: &[u8]) -> Result<String> {
    let module = Binary::parse(module)?;
    module.check_whole()?;
    let graph = graph::Graph::new(decode(&module)?, &Budget::for_words(module.words().len()))?;
    Ok(listing::print(&module.version().to_string(), &graph))
}

/// The hunks of a unified diff between two listings, if they differ.
pub fn diff(first: &str, second: &str) -> Option<String> {
    (first != second).then(|| {
        let diff = TextDiff::configure().algorithm(Algorithm::Patience).timeout(DIFF_TIME).diff_lines(first, second);
        diff.unified_diff().to_string()
    })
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
            Token::Id(id) => format!(" %{id}"),
            Token::Text(literal) => format!(" {literal}"),
        }));
        text.push('\n');
    }
    Ok(text)
}
