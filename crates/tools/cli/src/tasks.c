/* The task system of `lanewright run`: a pool of threads over one stack of launches.
 * A thread that waits in ISPCSync runs its own group's tasks meanwhile, so nested launches cannot deadlock.
 * The entry points are weak, so that a program may bring its own. */
#include <stdint.h>
#include <stdlib.h>

enum { STACK_BYTES = 64 << 20, BATCHES_PER_THREAD = 8 };

#ifdef _WIN32
#include <malloc.h>
#include <windows.h>
typedef DWORD ThreadResult;
static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;
#define acquire() AcquireSRWLockExclusive(&lock)
#define release() ReleaseSRWLockExclusive(&lock)
#define wait_for_news() SleepConditionVariableSRW(&changed, &lock, INFINITE, 0)
#define tell_news() WakeAllConditionVariable(&changed)
#define core_count() (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)
#define allocate(memory, size, alignment) (*(memory) = _aligned_malloc(size, alignment))
#define deallocate _aligned_free
#define start_thread(body, argument) CreateThread(NULL, STACK_BYTES, body, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL)
#else
#include <pthread.h>
#include <unistd.h>
typedef void *ThreadResult;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
#define acquire() pthread_mutex_lock(&lock)
#define release() pthread_mutex_unlock(&lock)
#define wait_for_news() pthread_cond_wait(&changed, &lock)
#define tell_news() pthread_cond_broadcast(&changed)
#define core_count() sysconf(_SC_NPROCESSORS_ONLN)
#define allocate(memory, size, alignment) !posix_memalign(memory, alignment, size)
#define deallocate free

static int start_thread(ThreadResult (*body)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t unused;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    return !pthread_create(&unused, &attributes, body, argument);
}
#endif

/* MinGW's linker does not find a weak definition from another object. */
#ifdef __MINGW32__
#define REPLACEABLE
#else
#define REPLACEABLE __attribute__((weak))
#endif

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
        wait_for_news();
        return;
    }
    int first = launch->started;
    int end = launch->started += 1 + (launch->count - first - 1) / (threads * BATCHES_PER_THREAD);
    if (end == launch->count)
        *link = launch->next;
    release();
    for (int i = first; i < end; i++)
        launch->task(launch->data, thread, threads, i, launch->count, i % launch->count0,
                     i / launch->count0 % launch->count1, i / launch->count0 / launch->count1, launch->count0,
                     launch->count1, launch->count2);
    acquire();
    if ((launch->group->unfinished -= end - first) == 0)
        tell_news();
}

static ThreadResult worker(void *index) {
    thread = (int)(intptr_t)index;
    acquire();
    for (;;)
        work_or_wait(NULL);
    return 0;
}

static void start_threads(void) {
    for (threads = 1; threads < core_count() && start_thread(worker, (void *)(intptr_t)threads);)
        threads++;
}

REPLACEABLE void *ISPCAlloc(void **handle, int64_t size, int32_t alignment) {
    Group *group = group_of(handle);
    Block *block = checked(malloc(sizeof *block));
    if (!allocate(&block->memory, size, alignment < 16 ? 16 : alignment))
        abort();
    block->next = group->blocks;
    group->blocks = block;
    return block->memory;
}

REPLACEABLE void ISPCLaunch(void **handle, void *task, void *data, int count0, int count1, int count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0)
        return;
    Launch *launch = ISPCAlloc(handle, sizeof *launch, 16);
    acquire();
    if (!threads)
        start_threads();
    *launch = (Launch){waiting, *handle, (Task *)task, data, count0, count1, count2, count0 * count1 * count2, 0};
    waiting = launch;
    launch->group->unfinished += launch->count;
    tell_news();
    release();
}

REPLACEABLE void ISPCSync(void *handle) {
    Group *group = handle;
    if (!group)
        return;
    acquire();
    while (group->unfinished)
        work_or_wait(group);
    release();
    for (Block *block = group->blocks, *next; block; block = next) {
        next = block->next;
        deallocate(block->memory);
        free(block);
    }
    free(group);
}
