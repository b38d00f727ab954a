// blocking.cpp: a std::mutex inside an object, held across work, and a condition.
#include <condition_variable>
#include <mutex>
#include <thread>

#include "workload.h"

namespace shop
{
struct Till {
    long sales = 0;
    std::mutex mutex;
} till;
std::condition_variable opened;
std::mutex door;
bool is_open;

KEEP void count_stock()
{
    BURN(0.15);
}

KEEP void pay()
{
    std::lock_guard<std::mutex> guard(till.mutex);
    till.sales++;
}

KEEP void queue_up()
{
    std::unique_lock<std::mutex> lock(door);
    opened.wait(lock, [] { return is_open; });
}
} // namespace shop

int main()
{
    std::thread early(shop::queue_up), customer;
    {
        std::lock_guard<std::mutex> guard(shop::till.mutex);
        customer = std::thread(shop::pay);
        shop::count_stock();
    }
    {
        std::lock_guard<std::mutex> guard(shop::door);
        shop::is_open = true;
    }
    shop::opened.notify_all();
    early.join();
    customer.join();
}
