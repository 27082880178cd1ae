; ERROR: SPIR-V cannot express the thread-local variable `own`
target triple = "spir64-unknown-unknown"

@own = thread_local global i32 0
