/* spivot translates LLVM IR to SPIR-V and back. Link with `pkg-config --libs spivot`.
 *
 * No function exits, prints or unwinds, and all may be called from several threads at once. Every input may be
 * hostile.
 */
#ifndef SPIVOT_H
#define SPIVOT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The newest release that "--llvm" takes. */
#define SPIVOT_NEWEST_LLVM 23

/* A later release may add values. All but SPIVOT_OK are failures. */
typedef enum spivot_status {
  SPIVOT_OK = 0,
  SPIVOT_INVALID_OPTION = 1,    /* a flag or its value does not exist */
  SPIVOT_INVALID_INPUT = 2,     /* the input is damaged, invalid or of another kind */
  SPIVOT_UNSUPPORTED = 3,       /* the input is valid, but the other side cannot express it */
  SPIVOT_NOT_ENABLED = 4,       /* it needs an extension or a version that the flags rule out */
  SPIVOT_UNKNOWN_INTRINSIC = 5, /* see --allow-unknown-intrinsics */
  SPIVOT_LIMIT = 6,             /* it passes a limit of SPIR-V or of spivot */
  SPIVOT_INTERNAL = 7           /* a fault in spivot itself */
} spivot_status;

/* The outcome of a call. It is never NULL, and owns all that its accessors return. */
typedef struct spivot_result spivot_result;

/* Translates LLVM IR, as text or bitcode, to SPIR-V.
 * `flags` is NULL, or a NULL-terminated array of the options of `spivot write`, such as "--max-version=1.2". */
spivot_result *spivot_write(const void *ir, size_t size, const char *const *flags);

/* One file of a program: LLVM IR as text or bitcode, an OpenCL SPIR-V module, or an ar archive of those. */
typedef struct spivot_input {
  const char *name; /* what messages call it; may be NULL */
  const void *data;
  size_t size;
  int is_library; /* if it is not 0, only what the program uses comes in */
} spivot_input;

/* Links the inputs by LLVM's rules of linkage, and translates them to one SPIR-V module. `flags` is as above. */
spivot_result *spivot_write_program(const spivot_input *inputs, size_t count, const char *const *flags);

/* Translates SPIR-V to bitcode, or to text with "--text". `flags` holds options of `spivot read`.
 * The IR is for LLVM 22, or for the release that a flag such as "--llvm=19" names. No environment variable is read. */
spivot_result *spivot_read(const void *module, size_t size, const char *const *flags);

/* Describes a SPIR-V module in the JSON of `spivot info --json`. */
spivot_result *spivot_info(const void *module, size_t size);

/* Gives a SPIR-V module as assembly text, which spirv-as takes. */
spivot_result *spivot_disassemble(const void *module, size_t size);

/* Gives the hunks of a unified diff between two SPIR-V modules. The output is empty if they differ only in ids, debug
 * names or the order of declarations. */
spivot_result *spivot_diff(const void *first, size_t first_size, const void *second, size_t second_size);

/* Writes, reads and writes again, and compares the two modules as spivot_diff does.
 * `flags` holds options of `spivot write`. */
spivot_result *spivot_roundtrip(const void *input, size_t size, const char *const *flags);

/* Renames the builtins of an LLVM module, and gives bitcode, or text with "--text".
 * `flags` holds options of `spivot remangle`, and must have "--to=opencl" or "--to=sycl". */
spivot_result *spivot_remangle(const void *ir, size_t size, const char *const *flags);

/* Gives the new names of one symbol, one to a line. `size` does not count a NUL, and `flags` is as above. */
spivot_result *spivot_remangle_symbol(const void *name, size_t size, const char *const *flags);

spivot_status spivot_result_status(const spivot_result *result);

/* The output, or NULL after a failure. It is aligned for 32-bit words, and a NUL follows its last byte. */
const void *spivot_result_data(const spivot_result *result);

/* The size of the output in bytes; 0 after a failure. */
size_t spivot_result_size(const spivot_result *result);

/* The error, or the warnings of a success, as lines of UTF-8; "" if there are none. */
const char *spivot_result_messages(const spivot_result *result);

/* Accepts NULL. */
void spivot_result_free(spivot_result *result);

/* The library's version, such as "0.3.0". */
const char *spivot_version(void);

#ifdef __cplusplus
}
#endif

#endif
