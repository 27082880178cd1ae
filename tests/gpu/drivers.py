"""Runs PTX through NVIDIA's two drivers. The first argument of a kernel is the buffer that is read back."""

import os
import re
from ctypes import CDLL, Array, byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p, sizeof
from dataclasses import dataclass

# Each of the two OpenCL loaders reads one of these, and then sees no other platform.
os.environ["OCL_ICD_VENDORS"] = os.environ["OCL_ICD_FILENAMES"] = "libnvidia-opencl.so.1"

CL_DEVICE_TYPE_GPU = 1 << 2
CL_MEM_COPY_HOST_PTR = 1 << 5


class DriverError(Exception):
    pass


@dataclass
class Buffer:
    words: list[int]

    def content(self) -> Array[c_uint32]:
        """It has a spare word, because a buffer cannot be empty."""
        return (c_uint32 * (len(self.words) + 1))(*self.words)


@dataclass
class Local:
    size: int


Argument = Buffer | Local | bytes
Sizes = tuple[int, int, int]


def taken(ptx: bytes, kernel: str, arguments: list[Argument]) -> list[Argument]:
    """A kernel may leave out the last ones."""
    return arguments[: len(set(re.findall(rf"\b{kernel}_param_\d+", ptx.decode())))]


class Driver:
    def __init__(self, library: str) -> None:
        self.library = CDLL(library)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise DriverError(f"{name} gave {status}")


class OpenCl(Driver):
    def __init__(self) -> None:
        super().__init__("libOpenCL.so.1")
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(CL_DEVICE_TYPE_GPU), 1, byref(self.device), None)

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise DriverError(f"{name} gave {status.value}")
        return made

    def run(self, ptx: bytes, name: str, arguments: list[Argument], group: Sizes, groups: int) -> list[int]:
        device = byref(self.device)
        context = self.create("clCreateContext", None, 1, device, None, None)
        binary = byref(c_size_t(len(ptx))), byref(c_char_p(ptx))
        program = self.create("clCreateProgramWithBinary", context, 1, device, *binary, None)
        self.call("clBuildProgram", program, 1, device, b"", None, None)
        kernel = self.create("clCreateKernel", program, name.encode())
        queue = self.create("clCreateCommandQueue", context, self.device, c_uint64(0))
        buffers = []
        for index, argument in enumerate(taken(ptx, name, arguments)):
            if isinstance(argument, Buffer):
                content = argument.content()
                flags, size = c_uint64(CL_MEM_COPY_HOST_PTR), c_size_t(sizeof(content))
                buffers.append((self.create("clCreateBuffer", context, flags, size, content), content))
                self.call("clSetKernelArg", kernel, index, c_size_t(sizeof(c_void_p)), byref(buffers[-1][0]))
            elif isinstance(argument, Local):
                self.call("clSetKernelArg", kernel, index, c_size_t(argument.size), None)
            else:
                self.call("clSetKernelArg", kernel, index, c_size_t(len(argument)), argument)
        whole, part = (c_size_t * 3)(group[0] * groups, *group[1:]), (c_size_t * 3)(*group)
        self.call("clEnqueueNDRangeKernel", queue, kernel, 1 if group[1] == 1 else 2, None, whole, part, 0, None, None)
        self.call("clFinish", queue)
        for buffer, words in buffers[:1]:
            self.call(
                "clEnqueueReadBuffer", queue, buffer, 1, c_size_t(0), c_size_t(sizeof(words)), words, 0, None, None
            )
        CDLL(None).fflush(None)
        return [word for _, words in buffers[:1] for word in words[:-1]]


class Cuda(Driver):
    def __init__(self) -> None:
        super().__init__("libcuda.so.1")
        self.call("cuInit", 0)

    def run(self, ptx: bytes, name: str, arguments: list[Argument], group: Sizes, groups: int) -> list[int]:
        context, module, kernel = c_void_p(), c_void_p(), c_void_p()
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuModuleLoadData", byref(module), ptx)
        self.call("cuModuleGetFunction", byref(kernel), module, name.encode())
        buffers, values, shared = [], [], 128
        for argument in taken(ptx, name, arguments):
            if isinstance(argument, Buffer):
                address, content = c_uint64(), argument.content()
                self.call("cuMemAlloc_v2", byref(address), c_size_t(sizeof(content)))
                self.call("cuMemcpyHtoD_v2", address, content, c_size_t(sizeof(content)))
                buffers.append((address, content))
                values.append(bytes(address))
            elif isinstance(argument, Local):
                values.append(bytes(c_uint32(shared)))
                shared += argument.size
            else:
                values.append(argument)
        pointers = (c_char_p * len(values))(*values)
        self.call("cuLaunchKernel", kernel, groups, 1, 1, *group, shared, None, pointers, None)
        self.call("cuCtxSynchronize")
        for address, words in buffers[:1]:
            self.call("cuMemcpyDtoH_v2", words, address, c_size_t(sizeof(words)))
        CDLL(None).fflush(None)
        return [word for _, words in buffers[:1] for word in words[:-1]]


DRIVERS: dict[str, type[OpenCl] | type[Cuda]] = {"nvptx64-nvidia-nvcl": OpenCl, "nvptx64-nvidia-cuda": Cuda}
