; ERROR: the data layout gives pointers into address space 3 32 bits, and the triple {{.*}} gives them 64
target datalayout = "e-p3:32:32-i64:64"
target triple = "spir64-unknown-unknown"

define void @keep(ptr %slot, ptr addrspace(3) %local) {
  store ptr addrspace(3) %local, ptr %slot
  ret void
}
