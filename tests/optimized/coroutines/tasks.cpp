// flags: -std=c++20 -g
// Generators and tasks as libraries write them: exceptions, early destruction, symmetric transfer, and other threads.
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <thread>
#include <utility>

#define EXPECT(holds) ((holds) ? void() : (std::printf("line %d\n", __LINE__), std::exit(1)))

int frames, objects;
bool is_memory_short;
struct Counted {
    Counted() { objects++; }
    Counted(const Counted &) { objects++; }
    ~Counted() { objects--; }
};

// A frame is overwritten when it is freed, so that a later use of it shows.
struct Allocated {
    static void *operator new(std::size_t size) { return frames++, std::malloc(size); }
    static void operator delete(void *frame, std::size_t size) {
        frames--;
        for (std::size_t i = 0; i < size; i++) static_cast<volatile char *>(frame)[i] = 0x55;
        std::free(frame);
    }
};

template <class Promise> struct Owner {
    using promise_type = Promise;
    std::coroutine_handle<Promise> handle;
    Owner(Promise &promise) : handle(std::coroutine_handle<Promise>::from_promise(promise)) {}
    Owner(Owner &&other) : handle(std::exchange(other.handle, nullptr)) {}
    ~Owner() {
        if (handle) handle.destroy();
    }
};

struct Yielding : Allocated {
    long value;
    Owner<Yielding> get_return_object() { return *this; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
};
using Generator = Owner<Yielding>;
long next(Generator &generator) { return generator.handle.resume(), generator.handle.promise().value; }

struct Row { long cell[6]; };
Generator cells(Row row, std::string text, Counted) {
    alignas(128) char wide[3] = {1, 2, 3};
    for (long cell : row.cell) {
        Counted each;
        if (cell < 0) throw cell;
        co_yield cell + text.size() + wide[cell % 3];
        char *volatile address = wide;
        EXPECT(reinterpret_cast<std::size_t>(address) % 128 == 0);
    }
}

struct Returning : Allocated {
    long value = 0;
    std::exception_ptr error;
    std::coroutine_handle<> waiter = std::noop_coroutine();
    struct Final : std::suspend_always {
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Returning> own) noexcept { return own.promise().waiter; }
    };
    Owner<Returning> get_return_object() { return *this; }
    std::suspend_always initial_suspend() { return {}; }
    Final final_suspend() noexcept { return {}; }
    void return_value(long result) { value = result; }
    void unhandled_exception() { error = std::current_exception(); }
};
using Task = Owner<Returning>;
struct Waiting : std::suspend_always {
    Task task;
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) { return task.handle.promise().waiter = waiter, task.handle; }
    long await_resume() {
        if (task.handle.promise().error) std::rethrow_exception(task.handle.promise().error);
        return task.handle.promise().value;
    }
};
Waiting operator co_await(Task task) { return {{}, std::move(task)}; }
long finish(Task task) { return task.handle.resume(), EXPECT(task.handle.done()), task.handle.promise().value; }

Task depth(long n) { co_return n ? 1 + co_await depth(n - 1) : 0; }
Task checked(long n) {
    if (n % 1000 == 999) throw n;
    co_return 1;
}
Task many(long count) {
    long sum = 0;
    for (long n = 0; n < count; n++) {
        try {
            sum += co_await checked(n);
        } catch (long) {
            sum += 1000000;
        }
    }
    co_return sum;
}

struct Undecided : std::suspend_always {
    int how;
    bool await_suspend(std::coroutine_handle<>) { return how ? throw how : false; }
};
Task undecided() {
    long product = 3;
    co_await Undecided{{}, 0};
    try {
        co_await Undecided{{}, 5};
    } catch (int how) {
        product *= how;
    }
    co_return product;
}

// It runs to its end within the call, and its result is converted once the frame is gone.
struct Eager {
    long first, second;
    struct Pending {
        long code;
        Counted counted;
        operator Eager() { return {code, code + 1}; }
    };
    struct promise_type {
        static void *operator new(std::size_t size) noexcept { return is_memory_short ? nullptr : Allocated::operator new(size); }
        static void operator delete(void *frame, std::size_t size) { Allocated::operator delete(frame, size); }
        static Eager get_return_object_on_allocation_failure() { return {-1, -1}; }
        Pending get_return_object() { return {41}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
thread_local int thread_number;
struct Hop : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle) {
        std::thread([=] { thread_number = 2, handle.resume(); }).join();
    }
};
Eager hop(int *numbers) {
    numbers[0] = thread_number;
    co_await Hop{};
    numbers[1] = thread_number;
}

int main() {
    {
        Generator whole = cells({{1, 2, 3, 4, 5, 6}}, std::string(100, 'x'), {}), part = cells({{9, 8}}, "ab", {});
        EXPECT(next(whole) == 103 && next(part) == 12 && next(whole) == 105 && objects == 4);
        while (!whole.handle.done()) next(whole);
        EXPECT(whole.handle.promise().value == 107);
        Generator failing = cells({{1, -4}}, "", {});
        try {
            next(failing), next(failing), EXPECT(false);
        } catch (long cell) {
            EXPECT(cell == -4 && failing.handle.done());
        }
    }
    EXPECT(finish(depth(500000)) == 500000);
    EXPECT(finish(many(1000000)) == 1000999000);
    EXPECT(finish(undecided()) == 15);
    int numbers[2] = {};
    thread_number = 1;
    Eager result = hop(numbers);
    EXPECT(result.first == 41 && result.second == 42 && numbers[0] == 1 && numbers[1] == 2);
    is_memory_short = true;
    EXPECT(hop(numbers).second == -1 && frames == 0 && objects == 0);
}
