// Parses web access logs, groups the hits into visitor sessions and counts how far each gets through checkout.
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <unordered_map>

constexpr std::array<std::string_view, 6> kPages{"/home", "/search", "/item", "/basket", "/pay", "/help"};

struct Hit {
    std::uint32_t time;
    std::string_view visitor, path;
    int status, bytes;
};
struct Session {
    std::uint32_t last = 0;
    std::size_t stage = 0, bytes = 0;
};

static std::string_view take(std::string_view& text, char separator) {
    auto length = static_cast<std::size_t>(std::find(text.begin(), text.end(), separator) - text.begin());
    auto field = text.substr(0, length);
    text.remove_prefix(std::min(length + 1, text.size()));
    return field;
}

template <class T>
static bool number(std::string_view field, T& out) {
    return std::from_chars(field.data(), field.data() + field.size(), out).ec == std::errc{};
}

static std::optional<Hit> parse(std::string_view line) {
    Hit hit{};
    if (!number(take(line, ' '), hit.time)) return std::nullopt;
    hit.visitor = take(line, ' ');
    auto url = take(line, ' ');
    hit.path = take(url, '?');
    if (!number(take(line, ' '), hit.status) || !number(line, hit.bytes)) return std::nullopt;
    return hit;
}

int main() {
    std::mt19937 rng(404);
    std::string log;
    for (unsigned i = 0; i < 50000; ++i) {
        log += std::to_string(1700000000 + i) + " v" + std::to_string(i / 200 + rng() % 150) + ' ';
        log += kPages[rng() % kPages.size()];
        if (rng() % 2) log += "?ref=" + std::to_string(rng() % 9999);
        log += rng() % 15 ? " 200 " : " 503 ";
        log += rng() % 50 ? std::to_string(rng() % 90000) : "-";
        log += '\n';
    }
    std::array<long, 6> funnel{};
    std::uint64_t malformed = 0, checksum = 0;
    for (std::uint32_t timeout = 60; timeout <= 1800; timeout += 60) {
        std::unordered_map<std::string_view, Session> open;
        auto close = [&](Session& s) {
            ++funnel[s.stage];
            checksum += s.bytes * (s.stage + 1);
            s = {};
        };
        for (std::string_view rest = log; !rest.empty();) {
            auto hit = parse(take(rest, '\n'));
            malformed += !hit;
            if (!hit || hit->status >= 400) continue;
            auto [it, fresh] = open.try_emplace(hit->visitor);
            Session& session = it->second;
            if (!fresh && hit->time - session.last > timeout) close(session);
            if (session.stage < 5 && hit->path == kPages[session.stage]) ++session.stage;
            session.last = hit->time;
            session.bytes += hit->bytes;
        }
        for (auto& entry : open) close(entry.second);
    }
    for (long count : funnel) std::cout << count << ' ';
    std::cout << "\nmalformed " << malformed << "\nchecksum " << checksum << '\n';
}
