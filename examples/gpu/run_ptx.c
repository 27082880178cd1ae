/* Runs the histogram of ../clang on an NVIDIA GPU, whose OpenCL driver takes PTX as a program's binary.
 *
 *   ../clang/build.sh histogram.spv && ./build.sh histogram.spv histogram.ptx
 *   cc run_ptx.c -lOpenCL -o run_ptx && ./run_ptx <histogram.ptx
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUES = 1 << 16, BINS = 4 };

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s failed with OpenCL status %d\n", step, status);
    exit(1);
  }
}

int main(void) {
  char *ptx = NULL;
  size_t room = 0;
  ssize_t length = getdelim(&ptx, &room, '\0', stdin);
  check(length > 0 ? CL_SUCCESS : CL_INVALID_BINARY, "reading the PTX");

  cl_int status;
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "finding a GPU");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "creating a context");
  size_t size = (size_t)length;
  cl_program program =
      clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&ptx, NULL, &status);
  check(status, "loading the PTX");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building");
  cl_kernel kernel = clCreateKernel(program, "histogram", &status);
  check(status, "finding the kernel");

  static cl_uint counts[BINS], values[VALUES];
  for (cl_uint i = 0; i < VALUES; i++)
    values[i] = i * i;
  cl_mem buffers[2];
  buffers[0] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counts, counts, &status);
  check(status, "creating the counts");
  buffers[1] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
  check(status, "creating the values");
  for (cl_uint i = 0; i < 2; i++)
    check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "setting an argument");

  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "creating a queue");
  size_t all = VALUES, group = 256;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &group, 0, NULL, NULL), "running");
  check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL), "reading back");
  printf("%u %u %u %u\n", counts[0], counts[1], counts[2], counts[3]);
  return 0;
}
