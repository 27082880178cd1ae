// NVIDIA's back end would leave out the padding of these vectors.
// RUN-IN: 1
// RUN-OUT: 6 7 13
// NVIDIA-TARGET: nvptx64-nvidia-nvcl
// NVIDIA-GPU: @points = {{.*}}[2 x { <4 x i32>, i32
// NVIDIA-GPU: @shorts = {{.*}}[2 x <4 x i16>]
constant struct {
  int3 place;
  int weight;
} points[] = {{(int3)(1, 2, 3), 4}, {(int3)(4, 5, 6), 7}};
constant short3 shorts[] = {(short3)(8, 9, 10), (short3)(11, 12, 13)};

kernel void test(global int *out, global const int *in) {
  out[0] = points[in[0]].place.z;
  out[1] = points[in[0]].weight;
  out[2] = shorts[in[0]].z;
}
