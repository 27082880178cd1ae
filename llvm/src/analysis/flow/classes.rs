//! Classes of values that may be the same, with what the memory at each offset of a class holds.
//!
//! A class is a tree of a union-find structure. Each node knows its distance in bytes from its parent, so the members
//! of one struct stay apart. Where one value may lie at several distances, offsets count only modulo a *stride*.

use std::collections::BTreeMap;

use crate::handle;
use crate::handle::Table;

handle!(
    /// A class of values. Two values that may hold the same bits, or point into the same object, have one class.
    ClassId
);

/// An offset beyond this is treated as unknown, so that no sum overflows.
const MAX_OFFSET: u64 = 1 << 48;

/// A value, as a node and a distance from it.
#[derive(Clone, Copy)]
pub struct Cell {
    pub node: ClassId,
    pub offset: i64,
}

impl From<ClassId> for Cell {
    fn from(node: ClassId) -> Self {
        Self { node, offset: 0 }
    }
}

/// What passes through the calls of a function pointer.
#[derive(Default)]
pub struct Signature {
    /// The result, and then each argument.
    pub passed: Vec<Cell>,
    /// From this position on, all that is passed is one variadic argument.
    pub variadic_from: Option<usize>,
}

#[derive(Default)]
struct Contents {
    /// Maps the start of each range of bytes that is accessed to its end and the value that it holds.
    fields: BTreeMap<i64, (i64, Cell)>,
    signature: Signature,
}

struct Node {
    parent: Cell,
    /// It is 0 while all offsets are exact, and 1 where nothing is known of them.
    stride: u32,
    size: u32,
    contents: Option<Box<Contents>>,
}

enum Task {
    Join(Cell, Cell),
    Blur(ClassId, u64),
}

#[derive(Default)]
pub struct Classes {
    nodes: Table<ClassId, Node>,
    tasks: Vec<Task>,
}

fn gcd(mut left: u64, mut right: u64) -> u64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

impl Classes {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self) -> ClassId {
        let parent = self.nodes.next_handle().into();
        self.nodes.push(Node { parent, stride: 0, size: 1, contents: None })
    }

    /// Gives the same value, measured from the root of its class. The trees are balanced, so the way is short.
    #[inline]
    pub fn find(&self, mut cell: Cell) -> Cell {
        loop {
            let parent = self.nodes[cell.node].parent;
            if parent.node == cell.node {
                return cell;
            }
            cell = Cell { node: parent.node, offset: cell.offset.wrapping_add(parent.offset) };
        }
    }

    /// Records that two values may be the same.
    pub fn join(&mut self, left: Cell, right: Cell) {
        self.merge(left, right);
        self.finish_tasks();
    }

    /// Records that a value may move by any multiple of so many bytes.
    pub fn blur(&mut self, cell: Cell, stride: u64) {
        self.restride(self.find(cell).node, stride);
        self.finish_tasks();
    }

    /// Records that so many bytes at an address may hold a value.
    pub fn hold(&mut self, address: Cell, bytes: u64, value: Cell) {
        let address = self.find(address);
        self.add_field(address.node, address.offset, bytes, value);
        self.finish_tasks();
    }

    /// Records what passes through a call of the function that a value points to.
    pub fn pass(&mut self, callee: Cell, signature: Signature) {
        self.add_signature(self.find(callee).node, signature);
        self.finish_tasks();
    }

    /// Gives each pair of a class and a class whose values its memory holds.
    pub fn holdings(&self) -> impl Iterator<Item = (ClassId, ClassId)> + Clone {
        self.nodes.iter().flat_map(move |(holder, node)| {
            let fields = node.contents.iter().flat_map(|contents| contents.fields.values());
            fields.map(move |&(_, value)| (holder, self.find(value).node))
        })
    }

    fn finish_tasks(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Join(left, right) => self.merge(left, right),
                Task::Blur(node, stride) => self.restride(self.find(node.into()).node, stride),
            }
        }
    }

    fn merge(&mut self, left: Cell, right: Cell) {
        let (mut kept, mut gone) = (self.find(left), self.find(right));
        if kept.node == gone.node {
            return self.restride(kept.node, kept.offset.abs_diff(gone.offset));
        }
        if self.nodes[kept.node].size < self.nodes[gone.node].size {
            std::mem::swap(&mut kept, &mut gone);
        }
        let distance = kept.offset.wrapping_sub(gone.offset);
        let node = &mut self.nodes[gone.node];
        node.parent = Cell { node: kept.node, offset: distance };
        let (size, stride, contents) = (node.size, node.stride, node.contents.take());
        self.nodes[kept.node].size = self.nodes[kept.node].size.saturating_add(size);
        self.restride(kept.node, stride.into());
        if let Some(contents) = contents {
            for (start, (end, value)) in contents.fields {
                self.add_field(kept.node, start.wrapping_add(distance), end.abs_diff(start), value);
            }
            self.add_signature(kept.node, contents.signature);
        }
    }

    /// The stride at least halves with each change, so the fields are folded only a few times.
    fn restride(&mut self, root: ClassId, stride: u64) {
        let node = &mut self.nodes[root];
        let stride = u32::try_from(gcd(node.stride.into(), stride)).unwrap_or(1);
        if std::mem::replace(&mut node.stride, stride) == stride {
            return;
        }
        let Some(contents) = &mut node.contents else { return };
        for (start, (end, value)) in std::mem::take(&mut contents.fields) {
            self.add_field(root, start, end.abs_diff(start), value);
        }
    }

    fn add_field(&mut self, root: ClassId, start: i64, bytes: u64, value: Cell) {
        if start.unsigned_abs() > MAX_OFFSET || bytes > MAX_OFFSET {
            self.restride(root, 1);
        }
        let (stride, bytes) = (i64::from(self.nodes[root].stride), bytes.clamp(1, MAX_OFFSET) as i64);
        if stride == 0 {
            return self.add_range(root, start, start + bytes, value);
        }
        if bytes > stride {
            // Each part of the value may come to lie on another.
            self.tasks.push(Task::Blur(value.node, 1));
        }
        let (start, bytes) = (start.rem_euclid(stride), bytes.min(stride));
        self.add_range(root, start, stride.min(start + bytes), value);
        if start + bytes > stride {
            self.add_range(root, 0, start + bytes - stride, value);
        }
    }

    fn add_range(&mut self, root: ClassId, mut start: i64, mut end: i64, value: Cell) {
        let node = &mut self.nodes[root];
        let fields = &mut node.contents.get_or_insert_default().fields;
        while let Some((&other_start, &(other_end, other))) = fields.range(..end).next_back()
            && other_end > start
        {
            self.tasks.push(Task::Join(value, other));
            if (other_start, other_end) == (start, end) {
                return;
            }
            // An access to part of a pointer may change where it points.
            self.tasks.push(Task::Blur(value.node, 1));
            fields.remove(&other_start);
            (start, end) = (start.min(other_start), end.max(other_end));
        }
        fields.insert(start, (end, value));
        node.size = node.size.saturating_add(1);
    }

    fn add_signature(&mut self, root: ClassId, mut more: Signature) {
        if more.passed.is_empty() {
            return;
        }
        let own = &mut self.nodes[root].contents.get_or_insert_default().signature;
        if own.passed.len() < more.passed.len() {
            std::mem::swap(own, &mut more);
        }
        self.tasks.extend(own.passed.iter().zip(more.passed).map(|(&left, right)| Task::Join(left, right)));
        own.variadic_from = own.variadic_from.into_iter().chain(more.variadic_from).min();
        if let Some(first) = own.variadic_from {
            let variadic = own.passed[first];
            self.tasks.extend(own.passed.drain(first + 1..).map(|later| Task::Join(variadic, later)));
        }
    }
}
