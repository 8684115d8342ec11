// A task system that runs each launch at once.
#include <stdint.h>

typedef void Task(void *, int, int, int, int, int, int, int, int, int, int);

void *ISPCAlloc(void **handle, int64_t size, int32_t alignment) {
    static _Alignas(256) char block[4096];
    return *handle = size <= 4096 && alignment <= 256 ? block : 0;
}

void ISPCLaunch(void **handle, Task *task, void *data, int x, int y, int z) { task(data, 0, 1, 0, 1, 0, 0, 0, x, y, z); }

void ISPCSync(void *handle) {}
