; An entry point lists the variables that it reaches through calls, recursion and initializers, and no others.
; WARNING: the function is recursive
; OLD-SPV: OpEntryPoint Kernel %first "first" [[SIZE:%[A-Za-z0-9_]+]]{{$}}
; OLD-SPV: OpEntryPoint Kernel %second "second" [[SIZE]]{{$}}
; OLD-SPV: OpEntryPoint Kernel %third "third"{{$}}
; NEW-WRITE: --keep-hints
; NEW-SPV: OpEntryPoint Kernel %first "first" %target %pointer [[SIZE:%[A-Za-z0-9_]+]]{{$}}
; NEW-SPV: OpEntryPoint Kernel %second "second" %target %pointer [[SIZE]]{{$}}
; NEW-SPV: OpEntryPoint Kernel %third "third" %target{{$}}
target triple = "spir64-unknown-unknown"

@target = internal addrspace(1) global i32 0
@pointer = internal addrspace(1) global ptr addrspace(1) @target

declare i32 @get_work_dim()

define internal void @ping() {
  %dimensions = call i32 @get_work_dim()
  %next = add nsw i32 %dimensions, 1
  call void @pong()
  ret void
}

define internal void @pong() {
  %address = load ptr addrspace(1), ptr addrspace(1) @pointer
  call void @ping()
  ret void
}

define spir_kernel void @first() {
  call void @ping()
  ret void
}

define spir_kernel void @second() {
  call void @pong()
  ret void
}

define spir_kernel void @third() {
  store i32 1, ptr addrspace(1) @target
  ret void
}
