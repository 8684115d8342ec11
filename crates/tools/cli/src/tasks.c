/* The task system of `lanewright run`: a pool of threads over one stack of launches.
 * A thread that waits in ISPCSync runs its own group's tasks meanwhile, so nested launches cannot deadlock.
 * The entry points are weak, so that a program may bring its own. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 20, BATCHES_PER_THREAD = 8 };

typedef void Task(void *data, int thread, int threads, int index, int count, int index0, int index1, int index2,
                  int count0, int count1, int count2);

typedef struct Block {
    struct Block *next;
    void *memory;
} Block;

/* What one call of a function has launched. */
typedef struct {
    Block *blocks;
    int64_t unfinished;
} Group;

typedef struct Launch {
    struct Launch *next;
    Group *group;
    Task *task;
    void *data;
    int count0, count1, count2, count, started;
} Launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Launch *waiting;
static int threads;
static _Thread_local int thread;

static void *checked(void *memory) {
    if (!memory)
        abort();
    return memory;
}

static Group *group_of(void **handle) { return *handle ? *handle : (*handle = checked(calloc(1, sizeof(Group)))); }

/* Runs a batch of tasks, from `group` unless that is null, or else waits for news. The lock is held on both sides. */
static void work_or_wait(Group *group) {
    Launch **link = &waiting;
    while (*link && group && (*link)->group != group)
        link = &(*link)->next;
    Launch *launch = *link;
    if (!launch) {
        pthread_cond_wait(&changed, &lock);
        return;
    }
    int first = launch->started;
    int end = launch->started += 1 + (launch->count - first - 1) / (threads * BATCHES_PER_THREAD);
    if (end == launch->count)
        *link = launch->next;
    pthread_mutex_unlock(&lock);
    for (int i = first; i < end; i++)
        launch->task(launch->data, thread, threads, i, launch->count, i % launch->count0,
                     i / launch->count0 % launch->count1, i / launch->count0 / launch->count1, launch->count0,
                     launch->count1, launch->count2);
    pthread_mutex_lock(&lock);
    if ((launch->group->unfinished -= end - first) == 0)
        pthread_cond_broadcast(&changed);
}

static void *worker(void *index) {
    thread = (int)(intptr_t)index;
    pthread_mutex_lock(&lock);
    for (;;)
        work_or_wait(NULL);
    return NULL;
}

static void start_threads(void) {
    pthread_attr_t attributes;
    pthread_t unused;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    for (threads = 1; threads < cores && !pthread_create(&unused, &attributes, worker, (void *)(intptr_t)threads);)
        threads++;
}

__attribute__((weak)) void *ISPCAlloc(void **handle, int64_t size, int32_t alignment) {
    Group *group = group_of(handle);
    Block *block = checked(malloc(sizeof *block));
    if (posix_memalign(&block->memory, alignment < 16 ? 16 : alignment, size))
        abort();
    block->next = group->blocks;
    group->blocks = block;
    return block->memory;
}

__attribute__((weak)) void ISPCLaunch(void **handle, void *task, void *data, int count0, int count1, int count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0)
        return;
    Launch *launch = ISPCAlloc(handle, sizeof *launch, 16);
    pthread_mutex_lock(&lock);
    if (!threads)
        start_threads();
    *launch = (Launch){waiting, *handle, (Task *)task, data, count0, count1, count2, count0 * count1 * count2, 0};
    waiting = launch;
    launch->group->unfinished += launch->count;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

__attribute__((weak)) void ISPCSync(void *handle) {
    Group *group = handle;
    if (!group)
        return;
    pthread_mutex_lock(&lock);
    while (group->unfinished)
        work_or_wait(group);
    pthread_mutex_unlock(&lock);
    for (Block *block = group->blocks, *next; block; block = next) {
        next = block->next;
        free(block->memory);
        free(block);
    }
    free(group);
}
