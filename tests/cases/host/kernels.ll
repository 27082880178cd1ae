; With --kernel, an alias becomes a kernel too, and memory keeps the host's layout.
; ALIAS-WRITE: --kernel test,first
; ALIAS-SPV-DAG: OpEntryPoint Kernel {{%.*}} "test"
; ALIAS-SPV-DAG: OpEntryPoint Kernel {{%.*}} "first"
; ALIAS-IN: 1 0 0 0 7 0 0 0
; ALIAS-OUT: 7
; NO_FLAG-ERROR: name the functions that are to be kernels with --kernel
; INTRINSIC-WRITE: --kernel timed
; INTRINSIC-ERROR: the intrinsic `llvm.x86.rdtsc` is particular to `x86_64-unknown-linux-gnu`
; ASSEMBLY-WRITE: --kernel waits --ext=+all
; ASSEMBLY-ERROR: the inline assembly `pause`
; VARIADIC-WRITE: --kernel lists
; VARIADIC-ERROR: the layout of a `va_list`
; STRUCT-WRITE: --kernel gives
; STRUCT-ERROR: returns a struct
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@test = alias void (ptr, ptr), ptr @first

define void @first(ptr %out, ptr %in) {
  call void asm sideeffect "", "r,~{memory}"(ptr %in)
  %field = getelementptr { i8, i128 }, ptr %in, i64 0, i32 1
  %x = load i32, ptr %field
  store i32 %x, ptr %out
  ret void
}

define void @timed(ptr %out) {
  %now = call i64 @llvm.x86.rdtsc()
  store i64 %now, ptr %out
  ret void
}

define void @waits() {
  call void asm sideeffect "pause", ""()
  ret void
}

define internal void @variadic(...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define void @lists() {
  call void (...) @variadic(i32 1)
  ret void
}

define void @gives(ptr sret([64 x i8]) %result) {
  ret void
}
