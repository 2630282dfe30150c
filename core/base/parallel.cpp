#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace culab::os {

std::size_t core_count() {
  return std::max(2U, std::thread::hardware_concurrency());
}

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads;
  while (threads.size() < std::min(count, core_count())) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace culab::os
