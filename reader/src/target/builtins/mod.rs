//! Builtins for a GPU.

use spivot_common::Result;
use spivot_llvm::Release;
use spivot_llvm::build::Builder;
use spivot_llvm::ir::Value;

use super::refusals::lacks;
use super::table::Target;

pub fn define(b: &Builder, target: &Target, _release: Release) -> Result<()> {
    let _ = (target.scopes, target.has_half_library);
    let module = b.module();
    let used = module.functions.items().iter().find(|it| it.is_on_demand && !it.name.is_empty());
    used.map_or(Ok(()), |it| Err(lacks(target, &spivot_llvm::ir::display(&it.name))))
}

pub fn sub_group_size_check(_: &Builder, _: u32) -> Result<Value> {
    Err(spivot_common::Error::unsupported("a required size of sub-groups"))
}
