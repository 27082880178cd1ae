//! Facts about a module that several passes need.
//!
//! Each analysis lists what it understands, and answers "unknown" for all else. None of them changes the module.

mod calls;
mod components;
mod dominators;
mod effects;
mod flow;
mod loops;
mod origins;
mod reach;
mod uses;

pub use calls::CallGraph;
pub use components::Components;
pub use dominators::{Dominators, Edges};
pub use effects::Effect;
pub use flow::{Boundary, ClassId, Flow, Object};
pub use loops::Loops;
pub use reach::Reach;
pub use uses::{Use, Uses};
