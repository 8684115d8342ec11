// _FORTIFY_SOURCE rests on these sizes.
// only optimized
#include <stdlib.h>
int main(int count, char **words) {
    char *fixed = malloc(10), *sized = malloc(count + 4), small[7], large[9];
    return __builtin_object_size(fixed, 0) != 10 || __builtin_dynamic_object_size(sized, 0) != 5 ||
           __builtin_object_size(count ? small : large, 0) != 9;
}
