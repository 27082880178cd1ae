/* Preloaded into an OpenCL program, this gives it the PTX in the file $SPIVOT_PTX whenever it asks for source code to
 * be compiled. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret) {
  (void)count, (void)strings, (void)lengths;
  const char *path = getenv("SPIVOT_PTX");
  FILE *file = path ? fopen(path, "r") : NULL;
  char *ptx = NULL;
  size_t room = 0;
  ssize_t length = file ? getdelim(&ptx, &room, '\0', file) : -1;
  cl_device_id device;
  if (length < 0 || clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL) != CL_SUCCESS)
    abort();
  fclose(file);
  puts("the PTX is loaded");
  size_t size = (size_t)length;
  return clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&ptx, NULL, errcode_ret);
}
