//! Steps that carry a value of any type through branches, loops and calls.

use super::Step;
use super::builder::Builder;
use super::host::returned;
use super::memory::alloca;
use super::types::{I1, I32, Type, Value, list};

pub const STEPS: &[Step] = &[branch, switch, switch, swapping_loop, irreducible_loop, call, call, call_through_memory];

/// The operand list of a phi, from values and the blocks that they arrive from.
fn phi(edges: &[(Value, String)]) -> String {
    let pairs: Vec<String> = edges.iter().map(|(value, block)| format!("[ {}, %{block} ]", value.text)).collect();
    format!("phi {} {}", edges[0].0.ty, list(&pairs))
}

fn labels<const N: usize>(b: &Builder, names: [&str; N]) -> [String; N] {
    names.map(|name| b.fresh(name))
}

fn branch(b: &Builder) -> Value {
    b.testing("branch");
    let ty = b.any_type();
    let [taken, dead, join] = labels(b, ["taken", "dead", "join"]);
    let (value, other) = (b.variable(&ty), b.operand(&ty));
    b.line(format!("br {}, label %{taken}, label %{join}", b.variable(&I1)));
    let skipped = (other, b.label());
    b.open(&taken);
    let changed = b.disturb(&value);
    b.line(format!("br i1 true, label %{join}, label %{join}"));
    b.open(&dead);
    b.line(format!("br label %{join}"));
    b.open(&join);
    b.emit(&ty, phi(&[skipped, (changed.clone(), taken.clone()), (ty.poison(), dead), (changed, taken)]))
}

fn switch(b: &Builder) -> Value {
    b.testing("switch");
    let (ty, selector) = (b.any_type(), b.int_type().element().clone());
    let targets = labels(b, ["case", "case", "join"]);
    let (value, origin) = (b.operand(&ty), b.label());
    // Literals of the same distribution as the inputs, so that cases are taken.
    let mut literals: Vec<String> = (0..b.below(12)).map(|_| b.constant(&selector).text).collect();
    literals.sort();
    literals.dedup();
    let chosen: Vec<String> = (0..=literals.len()).map(|_| b.pick(&targets)).collect();
    let cases: String =
        literals.iter().zip(&chosen[1..]).map(|(literal, to)| format!(" {selector} {literal}, label %{to}")).collect();
    b.line(format!("switch {}, label %{} [{cases} ]", b.variable(&selector), chosen[0]));
    let [first, second, join] = targets;
    let mut edges = vec![(value.clone(), origin); chosen.iter().filter(|to| **to == join).count()];
    for case in [first, second] {
        b.open(&case);
        edges.push((b.disturb(&value), case));
        b.line(format!("br label %{join}"));
    }
    b.open(&join);
    b.emit(&ty, phi(&edges))
}

/// Two phis that feed each other take their values at once.
fn swapping_loop(b: &Builder) -> Value {
    b.testing("loop");
    let ty = b.any_type();
    let [body, exit] = labels(b, ["loop", "exit"]);
    let (starts, count, origin) = ([b.operand(&ty), b.operand(&ty), I32.zero()], b.index(5), b.label());
    b.line(format!("br label %{body}"));
    b.open(&body);
    let current = [b.register(&ty), b.register(&ty), b.register(&I32)];
    let next = [b.disturb(&current[1]), current[0].clone(), b.binary("add", &current[2], &I32.value(1))];
    b.line(format!("br {}, label %{body}, label %{exit}", b.compare("ult", &current[2], &count)));
    for ((current, start), next) in current.iter().zip(starts).zip(next) {
        b.prepend(&body, current, phi(&[(start, origin.clone()), (next, body.clone())]));
    }
    b.open(&exit);
    current[1].clone()
}

/// A cycle of two blocks, either of which may be entered first.
fn irreducible_loop(b: &Builder) -> Value {
    b.testing("irreducible loop");
    let ty = b.any_type();
    let (halves, exit) = (labels(b, ["ping", "pong"]), b.fresh("exit"));
    let (start, count, origin) = (b.operand(&ty), b.index(6), b.label());
    b.line(format!("br {}, label %{}, label %{}", b.variable(&I1), halves[0], halves[1]));
    let states = [0, 1].map(|half| {
        b.open(&halves[half]);
        let (value, left) = (b.register(&ty), b.register(&I32));
        let next = [b.disturb(&value), b.binary("sub", &left, &I32.value(1))];
        b.line(format!("br {}, label %{exit}, label %{}", b.compare("eq", &left, &I32.zero()), halves[1 - half]));
        ([value, left], next)
    });
    for half in 0..2 {
        for (index, start) in [&start, &count].into_iter().enumerate() {
            let other = (states[1 - half].1[index].clone(), halves[1 - half].clone());
            b.prepend(&halves[half], &states[half].0[index], phi(&[(start.clone(), origin.clone()), other]));
        }
    }
    b.open(&exit);
    b.emit(&ty, phi(&[0, 1].map(|half| (states[half].1[0].clone(), halves[half].clone()))))
}

fn call(b: &Builder) -> Value {
    b.testing("call");
    let types: Vec<Type> = (0..=b.below(3)).map(|_| b.any_type()).collect();
    let parameters: Vec<Value> = types.iter().map(|ty| b.register(ty)).collect();
    let result =
        if let [only] = &types[..] { only.clone() } else { Type::Struct { fields: types.clone(), packed: false } };
    let body = b.function_body(|| {
        let pack =
            |whole, (index, member)| b.emit(&result, format!("insertvalue {whole}, {}, {index}", b.disturb(member)));
        let value = if let [only] = &parameters[..] {
            b.disturb(only)
        } else {
            parameters.iter().enumerate().fold(result.poison(), pack)
        };
        b.ret(&value);
    });
    let (symbol, inlining) = (b.symbol(), b.pick(&["", "noinline ", "alwaysinline "]));
    b.define(format!(
        "define internal spir_func {} {symbol}({}) {inlining}{body}",
        returned(&result),
        list(&parameters)
    ));
    let arguments: Vec<Value> = types.iter().map(|ty| b.operand(ty)).collect();
    b.call(&result, &symbol, &arguments.iter().collect::<Vec<_>>())
}

/// The callee changes its own copy of a `byval` argument.
fn call_through_memory(b: &Builder) -> Value {
    b.testing("byval and sret");
    let ty = Type::pair(&b.any_type(), &I32);
    let (argument, result, symbol) = (alloca(b, &ty), alloca(b, &ty), b.symbol());
    let pass =
        |result: &str, argument: &str| format!("ptr sret({ty}) align 8 {result}, ptr byval({ty}) align 8 {argument}");
    let body = b.function_body(|| {
        let copy = argument.ty.value("%copy");
        let changed = b.disturb(&b.load(&ty, &copy, 8));
        b.store(&changed, &copy, 8);
        b.store(&changed, &result.ty.value("%result"), 8);
        b.line("ret void");
    });
    b.define(format!("define internal spir_func void {symbol}({}) {body}", pass("%result", "%copy")));
    b.store(&b.operand(&ty), &argument, 8);
    b.line(format!("call spir_func void {symbol}({})", pass(&result.text, &argument.text)));
    b.observe(&b.load(&ty, &argument, 8));
    b.load(&ty, &result, 8)
}
