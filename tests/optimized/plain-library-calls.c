// Formats that need no formatting give the same bytes, and static variables are reached in all the ways that they can be.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))

static int named, lent, chosen[2], *in_data = &chosen[1];
APART void set(int *place, int value) { *place = value; }
APART void bump_named(void) { named++; }
static int compare(const void *a, const void *b) { named++; return *(const int *)a - *(const int *)b; }

APART int statics(int *elsewhere) {
    named = lent = chosen[1] = 1;
    set(&lent, 2), set(in_data, 3), set(elsewhere, 4), bump_named();
    int pair[2] = {2, 1};
    qsort(pair, 2, sizeof(int), compare);
    return named == 3 && lent == 2 && chosen[1] == 3;
}

APART char *cleared(size_t size) {
    char *block = malloc(size);
    if (block) memset(block, 0, size);
    return block;
}

int main(void) {
    char text[64] = "", copy[16], *volatile word = "50%";
    FILE *file = fmemopen(text, sizeof text, "w");
    fprintf(file, "a"), fprintf(file, "%c", 'b'), fprintf(file, "%s", word), fprintf(file, "100%%"), fprintf(file, "end\n");
    fclose(file);
    if (strcmp(text, "ab50%100%end\n")) return 1;
    sprintf(copy, "%s", word), sprintf(copy + 3, "ok");
    if (strcmp(copy, "50%ok")) return 2;

    char *volatile dirty = malloc(48);
    memset(dirty, 1, 48);
    free(dirty);
    if (cleared(48)[40]) return 3;

    int elsewhere;
    return statics(&elsewhere) ? 0 : 4;
}
