"""Builds a kernel with llvmlite, translates it with spivot, and runs it with PyOpenCL.

Needs `pip install llvmlite pyopencl`, and an OpenCL driver that takes SPIR-V.
"""

import numpy as np
import pyopencl as cl
from llvmlite import ir

import spivot

GLOBAL_SPACE = 1


def build_kernel() -> str:
    """Gives the IR of `kernel void squares(global long *out) { long i = get_global_id(0); out[i] = i * i; }`."""
    i32, i64 = ir.IntType(32), ir.IntType(64)
    module = ir.Module()
    module.triple = "spir64-unknown-unknown"

    get_global_id = ir.Function(module, ir.FunctionType(i64, [i32]), "_Z13get_global_idj")
    get_global_id.calling_convention = "spir_func"
    kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), [ir.PointerType(i64, GLOBAL_SPACE)]), "squares")
    kernel.calling_convention = "spir_kernel"

    builder = ir.IRBuilder(kernel.append_basic_block())
    index = builder.call(get_global_id, [i32(0)])
    builder.store(builder.mul(index, index), builder.gep(kernel.args[0], [index]))
    builder.ret_void()
    return str(module)


def main() -> None:
    module = spivot.write(build_kernel(), max_version="1.2")

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, module).build(), spivot.info(module).kernels[0].name)
    result = np.empty(8, np.int64)
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
    kernel(queue, result.shape, None, buffer)
    cl.enqueue_copy(queue, result, buffer)
    print(result.tolist())


if __name__ == "__main__":
    main()
