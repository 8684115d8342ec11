#include <amx.isph>

export void scale(uniform float values[],
                  float factor) { //~ error: the parameter `factor`
}

void tiles() {
    amx_tile_zero(0); //~ error: needs a 64-bit target with `amx-tile`
}
