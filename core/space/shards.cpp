#include "space/shards.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace culab {
namespace {

/// A guess that needs no measuring, and that every machine makes alike.
double size_of(const Params& params) {
  double product = 1;
  for (const Param& param : params) {
    const double value = std::abs(numeric_value(param.value).value_or(1));
    if (value > 0) product *= value;
  }
  return product;
}

/// The largest come first, so that each shard gets some. Each round starts with another shard, or
/// the first would always get the round's largest, and cases that differ only in a word would part.
void order_by_size(std::vector<std::size_t>& cases, const Sweep& sweep, std::size_t shards) {
  std::vector<double> sizes;
  sizes.reserve(cases.size());
  for (const std::size_t index : cases) sizes.push_back(size_of(sweep.at(index)));
  std::ranges::stable_sort(cases, std::greater{}, [&](std::size_t index) { return sizes[index]; });
  for (std::size_t round = 0; (round + 1) * shards <= cases.size(); ++round) {
    std::size_t* const first = cases.data() + round * shards;
    std::rotate(first, first + round % shards, first + shards);
  }
}

}  // namespace

std::vector<std::size_t> deal(const Step& step, std::size_t earlier, Shard shard) {
  std::vector<std::size_t> all(step.experiment.cases), mine;
  std::iota(all.begin(), all.end(), 0);
  if (shard.count > 1) order_by_size(all, step.sweep, shard.count);
  for (std::size_t place = 0; place < all.size(); ++place) {
    if ((earlier + place) % shard.count + 1 == shard.index) mine.push_back(all[place]);
  }
  std::ranges::sort(mine);
  return mine;
}

}  // namespace culab
