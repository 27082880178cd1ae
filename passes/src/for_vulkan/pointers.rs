//! Works out which kinds of memory each private or generic pointer may reach, and which variables it may share.
//!
//! The kinds flow along the uses of a pointer. Variables that one pointer may reach form a class, which becomes one
//! array. Memory and integers are not followed: all pointers that go into them are one class, and any pointer that
//! comes out may be one of those.

use bitflags::bitflags;
use spivot_common::conventions::space::{GENERIC, LOCAL, PRIVATE};
use spivot_llvm::handle;
use spivot_llvm::handle::{Handle, Lists, Table};
use spivot_llvm::ir::{
    Attr, Cast, ConstantId, ConstantKind, Function, FunctionId, Module, Opcode, TypeId, TypeKind, Value,
};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Spaces: u8 {
        const PRIVATE = 1;
        const LOCAL = 2;
        const GLOBAL = 4;
    }
}

handle!(Node);

/// It stands for every pointer that has gone into memory or into an integer.
const ESCAPED: Node = Node(0);

pub struct Pointers {
    /// The node of each function's result. Those of its parameters and of its instructions follow.
    starts: Table<FunctionId, (u32, u32)>,
    spaces: Table<Node, Spaces>,
    classes: Table<Node, Node>,
    constants: Table<ConstantId, Spaces>,
    /// For each type, the kinds of pointer in it that are followed: `PRIVATE` alone, or all for a generic one.
    followed: Table<TypeId, Spaces>,
}

impl Pointers {
    pub(super) fn of(module: &Module) -> Self {
        let (mut starts, mut count) = (Table::default(), 1);
        for function in module.functions.items() {
            starts.push((count, count + 1 + function.parameters.len() as u32));
            count += (1 + function.parameters.len() + function.body.instructions.len()) as u32;
        }
        let mut search = Search {
            module,
            pointers: Self {
                starts,
                spaces: Table::filled(Spaces::empty(), count as usize),
                classes: (0..count).map(Node).collect(),
                constants: constant_spaces(module),
                followed: followed_types(module),
            },
            edges: Vec::new(),
        };
        for (id, function) in module.functions.iter().filter(|(_, function)| function.is_defined) {
            search.visit(id, function);
        }
        search.finish()
    }

    fn node(&self, function: FunctionId, value: Value) -> Option<Node> {
        let (result, instructions) = self.starts[function];
        match value {
            Value::Parameter(index) => Some(Node(result + 1 + index)),
            Value::Instruction(id) => Some(Node(instructions + id.0)),
            _ => None,
        }
    }

    /// Gives the kinds of memory that a pointer of the type `ty` may reach. It is empty for one that is always null.
    pub fn spaces(&self, module: &Module, function: FunctionId, pointer: Value, ty: TypeId) -> Spaces {
        match (module.types.space(module.types.scalar(ty)), pointer) {
            (Some(LOCAL), _) => Spaces::LOCAL,
            _ if self.followed[ty].is_empty() => Spaces::GLOBAL,
            (_, Value::Constant(constant)) => self.constants[constant],
            _ => self.node(function, pointer).map_or(Spaces::empty(), |node| self.spaces[node]),
        }
    }

    /// Gives a number that all pointers of one class share.
    pub(super) fn class(&self, function: FunctionId, pointer: Value) -> Option<u32> {
        Some(self.classes[self.node(function, pointer)?].0)
    }
}

fn followed_types(module: &Module) -> Table<TypeId, Spaces> {
    let mut followed = Table::default();
    for ty in module.types.all().items() {
        followed.push(match ty.kind {
            TypeKind::Pointer(PRIVATE) => Spaces::PRIVATE,
            TypeKind::Pointer(GENERIC) => Spaces::all(),
            _ => ty.kind.parts().map(|part| followed[part]).collect(),
        });
    }
    followed
}

fn constant_spaces(module: &Module) -> Table<ConstantId, Spaces> {
    let mut spaces = Table::default();
    for (_, constant) in module.constants.iter() {
        spaces.push(match constant.kind {
            ConstantKind::Variable(id) if module.variables[id].space == LOCAL => Spaces::LOCAL,
            ConstantKind::Variable(_) => Spaces::GLOBAL,
            _ => constant.kind.parts().map(|part| spaces[part]).collect(),
        });
    }
    spaces
}

struct Search<'s> {
    module: &'s Module,
    pointers: Pointers,
    /// What the first node may reach, the second may too, as far as the mask allows.
    edges: Vec<(Node, (Node, Spaces))>,
}

impl Search<'_> {
    fn visit(&mut self, id: FunctionId, function: &Function) {
        let (module, (result, instructions)) = (self.module, self.pointers.starts[id]);
        if function.is_kernel() {
            for (index, parameter) in (1..).zip(&function.parameters) {
                let is_copy = module.attributes[function.attributes].parameter(index as usize - 1).has(Attr::ByVal);
                if !self.pointers.followed[parameter.ty].is_empty() {
                    self.pointers.spaces[Node(result + index)] = if is_copy { Spaces::PRIVATE } else { Spaces::GLOBAL };
                }
            }
        }
        for (position, instruction) in function.body.iter() {
            let (own, operands) = (Node(instructions + position.0), &instruction.operands[..]);
            let followed = self.pointers.followed[instruction.ty];
            match instruction.opcode {
                Opcode::Alloca { .. } => self.pointers.spaces[own] = Spaces::PRIVATE,
                Opcode::Store(_) | Opcode::Cast(Cast::PtrToInt) => self.flow(id, operands[0], ESCAPED),
                Opcode::Load(_) | Opcode::Cast(Cast::IntToPtr) if !followed.is_empty() => {
                    self.pointers.spaces[own] = followed & Spaces::GLOBAL;
                    self.edges.push((ESCAPED, (own, followed)));
                }
                Opcode::Return if !operands.is_empty() => self.flow(id, operands[0], Node(result)),
                Opcode::Call { .. }
                    if let Some(callee) =
                        module.called_by(instruction).filter(|&it| module.functions[it].is_defined) =>
                {
                    let start = self.pointers.starts[callee].0;
                    for (index, &argument) in (1..).zip(&operands[1..]).take(module.functions[callee].parameters.len())
                    {
                        self.flow(id, argument, Node(start + index));
                    }
                    if !followed.is_empty() {
                        self.edges.push((Node(start), (own, Spaces::all())));
                    }
                }
                Opcode::Cast(Cast::AddrSpaceCast) if !followed.is_empty() => {
                    let ty = module.type_in(function, operands[0]);
                    if self.pointers.followed[ty].is_empty() {
                        self.pointers.spaces[own] = self.pointers.spaces(module, id, operands[0], ty);
                    }
                    self.flow(id, operands[0], own);
                }
                _ if !followed.is_empty() => {
                    let is_call = matches!(instruction.opcode, Opcode::Call { .. });
                    for &operand in &operands[usize::from(is_call)..] {
                        self.flow(id, operand, own);
                    }
                }
                _ => {}
            }
        }
    }

    fn flow(&mut self, function: FunctionId, value: Value, to: Node) {
        let ty = self.module.type_in(&self.module.functions[function], value);
        if self.pointers.followed[ty].is_empty() {
            return;
        }
        match self.pointers.node(function, value) {
            Some(from) => self.edges.push((from, (to, Spaces::all()))),
            None => {
                let spaces = self.pointers.spaces(self.module, function, value, ty);
                self.pointers.spaces[to] |= spaces;
            }
        }
    }

    fn finish(self) -> Pointers {
        let Self { mut pointers, edges, .. } = self;
        let Pointers { spaces, classes, .. } = &mut pointers;
        let users = Lists::new(spaces.len(), edges.iter().copied());
        let mut pending: Vec<_> = spaces.handles().filter(|&node| !spaces[node].is_empty()).collect();
        while let Some(node) = pending.pop() {
            for &(user, mask) in &users[node] {
                let added = spaces[node] & mask;
                if !spaces[user].contains(added) {
                    spaces[user] |= added;
                    pending.push(user);
                }
            }
        }
        for &(from, (to, _)) in edges.iter().filter(|edge| spaces[edge.0].contains(Spaces::PRIVATE)) {
            let [from, to] = [from, to].map(|node| root(classes, node));
            classes[from.max(to)] = from.min(to);
        }
        // A parent has a lower number than its children, so it has got its root before them.
        for index in 0..classes.len() {
            let node = Node::from_index(index);
            classes[node] = classes[classes[node]];
        }
        pointers
    }
}

fn root(classes: &mut Table<Node, Node>, mut node: Node) -> Node {
    while classes[node] != node {
        classes[node] = classes[classes[node]];
        node = classes[node];
    }
    node
}
