// Calls spivot's library and Khronos's in turns in one process: `libraries write|read IN RUNS`.
// It prints the fastest call of each, in nanoseconds. A call includes freeing all that it has made.

#include "khronos.h"

#include <spivot.h>

#include <algorithm>
#include <chrono>

using std::chrono::nanoseconds;

template <typename Call> static nanoseconds time_of(Call call) {
  auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::steady_clock::now() - start;
}

int main(int count, char **arguments) {
  require(count == 4, "usage: libraries write|read IN RUNS");
  bool is_spirv = std::string(arguments[1]) == "read";
  std::string input = content_of(arguments[2]);
  auto ours = [&] {
    const char *opencl_names[] = {"--builtins=cl1.2", nullptr};
    spivot_result *result = is_spirv ? spivot_read(input.data(), input.size(), opencl_names)
                                     : spivot_write(input.data(), input.size(), nullptr);
    require(spivot_result_status(result) == SPIVOT_OK, spivot_result_messages(result));
    spivot_result_free(result);
  };
  auto theirs = [&] {
    LLVMContextRef context = LLVMContextCreate();
    khronos_translate(context, input, is_spirv);
    LLVMContextDispose(context);
  };
  nanoseconds our_best = nanoseconds::max(), their_best = nanoseconds::max();
  for (int run = 0; run < std::stoi(arguments[3]); ++run) {
    our_best = std::min(our_best, time_of(ours));
    their_best = std::min(their_best, time_of(theirs));
  }
  std::cout << our_best.count() << ' ' << their_best.count() << '\n';
}
