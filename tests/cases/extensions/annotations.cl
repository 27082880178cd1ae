// SPV-DAG: OpDecorate %table UserSemantic "on a global"
// SPV-DAG: UserSemantic "on a local"
// SPV-DAG: UserSemantic "on a field"
// IR: @llvm.global.annotations = appending
// IR: call void @llvm.var.annotation
// IR: call ptr @llvm.ptr.annotation
// IN: 5
// OUT: 16
global int table __attribute__((annotate("on a global"))) = 11;

struct Pair {
  int first;
  int second __attribute__((annotate("on a field")));
};

kernel void test(global uint *out, global uint *in) {
  struct Pair pair __attribute__((annotate("on a local")));
  pair.second = in[0];
  out[0] = pair.second + table;
}
