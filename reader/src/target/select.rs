//! Keeps the chosen kernels, or else all that the module exports, with what they use.

use spivot_common::conventions::SpecialVariable;
use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    ConstantId, ConstantKind, Function, FunctionId, Linkage, Module, TypeKind, Value, VariableId, display,
};

/// Which variables stay. A global that goes is left as a nameless declaration.
pub type KeptVariables = Table<VariableId, bool>;

/// The lists that say something about a global without using it.
const REMARKS: [SpecialVariable; 3] =
    [SpecialVariable::Used, SpecialVariable::UsedByCompiler, SpecialVariable::Annotations];

struct Reached {
    constants: Table<ConstantId, bool>,
    functions: Table<FunctionId, bool>,
    variables: KeptVariables,
}

pub fn keep(module: &mut Module, kernels: &[String]) -> Result<KeptVariables> {
    let mut reached = Reached {
        constants: Table::default(),
        functions: Table::filled(false, module.functions.len()),
        variables: Table::filled(false, module.variables.len()),
    };
    let roots = if kernels.is_empty() { exports(module) } else { named_kernels(module, kernels)? };
    reached.follow(module, roots);
    for id in module.variables.handles() {
        let Some(special) = SpecialVariable::named(&module.variables[id].name) else { continue };
        if !REMARKS.contains(&special) || keep_remarks(module, id, &reached) {
            let address = module.variable_address(id);
            reached.follow(module, vec![address]);
        }
    }

    for id in module.functions.handles().filter(|&id| !reached.functions[id]) {
        let declaration = Function::new(&module.types, b"", module.functions[id].signature);
        declaration.into_iter().for_each(|it| module.functions[id] = Function { is_on_demand: true, ..it });
    }
    for id in module.variables.handles().filter(|&id| !reached.variables[id]) {
        let variable = &mut module.variables[id];
        (variable.name, variable.initializer) = Default::default();
    }
    let (mut aliases, mut named) = (std::mem::take(&mut module.aliases), std::mem::take(&mut module.named_metadata));
    aliases.retain(|alias| reached.has(module, alias.target));
    for (_, nodes) in &mut named {
        let is_kept = |&item: &_| module.metadata_constant(item).is_none_or(|constant| reached.has(module, constant));
        nodes.retain(|&node| module.tuple(node).iter().all(is_kept));
    }
    (module.aliases, module.named_metadata) = (aliases, named);
    Ok(reached.variables)
}

fn exports(module: &mut Module) -> Vec<ConstantId> {
    let is_exported = |linkage: Linkage| !linkage.is_local() && linkage != Linkage::AvailableExternally;
    let mut roots: Vec<_> = module.aliases.iter().map(|alias| alias.target).collect();
    for id in module.functions.handles() {
        if module.functions[id].is_defined && is_exported(module.functions[id].linkage) {
            roots.push(module.function_address(id));
        }
    }
    for id in module.variables.handles() {
        if module.variables[id].initializer.is_some() && is_exported(module.variables[id].linkage) {
            roots.push(module.variable_address(id));
        }
    }
    roots
}

fn named_kernels(module: &mut Module, names: &[String]) -> Result<Vec<ConstantId>> {
    let address = |name: &String| {
        let kernels = || module.functions.iter().filter(|(_, function)| function.is_kernel());
        let found = kernels().find(|(_, kernel)| *kernel.name == *name.as_bytes()).map(|(id, _)| id);
        let id = found.ok_or_else(|| {
            let known: Vec<_> = kernels().map(|(_, kernel)| format!("`{}`", display(&kernel.name))).collect();
            let help = if known.is_empty() { "no kernels".to_owned() } else { known.join(", ") };
            Error::new(ErrorKind::InvalidOption, format!("the module has no kernel `{name}`"))
                .with_help(format!("it has {help}"))
        })?;
        Ok(module.function_address(id))
    };
    names.iter().map(address).collect()
}

/// Takes the entries about globals that go out of a list, and tells whether any are left.
fn keep_remarks(module: &mut Module, list: VariableId, reached: &Reached) -> bool {
    let members = |constant: ConstantId| match &module.constants[constant].kind {
        ConstantKind::Aggregate(members) => &members[..],
        _ => &[],
    };
    let mut entries = module.variables[list].initializer.map_or(&[][..], members).to_vec();
    entries.retain(|&entry| reached.has(module, *members(entry).first().unwrap_or(&entry)));
    let Some(&first) = entries.first() else { return false };
    let ty = module.types.intern(TypeKind::Array(module.constants[first].ty, entries.len() as u64));
    let Some(initializer) = module.constants.aggregate(&module.types, ty, &entries) else { return false };
    (module.variables[list].ty, module.variables[list].initializer) = (ty, Some(initializer));
    true
}

impl Reached {
    fn follow(&mut self, module: &Module, mut pending: Vec<ConstantId>) {
        while let Some(constant) = pending.pop() {
            if std::mem::replace(self.constants.grown(constant), true) {
                continue;
            }
            match &module.constants[constant].kind {
                &ConstantKind::Function(id) => {
                    self.functions[id] = true;
                    let users = module.functions[id].body.instructions.iter().filter(|it| !it.opcode.is_debug_record());
                    pending.extend(users.flat_map(|it| &it.operands).filter_map(|operand| operand.constant()));
                }
                &ConstantKind::Variable(id) => {
                    self.variables[id] = true;
                    pending.extend(module.variables[id].initializer);
                }
                kind => pending.extend(kind.parts()),
            }
        }
    }

    /// False for a pointer into a global that goes.
    fn has(&self, module: &Module, constant: ConstantId) -> bool {
        match module.underlying_global(Value::Constant(constant)) {
            Some(&ConstantKind::Function(id)) => self.functions[id],
            Some(&ConstantKind::Variable(id)) => self.variables[id],
            _ => true,
        }
    }
}
