//! What is known of a pointer, and the address space that follows from that.

use spivot_common::Error;
use spivot_common::consumer::{Environment, Feature};
use spivot_common::conventions::space::{self, CONSTANT, GENERIC, GLOBAL, LOCAL, PRIVATE};
use spivot_common::conventions::vendors::asks_for_registers;
use spivot_common::registry::builtin_of;
use spivot_llvm::handle;
use spivot_llvm::ir::{Attr, Function, Module, Variable, VariableId};

use super::offsets::Offset;

/// A set of address spaces, with a bit for each.
pub type Spaces = u16;

/// Marks bits that are no pointer yet and have an unknown origin. As a pointer they may be any that has escaped.
pub const ANY: Spaces = 1 << 15;

pub const fn only(space: u32) -> Spaces {
    1 << if space < 14 { space } else { 14 }
}

handle!(ObjectId);

/// What is known of a pointer, or of the pointers whose bits another value may hold.

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// It is empty for one that is always null or undefined.
    pub spaces: Spaces,
    pub target: Target,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Target {
    #[default]
    Nothing,
    /// A variable whose stored pointers are followed.
    Object(ObjectId, Offset),
    /// Any other memory.
    Untracked,
}

impl Pointer {
    pub fn untracked(spaces: Spaces) -> Self {
        Self { spaces, target: Target::Untracked }
    }

    pub const UNKNOWN_BITS: Self = Self { spaces: ANY, target: Target::Nothing };

    pub fn moved(self, change: impl FnOnce(Offset) -> Offset) -> Self {
        let Target::Object(object, offset) = self.target else { return self };
        Self { target: Target::Object(object, change(offset)), ..self }
    }

    pub fn plus(self, bytes: u64) -> Self {
        self.moved(|offset| offset.plus(bytes as i64))
    }

    pub fn anywhere(self) -> Self {
        self.moved(|_| Offset::UNKNOWN)
    }
}

/// Whether the variable may change, and only the module's own code can change it. Metadata may open it to the host.
pub fn is_written_only_here(variable: &Variable) -> bool {
    let is_hidden = variable.linkage.is_local() && variable.attachments.is_empty();
    is_hidden && !variable.is_constant && matches!(variable.space, PRIVATE | GLOBAL | GENERIC)
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub environment: Environment,
    /// Whether each variable that [`is_written_only_here`] is taken for a table.
    pub assumes_no_writes: bool,
}

impl Rules {
    pub fn has_generic(self) -> bool {
        self.environment.has(Feature::GenericSpace)
    }

    pub fn has_global_variables(self) -> bool {
        self.environment.has(Feature::GlobalVariables)
    }

    /// Where a pointer can lead that keeps the space which the IR declares.
    pub fn home(self, declared: u32) -> Spaces {
        match declared {
            GENERIC if self.has_generic() => only(PRIVATE) | only(GLOBAL) | only(LOCAL),
            GENERIC | space::DEVICE | space::HOST => only(GLOBAL),
            space::INPUT => only(PRIVATE),
            other => only(other),
        }
    }

    /// Gives the spaces that bits can have which are read as a pointer of the declared one.
    pub fn readable_as(self, declared: u32) -> Spaces {
        match declared {
            GENERIC | PRIVATE => !ANY,
            GLOBAL | space::DEVICE | space::HOST => only(GLOBAL) | only(CONSTANT),
            other => self.home(other),
        }
    }

    pub fn holds_foreign(self, declared: u32, spaces: Spaces) -> bool {
        spaces & !self.home(declared) != 0
    }

    /// The space for a pointer, unless none covers all that it may lead to.
    pub fn choose(self, declared: u32, spaces: Spaces) -> Option<u32> {
        let may_be_generic = self.has_generic() && (spaces & only(CONSTANT) == 0 || self.has_global_variables());
        match spaces.count_ones() {
            _ if !self.holds_foreign(declared, spaces) => Some(declared),
            1 => Some(spaces.trailing_zeros()),
            _ => may_be_generic.then_some(GENERIC),
        }
    }

    /// Where the result of an `addrspacecast` may lead. A table stays in constant memory through any cast.
    pub fn cast(self, spaces: Spaces, to: u32) -> Spaces {
        let kept = spaces & (self.home(to) | only(CONSTANT));
        match self.has_generic() {
            // A front end without address spaces casts any pointer to the default one.
            true if kept != spaces && (to != PRIVATE || kept != 0) => kept | self.home(to),
            _ => spaces,
        }
    }

    pub fn spaces_of_variable(self, module: &Module, id: VariableId) -> Spaces {
        let variable = &module.variables[id];
        let may_move = matches!(variable.space, PRIVATE | GLOBAL | GENERIC | space::DEVICE | space::HOST);
        match variable.space {
            // Lowering gives a builtin variable a private copy wherever its address is needed.
            _ if builtin_of(module, id).is_some() && !self.has_generic() => only(PRIVATE),
            _ if !may_move || variable.is_compiler_data() || builtin_of(module, id).is_some() => {
                self.home(variable.space)
            }
            _ if variable.is_constant && !self.has_global_variables() => only(CONSTANT),
            PRIVATE if asks_for_registers(module, variable) => only(PRIVATE),
            _ if self.assumes_no_writes && is_written_only_here(variable) => only(CONSTANT),
            // Lowering moves it to global memory, and makes the pointers to it generic.
            PRIVATE if self.has_generic() => only(PRIVATE),
            _ => only(GLOBAL),
        }
    }

    /// A host can pass only buffers, so a kernel's generic or private pointer is a global one.
    pub fn is_buffer_in_disguise(self, module: &Module, kernel: &Function, index: usize) -> bool {
        matches!(module.types.space(kernel.parameters[index].ty), Some(PRIVATE | GENERIC))
            && !module.attributes[kernel.attributes].parameter(index).has(Attr::ByVal)
    }

    /// The error for a pointer that no space can hold. `what` has a `{}` for the spaces.
    pub fn refusal(self, what: &str, declared: u32, spaces: Spaces) -> Error {
        let names = (0..).zip(space::NAMES).filter(|&(space, _)| spaces & only(space) != 0).map(|(_, name)| name);
        let what = what.replace("{}", &names.collect::<Vec<_>>().join(" or "));
        let has_table = spaces & only(CONSTANT) != 0 && declared != CONSTANT && !self.has_global_variables();
        let rest_fits = self.has_generic() || spaces & !only(CONSTANT) & !only(GLOBAL) == 0;
        let feature = if has_table && rest_fits { Feature::GlobalVariables } else { Feature::GenericSpace };
        self.environment.lacks(&what, feature)
    }
}
