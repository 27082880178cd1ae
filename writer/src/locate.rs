//! Tells an error where in the source it lies.

use spivot_common::Error;
use spivot_llvm::ir::{self, Function, Module};
use spivot_llvm::metadata::{Link, Location};

use crate::code::Place;

impl Place {
    pub fn location(self, function: &Function) -> Location {
        function.body.locations.get((self.0 as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }
}

pub fn locate(error: Error, module: &Module, function: &Function, place: Place) -> Error {
    let (graph, error) = (&module.metadata, error.in_function(ir::display(&function.name)));
    match place.location(function) {
        Location { line: 0, .. } => error,
        Location { line, column, scope, .. } => {
            let file = &graph[graph[scope][Link::File]];
            error.in_file(ir::display(graph.text(file[Link::Name]))).at_line(line, column)
        }
    }
}
