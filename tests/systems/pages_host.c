/* Runs Windows code on Linux, on a stack that grows as on Windows: only the page below the lowest so far may be touched.
 * Wine commits all of a stack at once, and so would not notice a missing probe. */
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, STACK = 1 << 20 };

__attribute__((ms_abi)) int grows(int);
__attribute__((ms_abi)) void visit(int *memory) {}

static char *lowest, handler_stack[STACK];

static void on_fault(int signal, siginfo_t *info, void *context) {
    lowest -= PAGE;
    if ((unsigned long)((char *)info->si_addr - lowest) >= PAGE)
        _exit(2);
    mprotect(lowest, PAGE, PROT_READ | PROT_WRITE);
}

static void run(void) { _exit(grows(20000) == 20003 ? 0 : 3); }

int main(void) {
    ucontext_t context;
    char *stack = mmap(0, STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    lowest = stack + STACK;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = STACK}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    makecontext(&context, run, 0);
    return setcontext(&context);
}
