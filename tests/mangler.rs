//! The mangler against clang, on generated signatures.

use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use pretty_assertions::assert_eq;
use spivot_common::mangle::{Argument, Expression, Primitive, Qualifiers, Segment, Space, Symbol, Type};
use spivot_testing::tools::{run, tool};

const SIGNATURES: usize = 1500;

/// A type, and the name of a typedef or alias for it in the generated source.
#[derive(Clone)]
struct Declared {
    ty: Type,
    name: String,
}

struct Generator {
    random: Rng,
    source: String,
    aliases: usize,
}

impl Generator {
    fn new(seed: u64, prelude: &str) -> Self {
        Self { random: Rng::with_seed(seed), source: prelude.to_owned(), aliases: 0 }
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    /// `declaration` has a `$` where the new name goes.
    fn typedef(&mut self, ty: Type, declaration: &str) -> Declared {
        self.aliases += 1;
        let name = format!("t{}", self.aliases);
        writeln!(self.source, "typedef {};", declaration.replace('$', &name)).unwrap();
        Declared { ty, name }
    }

    /// Few distinct types, so that most signatures have substitutions.
    fn number(&mut self, primitives: &[Primitive]) -> Declared {
        let primitive = self.pick(primitives);
        let (ty, name) = (Type::from(primitive), primitive.spelling());
        match self.pick(&[1, 1, 2, 3, 16]) {
            1 => Declared { ty, name: name.to_owned() },
            lanes => {
                let declaration = format!("{name} $ __attribute__((ext_vector_type({lanes})))");
                self.typedef(Type::Vector(lanes, Box::new(ty)), &declaration)
            }
        }
    }

    fn pointer(&mut self, to: Declared, space: Option<Space>, space_keyword: &str) -> Declared {
        let (constant, volatile) = (self.random.u8(..3) == 0, self.random.u8(..3) == 0);
        let keywords = [(constant, "const "), (volatile, "volatile ")].map(|(set, word)| if set { word } else { "" });
        let ty = to.ty.qualified(Qualifiers { space, restrict: false, volatile, constant }).pointer();
        self.typedef(ty, &format!("{} {}{space_keyword} *$", to.name, keywords.concat()))
    }

    fn opencl_value(&mut self, depth: u32, space: fn(u32) -> Space) -> Declared {
        use Primitive::*;
        match self.random.u8(..if depth < 3 { 8 } else { 4 }) {
            0..=2 => self.number(&[Char, UnsignedShort, Int, UnsignedLong, Half, Float]),
            3 => {
                let (mangled, name) =
                    self.pick(&[("memory_order", "memory_order"), ("ocl_clkevent", "clk_event_t"), ("S", "S")]);
                Declared { ty: Type::named(mangled), name: name.to_owned() }
            }
            choice => {
                let atomic = Declared { ty: Type::from(Int).atomic(), name: "atomic_int".to_owned() };
                let to = if choice == 4 { atomic } else { self.opencl_value(depth + 1, space) };
                let (number, keyword) = self.pick(&[(0, "private"), (1, "global"), (3, "local"), (4, "generic")]);
                self.pointer(to, Some(space(number)), keyword)
            }
        }
    }

    fn cpp_value(&mut self, depth: u32) -> Declared {
        use Primitive::*;
        let name = |name: &str| Segment::Name(name.to_owned());
        match self.random.u8(..if depth < 3 { 9 } else { 4 }) {
            0..=2 => self.number(&[SignedChar, Int, LongLong, UnsignedLong, Float16, Double]),
            3 => {
                let path: &[&str] = self.pick(&[&["S"][..], &["n", "A"], &["n", "A", "B"], &["n", "m", "E"]]);
                Declared { ty: Type::Named(path.iter().copied().map(name).collect()), name: path.join("::") }
            }
            4 | 5 => {
                let (element, count) = (self.cpp_value(depth + 1), self.random.u8(..2));
                let literal = Expression::Literal(Box::new(Int.into()), count.to_string());
                let arguments = Segment::Arguments(vec![Argument::Type(element.ty), Argument::Value(literal)]);
                let (scope, spelled) = self.pick(&[(name("n"), "n"), (Segment::Standard(b't'), "std")]);
                Declared {
                    ty: Type::Named(vec![scope, name("V"), arguments]),
                    name: format!("{spelled}::V<{}, {count}>", element.name),
                }
            }
            6 => {
                let (result, parameter) = (self.cpp_value(depth + 1), self.cpp_value(depth + 1));
                let ty = Type::Function(vec![result.ty, parameter.ty]).pointer();
                self.typedef(ty, &format!("{} (*$)({})", result.name, parameter.name))
            }
            _ => {
                let to = self.cpp_value(depth + 1);
                let (space, keyword) =
                    self.pick(&[(None, ""), (Some(Space::Numbered(7)), "__attribute__((address_space(7)))")]);
                self.pointer(to, space, keyword)
            }
        }
    }

    fn parameters(&mut self, mut value: impl FnMut(&mut Self) -> Declared) -> (Vec<Type>, String) {
        let parameters: Vec<_> = (0..self.random.usize(..9)).map(|_| value(self)).collect();
        let list = parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
        (
            parameters.into_iter().map(|parameter| parameter.ty).collect(),
            if list.is_empty() { "void".to_owned() } else { list },
        )
    }

    /// Compiles the source, and checks the name of each function that it defines.
    fn check(self, flags: &[&str], expected: &[Symbol], parse: fn(&str) -> Option<Symbol>) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("source");
        fs::write(&file, self.source).unwrap();
        let listing = run(tool("clang-22").args(flags).args(["-w", "-S", "-emit-llvm", "-o", "-"]).arg(file)).unwrap();
        let definitions = listing.lines().filter(|line| line.starts_with("define"));
        let names: Vec<_> = definitions.filter_map(|line| line.split_once('@')?.1.split('(').next()).collect();
        assert_eq!(names.len(), expected.len());
        for (name, symbol) in names.into_iter().zip(expected) {
            assert_eq!(symbol.to_string(), name);
            assert_eq!(parse(name).as_ref(), Some(symbol), "{name}");
        }
    }
}

fn check_opencl(target: &str, space: fn(u32) -> Space) {
    let mut generator =
        Generator::new(1, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef struct { int a; } S;\n");
    let symbols = (0..SIGNATURES).map(|index| {
        let (types, list) = generator.parameters(|generator| generator.opencl_value(0, space));
        writeln!(generator.source, "__attribute__((overloadable)) void f{index}({list}) {{}}").unwrap();
        Symbol::function(&format!("f{index}"), types)
    });
    let symbols: Vec<_> = symbols.collect();
    generator.check(&["-x", "cl", "-cl-std=CL2.0", "-target", target], &symbols, Symbol::parse_opencl);
}

#[test]
fn opencl_names_with_numbered_address_spaces_agree_with_clang() {
    check_opencl("spir64", |number| if number == 0 { Space::Unwritten } else { Space::Numbered(number) });
}

#[test]
fn opencl_names_with_named_address_spaces_agree_with_clang() {
    check_opencl("x86_64-linux-gnu", Space::OpenCl);
}

#[test]
fn cpp_names_agree_with_clang() {
    let prelude = "struct S {};
        namespace std { template <class, int> struct V {}; }
        namespace n { struct A { struct B {}; }; namespace m { enum E {}; } template <class, int> struct V {}; }\n";
    let mut generator = Generator::new(2, prelude);
    let symbols = (0..SIGNATURES).map(|index| {
        let (types, list) = generator.parameters(|generator| generator.cpp_value(0));
        let mut symbol = Symbol::function(&format!("f{index}"), types);
        if index % 2 == 0 || list == "void" {
            writeln!(generator.source, "void f{index}({list}) {{}}").unwrap();
            return symbol;
        }
        let Declared { ty, name } = generator.cpp_value(0);
        writeln!(generator.source, "template <class T> T *f{index}(T, {list}, T *);").unwrap();
        writeln!(generator.source, "template <> {name} *f{index}<{name}>({name}, {list}, {name} *) {{ return 0; }}")
            .unwrap();
        symbol.path.push(Segment::Arguments(vec![Argument::Type(ty)]));
        symbol.result = Some(Type::Parameter(0).pointer());
        symbol.parameters.insert(0, Type::Parameter(0));
        symbol.parameters.push(Type::Parameter(0).pointer());
        symbol
    });
    let symbols: Vec<_> = symbols.collect();
    generator.check(&["-x", "c++", "-target", "x86_64-linux-gnu"], &symbols, Symbol::parse);
}
