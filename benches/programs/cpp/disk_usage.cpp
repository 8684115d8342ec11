// Normalizes file paths, files them in a directory tree and reports directory sizes.
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

struct Directory {
    std::map<std::string, std::unique_ptr<Directory>> children;
    std::vector<long> files;
};

static std::vector<std::string> components(const std::string &path) {
    std::vector<std::string> parts;
    std::istringstream in(path);
    for (std::string part; std::getline(in, part, '/');) {
        if (part.empty() || part == ".") continue;
        if (part != "..") parts.push_back(part);
        else if (!parts.empty()) parts.pop_back();
    }
    return parts;
}

static long report(const Directory &dir, const std::string &path, std::ostream &out) {
    long size = std::accumulate(dir.files.begin(), dir.files.end(), 0L);
    for (const auto &[name, child] : dir.children) size += report(*child, path + "/" + name, out);
    out << size / 1024 << "K\t" << path << '\n';
    return size;
}

int main() {
    const std::vector<std::string> names{"src", "include", "..", ".", "tests", "third_party", "docs", "build", ""};
    std::mt19937 rng(15);
    Directory root;
    for (int i = 0; i < 160000; ++i) {
        std::string path;
        for (int depth = 1 + rng() % 7; depth > 0; --depth) path += "/" + names[rng() % names.size()];
        Directory *dir = &root;
        for (const auto &part : components(path)) {
            auto &child = dir->children[part];
            if (!child) child = std::make_unique<Directory>();
            dir = child.get();
        }
        dir->files.push_back(rng() % 100000);
    }
    std::ostringstream listing;
    long total = report(root, "", listing);
    std::cout << total << ' ' << listing.str().size() << '\n';
}
