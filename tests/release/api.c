/* Exercises the C API: its contract, then ROUNDS times five calls on each of THREADS threads.
 * Usage: api IR THREADS ROUNDS */
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <spivot.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char *ir;
static int rounds;
static spivot_result *reference;

static void expect_failure(spivot_result *result, spivot_status status, const char *cause) {
  assert(spivot_result_status(result) == status);
  assert(spivot_result_data(result) == NULL && spivot_result_size(result) == 0);
  assert(strstr(spivot_result_messages(result), cause));
  spivot_result_free(result);
}

static void expect_text(spivot_result *result, const char *part) {
  assert(spivot_result_status(result) == SPIVOT_OK);
  assert(strlen(spivot_result_data(result)) == spivot_result_size(result));
  assert(strstr(spivot_result_data(result), part));
  spivot_result_free(result);
}

static spivot_result *write_text(const char *text, const char *flag) {
  const char *flags[] = {flag, NULL};
  return spivot_write(text, strlen(text), flags);
}

static void check_failures(void) {
  expect_failure(spivot_write(NULL, 0, NULL), SPIVOT_INVALID_INPUT, "empty");
  expect_failure(spivot_read(ir, strlen(ir), NULL), SPIVOT_INVALID_INPUT, "not a SPIR-V module");
  expect_failure(write_text("BC\xC0\xDE....", NULL), SPIVOT_INVALID_INPUT, "damaged");
  expect_failure(write_text(ir, "--help"), SPIVOT_INVALID_OPTION, "--help");
  expect_failure(write_text(ir, "--ext=+SPV_KHR_fmaa"), SPIVOT_INVALID_OPTION, "`SPV_KHR_fma`");
  expect_failure(write_text("target triple = \"spir64\"\n"
                            "define i64 @f() {\n%t = call i64 @llvm.readcyclecounter()\nret i64 %t\n}",
                            NULL),
                 SPIVOT_UNKNOWN_INTRINSIC, "llvm.readcyclecounter");
}

static void check_linking(void) {
  const char *caller = "target triple = \"spir64\"\ndeclare void @f()\n"
                       "define spir_kernel void @k() {\ncall void @f()\nret void\n}";
  const char *library = "target triple = \"spir64\"\ndefine void @f() {\nret void\n}";
  const char *whole[] = {"--whole-program", NULL};
  spivot_input inputs[] = {{"caller.ll", caller, strlen(caller), 0},
                           {"library.ll", library, strlen(library), 1},
                           {NULL, caller, strlen(caller), 0}};
  spivot_result *linked = spivot_write_program(inputs, 2, whole);
  expect_text(spivot_info(spivot_result_data(linked), spivot_result_size(linked)), "\"imports\": []");
  spivot_result_free(linked);
  expect_failure(spivot_write_program(inputs, 1, whole), SPIVOT_INVALID_INPUT, "`f`");
  expect_failure(spivot_write_program(inputs, 3, NULL), SPIVOT_INVALID_INPUT, "input 3");
  expect_failure(spivot_write_program(NULL, 0, NULL), SPIVOT_INVALID_OPTION, "no module");
}

static void check_comparing(void) {
  const void *module = spivot_result_data(reference);
  size_t size = spivot_result_size(reference);
  spivot_result *other = write_text(ir, "--fp-contract=off");
  spivot_result *same[] = {spivot_diff(module, size, module, size), spivot_roundtrip(ir, strlen(ir), NULL)};
  for (int i = 0; i < 2; i++) {
    assert(spivot_result_size(same[i]) == 0);
    expect_text(same[i], "");
  }
  expect_text(spivot_diff(module, size, spivot_result_data(other), spivot_result_size(other)), "ContractionOff");
  expect_failure(spivot_diff(module, size, NULL, 0), SPIVOT_INVALID_INPUT, "error: ");
  expect_text(spivot_disassemble(module, size), "OpEntryPoint Kernel");
  spivot_result_free(other);
}

static void check_remangling(void) {
  const char *name = "_Z15__spirv_ocl_absx", *module = "declare i64 @_Z15__spirv_ocl_absx(i64)";
  const char *flags[] = {"--to=opencl", "--text", NULL};
  expect_text(spivot_remangle_symbol(name, strlen(name), flags), "_Z15__spirv_ocl_absl\n");
  expect_text(spivot_remangle(module, strlen(module), flags), "@_Z15__spirv_ocl_absl(i64)");
  expect_failure(spivot_remangle(module, strlen(module), NULL), SPIVOT_INVALID_OPTION, "--to");
  expect_failure(spivot_remangle_symbol("\xFF", 1, flags), SPIVOT_INVALID_INPUT, "UTF-8");
}

static void *repeat(void *unused) {
  const void *module = spivot_result_data(reference);
  size_t size = spivot_result_size(reference);
  const char *flags[] = {"--text", "--builtins", "cl2.0", NULL};
  for (int round = 0; round < rounds; round++) {
    spivot_result *again = write_text(ir, NULL);
    assert(spivot_result_size(again) == size && memcmp(spivot_result_data(again), module, size) == 0);
    spivot_result_free(again);
    expect_text(spivot_read(module, size, flags), "@_Z13get_global_idj(");
    expect_text(spivot_info(module, size), "\"name\": \"saxpy\"");
    expect_failure(write_text("define nonsense", NULL), SPIVOT_INVALID_INPUT, "not valid LLVM IR");
    expect_failure(spivot_read(module, size - 8, NULL), SPIVOT_INVALID_INPUT, "error: ");
  }
  return unused;
}

int main(int argc, char **argv) {
  assert(argc == 4);
  ir = argv[1];
  rounds = atoi(argv[3]);
  reference = spivot_write(ir, strlen(ir), NULL);
  assert(spivot_result_status(reference) == SPIVOT_OK && !*spivot_result_messages(reference));
  assert(*(const uint32_t *)spivot_result_data(reference) == 0x07230203);
  assert(strchr(spivot_version(), '.'));
  check_failures();
  check_linking();
  check_comparing();
  check_remangling();

  pthread_t threads[16];
  int count = atoi(argv[2]);
  assert(count <= 16);
  for (int i = 0; i < count; i++)
    assert(pthread_create(&threads[i], NULL, repeat, NULL) == 0);
  for (int i = 0; i < count; i++)
    assert(pthread_join(threads[i], NULL) == 0);
  spivot_result_free(reference);
  spivot_result_free(NULL);
  return 0;
}
