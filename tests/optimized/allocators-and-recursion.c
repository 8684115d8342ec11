// What is deduced of wrappers around `malloc` and of recursive functions must not hide a write.
#include <stdint.h>
#include <stdlib.h>
#define APART __attribute__((noinline))

int *last;
APART int *fresh(void) { int *p = malloc(8); if (p) p[0] = 7; return p; }
APART int *after_header(void) { int *p = malloc(16); p[0] = 5; return p + 1; }
APART int *remembered(void) { return last = malloc(4); }
APART int *own_or_fresh(int *own) { return own ? own : malloc(4); }
APART char *from_number(uintptr_t address) { return address ? (char *)0 + address : malloc(1); }
APART void bump_last(void) { ++*last; }

struct node { struct node *next; int value; };
// It writes only through its argument, but passes itself other memory.
APART void clear(struct node *node) { if (node->next) clear(node->next); node->value = 0; }
APART void swap_down(int *read, int *written, int depth) {
    if (depth) swap_down(written, read, depth - 1);
    *written += *read;
}
APART void keep_second(int *first, int *second, int depth) {
    if (depth) keep_second(second, first, depth - 1); else last = second;
    last[0] += depth;
}
APART int length(struct node *node) { return node ? 2 * length(node->next) + 1 : 0; }

int main(void) {
    int *a = fresh(), *b = fresh();
    a[0] += 1;
    if (a[0] != 8 || b[0] != 7 || after_header()[-1] != 5) return 1;

    int *kept = remembered();
    *kept = 1;
    bump_last();
    if (*kept != 2) return 2;

    int own = 1;
    *own_or_fresh(&own) = 3;
    char byte = 1;
    *from_number((uintptr_t)&byte) = 4;
    if (own != 3 || byte != 4) return 3;

    struct node tail = {0, 1}, head = {&tail, 2};
    clear(&head);
    if (tail.value != 0) return 4;

    int x = 1, y = 10;
    swap_down(&x, &y, 1);
    if (x != 11 || y != 21) return 5;

    int first = 0, second = 0;
    keep_second(&first, &second, 1);
    first = 5;
    bump_last();
    if (first != 6) return 6;

    int total = 0;
    for (int round = 0; round < 3; round++) total += length(&head), head.next = 0;
    return total == 5 ? 0 : 7;
}
