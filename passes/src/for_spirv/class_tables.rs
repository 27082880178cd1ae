//! Takes out of C++'s virtual tables what only the C++ runtime defines, since no driver has one.
//!
//! ```text
//! @_ZTV5Shape = constant [3 x ptr] [ptr null, ptr @_ZTI5Shape, ptr @__cxa_pure_virtual]
//!   =>  @_ZTV5Shape = constant [3 x ptr] zeroinitializer
//! ```
//!
//! No valid program calls a pure virtual function. Type information goes if no code can read it. If some can, it only
//! loses its own virtual table, through which nothing but the runtime calls.

use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_llvm::ir::{ConstantId, Global, Linkage, Module, Operation};

use super::settings::Settings;
use crate::edit::replace_constants;
use crate::link::drop_unreachable;
use crate::manager::Unit;

const PLACEHOLDERS: [&[u8]; 2] = [b"__cxa_pure_virtual", b"__cxa_deleted_virtual"];
/// The Itanium ABI's names of a virtual table, of one for use during construction, of type information, and of its
/// text.
const TABLES: [&[u8]; 2] = [b"_ZTV", b"_ZTC"];
const TYPE_INFORMATION: &[u8] = b"_ZTI";
const TYPE_NAME: &[u8] = b"_ZTS";
const RUNTIMES_TABLE: &[u8] = b"_ZTVN10__cxxabiv1";

pub fn is_virtual_table(name: &[u8]) -> bool {
    TABLES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module();
    let is_runtimes = |global| {
        let name = module.name_of(global);
        !module.defines(global) && (name.starts_with(RUNTIMES_TABLE) || PLACEHOLDERS.contains(&&**name))
    };
    if !module.globals().any(is_runtimes) {
        return Ok(());
    }
    // With function pointers a table can be exported, and another module may read it.
    let is_shared = settings.allows(Extension::SPV_INTEL_function_pointers) && !settings.whole_program;
    let is_read = is_shared || may_read_type_information(module);
    let has_runtime = module.functions.items().iter().any(|function| *function.name == *b"__dynamic_cast");

    let module = unit.module_mut();
    let counterparts = replace_constants(module, |module, constant| {
        let (global, ty) = (module.global_of(constant.into())?, module.constants[constant].ty);
        let name = &**module.name_of(global);
        let is_missing = PLACEHOLDERS.contains(&name) || name.starts_with(RUNTIMES_TABLE) && !has_runtime;
        let goes = is_missing && !module.defines(global) || name.starts_with(TYPE_INFORMATION) && !is_read;
        goes.then(|| module.constants.null(&module.types, ty))
    });
    for variable in module.variables.items_mut() {
        let describes_type = variable.name.starts_with(TYPE_INFORMATION) || variable.name.starts_with(TYPE_NAME);
        if describes_type || is_virtual_table(&variable.name) {
            variable.initializer = variable.initializer.map(|content: ConstantId| counterparts[content]);
        }
        if describes_type && !is_read && variable.linkage == Linkage::LinkOnceOdr {
            (variable.linkage, variable.symbol) = (Linkage::Internal, Default::default());
        }
    }
    drop_unreachable(module)
}

/// `typeid` names the type information, or loads the pointer before the place to which an object points in its table.
fn may_read_type_information(module: &Module) -> bool {
    let is_type_information = |global: Global| module.name_of(global).starts_with(TYPE_INFORMATION);
    let before_table = u64::from(module.types.pointer_bits / 8).wrapping_neg();
    for body in module.functions.items().iter().map(|function| &function.body) {
        for instruction in body.all() {
            if instruction.operands.iter().filter_map(|&operand| module.global_of(operand)).any(is_type_information) {
                return true;
            }
            if let Operation::Load { pointer, .. } = instruction.operation()
                && module.types.space(instruction.ty).is_some()
                && module.base_of(body, pointer).1 == Some(before_table)
            {
                return true;
            }
        }
    }
    // A table of the program's own may hold the address too.
    let own = module.variables.items().iter().filter(|it| !it.name.starts_with(b"_ZT") && !it.is_compiler_data());
    let mut reach = spivot_llvm::analysis::Reach::new(module);
    for content in own.filter_map(|variable| variable.initializer) {
        reach.add_constant(module, content);
    }
    std::iter::from_fn(|| reach.next_global()).any(is_type_information)
}
