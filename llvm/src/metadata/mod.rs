//! Metadata, as one graph of flat nodes: strings, constants, tuples and debug information.
//!
//! A debug node keeps the fields that SPIR-V can carry. [`fields`] says where bitcode and text have each of them,
//! and [`record`] converts between a node and the whole list of its fields.

pub mod dwarf;
pub(crate) mod fields;
mod graph;
mod node;
pub(crate) mod record;
mod walk;

pub use graph::Graph;
pub use node::{Kind, Link, Location, Node, NodeId};
pub use walk::{Order, Shortcuts};
