//! Turns bitcode into a module that lowering can trust: decoded and verified.

use spivot_common::{Log, Result, Warning};
use spivot_llvm::bitcode::read::{Container, Decoded, decode};
use spivot_llvm::ir::Module;
use spivot_llvm::verify::{Typing, Verified, verify};

pub fn load(container: &Container, threads: usize, log: &mut Log) -> Result<Module> {
    let Decoded { mut module, unknown_attributes, unreadable_debug_info } =
        log.time("decode", |_| decode(container, threads))?;
    let producer = container.producer.0.escape_debug();
    if !unknown_attributes.is_empty() {
        let codes: Vec<_> = unknown_attributes.iter().map(u64::to_string).collect();
        let message = format!("`{producer}` wrote unknown attributes, which are dropped: {}", codes.join(", "));
        log.warnings.push(Warning::new(message));
    }
    if let Some(reason) = unreadable_debug_info {
        let message = format!("the debug information from `{producer}` cannot be read, and is dropped: {reason}");
        log.warnings.push(Warning::new(message));
    }
    let verified = log.time("verify", |_| verify(&module, Typing::Trusted, threads));
    if let Verified::BrokenDebugInfo(rule) = verified.map_err(|error| container.producer.explain(error))? {
        log.warnings.push(Warning::new(format!("the debug information is invalid, and is dropped: {rule}")));
        module.strip_debug_info();
    }
    Ok(module)
}
