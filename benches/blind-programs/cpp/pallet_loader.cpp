// Stacks the cartons of each shipment onto pallets at extreme points, requiring support from below.
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <set>
#include <vector>

using Triple = std::array<int, 3>;  // height, depth, width: sorting prefers low positions

struct Box {
    Triple at, size;
    int end(int axis) const { return at[axis] + size[axis]; }
    int overlap(const Box& other, int axis) const {
        return std::max(0, std::min(end(axis), other.end(axis)) - std::max(at[axis], other.at[axis]));
    }
};

static int volume(const Triple& t) { return std::accumulate(t.begin(), t.end(), 1, std::multiplies<>{}); }

class Pallet {
public:
    bool place(Triple size) {
        for (const Triple& corner : corners_)
            for (int turn = 0; turn < 2; ++turn, std::swap(size[1], size[2])) {
                const Box box{corner, size};
                if (!fits(box)) continue;
                boxes_.push_back(box);
                corners_.erase(box.at);
                for (int axis = 0; axis < 3; ++axis) {
                    Triple next = box.at;
                    next[axis] = box.end(axis);
                    corners_.insert(next);
                }
                return true;
            }
        return false;
    }
    const std::vector<Box>& boxes() const { return boxes_; }

private:
    bool fits(const Box& box) const {
        static constexpr Triple limit{150, 120, 100};
        for (int axis = 0; axis < 3; ++axis)
            if (box.end(axis) > limit[axis]) return false;
        int support = 0;
        for (const Box& other : boxes_) {
            int footprint = box.overlap(other, 1) * box.overlap(other, 2);
            if (footprint > 0 && box.overlap(other, 0) > 0) return false;
            if (other.end(0) == box.at[0]) support += footprint;
        }
        return box.at[0] == 0 || support * 10 >= box.size[1] * box.size[2] * 7;
    }
    std::vector<Box> boxes_;
    std::set<Triple> corners_{Triple{0, 0, 0}};
};

int main() {
    std::mt19937 rng(1200);
    auto side = [&](unsigned steps) { return 10 + 5 * static_cast<int>(rng() % steps); };
    std::uint64_t used = 0, packed = 0, checksum = 0;
    for (int shipment = 0; shipment < 30; ++shipment) {
        std::vector<Triple> cartons(200 + rng() % 200);
        for (auto& carton : cartons) carton = {side(5), side(8), side(7)};
        std::stable_sort(cartons.begin(), cartons.end(), [](auto& a, auto& b) { return volume(a) > volume(b); });
        std::vector<Pallet> pallets;
        for (const auto& carton : cartons) {
            auto home = std::find_if(pallets.begin(), pallets.end(), [&](Pallet& p) { return p.place(carton); });
            if (home == pallets.end()) pallets.emplace_back().place(carton);
            packed += volume(carton);
        }
        used += pallets.size();
        for (const auto& pallet : pallets)
            for (const auto& box : pallet.boxes()) checksum = checksum * 61 + box.at[0] + 3 * box.at[1] + box.at[2];
    }
    std::cout << "pallets " << used << "\nfill " << packed / (used * 18000) << "%\nchecksum " << checksum << '\n';
}
