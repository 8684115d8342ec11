// Places exams in sessions so that no student has a clash, most constrained exam first.
#include <algorithm>
#include <cstdio>
#include <random>
#include <set>
#include <tuple>
#include <unordered_set>
#include <vector>

struct Exam {
    std::unordered_set<int> clashes;
    std::set<int> blocked;
    int session = -1;
};

static void schedule(std::vector<Exam> &exams) {
    auto key = [&](int e) { return std::tuple(exams[e].blocked.size(), exams[e].clashes.size(), e); };
    std::set<decltype(key(0)), std::greater<>> queue;
    for (int e = 0; e < std::ssize(exams); ++e) queue.insert(key(e));
    while (!queue.empty()) {
        Exam &exam = exams[std::get<2>(queue.extract(queue.begin()).value())];
        exam.session = 0;
        while (exam.blocked.contains(exam.session)) ++exam.session;
        for (int other : exam.clashes) {
            if (exams[other].session >= 0) continue;
            auto node = queue.extract(key(other));
            exams[other].blocked.insert(exam.session);
            node.value() = key(other);
            queue.insert(std::move(node));
        }
    }
}

int main() {
    std::mt19937 rng(18);
    unsigned hash = 0;
    for (int term = 0; term < 10; ++term) {
        std::vector<Exam> exams(700);
        for (int student = 0; student < 4000; ++student) {
            int faculty = rng() % exams.size();
            std::vector<int> taken(3 + rng() % 4);
            for (int &e : taken) e = (faculty + rng() % 90) % exams.size();
            for (int a : taken)
                for (int b : taken)
                    if (a != b) exams[a].clashes.insert(b);
        }
        schedule(exams);
        for (const Exam &exam : exams) hash = hash * 37 + exam.session;
    }
    std::printf("%u\n", hash);
}
