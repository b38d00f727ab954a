// large.cpp: one part of a large C++ program. Each PART instantiates the standard library anew for
// types of its own, so that the parts add up to much debug info and much inlined code.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <unordered_map>
#include <vector>

#ifndef PART
#define PART 0
#endif

std::vector<std::function<size_t()>> &parts();

template <int part> struct Traits : std::regex_traits<char> {
};

template <int part> struct Record {
    std::string name;
    unsigned rank;
};

template <int part> size_t work()
{
    using Item = Record<part>;
    std::basic_regex<char, Traits<part>> pattern("([a-z]+)([0-9]*7)@(example|test)\\.org");
    std::map<std::string, Item> by_name;
    std::unordered_map<unsigned, std::shared_ptr<Item>> by_rank;
    std::deque<Item> queue;
    for (unsigned i = 0; i < 300; i++) {
        Item item{"user" + std::to_string(i * 7919) + "@example.org", i * 2654435761U};
        if (std::regex_search(item.name, pattern))
            by_name.emplace(item.name, item);
        by_rank[item.rank % 128] = std::make_shared<Item>(item);
        queue.push_back(item);
    }
    std::stable_sort(queue.begin(), queue.end(), [](auto &a, auto &b) { return a.rank < b.rank; });
    std::sort(queue.begin(), queue.end(), [](auto &a, auto &b) { return a.name < b.name; });
    return by_name.size() + by_rank.size() + queue.front().rank;
}

static const bool is_listed = (parts().push_back(work<PART>), true);

#if PART == 0
std::vector<std::function<size_t()>> &parts()
{
    static std::vector<std::function<size_t()>> list;
    return list;
}

int main()
{
    size_t sum = 0;
    while (clock() < 3 * CLOCKS_PER_SEC) {
        for (auto &part : parts())
            sum += part();
    }
    return sum == 0;
}
#endif
