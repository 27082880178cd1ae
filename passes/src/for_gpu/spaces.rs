//! Where SPIR's address spaces go.

use spivot_common::Result;
use spivot_common::conventions::space::{CODE, GENERIC, GLOBAL, PRIVATE};
use spivot_llvm::Feature;
use spivot_llvm::handle_types::pointer_space;
use spivot_llvm::ir::{ConstantKind, Module, Opcode, TargetType, Variable};
use spivot_llvm::layout::DataLayout;

use super::settings::Settings;
use super::table::Gpu;

pub struct Spaces {
    /// It also tells the address spaces of allocas and functions.
    pub layout: DataLayout,
    /// The last pair for a space holds. A space without one keeps its number.
    numbers: Vec<(u32, u32)>,
    target: Option<&'static Gpu>,
    has_pointers_for_handles: bool,
}

impl Spaces {
    pub fn of_target(target: &'static Gpu, module: &Module, options: &Settings) -> Result<Self> {
        let mut spaces = Self {
            layout: DataLayout::parse(&target.layout(options.release))?,
            numbers: target.spaces.to_vec(),
            target: Some(target),
            has_pointers_for_handles: true,
        };
        if points_beyond_stack(module) {
            spaces.numbers.push((PRIVATE, spaces.of_value(GENERIC)));
        }
        Ok(spaces)
    }

    /// The numbers that the user has chosen, if any, for SPIR's own target.
    pub fn of_options(module: &Module, options: &Settings) -> Result<Self> {
        let mut spaces = Self {
            layout: module.types.layout().clone(),
            numbers: options.address_spaces.clone(),
            target: None,
            has_pointers_for_handles: options.handles_as_pointers || !options.release.has(Feature::TargetTypes),
        };
        let mut text = spaces.layout.text.trim_end_matches("-G1").to_owned();
        let homes = [
            ('P', options.function_space),
            ('A', Some(spaces.of_value(PRIVATE))),
            ('G', Some(spaces.of_value(GLOBAL))),
        ];
        for (letter, number) in homes {
            text.extend(number.filter(|&number| number != 0).map(|number| format!("-{letter}{number}")));
        }
        spaces.layout = DataLayout::parse(&text)?;
        Ok(spaces)
    }

    pub fn is_for_gpu(&self) -> bool {
        self.target.is_some()
    }

    pub fn of_value(&self, space: u32) -> u32 {
        self.numbers.iter().rfind(|pair| pair.0 == space).map_or(space, |pair| pair.1)
    }

    /// A pointer that is narrower than SPIR's is generic while it is in memory or in an aggregate. So every struct
    /// keeps the layout that the module's offsets and the host count on, and zero bytes stay a null pointer.
    pub fn of_stored(&self, space: u32) -> u32 {
        let is_narrow =
            self.layout.pointer(self.of_value(space)).bits < self.layout.pointer(self.of_value(GENERIC)).bits;
        self.of_value(if is_narrow { GENERIC } else { space })
    }

    pub fn of_variable(&self, variable: &Variable) -> u32 {
        let has_no_home = self.is_for_gpu() && [PRIVATE, GENERIC].contains(&variable.space);
        self.of_value(if has_no_home { GLOBAL } else { variable.space })
    }

    pub fn of_function(&self, space: u32) -> u32 {
        if space == CODE && self.layout.program_space == 0 { self.of_value(CODE) } else { self.layout.program_space }
    }

    /// The address space of the pointer that stands for an image, an event or their kin, if one does.
    pub fn of_handle(&self, handle: &TargetType) -> Option<u32> {
        let space = pointer_space(handle).filter(|_| self.has_pointers_for_handles)?;
        Some(match self.target {
            Some(target) if handle.name.ends_with("Image") => target.image_space,
            Some(_) if space == PRIVATE => self.of_value(GENERIC),
            _ => self.of_value(space),
        })
    }
}

/// Whether the module uses private pointers for more than its stack: for a table, for a function, or as the generic
/// pointer of an AMD intrinsic.
fn points_beyond_stack(module: &Module) -> bool {
    let is_private = |ty| module.types.space(ty) == Some(PRIVATE);
    let has_table = module.variables.items().iter().any(|it| it.space == PRIVATE && !it.name.starts_with(b"llvm."));
    has_table
        || module.functions.items().iter().any(|function| {
            let calls = function.body.all().iter().filter(|it| matches!(it.opcode, Opcode::Call { .. }));
            let mut pointers = calls.map(|call| call.operands[0]).filter(|&callee| {
                !matches!(module.constant(callee), Some(ConstantKind::Function(_) | ConstantKind::Asm(_)))
            });
            pointers.any(|callee| is_private(module.type_in(function, callee)))
                || function.name.starts_with(b"llvm.amdgcn.") && function.parameters.iter().any(|it| is_private(it.ty))
        })
}
