//! Debug information, and auxiliary data.
//!
//! `lift` copies the metadata graph, locations and variable records. `records` puts each record among the lowered
//! instructions, where it uses nothing and so keeps nothing alive. While the code is emitted, `body` adds scopes,
//! lines and records, and asks `entities` for the instructions that they name, which `section` orders and encodes.
//!
//! Whatever loses detail does so once: a module that is read back is written the same again.

mod auxdata;
mod body;
mod cycles;
mod entities;
mod entry;
mod expression;
mod lift;
mod records;
mod section;
mod types;

use std::ops::Range;

pub use body::Emission;
pub use lift::Lifter;
use spivot_common::Error;
use spivot_common::debug::dwarf::is_absolute;
use spivot_common::debug::expression::Fragment;
use spivot_common::debug::layout::Set;
use spivot_common::debug::{Graph, Link, Location, NodeId};
use spivot_common::llvm::debug::Bits;
use spivot_common::spirv::StorageClass;

use crate::ir::{self, VariableId};

/// Where the source has an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place(u32);

impl Place {
    pub const NONE: Self = Self(0);
}

/// What a [`Place`] stands for.
#[derive(Clone, Debug, Default)]
struct Spot {
    location: Location,
    /// Those that precede the instruction.
    records: Range<u32>,
}

/// An expression without its fragment, in the operations of the chosen set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Body(u32);

impl Body {
    const EMPTY: Self = Self(0);
}

#[derive(Debug)]
struct Record {
    variable: NodeId,
    place: Place,
    /// Whether it holds the variable's address.
    declares: bool,
    held: Held,
    body: Body,
    fragment: Option<Fragment>,
}

#[derive(Debug)]
enum Held {
    /// Optimised out.
    Nothing,
    Bits(Box<Bits>),
    Value(ir::Value),
}

#[derive(Debug, Default)]
pub struct Lifted {
    /// `None` if no debug information is written. Locations are kept even then, for messages.
    set: Option<Set>,
    graph: Graph,
    units: Vec<NodeId>,
    dwarf_version: u32,
    /// Of each function.
    subprograms: Vec<NodeId>,
    /// The subprograms of functions that are only declared.
    declarations: Vec<NodeId>,
    globals: Vec<(VariableId, NodeId)>,
    spots: Vec<Spot>,
    records: Vec<Record>,
    bodies: Vec<Vec<u64>>,
    attributes: auxdata::Attributes,
}

impl Lifted {
    pub fn locate(&self, error: Error, place: Place) -> Error {
        match self.location(place) {
            Location { line: 0, .. } => error,
            Location { line, column, scope, .. } => {
                let file = &self.graph[self.graph[scope][Link::FILE]];
                error.in_file(ir::display(self.graph.text(file[Link::NAME]))).at_line(line, column)
            }
        }
    }

    fn location(&self, place: Place) -> Location {
        self.spots[place.0 as usize].location
    }

    fn path(&self, file: NodeId) -> Vec<u8> {
        let [directory, name] = [Link::DIRECTORY, Link::NAME].map(|link| self.graph.text(self.graph[file][link]));
        match directory.last() {
            Some(&last) if !is_absolute(name) => [directory, if last == b'/' { b"" } else { b"/" }, name].concat(),
            _ => name.to_vec(),
        }
    }
}

/// What debug instructions need from the rest of the module.
trait Ids {
    fn fresh(&mut self) -> u32;
    fn import(&mut self, set: Set) -> u32;
    fn string(&mut self, text: &str) -> u32;
    fn boolean(&mut self, value: bool) -> u32;
    fn constant32(&mut self, value: u32) -> u32;
    /// `None` on a 32-bit target, whose devices may lack 64-bit integers.
    fn constant64(&mut self, value: u64) -> Option<u32>;
    /// Declares the capability of a storage class that is written as a literal.
    fn name_storage_class(&mut self, class: StorageClass);
}
