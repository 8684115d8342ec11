// flags: -std=c++20
// also for: x86_64-pc-windows-msvc
// also for: i686-unknown-linux-gnu
// also for: aarch64-apple-macos
// also for: powerpc64le-unknown-linux-gnu
// also for: riscv64-unknown-linux-gnu
// Cleanups, handlers and a transfer, without headers, so that it compiles for targets whose headers are not here.
namespace std {
template <class Result, class...> struct coroutine_traits { using promise_type = typename Result::promise_type; };
template <class = void> struct coroutine_handle {
    void *frame;
    static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
    void *address() const noexcept { return frame; }
};
}
volatile int trace;
__attribute__((noinline)) void step(int digit, bool fails) {
    trace = trace * 10 + digit;
    if (fails) throw digit;
}
struct Guard {
    int digit;
    ~Guard() { step(digit, false); }
};
struct Pause {
    bool await_ready() noexcept { return false; }
    template <class Handle> std::coroutine_handle<> await_suspend(Handle) noexcept { return {__builtin_coro_noop()}; }
    void await_resume() noexcept {}
};
struct Job {
    void *frame;
    struct promise_type {
        Job get_return_object() { return {__builtin_coro_promise(this, alignof(promise_type), true)}; }
        Pause initial_suspend() { return {}; }
        Pause final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
};
Job work(int first) {
    Guard outer{6};
    try {
        Guard inner{3};
        step(first, false);
        co_await Pause{};
        step(first + 1, true);
    } catch (int digit) {
        step(digit + 2, false);
    }
    co_await Pause{};
    step(5, true);
}
// clang takes the builtin itself to throw nothing.
void resume(void *frame) { __builtin_coro_resume(frame); }
int main() {
    void *frame = work(1).frame;
    try {
        for (;;) resume(frame);
    } catch (int) {
        step(__builtin_coro_done(frame) ? 7 : 0, false);
    }
    __builtin_coro_destroy(frame);
    return trace != 1234567;
}
