//! Functions and global variables.

use super::{Builder, Built, IllTyped, State, require};
use crate::intrinsics::Intrinsic;
use crate::ir::{
    ConstantId, ConstantKind, Convention, Function, FunctionId, Linkage, Name, TypeId, TypeKind, Value, Variable,
    VariableId,
};
use crate::layout::DataLayout;

#[derive(Debug, Clone, Copy)]
pub struct FunctionSpec<'a> {
    pub name: &'a [u8],
    pub signature: TypeId,
    /// A function with any but `External` must get a body.
    pub linkage: Linkage,
    pub space: u32,
    pub convention: Convention,
}

impl State {
    pub(super) fn index_globals(&mut self) {
        let module = &mut self.module;
        for id in module.variables.handles() {
            let address = module.variable_address(id);
            self.globals.claim(&module.variables[id].name, ".", address);
        }
        for id in module.functions.handles() {
            let address = module.function_address(id);
            self.globals.claim(&module.functions[id].name, ".", address);
        }
        for alias in &module.aliases {
            self.globals.claim(&alias.name, ".", alias.target);
        }
    }

    /// The name and the linkage of the global at an address.
    fn symbol(&mut self, global: ConstantId) -> Option<(&mut Name, Linkage)> {
        match self.module.constants[global].kind {
            ConstantKind::Function(id) => Some(&mut self.module.functions[id]).map(|it| (&mut it.name, it.linkage)),
            ConstantKind::Variable(id) => Some(&mut self.module.variables[id]).map(|it| (&mut it.name, it.linkage)),
            _ => None,
        }
    }

    fn is_local(&mut self, global: ConstantId) -> bool {
        self.symbol(global).is_some_and(|(_, linkage)| linkage.is_local())
    }

    /// A name that the linker sees is taken from a local global that has it.
    fn give_name(&mut self, global: ConstantId, wanted: &[u8]) {
        let holder = self.globals.owners.get(wanted).copied();
        let displaced = holder.filter(|&holder| !self.is_local(global) && self.is_local(holder));
        if displaced.is_some() {
            self.globals.owners.remove(wanted);
        }
        for global in [global].into_iter().chain(displaced) {
            let claimed = self.globals.claim(wanted, ".", global);
            if let Some((name, _)) = self.symbol(global) {
                name.clone_from(&claimed);
            }
        }
    }

    pub(super) fn add_function(&mut self, function: Function, name: &[u8]) -> ConstantId {
        let (signature, id) = (function.signature, self.module.functions.push(function));
        let address = self.module.function_address(id);
        self.requested.insert((name.into(), Some(signature), None), address);
        self.wanted_names.insert(address, name.into());
        self.give_name(address, name);
        address
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> ConstantId {
        let (name, initializer) = (variable.name.clone(), variable.initializer);
        let id = self.module.variables.push(variable);
        let address = self.module.variable_address(id);
        self.requested.insert((name.clone(), None, initializer), address);
        self.give_name(address, &name);
        self.wanted_names.insert(address, name);
        address
    }

    pub(super) fn name_parameter(&mut self, function: FunctionId, index: usize, name: &[u8]) {
        let parameter = self.module.functions[function].parameters.get_mut(index);
        if let Some(parameter) = parameter.filter(|it| it.name.is_empty()) {
            parameter.name = name.into();
        }
    }
}

impl Builder {
    /// The data layout must be a valid one.
    pub fn set_target(&self, triple: &str, data_layout: &str) -> Built<()> {
        let module = &mut self.state().module;
        module.types.set_layout(DataLayout::parse(data_layout).map_err(|_| IllTyped("the data layout is malformed"))?);
        triple.clone_into(&mut module.triple);
        Ok(())
    }

    /// The function or variable that the linker knows by this name.
    pub fn find_global(&self, name: &[u8]) -> Option<Value> {
        let mut state = self.state();
        let global = *state.globals.owners.get(name)?;
        (!state.is_local(global)).then_some(Value::Constant(global))
    }

    /// The function whose address a value is.
    pub fn function_of(&self, value: Value) -> Option<FunctionId> {
        if let &ConstantKind::Function(function) = self.module().constant(value)? { Some(function) } else { None }
    }

    pub fn variable_of(&self, value: Value) -> Option<VariableId> {
        if let &ConstantKind::Variable(variable) = self.module().constant(value)? { Some(variable) } else { None }
    }

    /// Empty for what is no global.
    pub fn name_of(&self, global: Value) -> Name {
        global
            .constant()
            .and_then(|global| self.state().symbol(global).map(|(name, _)| name.clone()))
            .unwrap_or_default()
    }

    /// The type of a function; `None` for any other value.
    pub fn signature_of(&self, value: Value) -> Option<TypeId> {
        self.function_of(value).map(|function| self.module().functions[function].signature)
    }

    /// Adds a function. If the name is taken, a local global gives way, and else the new one is renamed.
    pub fn add_function(&self, spec: &FunctionSpec) -> Built<Value> {
        let (state, FunctionSpec { linkage, space, convention, .. }) = (&mut *self.state(), *spec);
        let is_kernel_type =
            state.module.types.signature(spec.signature).is_some_and(|it| it.0 == TypeId::VOID && !it.2);
        let function = Function::new(&state.module.types, b"", spec.signature)
            .filter(|_| is_kernel_type || !convention.is_kernel());
        let function = function.ok_or(IllTyped("a function needs a function type, and a kernel's returns void"))?;
        let convention = if spec.name.starts_with(b"llvm.") { Convention::C } else { convention };
        Ok(Value::Constant(state.add_function(Function { linkage, space, convention, ..function }, spec.name)))
    }

    /// Adds a variable. Names are given as by [`Self::add_function`].
    pub fn add_variable(&self, variable: Variable) -> Built<Value> {
        let state = &mut *self.state();
        let types = &state.module.types;
        let fits = types[variable.ty]
            .size
            .checked_shr(types.layout().pointer(variable.space).bits)
            .is_none_or(|high| high == 0);
        let is_object = types.is_data(variable.ty) || matches!(types.kind(variable.ty), TypeKind::Opaque(_));
        let rule = "a variable needs a type that fits in memory and an alignment that is a power of two";
        require(fits && is_object && variable.alignment & variable.alignment.wrapping_sub(1) == 0, rule)?;
        Ok(Value::Constant(state.add_variable(variable)))
    }

    pub fn set_initializer(&self, variable: Value, value: Value) -> Built<()> {
        let fits = |&variable: &VariableId| self.module().variables[variable].ty == self.type_of(value);
        let (Some(variable), Some(constant)) = (self.variable_of(variable).filter(fits), value.constant()) else {
            return Err(IllTyped(
                "the initializer must be a constant of the variable's type, and that type must have a size",
            ));
        };
        self.state().module.variables[variable].initializer = Some(constant);
        Ok(())
    }

    /// Gives a global another name, with a suffix if that is taken.
    pub fn rename(&self, global: Value, name: &[u8]) {
        let old = self.name_of(global);
        let mut state = self.state();
        state.globals.owners.remove(&old);
        if let Some(global) = global.constant() {
            state.give_name(global, name);
        }
    }

    /// Lets a declaration stay unwritten if nothing uses it.
    pub fn declare_on_demand(&self, function: Value) {
        if let Some(it) = self.function_of(function) {
            self.state().module.functions[it].is_on_demand = true;
        }
    }

    /// Names a parameter, unless it has a name.
    pub fn name_parameter(&self, function: Value, index: usize, name: &[u8]) {
        if let Some(function) = self.function_of(function) {
            self.state().name_parameter(function, index, name);
        }
    }

    /// Declares the overload of an intrinsic that has this signature. The suffixes of a known one's name are ignored.
    pub fn intrinsic(&self, name: &[u8], signature: TypeId) -> Built<Value> {
        let undefined = IllTyped("the operation is not defined for these types");
        let name = match Intrinsic::named(name) {
            Some(known) => known.overload_name(&self.module().types, signature).ok_or(undefined)?.into_bytes(),
            None => name.to_vec(),
        };
        match self.find_global(&name) {
            Some(known) if self.signature_of(known) == Some(signature) => Ok(known),
            Some(_) => Err(undefined),
            None => {
                let space = self.module().types.layout().program_space;
                self.add_function(&FunctionSpec {
                    name: &name,
                    signature,
                    linkage: Linkage::External,
                    space,
                    convention: Convention::C,
                })
            }
        }
    }
}
