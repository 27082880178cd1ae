// Each work-item takes the value of its neighbour in the subgroup, and odd lanes add 100.
gpu.module @kernels attributes {llvm.target_triple = "spirv64-unknown-unknown"} {
  gpu.func @neighbour(%out: !llvm.ptr<1>, %in: !llvm.ptr<1>) kernel attributes {intel_reqd_sub_group_size = 8 : i32} {
    %one = arith.constant 1 : i32
    %width = arith.constant 8 : i32
    %hundred = arith.constant 100 : i32
    %thread = gpu.thread_id x
    %i = arith.index_castui %thread : index to i64
    %source = llvm.getelementptr %in[%i] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i32
    %own = llvm.load %source : !llvm.ptr<1> -> i32
    %other, %valid = gpu.shuffle xor %own, %one, %width : i32
    %lane = gpu.lane_id
    %lane32 = arith.index_castui %lane : index to i32
    %odd = arith.andi %lane32, %one : i32
    %bonus = arith.muli %odd, %hundred : i32
    %sum = arith.addi %other, %bonus : i32
    %target = llvm.getelementptr %out[%i] : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, i32
    llvm.store %sum, %target : i32, !llvm.ptr<1>
    gpu.return
  }
}
