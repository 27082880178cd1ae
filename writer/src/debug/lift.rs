//! Copies locations and variable records while the module is lifted.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spivot_common::debug::expression::split_fragment;
use spivot_common::debug::layout::Set;
use spivot_common::debug::{Kind, Link, NodeId, Shortcuts};
use spivot_common::llvm;
use spivot_common::llvm::debug::{Copier, SourceLocation, VariableRecord};

use super::expression::{Argument, rewrite};
use super::{Body, Held, Lifted, Place, Record, Spot};
use crate::ir::VariableId;
use crate::{DebugInfo, Options};

pub struct Lifter<'m, 'c> {
    copier: Copier<'m, 'c>,
    lifted: Lifted,
    allow_extra_operations: bool,
    preserve_auxdata: bool,
    /// The last location, which the next instruction often shares.
    last: Option<(SourceLocation<'c>, Place)>,
    bodies: FxHashMap<Vec<u64>, Body>,
    /// From a scope or a call site to the function whose code it lies in.
    outermost: Shortcuts,
    /// What has become of each expression that has one value.
    rewritten: FxHashMap<NodeId, Option<Body>>,
}

impl<'m, 'c> Lifter<'m, 'c> {
    pub fn new(source: &'m llvm::Module<'c>, options: &Options) -> Self {
        let mut copier = Copier::new(source);
        let mut units = copier.units();
        units.retain(|&unit| copier.graph[unit].kind == Kind::Unit);
        let set = match options.debug_info {
            _ if units.is_empty() => None,
            DebugInfo::None => None,
            DebugInfo::OpenCl100 => Some(Set::OpenCl100),
            DebugInfo::NonSemanticShader100 => Some(Set::Shader100),
            DebugInfo::NonSemanticShader200 => Some(Set::Shader200),
        };
        let lifted = Lifted {
            set,
            units,
            dwarf_version: copier.dwarf_version(),
            spots: vec![Spot::default()],
            bodies: vec![Vec::new()],
            ..Lifted::default()
        };
        Self {
            copier,
            lifted,
            // The validator refuses them in OpenCL.DebugInfo.100.
            allow_extra_operations: set == Some(Set::Shader200)
                || set == Some(Set::Shader100) && options.allow_extra_diexpressions,
            preserve_auxdata: options.preserve_auxdata,
            last: None,
            bodies: FxHashMap::from_iter([(Vec::new(), Body::EMPTY)]),
            outermost: Shortcuts::new(|node| match node.kind {
                Kind::InlinedAt => Some(node[Link::TARGET].or(node[Link::SCOPE])),
                _ => node.around_block(),
            }),
            rewritten: FxHashMap::default(),
        }
    }

    fn place(&mut self, location: Option<SourceLocation<'c>>) -> Place {
        let Some(location) = location else { return Place::NONE };
        if let Some((_, place)) = self.last.filter(|&(last, _)| last == location) {
            return place;
        }
        let spot = Spot { location: self.copier.location(location), records: 0..0 };
        let place = self.add(spot);
        self.last = Some((location, place));
        place
    }

    /// A function may have locations and no `!dbg` of its own. Then they tell which subprogram it is.
    fn infer_subprogram(&mut self, location: Option<SourceLocation<'c>>) {
        let Some(location) = location.map(|location| self.copier.location(location)) else { return };
        let subprogram = self.outermost.end(&self.copier.graph, location.inlined_at.or(location.scope));
        if let Some(last) = self.lifted.subprograms.last_mut().filter(|_| self.copier.graph[subprogram].is_definition())
        {
            *last = subprogram;
        }
    }

    fn add(&mut self, spot: Spot) -> Place {
        self.lifted.spots.push(spot);
        Place(self.lifted.spots.len() as u32 - 1)
    }

    fn body(&mut self, expression: NodeId, arguments: &[Argument]) -> Option<Body> {
        if let (Some(&known), [_]) = (self.rewritten.get(&expression), arguments) {
            return known;
        }
        let (words, _) = split_fragment(self.copier.graph.expression(expression));
        let body = rewrite(words, arguments, self.allow_extra_operations).map(|words| {
            *self.bodies.entry(words).or_insert_with_key(|words| {
                self.lifted.bodies.push(words.clone());
                Body(self.lifted.bodies.len() as u32 - 1)
            })
        });
        if let [_] = arguments {
            self.rewritten.insert(expression, body);
        }
        body
    }

    /// The one value of a record, and its expression. `None` if SPIR-V cannot say them.
    fn value_and_body(&mut self, record: &VariableRecord<'c>, expression: NodeId) -> Option<(llvm::Value<'c>, Body)> {
        let small = |value| {
            let bits = self.copier.constant_bits(value).filter(|bits| bits.width <= 64)?;
            Some(u64::from(bits.words[1]) << 32 | u64::from(bits.words[0]))
        };
        let first = record.values().next()?;
        let value = if record.values().len() == 1 {
            first
        } else {
            record.values().find(|&value| small(value).is_none()).unwrap_or(first)
        };
        let argument =
            |other| if other == value { Some(Argument::TheValue) } else { Some(Argument::Constant(small(other)?)) };
        let arguments: SmallVec<[_; 2]> = record.values().map(argument).collect::<Option<_>>()?;
        Some((value, self.body(expression, &arguments)?))
    }
}

impl<'c> crate::lift::Lifter<'_, 'c> {
    pub fn lift_variable_debug(&mut self, variable: llvm::Value<'c>, id: VariableId) {
        if self.debug.preserve_auxdata {
            self.debug.lifted.attributes.variables.push(variable.spelt_attributes());
        }
        if self.debug.lifted.set.is_some() {
            let placed = self.debug.copier.attachments(variable);
            self.debug.lifted.globals.extend(placed.into_iter().map(|placed| (id, placed)));
        }
    }

    pub fn lift_function_debug(&mut self, function: llvm::Value<'c>) {
        if self.debug.preserve_auxdata {
            self.debug.lifted.attributes.functions.push(function.spelt_attributes());
        }
        if self.debug.lifted.set.is_some() {
            let Lifter { copier, lifted, .. } = &mut self.debug;
            let attached = copier.attachments(function).pop();
            lifted.subprograms.push(attached.filter(|&it| copier.graph[it].is_definition()).unwrap_or_default());
            lifted.declarations.extend(attached.filter(|&it| !copier.graph[it].is_definition()));
        }
    }

    /// For an instruction that has a location or records.
    pub fn lift_instruction_debug(&mut self, instruction: llvm::Value<'c>) -> Place {
        let first = self.debug.lifted.records.len() as u32;
        if self.debug.lifted.subprograms.last() == Some(&NodeId::NONE) {
            self.debug.infer_subprogram(instruction.source_location());
        }
        if self.debug.lifted.subprograms.last().is_some_and(|subprogram| !subprogram.is_none()) {
            for record in instruction.variable_records() {
                let lifted = self.record(&record, instruction);
                self.debug.lifted.records.push(lifted);
            }
        }
        let (place, records) =
            (self.debug.place(instruction.source_location()), first..self.debug.lifted.records.len() as u32);
        if records.is_empty() {
            place
        } else {
            self.debug.add(Spot { location: self.debug.lifted.location(place), records })
        }
    }

    fn record(&mut self, record: &VariableRecord<'c>, instruction: llvm::Value<'c>) -> Record {
        let (variable, expression) = self.debug.copier.variable_and_expression(record);
        let (held, body) = match self.debug.value_and_body(record, expression) {
            Some((value, body)) => (self.held(value, instruction), body),
            None => (Held::Nothing, Body::EMPTY),
        };
        let (_, fragment) = split_fragment(self.debug.copier.graph.expression(expression));
        Record {
            variable,
            place: self.debug.place(record.location()),
            declares: record.declares(),
            held,
            body,
            fragment,
        }
    }

    /// A constant that only a record names stays out of the IR, so that it cannot change the code.
    fn held(&mut self, value: llvm::Value<'c>, instruction: llvm::Value<'c>) -> Held {
        if let Some(bits) = self.debug.copier.constant_bits(value) {
            return Held::Bits(Box::new(bits));
        }
        match self.known_value(value) {
            Some(known) if self.debug.copier.exists_before(value, instruction) => Held::Value(known),
            _ => Held::Nothing,
        }
    }

    pub fn finish_debug(&mut self) -> Lifted {
        // Only one function can be a subprogram, whatever the locations of others say.
        let mut taken = FxHashSet::default();
        for subprogram in self.debug.lifted.subprograms.iter_mut().filter(|subprogram| !subprogram.is_none()) {
            if !taken.insert(*subprogram) {
                *subprogram = NodeId::NONE;
            }
        }
        Lifted { graph: std::mem::take(&mut self.debug.copier.graph), ..std::mem::take(&mut self.debug.lifted) }
    }
}
