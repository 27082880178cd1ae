//! Copies debug metadata into a [`Graph`], and creates it from one.

use std::ffi::c_void;
use std::ptr;

use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMModuleRef, LLVMValueRef};
use rustc_hash::FxHashMap;

use super::build::Builder;
use super::{Block, Metadata, Module, Value};
use crate::debug::{Graph, Kind, Link, Location, Node, NodeId, Record};

type Reference<'c> = Option<Metadata<'c>>;

#[derive(Default)]
#[repr(C)]
struct RawLocation<'c> {
    line: u32,
    column: u32,
    scope: Reference<'c>,
    inlined_at: Reference<'c>,
}

#[derive(Default)]
#[repr(C)]
struct RawVariableRecord<'c> {
    variable: Reference<'c>,
    expression: Reference<'c>,
    location: Reference<'c>,
    values: u32,
    declares: bool,
}

unsafe extern "C" {
    fn spivot_debug_describe<'c>(node: Metadata<'c>, record: &mut Record<Reference<'c>>) -> *const c_void;
    fn spivot_debug_create<'c>(
        module: LLVMModuleRef,
        record: &Record<Reference<'c>>,
        contents: *const c_void,
    ) -> Reference<'c>;
    fn spivot_debug_set_list(node: Reference, link: u32, list: Reference);
    fn spivot_debug_unit<'c>(module: LLVMModuleRef, index: u32) -> Reference<'c>;
    fn spivot_debug_dwarf_version(module: LLVMModuleRef) -> u32;
    fn spivot_debug_set_versions(module: LLVMModuleRef, dwarf_version: u32);
    fn spivot_debug_attachment<'c>(object: LLVMValueRef, index: u32) -> Reference<'c>;
    fn spivot_debug_attach(object: LLVMValueRef, node: Metadata);
    fn spivot_debug_location<'c>(instruction: LLVMValueRef) -> Reference<'c>;
    fn spivot_debug_describe_location<'c>(location: Metadata<'c>, out: &mut RawLocation<'c>);
    fn spivot_debug_create_location<'c>(location: &RawLocation<'c>) -> Reference<'c>;
    fn spivot_debug_locate_calls(module: LLVMModuleRef);
    fn spivot_debug_next_record(
        instruction: LLVMValueRef,
        previous: *const c_void,
        out: &mut RawVariableRecord,
    ) -> *const c_void;
    fn spivot_debug_record_value(record: *const c_void, index: u32) -> LLVMValueRef;
    fn spivot_debug_value_exists(tree: &mut *mut c_void, value: LLVMValueRef, before: LLVMValueRef) -> bool;
    fn spivot_debug_dispose_tree(tree: *mut c_void);
    fn spivot_debug_append_record(block: LLVMBasicBlockRef, record: &RawVariableRecord, value: LLVMValueRef);
    fn spivot_debug_constant_bits(module: LLVMModuleRef, value: LLVMValueRef, words: *mut u32, capacity: u32) -> u32;
}

/// The `DILocation` of an instruction or a record. Equal locations have equal handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceLocation<'c>(Metadata<'c>);

/// A `#dbg_value`, `#dbg_declare` or `#dbg_assign`.
pub struct VariableRecord<'c> {
    handle: *const c_void,
    raw: RawVariableRecord<'c>,
}

/// The bits of a constant, from the lowest.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub width: u32,
    pub words: [u32; 16],
}

impl<'c> Value<'c> {
    /// For an instruction.
    pub fn source_location(self) -> Option<SourceLocation<'c>> {
        unsafe { spivot_debug_location(self.raw()) }.map(SourceLocation)
    }

    /// For an instruction: the records that stand before it.
    pub fn variable_records(self) -> impl Iterator<Item = VariableRecord<'c>> {
        let mut handle = ptr::null();
        let next = move || {
            let mut raw = RawVariableRecord::default();
            handle = unsafe { spivot_debug_next_record(self.raw(), handle, &mut raw) };
            (!handle.is_null()).then_some(VariableRecord { handle, raw })
        };
        std::iter::from_fn(next).fuse()
    }
}

impl<'c> VariableRecord<'c> {
    /// Whether the value is the variable's address.
    pub fn declares(&self) -> bool {
        self.raw.declares
    }

    pub fn location(&self) -> Option<SourceLocation<'c>> {
        self.raw.location.map(SourceLocation)
    }

    /// More than one for a `DIArgList`.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value<'c>> + use<'c> {
        let handle = self.handle;
        (0..self.raw.values).map(move |index| Value::of(unsafe { spivot_debug_record_value(handle, index) }))
    }
}

/// Copies the nodes that it is asked for, with all that they refer to.
pub struct Copier<'m, 'c> {
    module: &'m Module<'c>,
    pub graph: Graph,
    known: FxHashMap<Metadata<'c>, NodeId>,
    pending: Vec<(Metadata<'c>, NodeId)>,
    dominator_tree: *mut c_void,
}

impl Drop for Copier<'_, '_> {
    fn drop(&mut self) {
        unsafe { spivot_debug_dispose_tree(self.dominator_tree) }
    }
}

impl<'m, 'c> Copier<'m, 'c> {
    pub fn new(module: &'m Module<'c>) -> Self {
        Self {
            module,
            graph: Graph::default(),
            known: FxHashMap::default(),
            pending: Vec::new(),
            dominator_tree: ptr::null_mut(),
        }
    }

    pub fn units(&mut self) -> Vec<NodeId> {
        let module = self.module.raw();
        self.copy_all(|index| unsafe { spivot_debug_unit(module, index) })
    }

    /// 0 if the module names none.
    pub fn dwarf_version(&self) -> u32 {
        unsafe { spivot_debug_dwarf_version(self.module.raw()) }
    }

    /// The subprogram of a function, or the placed globals of a global variable.
    pub fn attachments(&mut self, object: Value<'c>) -> Vec<NodeId> {
        self.copy_all(|index| unsafe { spivot_debug_attachment(object.raw(), index) })
    }

    pub fn location(&mut self, location: SourceLocation<'c>) -> Location {
        let mut raw = RawLocation::default();
        unsafe { spivot_debug_describe_location(location.0, &mut raw) };
        let (scope, inlined_at) = (self.copy(raw.scope), self.copy(raw.inlined_at));
        Location { line: raw.line, column: raw.column, scope, inlined_at }
    }

    pub fn variable_and_expression(&mut self, record: &VariableRecord<'c>) -> (NodeId, NodeId) {
        (self.copy(record.raw.variable), self.copy(record.raw.expression))
    }

    /// Whether a value of a record is defined on every path to the record's instruction.
    pub fn exists_before(&mut self, value: Value<'c>, instruction: Value<'c>) -> bool {
        unsafe { spivot_debug_value_exists(&mut self.dominator_tree, value.raw(), instruction.raw()) }
    }

    /// For a number, a vector of numbers or a null pointer.
    pub fn constant_bits(&self, value: Value<'c>) -> Option<Bits> {
        let mut words = [0; _];
        let (module, capacity) = (self.module.raw(), words.len() as u32);
        let width = unsafe { spivot_debug_constant_bits(module, value.raw(), words.as_mut_ptr(), capacity) };
        (width != 0).then_some(Bits { width, words })
    }

    fn copy_all(&mut self, nth: impl FnMut(u32) -> Reference<'c>) -> Vec<NodeId> {
        (0..).map_while(nth).map(|node| self.copy(Some(node))).collect()
    }

    fn copy(&mut self, root: Reference<'c>) -> NodeId {
        let id = self.reserve(root);
        while let Some((node, id)) = self.pending.pop() {
            let mut record = Record::default();
            let contents = unsafe { spivot_debug_describe(node, &mut record) };
            self.graph[id] = match record.kind {
                Kind::Text => self.graph.store_text(unsafe { elements(contents, record.size) }),
                Kind::Expression => self.graph.store_expression(unsafe { elements(contents, record.size) }),
                Kind::List => {
                    let items: &[Reference<'c>] = unsafe { elements(contents, record.size) };
                    let items: Vec<_> = items.iter().map(|&item| self.reserve(item)).collect();
                    self.graph.store_list(&items)
                }
                _ => record.map(|link| self.reserve(link)),
            };
        }
        id
    }

    fn reserve(&mut self, node: Reference<'c>) -> NodeId {
        let Some(node) = node else { return NodeId::NONE };
        *self.known.entry(node).or_insert_with(|| {
            let id = self.graph.add(Node::default());
            self.pending.push((node, id));
            id
        })
    }
}

/// # Safety
/// Unless `length` is 0, `data` points to as many elements, which live for `'a`.
unsafe fn elements<'a, T>(data: *const c_void, length: u64) -> &'a [T] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), length as usize) } }
}

/// Creates the nodes of a graph in a module, as the graph grows.
///
/// Each link must lead to a node of the kind that LLVM expects there. It may lead to a later node only if it is
/// a list of a unit or a class, or the locals of a function definition; such a list is set once it exists.
pub struct Creator<'c> {
    module: LLVMModuleRef,
    created: Vec<Reference<'c>>,
}

impl<'c> Creator<'c> {
    pub fn new(builder: &Builder<'c>) -> Self {
        Self { module: builder.module, created: vec![None] }
    }

    /// Marks the module as one with debug information. A version of 0 is left out.
    pub fn set_versions(&self, dwarf_version: u32) {
        unsafe { spivot_debug_set_versions(self.module, dwarf_version) }
    }

    /// Creates the nodes that were added since the last call.
    pub fn catch_up(&mut self, graph: &Graph) {
        let mut late = Vec::new();
        let mut items = Vec::new();
        for id in (self.created.len()..graph.bound()).map(|index| NodeId(index as u32)) {
            let node = &graph[id];
            late.extend((0..node.links.len()).filter(|&link| node.links[link] > id).map(|link| (id, Link(link))));
            let contents: *const c_void = match node.kind {
                Kind::Text => graph.text(id).as_ptr().cast(),
                Kind::Expression => graph.expression(id).as_ptr().cast(),
                Kind::List => {
                    items.clear();
                    items.extend(graph.list(id).iter().map(|&item| self.get(item)));
                    items.as_ptr().cast()
                }
                _ => ptr::null(),
            };
            let record = node.map(|link| self.get(link));
            self.created.push(unsafe { spivot_debug_create(self.module, &record, contents) });
        }
        for (id, link) in late {
            unsafe { spivot_debug_set_list(self.get(id), link.0 as u32, self.get(graph[id][link])) };
        }
    }

    fn get(&self, id: NodeId) -> Reference<'c> {
        self.created.get(id.index()).copied().flatten()
    }

    /// Gives a function its subprogram, or a global variable a placed global. Any other pair is ignored.
    pub fn attach(&self, object: Value<'c>, node: NodeId) {
        if let Some(node) = self.get(node) {
            unsafe { spivot_debug_attach(object.raw(), node) }
        }
    }

    /// `None` if it has no scope.
    pub fn location(&self, location: Location) -> Option<Metadata<'c>> {
        let Location { line, column, scope, inlined_at } = location;
        let raw = RawLocation { line, column, scope: Some(self.get(scope)?), inlined_at: self.get(inlined_at) };
        unsafe { spivot_debug_create_location(&raw) }
    }

    /// Gives line 0 to the calls that may not be without a location.
    pub fn locate_calls(&self) {
        unsafe { spivot_debug_locate_calls(self.module) }
    }

    /// Puts a record before the next instruction of a block. No value means that it was optimised out.
    pub fn append_record(&self, block: Block<'c>, binding: &Binding<'c>) {
        let raw = RawVariableRecord {
            variable: self.get(binding.variable),
            expression: self.get(binding.expression),
            location: Some(binding.location),
            values: 1,
            declares: binding.declares,
        };
        if raw.variable.is_some() && raw.expression.is_some() {
            unsafe { spivot_debug_append_record(block.raw(), &raw, binding.value.map_or(ptr::null_mut(), Value::raw)) }
        }
    }
}

/// A variable record to create.
pub struct Binding<'c> {
    pub variable: NodeId,
    pub expression: NodeId,
    /// From [`Creator::location`].
    pub location: Metadata<'c>,
    pub declares: bool,
    pub value: Option<Value<'c>>,
}
