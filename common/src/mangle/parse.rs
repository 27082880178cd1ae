//! From a mangled name to its tree.

use super::tree::{Argument, Expression, Primitive, Qualifiers, Segment, Space, Symbol, Type};

/// How deeply types may nest, with substitutions expanded.
const MAX_DEPTH: usize = 64;
/// How many nodes a tree may have. Substitutions let a short name stand for an exponentially large one.
const MAX_NODES: usize = 4096;

const UNARY_OPERATORS: &str = "ps ng co nt sp sZ";
const BINARY_OPERATORS: &str = "pl mi ml dv rm an or eo ls rs eq ne lt gt le ge aa oo";

impl Symbol {
    /// Gives `None` for a name that is not mangled, is malformed, is too large, or uses a part of the ABI that no
    /// builtin can (local names, closures, virtual tables, `decltype`).
    ///
    /// The name is read as C++, unless it is not C++ or only [`Symbol::parse_opencl`] explains its substitutions.
    pub fn parse(name: &str) -> Option<Self> {
        // The two readings differ only in what pointers lead to.
        if !name.contains('P') {
            return Self::parse_as(name, false);
        }
        let prints_back = |symbol: &Self| symbol.to_string() == name;
        match Self::parse_as(name, false) {
            Some(cpp) if !prints_back(&cpp) => Self::parse_opencl(name).filter(prints_back).or(Some(cpp)),
            cpp => cpp.or_else(|| Self::parse_opencl(name)),
        }
    }

    /// Reads a pointee that names no address space as [`Space::Unwritten`], which shifts later substitutions.
    pub fn parse_opencl(name: &str) -> Option<Self> {
        Self::parse_as(name, true)
    }

    fn parse_as(name: &str, opencl: bool) -> Option<Self> {
        let mut parser = Parser { opencl, ..Parser::new(name.strip_prefix("_Z")?) };
        let (path, qualifiers) = parser.path(false)?;
        let has_result = match &path[..] {
            [.., Segment::Special([b'C' | b'D', _]), _] => false,
            [.., last] => matches!(last, Segment::Arguments(_)) && !parser.at_end(),
            [] => return None,
        };
        let result = if has_result { Some(parser.ty()?) } else { None };
        let mut parameters = Vec::new();
        while !parser.at_end() {
            parameters.push(parser.ty()?);
        }
        Some(Self { path, qualifiers, result, parameters, suffix: parser.rest.to_owned() })
    }
}

impl Type {
    /// Parses one mangled type, such as `PU3AS1Kf`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser::new(text);
        parser.ty().filter(|_| parser.rest.is_empty())
    }
}

/// Something that a later `S_` may stand for, with bounds on its size.
struct Candidate {
    ty: Type,
    nodes: usize,
    height: usize,
}

struct Parser<'a> {
    rest: &'a str,
    opencl: bool,
    candidates: Vec<Candidate>,
    nodes: usize,
    depth: usize,
    /// The greatest depth reached inside the node that is being parsed.
    deepest: usize,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a str) -> Self {
        Self { rest, opencl: false, candidates: Vec::new(), nodes: 0, depth: 0, deepest: 0 }
    }

    fn at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with('.')
    }

    fn peek(&self, offset: usize) -> Option<u8> {
        self.rest.as_bytes().get(offset).copied()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest.bytes().take_while(wanted).count())
    }

    fn number<N: std::str::FromStr>(&mut self) -> Option<N> {
        self.take_while(u8::is_ascii_digit)?.parse().ok()
    }

    fn source_name(&mut self) -> Option<&'a str> {
        let length = self.number().filter(|&length| length > 0)?;
        self.take(length)
    }

    fn code(&mut self) -> Option<[u8; 2]> {
        self.take(2)?.as_bytes().try_into().ok()
    }

    /// `_` is 0, and a number before the `_` is one less than the index.
    fn index(&mut self, radix: u32) -> Option<u32> {
        let digits = self.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())?;
        self.expect("_")?;
        if digits.is_empty() { Some(0) } else { u32::from_str_radix(digits, radix).ok()?.checked_add(1) }
    }

    /// Accounts for `nodes` more nodes that reach `height` levels below the current one.
    fn grow(&mut self, nodes: usize, height: usize) -> Option<()> {
        self.nodes += nodes;
        self.deepest = self.deepest.max(self.depth + height);
        (self.nodes <= MAX_NODES && self.deepest <= MAX_DEPTH).then_some(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let outer = std::mem::take(&mut self.deepest);
        self.grow(1, 0)?;
        let parsed = parse(self)?;
        self.deepest = self.deepest.max(outer);
        self.depth -= 1;
        Some(parsed)
    }

    fn until_end<T>(&mut self, parse: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat("E") {
            items.push(parse(self)?);
        }
        Some(items)
    }

    fn remember(&mut self, ty: Type, first_node: usize) {
        self.candidates.push(Candidate { ty, nodes: self.nodes - first_node, height: self.deepest - self.depth });
    }

    /// Parses a substitution, whose `S` has been read.
    fn substitution(&mut self) -> Option<Type> {
        let index = self.index(36)? as usize;
        let &Candidate { nodes, height, .. } = self.candidates.get(index)?;
        self.grow(nodes, height)?;
        Some(self.candidates[index].ty.clone())
    }

    /// A name, nested or not. Each of its prefixes becomes a candidate, and the whole does if it names a type.
    fn path(&mut self, names_type: bool) -> Option<(Vec<Segment>, Qualifiers)> {
        let first_node = self.nodes;
        let is_nested = self.eat("N");
        let qualifiers = if is_nested { self.qualifiers()? } else { Qualifiers::default() };
        let mut path = Vec::new();
        loop {
            self.grow(1, 0)?;
            let is_new = self.segment(&mut path)?;
            let is_last = match (is_nested, path.last()?) {
                (true, _) => self.eat("E"),
                (false, Segment::Standard(b't')) => false,
                (false, Segment::Arguments(_)) => true,
                (false, _) => self.peek(0) != Some(b'I'),
            };
            if is_new && (names_type || !is_last) {
                self.remember(Type::of_path(&path), first_node);
            }
            if is_last {
                let needs_nesting = !Segment::is_unscoped(&path);
                return (needs_nesting || !is_nested).then_some((path, qualifiers));
            }
            if path.len() > MAX_DEPTH {
                return None;
            }
        }
    }

    /// Extends the path, and tells whether that made a new candidate.
    fn segment(&mut self, path: &mut Vec<Segment>) -> Option<bool> {
        let segment = match (self.peek(0)?, path.is_empty()) {
            (b'0'..=b'9', _) => Segment::Name(self.source_name()?.to_owned()),
            (b'I', false) => Segment::Arguments(self.arguments()?),
            (b'T', true) => Segment::Parameter(self.parameter()?),
            (b'S', true) if self.peek(1)?.is_ascii_lowercase() => {
                path.push(Segment::Standard(self.code()?[1]));
                return Some(false);
            }
            (b'S', true) => {
                self.expect("S")?;
                *path = match self.substitution()? {
                    Type::Named(prefix) => prefix,
                    Type::Parameter(index) => vec![Segment::Parameter(index)],
                    _ => return None,
                };
                return Some(false);
            }
            (b'C' | b'D', false) if self.peek(1)?.is_ascii_digit() => Segment::Special(self.code()?),
            (b'a'..=b'z', _) if self.peek(1)?.is_ascii_alphabetic() && !self.rest.starts_with("cv") => {
                Segment::Special(self.code()?)
            }
            _ => return None,
        };
        path.push(segment);
        Some(true)
    }

    fn parameter(&mut self) -> Option<u32> {
        self.expect("T")?;
        self.index(10)
    }

    fn arguments(&mut self) -> Option<Vec<Argument>> {
        self.expect("I")?;
        self.until_end(Self::argument)
    }

    fn argument(&mut self) -> Option<Argument> {
        if self.eat("J") {
            self.nested(|parser| parser.until_end(Self::argument)).map(Argument::Pack)
        } else if self.eat("X") {
            self.expression().filter(|_| self.eat("E")).map(Argument::Value)
        } else if self.peek(0)? == b'L' {
            self.expression().map(Argument::Value)
        } else {
            self.ty().map(Argument::Type)
        }
    }

    fn expression(&mut self) -> Option<Expression> {
        self.nested(|parser| {
            if parser.eat("L") {
                let ty = parser.boxed()?;
                let value = parser.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())?;
                return parser.eat("E").then(|| Expression::Literal(ty, value.to_owned()));
            }
            if parser.peek(0)? == b'T' {
                return parser.parameter().map(Expression::Parameter);
            }
            let code = parser.code()?;
            let listed = |list: &&str| list.split(' ').any(|operator| operator.as_bytes() == code);
            let arity = [UNARY_OPERATORS, BINARY_OPERATORS, "qu"].iter().position(listed)? + 1;
            let operands = (0..arity).map(|_| parser.expression()).collect::<Option<_>>()?;
            Some(Expression::Operation(code, operands))
        })
    }

    /// A number or an expression, and the `_` that ends it.
    fn extent(&mut self) -> Option<Expression> {
        let extent =
            if self.peek(0)?.is_ascii_digit() { Expression::Number(self.number()?) } else { self.expression()? };
        self.eat("_").then_some(extent)
    }

    /// SPIR 1.2 put the address space last and clang puts it first, so any order is accepted.
    fn qualifiers(&mut self) -> Option<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            let before = self.rest;
            if self.eat("r") {
                qualifiers.restrict = true;
            } else if self.eat("V") {
                qualifiers.volatile = true;
            } else if self.eat("K") {
                qualifiers.constant = true;
            } else if self.eat("U")
                && let Some(space) = Space::from_qualifier(self.source_name()?)
            {
                qualifiers.space = Some(space);
            } else {
                self.rest = before;
                return Some(qualifiers);
            }
        }
    }

    fn boxed(&mut self) -> Option<Box<Type>> {
        self.ty().map(Box::new)
    }

    fn pointee(&mut self) -> Option<Type> {
        let first_node = self.nodes - 1;
        let ty = self.ty()?;
        let qualifiers = ty.qualifiers();
        if !self.opencl || qualifiers.space.is_some() || matches!(ty, Type::Array(..) | Type::Function(_)) {
            return Some(ty);
        }
        // The address space joins any other qualifiers in one candidate.
        self.candidates.pop_if(|last| last.ty == ty && matches!(ty, Type::Qualified(..)));
        let private = ty.qualified(Qualifiers { space: Some(Space::Unwritten), ..qualifiers });
        self.remember(private.clone(), first_node);
        Some(private)
    }

    fn ty(&mut self) -> Option<Type> {
        self.nested(|parser| {
            let first_node = parser.nodes - 1;
            let first = parser.peek(0)?;
            let mut fitting = Primitive::ALL.iter().filter(|primitive| primitive.code().as_bytes()[0] == first);
            if let Some(&primitive) = fitting.find(|primitive| parser.eat(primitive.code())) {
                return Some(primitive.into());
            }
            match first {
                b'S' if parser.at_plain_substitution() => parser.expect("S").and_then(|()| parser.substitution()),
                b'0'..=b'9' | b'N' | b'S' | b'T' => parser.path(true).map(|(path, _)| Type::of_path(&path)),
                _ => parser.compound().inspect(|ty| parser.remember(ty.clone(), first_node)),
            }
        })
    }

    /// Whether an `S_` comes next that is not a template with arguments.
    fn at_plain_substitution(&self) -> bool {
        self.peek(1).is_some_and(|byte| !byte.is_ascii_lowercase())
            && self.rest.split_once('_').is_some_and(|(_, after)| !after.starts_with('I'))
    }

    fn compound(&mut self) -> Option<Type> {
        let qualifiers = self.qualifiers()?;
        if qualifiers != Qualifiers::default() {
            return Some(Type::Qualified(qualifiers, self.boxed()?));
        }
        let length = if self.peek(0)? == b'D' { 2 } else { 1 };
        Some(match self.take(length)? {
            "P" => Type::Pointer(Box::new(self.nested(Self::pointee)?)),
            "R" => Type::Reference(self.boxed()?),
            "O" => Type::RvalueReference(self.boxed()?),
            "C" => Type::Complex(self.boxed()?),
            "M" => Type::MemberPointer(self.boxed()?, self.boxed()?),
            "F" => Type::Function(self.until_end(Self::ty)?),
            "A" => Type::Array(if self.eat("_") { None } else { Some(self.extent()?) }, self.boxed()?),
            "U" => {
                let name = self.source_name()?.to_owned();
                let arguments = if self.peek(0)? == b'I' { self.arguments()? } else { Vec::new() };
                Type::Vendor(name, arguments, self.boxed()?)
            }
            "Dv" => Type::Vector(self.number().filter(|_| self.eat("_"))?, self.boxed()?),
            "Dp" => Type::Expansion(self.boxed()?),
            code @ ("DB" | "DU") => Type::BitInt { signed: code == "DB", width: self.extent()? },
            _ => return None,
        })
    }
}
