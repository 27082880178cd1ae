/* Translates a kernel with libspivot and runs it on the first OpenCL device, whose driver has an LLVM of its own.
 *
 *   cc run.c $(pkg-config --cflags --libs spivot) -lOpenCL -o run && ./run
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <spivot.h>
#include <stdio.h>
#include <stdlib.h>

static const char IR[] = "target triple = \"spir64-unknown-unknown\"\n"
                         "declare spir_func i64 @_Z13get_global_idj(i32)\n"
                         "define spir_kernel void @square(ptr addrspace(1) %out) {\n"
                         "  %i = call spir_func i64 @_Z13get_global_idj(i32 0)\n"
                         "  %at = getelementptr i64, ptr addrspace(1) %out, i64 %i\n"
                         "  %square = mul i64 %i, %i\n"
                         "  store i64 %square, ptr addrspace(1) %at\n"
                         "  ret void\n"
                         "}\n";

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s failed with OpenCL status %d\n", step, status);
    exit(1);
  }
}

int main(void) {
  const char *flags[] = {"--max-version=1.2", NULL};
  spivot_result *spirv = spivot_write(IR, sizeof IR - 1, flags);
  fputs(spivot_result_messages(spirv), stderr);
  if (spivot_result_status(spirv) != SPIVOT_OK)
    return 1;

  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "creating a context");
  cl_program program = clCreateProgramWithIL(context, spivot_result_data(spirv), spivot_result_size(spirv), &status);
  check(status, "loading the module");
  spivot_result_free(spirv);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");

  cl_ulong squares[6];
  size_t count = sizeof squares / sizeof *squares;
  cl_kernel kernel = clCreateKernel(program, "square", &status);
  check(status, "finding the kernel");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "creating a queue");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, NULL, &status);
  check(status, "creating a buffer");
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting the argument");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "running");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL), "reading back");
  for (size_t i = 0; i < count; i++)
    printf("%u%c", (unsigned)squares[i], i + 1 < count ? ' ' : '\n');
  return 0;
}
