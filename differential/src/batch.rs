//! Many programs behind one kernel, so that they share the start-up of every compiler.

use std::fmt::Write;

use crate::generate::{Program, ROWS, for_device, for_host};
use crate::unpack;

const DEVICE: &str = r#"target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"
"#;

const WORK_ITEM: &str = "@_Z13get_global_idj";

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

    /// Each program gets a work-item of its own, so that its trap ends no other.
    fn functions(self) -> String {
        let mut text: String = self.0.iter().map(|program| program.text.as_str()).collect();
        let entry = |(priority, symbol): &(u32, String)| {
            format!("{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {symbol}, ptr null }}")
        };
        let constructors: Vec<String> = self.0.iter().flat_map(|program| &program.constructors).map(entry).collect();
        if !constructors.is_empty() {
            let (count, entries) = (constructors.len(), constructors.join(", "));
            let _ = writeln!(text, "@llvm.global_ctors = appending global [{count} x {{ i32, ptr, ptr }}] [{entries}]");
        }
        let cases: String =
            self.0.iter().enumerate().map(|(item, it)| format!(" i64 {item}, label %{}", it.name)).collect();
        let _ = write!(
            text,
            "define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) noinline {{\n  \
             %item = call spir_func i64 {WORK_ITEM}(i32 0)\n  \
             switch i64 %item, label %end [{cases} ]\n"
        );
        let (mut output, mut input) = (0, 0);
        for Program { name, inputs, outputs, .. } in self.0 {
            let _ = write!(
                text,
                "{name}:\n  %{name}.out = getelementptr i32, ptr addrspace(1) %out, i64 {output}\n  \
                 %{name}.in = getelementptr i32, ptr addrspace(1) %in, i64 {input}\n  \
                 call spir_func void @{name}(ptr addrspace(1) %{name}.out, ptr addrspace(1) %{name}.in)\n  \
                 br label %end\n"
            );
            output += padded(*outputs);
            input += padded(inputs[0].len());
        }
        text + "end:\n  ret void\n}\n"
    }

    fn library(self) -> String {
        self.0.iter().map(|program| program.library.as_str()).collect()
    }

    pub fn device_module(self) -> String {
        let imports: String = self.0.iter().map(|program| program.imports.as_str()).collect();
        for_device(&format!("{DEVICE}declare spir_func i64 {WORK_ITEM}(i32)\n{imports}{}", self.functions()))
    }

    /// The module that defines what the other imports, if that imports anything.
    pub fn device_library(self) -> Option<String> {
        Some(self.library()).filter(|text| !text.is_empty()).map(|text| for_device(&format!("{DEVICE}{text}")))
    }

    /// The same functions in a program that reads each row from standard input and writes to standard output.
    pub fn host_module(self) -> String {
        let functions =
            for_host(&(self.functions() + &self.library())).replace("spir_func ", "").replace("spir_kernel ", "");
        let functions: String = functions.replace("@llvm.trap", "@end_item").lines().map(unpack::rewritten).collect();
        let (input, output, items) = (4 * self.input(0).len(), 4 * self.output_words(), self.0.len());
        format!(
            "{functions}
@input = global [{input} x i8] zeroinitializer, align 16
@output = global [{output} x i8] zeroinitializer, align 16
@item = global i64 0
@escape = global [64 x i64] zeroinitializer, align 16
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
define i64 {WORK_ITEM}(i32 %dimension) {{
  %item = load i64, ptr @item
  ret i64 %item
}}
define void @end_item() noreturn {{
  call void @_longjmp(ptr @escape, i32 1)
  unreachable
}}
define void @run_item() noinline {{
  %jumped = call i32 @_setjmp(ptr @escape)
  switch i32 %jumped, label %end [ i32 0, label %run ]
run:
  call void @test(ptr addrspace(1) addrspacecast (ptr @output to ptr addrspace(1)),
                  ptr addrspace(1) addrspacecast (ptr @input to ptr addrspace(1)))
  br label %end
end:
  ret void
}}
define i32 @main() {{
entry:
  br label %row
row:
  %done = phi i32 [ 1, %entry ], [ %next, %written ]
  call i64 @read(i32 0, ptr @input, i64 {input})
  call void @llvm.memset(ptr @output, i8 0, i64 {output}, i1 false)
  br label %items
items:
  %item = phi i64 [ 0, %row ], [ %next.item, %items ]
  store i64 %item, ptr @item
  call void @run_item()
  %next.item = add i64 %item, 1
  %more.items = icmp ult i64 %next.item, {items}
  br i1 %more.items, label %items, label %written
written:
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
