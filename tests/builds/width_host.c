#include "width_ispc.h"
#include <stdio.h>

extern int calls;

int main(void) {
    float values[] = {1, 4, 9};
    scale(values, 2, 10, true);
    int width = gang_width();
    printf("width %d, %d calls\n", width, calls);
    return !(values[0] == -10 && values[1] == -20 && values[2] == 9);
}
