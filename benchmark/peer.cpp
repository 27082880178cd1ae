// Khronos's translator as a program: `peer write|read IN -o OUT`.

#include "khronos.h"

int main(int count, char **arguments) {
  require(count == 5, "usage: peer write|read IN -o OUT");
  bool is_spirv = std::string(arguments[1]) == "read";
  std::string output = khronos_translate(LLVMContextCreate(), content_of(arguments[2]), is_spirv);
  require(std::ofstream(arguments[4], std::ios::binary).write(output.data(), output.size()).flush().good(),
          "cannot write the output");
  // Like spivot, it frees nothing at its end.
  std::_Exit(0);
}
