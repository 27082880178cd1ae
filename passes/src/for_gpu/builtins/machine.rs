//! The few operations that each vendor does with intrinsics of its own. All other builtins are made of these.

use spivot_common::spirv::{BuiltIn, ClOp, Scope};
use spivot_llvm::ir::{AtomicOp, Ordering, Value};

use super::emit::Emitter;

/// Numbers are `i32` unless noted. A mask is an `i64` with one bit for each work-item of the sub-group.
pub trait Machine {
    /// One axis of `LocalInvocationId`, `WorkgroupSize`, `EnqueuedWorkgroupSize`, `WorkgroupId`, `NumWorkgroups`,
    /// `GlobalSize` or `GlobalOffset`, as `i32` or `i64`.
    fn axis(&self, e: &Emitter, builtin: BuiltIn, axis: u32) -> Value;
    fn dimensions(&self, e: &Emitter) -> Value;

    /// The size of a full sub-group.
    fn width(&self, e: &Emitter) -> Value;
    fn lane(&self, e: &Emitter) -> Value;
    /// The mask of the work-items that execute this together.
    fn active(&self, e: &Emitter) -> Value;
    /// Those of the `members` for which the condition holds.
    fn ballot(&self, e: &Emitter, members: Value, condition: Value) -> Value;
    /// The word that another of the `members` has.
    fn shuffle(&self, e: &Emitter, members: Value, word: Value, lane: Value) -> Value;

    fn fence(&self, e: &Emitter, scope: Scope, ordering: Ordering);
    /// Waits for the work-group, or for these members of the sub-group. It orders memory among them.
    fn barrier(&self, e: &Emitter, members: Option<Value>);
    /// Whether the back end can be trusted with the ordering of a load or a store, or else of an update.
    fn keeps_ordering(&self, e: &Emitter, is_update: bool) -> bool;
    /// Whether it knows the names of scopes. If not, every atomic has the widest.
    fn has_scopes(&self, e: &Emitter) -> bool;

    /// A relaxed update that is atomic across all devices, if LLVM's own instruction would not be. It gives the old
    /// value. Without an operation it is a comparing exchange, whose values are the expected and the new one.
    fn across_devices(&self, _: &Emitter, _: Option<AtomicOp>, _pointer: Value, _values: &[Value]) -> Option<Value> {
        None
    }
    /// Whether a generic pointer is in one of SPIR's private, global and local address spaces.
    fn is_in(&self, e: &Emitter, pointer: Value, space: u32) -> Value;
    /// An `i64`.
    fn clock(&self, e: &Emitter, scope: Scope) -> Value;
    /// A `native_*` function of `float`, if libclc's own does not compile.
    fn approximate(&self, _: &Emitter, _: ClOp) -> Option<Value> {
        None
    }
    /// Does what `printf` does with the emitter's arguments.
    fn print(&self, e: &Emitter) -> Value;
}
