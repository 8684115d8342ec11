// Delivers published messages to weakly held subscribers whose inboxes are bounded.
#include <deque>
#include <functional>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

struct Message { std::string body; int priority; };
struct Client {
    std::function<bool(const Message &)> accepts;
    std::deque<std::shared_ptr<const Message>> inbox;
};

class Broker {
    std::unordered_map<std::string, std::vector<std::weak_ptr<Client>>> topics;

public:
    void subscribe(const std::string &topic, const std::shared_ptr<Client> &c) { topics[topic].push_back(c); }
    int publish(const std::string &topic, Message message) {
        auto shared = std::make_shared<const Message>(std::move(message));
        auto &subscribers = topics[topic];
        std::erase_if(subscribers, [](const auto &weak) { return weak.expired(); });
        int delivered = 0;
        for (const auto &weak : subscribers)
            if (auto client = weak.lock(); client->accepts(*shared)) {
                if (client->inbox.size() == 16) client->inbox.pop_front();
                client->inbox.push_back(shared);
                ++delivered;
            }
        return delivered;
    }
};

int main() {
    std::mt19937 rng(11);
    auto topic = [&] { return "plant/line/" + std::to_string(rng() % 64); };
    std::vector<std::shared_ptr<Client>> clients(200);
    Broker broker;
    long delivered = 0;
    for (int i = 0; i < 300000; ++i) {
        if (i % 20 == 0) {
            auto client = clients[rng() % clients.size()] = std::make_shared<Client>();
            if (i % 60) client->accepts = [least = int(rng() % 8)](const Message &m) { return m.priority >= least; };
            else client->accepts = [](const Message &m) { return m.body.ends_with('7'); };
            for (int k = 0; k < 4; ++k) broker.subscribe(topic(), client);
        }
        Message message{"pressure reading " + std::to_string(i), int(rng() % 10)};
        delivered += broker.publish(topic(), std::move(message));
    }
    std::cout << delivered << '\n';
}
