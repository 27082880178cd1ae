; ERROR: the data layout is big-endian
target datalayout = "E-i64:64"
target triple = "spir64-unknown-unknown"
