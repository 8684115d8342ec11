// Frames of many pages, with calls from the middle of them.
extern "C" void visit(uniform int *uniform memory);

extern "C" __regcall noinline uniform int fixed(uniform int count, float more) {
    uniform int large[20000];
    foreach (i = 0 ... count)
        large[i] = i + more;
    visit(large);
    return large[count - 1];
}

export uniform int grows(uniform int count) {
    uniform int medium[3000];
    uniform int *uniform own = (uniform int *uniform)alloca(count * sizeof(uniform int));
    own[0] = medium[0] = 1;
    visit(medium);
    visit(own);
    return fixed(count, 2) + own[0] + medium[0];
}

export uniform int overflows(uniform int count) {
    uniform int small[4];
    uniform int *uniform cursor = small;
    visit(cursor);
    for (uniform int i = 0; i < count; i++)
        *cursor++ = i;
    visit(small);
    return small[1];
}
