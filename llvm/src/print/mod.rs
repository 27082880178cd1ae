//! Prints a module in LLVM's assembly language.
//!
//! A module that [`crate::downgrade`] has prepared for a release comes out in that release's syntax.

mod attributes;
mod constants;
mod instructions;
mod metadata;
mod types;

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Release;
use crate::handle::Table;
use crate::ir::{
    Attachment, AttributeSet, ConstantKind, Convention, Function, FunctionId, Linkage, Module, Symbol, ThreadLocal,
    TypeId, TypeKind, Variable, VariableId, Visibility,
};
use crate::metadata::NodeId;
pub use crate::spelling::attributes::{parse_function_attribute, spell_attribute};
use crate::usage::Usage;

/// Appends formatted text to a printer's output.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $printer.out.push_str(&text)
    }};
}
use put;

struct Printer<'m> {
    module: &'m Module,
    release: Release,
    out: String,
    /// How each struct without a name is spelled.
    numbered_structs: FxHashMap<TypeId, usize>,
    variables: Table<VariableId, String>,
    aliases: Vec<String>,
    functions: Table<FunctionId, String>,
    attribute_groups: IndexSet<&'m AttributeSet, FxBuildHasher>,
    nodes: metadata::Numbers,
    locals: instructions::Locals,
}

pub fn print(module: &Module, release: Release) -> String {
    let usage = Usage::of(module, 1);
    let mut printer = Printer {
        module,
        release,
        out: String::new(),
        numbered_structs: FxHashMap::default(),
        variables: Table::default(),
        aliases: Vec::new(),
        functions: Table::default(),
        attribute_groups: IndexSet::default(),
        nodes: Default::default(),
        locals: Default::default(),
    };
    printer.name_globals(&usage);
    let functions = || module.functions.iter().filter(|&(id, _)| usage.functions[id]);
    printer
        .attribute_groups
        .extend(functions().map(|(_, it)| &module.attributes[it.attributes].own).filter(|it| !it.all().is_empty()));
    printer.number_module_nodes();

    if !module.source_file.is_empty() {
        put!(printer, "source_filename = {}\n", quoted(&module.source_file));
    }
    put!(printer, "target datalayout = {}\n", quoted(module.types.layout().text.as_bytes()));
    put!(printer, "target triple = {}\n\n", quoted(module.triple.as_bytes()));
    for line in module.assembly.split_inclusive(|&byte| byte == b'\n') {
        put!(printer, "module asm {}\n", quoted(line.strip_suffix(b"\n").unwrap_or(line)));
    }
    printer.struct_definitions(&usage);
    for comdat in module.comdats.items() {
        put!(printer, "${} = comdat {}\n\n", identifier(&comdat.name), comdat.kind.keyword());
    }
    for (id, variable) in module.variables.iter() {
        printer.variable(id, variable);
    }
    for (position, alias) in module.aliases.iter().enumerate() {
        let (name, symbol) = (&printer.aliases[position], alias.symbol);
        let words =
            [linkage(alias.linkage), visibility(alias.linkage, symbol), spaced(symbol.unnamed_address.keyword())];
        put!(printer, "{name} = {}alias {}, ", words.concat(), printer.ty(alias.ty));
        match module.constants[alias.target].kind {
            ConstantKind::Expression(_) => printer.constant(alias.target),
            _ => printer.typed_constant(alias.target),
        }
        printer.out.push('\n');
    }
    for (id, function) in functions() {
        printer.function(id, function);
    }
    printer.out.push('\n');
    for index in 0..printer.attribute_groups.len() {
        put!(printer, "attributes #{index} = {{ {}}}\n", printer.attributes(printer.attribute_groups[index], true));
    }
    printer.metadata();
    printer.out
}

fn quoted(text: &[u8]) -> String {
    let mut out = String::from('"');
    for &byte in text {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:02X}"),
        }
    }
    out + "\""
}

/// A name after its `@` or `%`.
fn identifier(name: &[u8]) -> String {
    let is_plain = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte))
        && name.first().is_some_and(|first| !first.is_ascii_digit());
    if is_plain { String::from_utf8_lossy(name).into_owned() } else { quoted(name) }
}

fn linkage(linkage: Linkage) -> String {
    if linkage == Linkage::External { String::new() } else { format!("{} ", linkage.keyword()) }
}

/// Gives a keyword with a space after it, or nothing for none.
fn spaced(keyword: &str) -> String {
    if keyword.is_empty() { String::new() } else { format!("{keyword} ") }
}

/// Gives the words that follow the linkage. LLVM leaves `dso_local` out where the others imply it.
fn visibility(linkage: Linkage, symbol: Symbol) -> String {
    let is_implied = linkage.is_local() || symbol.visibility != Visibility::Default && linkage != Linkage::ExternalWeak;
    let dso_local = if symbol.is_dso_local && !is_implied { "dso_local" } else { "" };
    [dso_local, symbol.visibility.keyword(), symbol.dll_storage.keyword()].map(spaced).concat()
}

fn convention(convention: Convention) -> String {
    match convention.keyword() {
        _ if convention == Convention::C => String::new(),
        Some(keyword) => spaced(keyword),
        None => format!("cc{} ", convention.0),
    }
}

fn address_space(space: u32) -> String {
    if space == 0 { String::new() } else { format!(" addrspace({space})") }
}

impl<'m> Printer<'m> {
    fn name_globals(&mut self, usage: &Usage) {
        let mut numbers = 0..;
        let mut spell = |name: &[u8]| match name {
            [] => format!("@{}", numbers.next().unwrap_or(0)),
            name => format!("@{}", identifier(name)),
        };
        for (_, variable) in self.module.variables.iter() {
            self.variables.push(spell(&variable.name));
        }
        self.aliases = self.module.aliases.iter().map(|alias| spell(&alias.name)).collect();
        for (id, function) in self.module.functions.iter() {
            self.functions.push(if usage.functions[id] { spell(&function.name) } else { String::new() });
        }
    }

    /// Spells the address space of a function or a callee, which text takes to be the layout's unless it says another.
    fn code_space(&self, space: u32) -> String {
        let is_implied = space == 0 && self.module.types.layout().program_space == 0;
        if is_implied { String::new() } else { format!(" addrspace({space})") }
    }

    fn struct_definitions(&mut self, usage: &Usage) {
        let structs =
            self.module.types.all().iter().filter(|&(id, _)| usage.types[id]).filter_map(|(id, ty)| match &ty.kind {
                TypeKind::Struct(it) | TypeKind::Opaque(it) if it.identity != 0 => Some((id, it)),
                _ => None,
            });
        let (numbered, named): (Vec<_>, Vec<_>) = structs.partition(|(_, structure)| structure.name.is_empty());
        self.numbered_structs = numbered.iter().map(|row| row.0).zip(0..).collect();
        for &(id, structure) in numbered.iter().chain(&named) {
            let is_opaque = matches!(self.module.types.kind(id), TypeKind::Opaque(_));
            let members = if is_opaque { "opaque".to_owned() } else { self.members(structure) };
            put!(self, "{} = type {members}\n", self.ty(id));
        }
        self.out.push_str(if numbered.is_empty() && named.is_empty() { "" } else { "\n" });
    }

    fn variable(&mut self, id: VariableId, variable: &'m Variable) {
        let is_external = variable.initializer.is_none() && variable.linkage == Linkage::External;
        let words = [
            (is_external, "external "),
            (true, &visibility(variable.linkage, variable.symbol)),
            (variable.thread_local == ThreadLocal::GeneralDynamic, "thread_local "),
            (variable.thread_local as u8 > 1, &format!("thread_local({}) ", variable.thread_local.keyword())),
            (true, &spaced(variable.symbol.unnamed_address.keyword())),
            (variable.space != 0, &format!("addrspace({}) ", variable.space)),
            (variable.is_externally_initialized, "externally_initialized "),
            (true, if variable.is_constant { "constant " } else { "global " }),
        ];
        let words: String = words.iter().filter(|row| row.0).map(|row| row.1).collect();
        put!(self, "{} = {}{words}", self.variables[id], linkage(variable.linkage));
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => put!(self, "{}", self.ty(variable.ty)),
        }
        if !variable.section.is_empty() {
            put!(self, ", section {}", quoted(&variable.section));
        }
        self.comdat(",", &variable.name, variable.symbol);
        if variable.alignment != 0 {
            put!(self, ", align {}", variable.alignment);
        }
        self.attachments(", ", &variable.debug, variable.attachments.iter().copied());
        self.attribute_group(&self.module.attributes[variable.attributes].own);
        self.out.push('\n');
    }

    fn function(&mut self, id: FunctionId, function: &'m Function) {
        let attributes = &self.module.attributes[function.attributes];
        self.name_locals(function);
        self.out.push('\n');
        let known: AttributeSet = attributes.own.all().iter().filter(|it| it.kind().is_some()).cloned().collect();
        if !known.all().is_empty() {
            put!(self, "; Function Attrs: {}\n", self.attributes(&known, false).trim_end());
        }
        self.out.push_str(if function.is_defined { "define" } else { "declare" });
        if function.is_declaration() {
            self.attachments(" ", &[function.subprogram], function.attachments.iter().copied());
        }
        let (result, name) = (self.attributes(&attributes.result, false), &self.functions[id]);
        put!(
            self,
            " {}{}{}{result}{} {name}(",
            linkage(function.linkage),
            visibility(function.linkage, function.symbol),
            convention(function.convention),
            self.ty(function.result)
        );
        let parameters = function.parameters.iter().enumerate().map(|(index, parameter)| {
            let name = if function.is_defined { &self.locals.parameters[index] } else { "" };
            format!("{} {}{name}", self.ty(parameter.ty), self.attributes(attributes.parameter(index), false))
                .trim_end()
                .to_owned()
        });
        let is_variadic = self.module.types.signature(function.signature).is_some_and(|it| it.2);
        let parameters: Vec<_> = parameters.chain(is_variadic.then(|| "...".to_owned())).collect();
        let unnamed_address = format!(" {}", function.symbol.unnamed_address.keyword());
        put!(self, "{}){}{}", parameters.join(", "), unnamed_address.trim_end(), self.code_space(function.space));
        self.attribute_group(&attributes.own);
        if !function.section.is_empty() {
            put!(self, " section {}", quoted(&function.section));
        }
        self.comdat("", &function.name, function.symbol);
        if function.alignment != 0 {
            put!(self, " align {}", function.alignment);
        }
        if function.is_defined {
            self.attachments(" ", &[function.subprogram], function.attachments.iter().copied());
            self.body(function);
        }
        self.out.push('\n');
    }

    fn comdat(&mut self, separator: &str, name: &[u8], symbol: Symbol) {
        match symbol.comdat.map(|comdat| &*self.module.comdats[comdat].name) {
            Some(own) if own == name => put!(self, "{separator} comdat"),
            Some(other) => put!(self, "{separator} comdat(${})", identifier(other)),
            None => {}
        }
    }

    fn attribute_group(&mut self, set: &'m AttributeSet) {
        if !set.all().is_empty() {
            let (number, _) = self.attribute_groups.insert_full(set);
            put!(self, " #{number}");
        }
    }

    fn attachments(&mut self, separator: &str, debug: &[NodeId], others: impl Iterator<Item = Attachment>) {
        let module = self.module;
        let debug = debug.iter().filter(|node| !node.is_none()).map(|&node| ("dbg", node));
        for (kind, node) in debug.chain(others.map(|it| (module.kind_name(it), it.node))) {
            put!(self, "{separator}!{} ", metadata::name(kind));
            self.node_reference(node);
        }
    }
}
