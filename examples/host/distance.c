/* Plain C, which the host could run too. Each work-item gives the rounded distance of its point from the origin. */
#include <math.h>
#include <stddef.h>

size_t __spirv_BuiltInGlobalInvocationId(int dimension);

struct point {
  short x, y;
};

void distance(unsigned *distances, const struct point *points) {
  size_t id = __spirv_BuiltInGlobalInvocationId(0);
  distances[id] = lroundf(hypotf(points[id].x, points[id].y));
}
