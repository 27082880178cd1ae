//! Metadata, as one graph of flat nodes: strings, constants, tuples and debug information.
//!
//! A debug node keeps the fields that SPIR-V can carry. [`fields`] says where bitcode and text have each of them.

pub mod dwarf;
pub(crate) mod fields;
mod graph;
mod node;
mod walk;

pub use graph::Graph;
pub use node::{Kind, Link, Location, Node, NodeId};
pub use walk::{Order, Shortcuts};
