//! What the host gets in another form than the device.
//!
//! LLVM 22 miscompiles a long vector whose lanes share bytes, such as `<6 x i44>`, when a call returns it or it is
//! loaded inside an aggregate. So on the host a function returns wider lanes, and an aggregate is loaded member by
//! member.

use super::builder::Builder;
use super::types::{Type, Value, list};

/// Gives text that is one thing for the device, and another for the host.
pub fn either(device: impl std::fmt::Display, host: impl std::fmt::Display) -> String {
    let (device, host) = (for_device(&device.to_string()), for_host(&host.to_string()));
    if device == host { device } else { format!("«{device}¦{host}»") }
}

pub fn for_device(text: &str) -> String {
    side(text, |(device, _)| device)
}

pub fn for_host(text: &str) -> String {
    side(text, |(_, host)| host)
}

fn side<'t>(text: &'t str, choose: impl Fn((&'t str, &'t str)) -> &'t str) -> String {
    text.split(['«', '»']).map(|part| part.split_once('¦').map_or(part, &choose)).collect()
}

fn widened(ty: &Type) -> Type {
    match ty {
        Type::Vector(lanes, element) if ty.float().is_none() && !element.width().is_multiple_of(8) => {
            Type::Int(element.width().next_multiple_of(8)).times(*lanes)
        }
        Type::Array(length, element) => widened(element).array(*length),
        Type::Struct { fields, packed } => {
            Type::Struct { fields: fields.iter().map(widened).collect(), packed: *packed }
        }
        _ => ty.clone(),
    }
}

/// Gives the result type for a function's head.
pub fn returned(ty: &Type) -> String {
    either(ty, widened(ty))
}

impl Builder {
    fn converted(&self, value: &Value, ty: &Type) -> Value {
        let Some(members) = ty.members().filter(|_| value.ty != *ty) else {
            return if value.ty == *ty { value.clone() } else { self.resize(value, ty.width()) };
        };
        let mut whole = ty.zero();
        for (index, member) in members.iter().enumerate() {
            let member = self.converted(&self.member(value, index), member);
            whole = self.emit(ty, format!("insertvalue {whole}, {member}, {index}"));
        }
        whole
    }

    pub fn ret(&self, value: &Value) {
        let wide = self.on_host(|| self.converted(value, &widened(&value.ty)));
        self.line(format!("ret {}", either(value, wide)));
    }

    pub fn call(&self, ty: &Type, callee: &str, arguments: &[&Value]) -> Value {
        let result = self.emit(ty, format!("call spir_func {} {callee}({})", returned(ty), list(arguments)));
        let narrow = self.on_host(|| self.converted(&widened(ty).value(&result.text), ty));
        ty.value(either(result.text, narrow.text))
    }

    /// `kind` is `load` or `load volatile`.
    pub fn load_as(&self, kind: &str, ty: &Type, pointer: &Value, align: u32) -> Value {
        let whole = self.emit(ty, format!("{kind} {ty}, {pointer}, align {align}"));
        if ty.members().is_none() || widened(ty) == *ty {
            return whole;
        }
        let pieced = self.on_host(|| self.load_members(ty, pointer));
        ty.value(either(whole.text, pieced.text))
    }

    fn load_members(&self, ty: &Type, pointer: &Value) -> Value {
        let Some(members) = ty.members() else { return self.emit(ty, format!("load {ty}, {pointer}, align 1")) };
        let mut whole = ty.zero();
        for (index, member) in members.iter().enumerate() {
            let at = self.emit(&pointer.ty, format!("getelementptr {ty}, {pointer}, i32 0, i32 {index}"));
            whole = self.emit(ty, format!("insertvalue {whole}, {}, {index}", self.load_members(member, &at)));
        }
        whole
    }
}
