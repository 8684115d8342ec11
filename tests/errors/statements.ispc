int check(int v, uniform int u) {
    break; //~ error: only in a loop
    continue; //~ error: only in a loop
    case 1:; //~ error: only in a `switch`
    switch (v) {
    case 1:
    case 1: //~ error: duplicate `case 1`
    case u:; //~ error: compile-time
    }
    foreach (i = 0 ... u) {
        break; //~ error: not allowed in a `foreach`
        return 1; //~ error: not allowed in a `foreach`
        foreach (j = 0 ... u) {} //~ error: cannot be nested
    }
    foreach (i = 0 ... v) {} //~ error: cannot become uniform
    if (v)
        goto end; //~ error: uniform control flow
    goto nowhere; //~ error: no label `nowhere`
end:
end: //~ error: already has a label
    return; //~ error: needs a `varying int32`
}

void nothing() { return 1; } //~ error: cannot return
int &dangling() { return 1; } //~ error: not an lvalue
