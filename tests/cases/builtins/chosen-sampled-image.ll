; ERROR: SPIR-V cannot choose between sampled images
target triple = "spir64-unknown-unknown"

%sampled = type target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0)

define %sampled @either(i1 %which, %sampled %first, %sampled %second) {
  %chosen = select i1 %which, %sampled %first, %sampled %second
  ret %sampled %chosen
}
