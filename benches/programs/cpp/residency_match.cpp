// Assigns applicants to hospitals with limited places by deferred acceptance.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <numeric>
#include <queue>
#include <random>
#include <vector>

struct Applicant { std::vector<int> choices; size_t next = 0; int merit; };
struct Hospital {
    size_t places;
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> held;
};

int main() {
    std::mt19937 rng(7);
    long proposals = 0, unmatched = 0;
    for (int year = 0; year < 12; ++year) {
        std::vector<Hospital> hospitals(80);
        for (auto &h : hospitals) h.places = 10 + rng() % 50;
        std::vector<Applicant> applicants(3000);
        for (auto &a : applicants) {
            std::vector<unsigned> appeal(hospitals.size());
            std::generate(appeal.begin(), appeal.end(), [&, fame = 0]() mutable { return rng() % 500 + 4 * fame++; });
            a.choices.resize(hospitals.size());
            std::iota(a.choices.begin(), a.choices.end(), 0);
            std::ranges::stable_sort(a.choices, std::greater{}, [&](int h) { return appeal[h]; });
            a.choices.resize(40);
            a.merit = rng() % 1000;
        }
        std::deque<int> waiting(applicants.size());
        std::iota(waiting.begin(), waiting.end(), 0);
        for (; !waiting.empty(); waiting.pop_front()) {
            Applicant &a = applicants[waiting.front()];
            if (a.next == a.choices.size()) {
                ++unmatched;
                continue;
            }
            Hospital &h = hospitals[a.choices[a.next++]];
            h.held.emplace(a.merit + rng() % 300, waiting.front());
            ++proposals;
            if (h.held.size() > h.places) {
                waiting.push_back(h.held.top().second);
                h.held.pop();
            }
        }
    }
    std::printf("%ld %ld\n", proposals, unmatched);
}
