; WARNING: the data layout's pointers have 4 bytes, and the triple's 8
target datalayout = "e-p3:32:32-i64:64"
target triple = "spir64-unknown-unknown"

define void @keep(ptr %slot, ptr addrspace(3) %local) {
  store ptr addrspace(3) %local, ptr %slot
  ret void
}
