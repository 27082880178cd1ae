//! Adds attributes, and leaves out those that do not suit their place or clash with others.

use super::{Builder, State};
use crate::ir::{
    Attr, Attribute, AttributeSet, Attributes, AttributesId, ConstantKind, EXCLUSIVE_ATTRIBUTES, Holder, Opcode,
    TypeId, TypeKind, Types, Value,
};
use crate::verify::attributes::has_valid_payload;

#[derive(Clone, Copy)]
enum Bearer {
    Own,
    Result(TypeId),
    /// A parameter's type, and whether it may be the pointer through which a struct is returned.
    Parameter(TypeId, bool),
}

fn suits(types: &Types, attribute: &Attribute, place: Bearer) -> bool {
    let Some(kind) = attribute.kind() else { return *attribute != Attribute::text(b"", b"") };
    let (ty, may_return_struct) = match place {
        Bearer::Own => return kind.holder() == Holder::Function,
        Bearer::Result(_) if kind.holder() == Holder::PointerParameter => return false,
        Bearer::Result(ty) => (ty, false),
        Bearer::Parameter(ty, may_return_struct) => (ty, may_return_struct),
    };
    let has_type = match kind.holder() {
        Holder::Function => false,
        Holder::Pointer if kind == Attr::Align => types.space(types.scalar(ty)).is_some(),
        Holder::Pointer | Holder::PointerParameter => types.space(ty).is_some(),
        Holder::Integer => matches!(types.kind(ty), TypeKind::Int(_)),
        Holder::Value => ty != TypeId::VOID,
    };
    let says_nothing = matches!(attribute, Attribute::Number(Attr::Dereferenceable, 0));
    has_type
        && !says_nothing
        && has_valid_payload(types, attribute, ty)
        && (kind != Attr::StructRet || may_return_struct)
}

fn add(types: &Types, set: &mut AttributeSet, more: &[Attribute], place: Bearer) {
    let mut added: Vec<Attribute> = Vec::new();
    for attribute in more.iter().filter(|attribute| suits(types, attribute, place)) {
        let has = |kind| set.has(kind) || added.iter().any(|it| it.kind() == Some(kind));
        let own = attribute.kind();
        let clashes =
            |&(first, second): &(Attr, Attr)| own == Some(first) && has(second) || own == Some(second) && has(first);
        if !EXCLUSIVE_ATTRIBUTES.iter().any(clashes) {
            added.extend((own == Some(Attr::OptNone)).then_some(Attribute::Flag(Attr::NoInline)));
            added.push(attribute.clone());
        }
    }
    if !added.is_empty() {
        *set = set.with(added);
    }
}

/// Attributes to add to a function or a call. Of two that clash, the first stays.
#[derive(Clone, Debug, Default)]
pub struct AttributeRequest {
    pub function: Vec<Attribute>,
    pub result: Vec<Attribute>,
    /// It may be shorter than the list of parameters.
    pub parameters: Vec<Vec<Attribute>>,
}

impl State {
    /// The list of a function, a call or a variable; its type if it has one; and whether it is a kernel.
    fn attributes_of(&mut self, holder: Value) -> Option<(&mut AttributesId, Option<TypeId>, bool)> {
        match (holder, self.module.constant(holder)) {
            (Value::Instruction(position), _) => match &mut self.draft.body[position].opcode {
                Opcode::Call { attributes, signature, .. } => Some((attributes, Some(*signature), false)),
                _ => None,
            },
            (_, Some(&ConstantKind::Function(function))) => {
                let function = &mut self.module.functions[function];
                Some((&mut function.attributes, Some(function.signature), function.convention.is_kernel()))
            }
            (_, Some(&ConstantKind::Variable(variable))) => {
                Some((&mut self.module.variables[variable].attributes, None, false))
            }
            _ => None,
        }
    }

    pub(super) fn intern_attributes(&mut self, mut list: Attributes) -> AttributesId {
        while list.parameters.pop_if(|last| last.all().is_empty()).is_some() {}
        if list == Attributes::default() {
            return AttributesId::NONE;
        }
        *self.attribute_lists.entry(list).or_insert_with_key(|list| self.module.attributes.push(list.clone()))
    }
}

impl Builder {
    /// For a function, a call, or with only string attributes a variable. A direct call starts with the attributes
    /// that its callee has at that time.
    pub fn add_attributes(&self, holder: Value, request: &AttributeRequest) {
        let state = &mut *self.state();
        let Some((&mut old, signature, is_kernel)) = state.attributes_of(holder) else { return };
        let (types, mut list) = (&state.module.types, state.module.attributes[old].clone());
        let own: Vec<_> =
            request.function.iter().filter(|it| signature.is_some() || it.kind().is_none()).cloned().collect();
        add(types, &mut list.own, &own, Bearer::Own);
        if let Some((result, parameters, _)) = signature.and_then(|signature| types.signature(signature)) {
            add(types, &mut list.result, &request.result, Bearer::Result(result));
            for (index, (more, &ty)) in request.parameters.iter().zip(parameters).enumerate() {
                let is_first = index < 2 && !(0..2).any(|other| list.parameter(other).has(Attr::StructRet));
                add(
                    types,
                    list.parameter_mut(index),
                    more,
                    Bearer::Parameter(ty, is_first && !is_kernel && result == TypeId::VOID),
                );
            }
        }
        let new = state.intern_attributes(list);
        if let Some((list, ..)) = state.attributes_of(holder) {
            *list = new;
        }
    }

    /// Adds one attribute of its own to a function, a call or a variable.
    pub fn add_attribute(&self, holder: Value, attribute: Attribute) {
        self.add_attributes(holder, &AttributeRequest { function: vec![attribute], ..AttributeRequest::default() });
    }

    pub fn add_parameter_attribute(&self, holder: Value, index: usize, attribute: Attribute) {
        let mut parameters = vec![Vec::new(); index];
        parameters.push(vec![attribute]);
        self.add_attributes(holder, &AttributeRequest { parameters, ..AttributeRequest::default() });
    }
}
