//! Runs the emulated conversions of every small float, and holds them against a search through all its numbers.

use std::fmt::Write;

use spivot_testing::Failure;
use spivot_testing::opencl::{Launch, Runner, Runtime};

/// Each has its width, the bits of its fraction, its bias, and how many of its largest magnitudes are no numbers.
const FORMATS: [(&str, u32, u32, i32, u32); 11] = [
    ("Float8E5M2", 8, 2, 15, 4),
    ("Float8E5M2FNUZ", 8, 2, 16, 0),
    ("Float8E4M3", 8, 3, 7, 8),
    ("Float8E4M3FN", 8, 3, 7, 1),
    ("Float8E4M3FNUZ", 8, 3, 8, 0),
    ("Float8E4M3B11FNUZ", 8, 3, 11, 0),
    ("Float8E3M4", 8, 4, 3, 16),
    ("Float8E8M0FNU", 8, 0, 127, 1),
    ("Float6E3M2FN", 6, 2, 3, 0),
    ("Float6E2M3FN", 6, 3, 1, 0),
    ("Float4E2M1FN", 4, 1, 1, 0),
];
const MODES: [&str; 5] = ["tonearest", "tonearestaway", "towardzero", "upward", "downward"];
/// The kernel converts in each mode from a float and from a double, and then converts its own number back.
const RESULTS: usize = 2 * MODES.len() + 1;

fn kernel(name: &str, bits: u32) -> String {
    let mut text = format!(
        "target triple = \"spir64\"
        define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
        %id = call i64 @_Z13get_global_idj(i32 0)
        %from = getelementptr float, ptr addrspace(1) %in, i64 %id
        %float = load float, ptr addrspace(1) %from
        %double = fpext float %float to double
        %code = trunc i64 %id to i{bits}
        %number = call float @llvm.convert.from.arbitrary.fp.f32.i{bits}(i{bits} %code, metadata !\"{name}\")
        %row = getelementptr [{RESULTS} x i32], ptr addrspace(1) %out, i64 %id
        store float %number, ptr addrspace(1) %row\n"
    );
    for index in 0..2 * MODES.len() {
        let (mode, (ty, suffix)) = (MODES[index / 2], [("float", "f32"), ("double", "f64")][index % 2]);
        _ = writeln!(
            text,
            "%c{index} = call i{bits} @llvm.convert.to.arbitrary.fp.i{bits}.{suffix}({ty} %{ty}, metadata !\"{name}\",
            metadata !\"round.{mode}\", i1 true)
            %w{index} = zext i{bits} %c{index} to i32
            %p{index} = getelementptr i32, ptr addrspace(1) %row, i64 {}
            store i32 %w{index}, ptr addrspace(1) %p{index}",
            index + 1
        );
    }
    text + "ret void\n}\ndeclare i64 @_Z13get_global_idj(i32)"
}

/// Gives the position of the magnitude that `x` rounds to.
fn nearest(magnitudes: &[f64], x: f64, mode: &str, has_fraction: bool) -> usize {
    let below = magnitudes.iter().rposition(|&it| it <= x.abs()).unwrap_or(0);
    let Some(&above) = magnitudes.get(below + 1).filter(|_| magnitudes[below] < x.abs()) else { return below };
    let middle = (magnitudes[below] + above) / 2.0;
    let grows = match mode {
        "tonearest" => x.abs() > middle || x.abs() == middle && (below % 2 == 1 || !has_fraction),
        "tonearestaway" => x.abs() >= middle,
        _ => mode == if x < 0.0 { "downward" } else { "upward" },
    };
    below + usize::from(grows)
}

pub fn test() -> Result<(), Failure> {
    let mut runner = Runner::new(Runtime::Pocl);
    for (name, bits, fraction_bits, bias, specials) in FORMATS {
        let sign = 1u32 << (bits - u32::from(fraction_bits != 0));
        let magnitude = |code: u32| {
            let (exponent, fraction) = ((code >> fraction_bits) as i32, f64::from(code % (1 << fraction_bits)));
            let fraction = fraction / f64::from(1 << fraction_bits);
            if exponent == 0 && fraction_bits != 0 {
                fraction * 2f64.powi(1 - bias)
            } else {
                (1.0 + fraction) * 2f64.powi(exponent - bias)
            }
        };
        let magnitudes: Vec<_> = (0..sign - specials).map(magnitude).collect();
        let mut inputs = vec![f32::MAX, f32::INFINITY, 1e-40];
        for pair in magnitudes.windows(2) {
            let (low, middle) = (pair[0] as f32, ((pair[0] + pair[1]) / 2.0) as f32);
            inputs.extend([low, low.next_up(), middle.next_down(), middle, middle.next_up()]);
        }
        if fraction_bits != 0 {
            inputs.extend(inputs.clone().into_iter().map(|x| -x));
        }
        let module = spivot::write(kernel(name, bits).as_bytes(), &spivot::WriteOptions::new());
        let words = inputs.iter().map(|x| x.to_bits()).collect();
        let launch = Launch { work_groups: inputs.len(), ..Launch::new(words, RESULTS * inputs.len()) };
        let outputs = runner.run(module.map_err(|error| error.to_string())?.bytes(), &[launch])?.outputs.remove(0);
        for (id, (row, &x)) in outputs.chunks(RESULTS).zip(&inputs).enumerate() {
            let code = id as u32 % (1 << bits);
            let expected = match magnitudes.get((code % sign) as usize) {
                _ if name.ends_with("UZ") && code == sign => f32::NAN,
                Some(&number) => number as f32,
                None if specials > 1 && code % sign == sign - specials => f32::INFINITY,
                None => f32::NAN,
            };
            let (expected, got) = (if code >= sign { -expected } else { expected }, f32::from_bits(row[0]));
            if expected.to_bits() != got.to_bits() && !(expected.is_nan() && got.is_nan()) {
                return Err(format!("{name}: {code} gives {got}, and not {expected}"));
            }
            for (index, &got) in row[1..].iter().enumerate() {
                let code = nearest(&magnitudes, x.into(), MODES[index / 2], fraction_bits != 0) as u32;
                let has_sign = x.is_sign_negative() && (code != 0 || !name.ends_with("UZ"));
                if got != code | if has_sign { sign } else { 0 } {
                    return Err(format!("{name}: {x:e} gives {got} in conversion {index}, and not {code}"));
                }
            }
        }
    }
    Ok(())
}
