#include "worker/verify/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <culab/random.cuh>
#include <future>
#include <thread>
#include <vector>

#include "worker/failure.hpp"
#include "worker/verify/scalars.cuh"

namespace culab {
namespace {

constexpr unsigned most_blocks = 1024, block = 256;
constexpr std::size_t steps_for_a_thread = 1 << 21, most_threads = 8;
constexpr const char* verifying = "verifying a buffer";

// ---- One element ----

__host__ __device__ inline bool is_finite(double value) {
  return fabs(value) < HUGE_VAL;
}

__host__ __device__ inline bool is_nan(double value) {
  return !(fabs(value) <= HUGE_VAL);
}

__host__ __device__ inline double allowed_error(double wanted, const Allowance& allowance) {
  return allowance.absolute + allowance.relative * fabs(wanted);
}

/// For elements whose bits differ.
__host__ __device__ inline bool is_near(Scalar type, double found, double wanted,
                                        const Allowance& allowance) {
  if (type.kind == Scalar::opaque) return false;
  if (is_nan(wanted)) return allowance.nan && is_nan(found);
  const double error = fabs(found - wanted), allowed = allowed_error(wanted, allowance);
  // Two 64-bit integers can differ and still be the same double.
  if (allowed > 0 && is_finite(error) && error <= allowed) return true;
  return type.floating() && found == value_of(type, nearest_bits(type, wanted));
}

// ---- Work on every element. `visit` adds one to a tally, and `add` adds another tally. ----

struct Comparing {
  using Tally = Differences;
  Scalars actual, expected;
  Allowance allowance;
  std::size_t stride;

  __host__ __device__ void visit(std::size_t step, Tally& tally) const {
    const std::size_t index = actual.count - 1 - step * stride;
    const std::uint64_t bits = load(actual, index), wanted_bits = load(expected, index);
    if (bits == wanted_bits && actual.type.kind == expected.type.kind) return;

    const double found = value_of(actual.type, bits), wanted = value_of(expected.type, wanted_bits);
    const double error = fabs(found - wanted), allowed = allowed_error(wanted, allowance);
    if (!is_near(actual.type, found, wanted, allowance))
      add(tally, {1, index, 0, 0, index, is_finite(error) ? error : HUGE_VAL});
    if (!is_finite(error)) return;
    if (error > tally.largest_error) tally.largest_error = error;
    if (allowed > 0 && error > tally.largest_share * allowed) tally.largest_share = error / allowed;
  }

  __host__ __device__ static void add(Tally& tally, const Tally& more) {
    if (more.wrong > 0 && (tally.wrong == 0 || more.worst_error > tally.worst_error)) {
      tally.worst_wrong = more.worst_wrong;
      tally.worst_error = more.worst_error;
    }
    tally.wrong += more.wrong;
    if (more.first_wrong < tally.first_wrong) tally.first_wrong = more.first_wrong;
    if (more.largest_error > tally.largest_error) tally.largest_error = more.largest_error;
    if (more.largest_share > tally.largest_share) tally.largest_share = more.largest_share;
  }
};

struct Sizing {
  using Tally = Magnitudes;
  Scalars values;

  __host__ __device__ void visit(std::size_t index, Tally& tally) const {
    const double size = fabs(value_of(values.type, load(values, index)));
    const bool finite = is_finite(size);
    add(tally, {finite ? size : 0, size, finite ? 1U : 0U, is_nan(size) ? index : nowhere});
  }

  __host__ __device__ static void add(Tally& tally, const Tally& more) {
    tally.sum += more.sum;
    tally.finite += more.finite;
    if (more.largest > tally.largest) tally.largest = more.largest;
    if (more.first_nan < tally.first_nan) tally.first_nan = more.first_nan;
  }
};

/// Each word is mixed with its place, so that moving one changes the sum as editing it does.
template <class Word>
struct Summing {
  using Tally = std::uint64_t;
  const Word* words;

  __host__ __device__ void visit(std::size_t index, Tally& tally) const {
    std::uint64_t mixed = words[index] + (index + 1) * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 32)) * 0xBF58476D1CE4E5B9;
    tally += mixed ^ (mixed >> 29);
  }

  __host__ __device__ static void add(Tally& tally, const Tally& more) { tally += more; }
};

struct Filling {
  Scalars target, pattern;
  std::uint64_t bits;

  __host__ __device__ void visit(std::size_t index) const {
    store(target, index, pattern.count > 0 ? bits ^ load(pattern, index) : bits);
  }
};

struct Drawing {
  Scalars target;
  Distribution distribution;
  std::uint64_t seed;

  __host__ __device__ void visit(std::size_t index) const {
    const auto [is_normal, first, second, least, most] = distribution;
    const double share = detail::fraction(seed, 2 * index);
    const double value = is_normal
                             ? first + second * sqrt(-2 * log(1 - share)) *
                                           cos(2 * M_PI * detail::fraction(seed, 2 * index + 1))
                             : first + (second - first) * share;
    const double bounded = fmin(fmax(value, least), most);
    store(target, index,
          nearest_bits(target.type, target.type.floating() ? bounded : floor(bounded)));
  }
};

// ---- Doing that work, on either side ----

constexpr std::size_t tally_words = 6;
__device__ std::uint64_t block_tallies[most_blocks * tally_words];

__device__ std::size_t first_step() {
  return std::size_t{blockIdx.x} * block + threadIdx.x;
}

template <class Work>
__global__ void tally_blocks(Work work, std::size_t steps) {
  using Tally = typename Work::Tally;
  static_assert(sizeof(Tally) <= tally_words * sizeof(std::uint64_t));
  __shared__ std::uint64_t storage[block * tally_words];
  auto* const tallies = reinterpret_cast<Tally*>(storage);

  Tally mine{};
  for (std::size_t step = first_step(); step < steps; step += std::size_t{gridDim.x} * block)
    work.visit(step, mine);
  tallies[threadIdx.x] = mine;
  for (unsigned half = block / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) Work::add(tallies[threadIdx.x], tallies[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) reinterpret_cast<Tally*>(block_tallies)[blockIdx.x] = tallies[0];
}

template <class Work>
__global__ void fill_blocks(Work work) {
  for (std::size_t i = first_step(); i < work.target.count; i += std::size_t{gridDim.x} * block)
    work.visit(i);
}

unsigned grid_for(std::size_t steps) {
  return std::min<std::size_t>(most_blocks, (steps + block - 1) / block);
}

template <class Work>
auto tally_part(const Work work, std::size_t first, std::size_t end) {
  typename Work::Tally tally{};
  for (std::size_t step = first; step < end; ++step) work.visit(step, tally);
  return tally;
}

/// Gigabytes are read after each checked run, so the host shares them among its cores.
template <class Work>
auto tally_on_host(const Work& work, std::size_t steps) {
  const std::size_t cores =
      steps < 2 * steps_for_a_thread ? 1 : std::thread::hardware_concurrency();
  const std::size_t parts =
      std::clamp<std::size_t>(std::min(cores, steps / steps_for_a_thread), 1, most_threads);
  std::vector<std::future<typename Work::Tally>> others;
  for (std::size_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async, tally_part<Work>, work, steps * part / parts,
                                steps * (part + 1) / parts));
  }
  auto total = tally_part(work, 0, steps / parts);
  for (auto& other : others) Work::add(total, other.get());
  return total;
}

template <class Work>
auto tally_all(const Work& work, std::size_t steps, bool on_device) {
  if (!on_device || steps == 0) return tally_on_host(work, steps);
  using Tally = typename Work::Tally;
  Tally total{};
  std::vector<Tally> tallies(grid_for(steps));
  tally_blocks<<<tallies.size(), block>>>(work, steps);
  check(cudaGetLastError(), verifying);
  check(cudaMemcpyFromSymbol(tallies.data(), block_tallies, tallies.size() * sizeof(Tally)),
        verifying);
  for (const Tally& tally : tallies) Work::add(total, tally);
  return total;
}

void fill_all(const auto& work) {
  const Scalars& target = work.target;
  if (!target.on_device || target.count == 0) {
    for (std::size_t i = 0; i < target.count; ++i) work.visit(i);
    return;
  }
  fill_blocks<<<grid_for(target.count), block>>>(work);
  check(cudaGetLastError(), verifying);
}

}  // namespace

Differences compare(const Scalars& actual, const Scalars& expected, const Allowance& allowance,
                    std::size_t stride) {
  const bool alike = !actual.on_device && stride == 1 && actual.count == expected.count &&
                     actual.type.kind == expected.type.kind;
  if (alike && std::memcmp(actual.data, expected.data, actual.bytes()) == 0) return {};
  return tally_all(Comparing{actual, expected, allowance, stride},
                   (actual.count + stride - 1) / stride, actual.on_device);
}

bool passes(Scalar type, std::uint64_t bits, double expected, const Allowance& allowance) {
  const double found = value_of(type, bits);
  return found == expected || is_near(type, found, expected, allowance);
}

Magnitudes magnitudes_of(const Scalars& values) {
  return tally_all(Sizing{values}, values.count, values.on_device);
}

/// In words, but for the bytes before the first whole one and after the last.
std::uint64_t checksum_of(const Scalars& values) {
  const auto* start = static_cast<const std::uint8_t*>(values.data);
  const std::size_t head =
      std::min(values.bytes(), (0 - reinterpret_cast<std::uintptr_t>(start)) % 8);
  const std::size_t words = (values.bytes() - head) / 8, tail = (values.bytes() - head) % 8;
  const auto sum_bytes = [&](const std::uint8_t* first, std::size_t count) {
    return tally_all(Summing<std::uint8_t>{first}, count, values.on_device);
  };
  const Summing<std::uint64_t> body{reinterpret_cast<const std::uint64_t*>(start + head)};
  return tally_all(body, words, values.on_device) + 3 * sum_bytes(start + head + 8 * words, tail) +
         5 * sum_bytes(start, head);
}

void fill(const Scalars& target, std::uint64_t bits, const Scalars& pattern) {
  fill_all(Filling{target, pattern, bits});
}

void draw(const Scalars& target, const Distribution& distribution, std::uint64_t seed) {
  fill_all(Drawing{target, distribution, seed});
}

}  // namespace culab
