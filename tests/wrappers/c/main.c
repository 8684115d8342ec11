#include "sums.h"
#include <stdio.h>

int main(void) {
    int values[40];
    for (int i = 0; i < 40; i++) values[i] = i;
    int total = sum(values, 40);
    printf("%d %d\n", total, pick(1));
}
