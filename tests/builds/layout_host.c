/* Compiled both as C and as C++. */
#include "layout.h"

#ifdef __cplusplus
using namespace ispc;
#define BY_REFERENCE(object) object
static Scene scene = {};
#else
#define BY_REFERENCE(object) &object
static struct Scene scene;
#endif

int main(void) {
    float grid[2][2] = {{1, 2}, {7, 8}};
    describe(BY_REFERENCE(scene), 0, grid, 0);
    return !(scene.origin.v[2] == 3 && scene.corners[1][2].weight == 7 && scene.shape == FLAT && scene.lanes[3] == 3 &&
             scene.class_ == sizeof scene);
}
