//! Many programs behind one kernel, so that they share the start-up of every compiler.

use std::fmt::Write;

use crate::generate::{Program, ROWS};
use crate::unpack;

const DEVICE: &str = r#"target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"
"#;

/// The output words of one program, for each row of inputs.
pub type Outputs = Vec<Vec<u32>>;

#[derive(Clone, Copy)]
pub struct Batch<'a>(pub &'a [&'a Program]);

/// Each program's part of a buffer starts on 16 bytes.
fn padded(words: usize) -> usize {
    words.next_multiple_of(4)
}

impl Batch<'_> {
    pub fn input(self, row: usize) -> Vec<u32> {
        let mut words = Vec::new();
        for program in self.0 {
            words.extend(&program.inputs[row]);
            words.resize(padded(words.len()), 0);
        }
        words
    }

    pub fn output_words(self) -> usize {
        self.0.iter().map(|program| padded(program.outputs)).sum()
    }

    /// Gives each program its part of each row of output.
    pub fn split(self, rows: &[Vec<u32>]) -> Vec<Outputs> {
        let mut end = 0;
        let part = |program: &&Program| {
            let start = end;
            end += padded(program.outputs);
            rows.iter().map(|row| row[start..start + program.outputs].to_vec()).collect()
        };
        self.0.iter().map(part).collect()
    }

    fn functions(self) -> String {
        let mut text: String = self.0.iter().map(|program| program.text.as_str()).collect();
        text += "define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n";
        let (mut output, mut input) = (0, 0);
        for Program { name, inputs, outputs, .. } in self.0 {
            let _ = write!(
                text,
                "  %{name}.out = getelementptr i32, ptr addrspace(1) %out, i64 {output}\n  \
                 %{name}.in = getelementptr i32, ptr addrspace(1) %in, i64 {input}\n  \
                 call spir_func void @{name}(ptr addrspace(1) %{name}.out, ptr addrspace(1) %{name}.in)\n"
            );
            output += padded(*outputs);
            input += padded(inputs[0].len());
        }
        text + "  ret void\n}\n"
    }

    pub fn device_module(self) -> String {
        format!("{DEVICE}{}", self.functions())
    }

    /// The same functions in a program that reads each row from standard input and writes to standard output.
    pub fn host_module(self) -> String {
        let functions = self.functions().replace("spir_func ", "").replace("spir_kernel ", "");
        let functions: String = functions.lines().map(unpack::rewritten).collect();
        let (input, output) = (4 * self.input(0).len(), 4 * self.output_words());
        format!(
            "{functions}
@input = global [{input} x i8] zeroinitializer, align 16
@output = global [{output} x i8] zeroinitializer, align 16
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)

define i32 @main() {{
entry:
  br label %row
row:
  %done = phi i32 [ 1, %entry ], [ %next, %row ]
  call i64 @read(i32 0, ptr @input, i64 {input})
  call void @llvm.memset(ptr @output, i8 0, i64 {output}, i1 false)
  call void @test(ptr addrspace(1) addrspacecast (ptr @output to ptr addrspace(1)),
                  ptr addrspace(1) addrspacecast (ptr @input to ptr addrspace(1)))
  call i64 @write(i32 1, ptr @output, i64 {output})
  %next = add i32 %done, 1
  %more = icmp ult i32 %done, {ROWS}
  br i1 %more, label %row, label %exit
exit:
  ret i32 0
}}
"
        )
    }
}

/// Applies an action to all programs at once. Where it fails, halves the batch until the culprits stand alone.
pub fn sift<T, E>(programs: &[&Program], action: &mut impl FnMut(Batch) -> Result<Vec<T>, E>) -> Vec<Result<T, E>> {
    if programs.is_empty() {
        return Vec::new();
    }
    match action(Batch(programs)) {
        Ok(results) => results.into_iter().map(Ok).collect(),
        Err(error) if programs.len() == 1 => vec![Err(error)],
        Err(_) => programs.chunks(programs.len().div_ceil(2)).flat_map(|half| sift(half, action)).collect(),
    }
}
