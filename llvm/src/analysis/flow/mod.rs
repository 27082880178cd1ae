//! Where a value may go: through memory, calls, copies of bytes, integers and floats.
//!
//! Values that may be the same are joined into one class, in the manner of Steensgaard's analysis, and so are all the
//! objects that one pointer may reach. That takes nearly linear time. A class may hold values that never meet when the
//! program runs, but two values that do meet always have one class:
//!
//! ```text
//! %a = alloca i32
//! %b = alloca i32
//! %slot = alloca ptr
//! store ptr %a, ptr %slot
//! %bits = load i64, ptr %slot      ; %a and %bits have one class. %b and %slot each have their own.
//! ```
//!
//! All that the host passes is one class, the *outside*.

mod classes;
mod rules;

pub use self::classes::ClassId;
use self::classes::Classes;
use self::rules::{Nodes, Tracer};
use crate::handle::{Lists, Table};
use crate::ir::{FunctionId, Global, InstId, Module, Value};

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Global(Global),
    Alloca(FunctionId, InstId),
}

/// What the analysis takes for the edge of the program.
#[derive(Clone, Copy)]
pub struct Boundary<'a> {
    /// Tells whether a declaration works only on its arguments and on the memory that they lead to.
    pub is_builtin: &'a dyn Fn(FunctionId) -> bool,
    /// Whether imports and exports belong to the outside. If not, the caller must ask what each of them leads to.
    pub includes_other_modules: bool,
    /// The functions to look at, which must include all that they call. `None` stands for all.
    pub functions: Option<&'a Table<FunctionId, bool>>,
}

pub struct Flow {
    classes: Classes,
    nodes: Nodes,
    objects: Lists<ClassId, Object>,
}

impl Flow {
    pub fn of(module: &Module, boundary: Boundary) -> Self {
        let Tracer { classes, nodes, objects, .. } = Tracer::run(module, boundary);
        let pairs = objects.iter().map(|&(node, object)| (classes.find(node.into()).node, object));
        Self { objects: Lists::new(classes.len(), pairs), classes, nodes }
    }

    /// Gives one more than the largest [`ClassId`].
    pub fn bound(&self) -> usize {
        self.classes.len()
    }

    fn root(&self, node: ClassId) -> ClassId {
        self.classes.find(node.into()).node
    }

    /// Gives the class of an operand in a function, or `None` for a constant that holds no address.
    pub fn class_of(&self, function: FunctionId, value: Value) -> Option<ClassId> {
        self.nodes.of(function, value).map(|node| self.root(node))
    }

    pub fn result_of(&self, function: FunctionId) -> Option<ClassId> {
        self.nodes.result(function).map(|node| self.root(node))
    }

    /// Gives the class of a global's address, or `None` if nothing takes it.
    pub fn address_of(&self, global: Global) -> Option<ClassId> {
        self.nodes.global(global).map(|node| self.root(node))
    }

    pub fn outside(&self) -> ClassId {
        self.root(Nodes::OUTSIDE)
    }

    /// Gives the objects that the values of a class may point into.
    pub fn objects(&self, class: ClassId) -> &[Object] {
        &self.objects[class]
    }

    /// Marks the classes whose values may be stored in memory.
    pub fn stored(&self) -> Table<ClassId, bool> {
        let mut is_stored = Table::filled(false, self.bound());
        for (_, held) in self.classes.holdings() {
            is_stored[held] = true;
        }
        is_stored
    }

    /// Marks these classes, and all from whose values a chain of loads may lead to one of them.
    pub fn leading_to(&self, goals: impl IntoIterator<Item = ClassId>) -> Table<ClassId, bool> {
        let holders = Lists::new(self.bound(), self.classes.holdings().map(|(holder, held)| (held, holder)));
        let (mut is_marked, mut pending) = (Table::filled(false, self.bound()), Vec::from_iter(goals));
        while let Some(class) = pending.pop() {
            if !std::mem::replace(&mut is_marked[class], true) {
                pending.extend(&holders[class]);
            }
        }
        is_marked
    }
}
