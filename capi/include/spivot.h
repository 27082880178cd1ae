/* spivot translates LLVM IR to SPIR-V and back. Link with `pkg-config --libs spivot`.
 *
 * No function exits, prints or unwinds, and all may be called from several threads at once. SPIR-V input may be
 * hostile. LLVM IR must be trusted, because LLVM's own parser can crash on corrupt bitcode.
 */
#ifndef SPIVOT_H
#define SPIVOT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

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

/* Translates SPIR-V to LLVM 22 bitcode, or to text with "--text". `flags` holds options of `spivot read`. */
spivot_result *spivot_read(const void *module, size_t size, const char *const *flags);

/* Describes a SPIR-V module in the JSON of `spivot info --json`. */
spivot_result *spivot_info(const void *module, size_t size);

spivot_status spivot_result_status(const spivot_result *result);

/* The output, or NULL after a failure. It is aligned for 32-bit words, and a NUL follows its last byte. */
const void *spivot_result_data(const spivot_result *result);

/* The size of the output in bytes; 0 after a failure. */
size_t spivot_result_size(const spivot_result *result);

/* The error, or the warnings of a success, as lines of UTF-8; "" if there are none. */
const char *spivot_result_messages(const spivot_result *result);

/* Accepts NULL. */
void spivot_result_free(spivot_result *result);

/* The library's version, such as "0.1.0". */
const char *spivot_version(void);

#ifdef __cplusplus
}
#endif

#endif
