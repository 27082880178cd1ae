//! What both directions know of debug information.
//!
//! [`Graph`] holds LLVM's debug metadata as flat records, and [`layout`] describes the instructions of
//! SPIR-V's debug sets. The writer maps the first to the second, and the reader maps it back.

pub mod auxdata;
pub mod dwarf;
pub mod expression;
mod graph;
pub mod layout;
mod walk;

pub use graph::{Graph, Kind, Link, Location, Node, NodeId, Record};
pub use walk::{Order, Shortcuts};
