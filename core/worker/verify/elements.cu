#include "worker/verify/elements.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#include "worker/failure.hpp"

namespace culab {
namespace {

constexpr unsigned most_blocks = 1024, block = 256;
constexpr std::size_t steps_for_a_thread = 1 << 21, most_threads = 8;
constexpr const char* verifying = "verifying a buffer";

// ---- One element ----

__host__ __device__ inline std::uint64_t load(const Scalars& values, std::size_t index) {
  if (index >= values.count) index = values.count == 1 ? 0 : index % values.count;
  switch (values.type.bytes) {
    case 8: return static_cast<const std::uint64_t*>(values.data)[index];
    case 4: return static_cast<const std::uint32_t*>(values.data)[index];
    case 2: return static_cast<const std::uint16_t*>(values.data)[index];
    default: return static_cast<const std::uint8_t*>(values.data)[index];
  }
}

__host__ __device__ inline void store(const Scalars& values, std::size_t index,
                                      std::uint64_t bits) {
  switch (values.type.bytes) {
    case 8: static_cast<std::uint64_t*>(values.data)[index] = bits; break;
    case 4: static_cast<std::uint32_t*>(values.data)[index] = bits; break;
    case 2: static_cast<std::uint16_t*>(values.data)[index] = bits; break;
    default: static_cast<std::uint8_t*>(values.data)[index] = bits;
  }
}

template <class T>
__host__ __device__ inline T from_bits(std::uint64_t bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
__host__ __device__ inline std::uint64_t bits_from(T value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

__host__ __device__ inline double value_of(Scalar type, std::uint64_t bits) {
  const unsigned spare = 64 - 8 * type.bytes;
  switch (type.kind) {
    case Scalar::f64: return from_bits<double>(bits);
    case Scalar::f32: return from_bits<float>(bits);
    case Scalar::f16: return static_cast<float>(from_bits<__half>(bits));
    case Scalar::bf16: return static_cast<float>(from_bits<__nv_bfloat16>(bits));
    case Scalar::e4m3: return static_cast<float>(from_bits<__nv_fp8_e4m3>(bits));
    case Scalar::e5m2: return static_cast<float>(from_bits<__nv_fp8_e5m2>(bits));
    case Scalar::signed_integer:
      return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    default: return static_cast<double>(bits);
  }
}

__host__ __device__ std::uint64_t nearest_bits(Scalar type, double value) {
  switch (type.kind) {
    case Scalar::f64: return bits_from(value);
    case Scalar::f32: return bits_from(static_cast<float>(value));
    case Scalar::f16: return bits_from(__double2half(value));
    case Scalar::bf16: return bits_from(__double2bfloat16(value));
    case Scalar::e4m3: return bits_from(__nv_fp8_e4m3(value));
    case Scalar::e5m2: return bits_from(__nv_fp8_e5m2(value));
    default: return bits_from(static_cast<std::int64_t>(value));
  }
}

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

  /// From 0 up to 1, by SplitMix64.
  [[nodiscard]] __host__ __device__ double fraction(std::size_t number) const {
    std::uint64_t bits = (seed + number + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
  }

  __host__ __device__ void visit(std::size_t index) const {
    const auto [normal, first, second, least, most] = distribution;
    const double share = fraction(2 * index);
    const double value = normal ? first + second * sqrt(-2 * log(1 - share)) *
                                              cos(2 * M_PI * fraction(2 * index + 1))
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

std::uint64_t bits_at(const Scalars& values, std::size_t index) {
  if (!values.on_device) return load(values, index);
  std::uint64_t bits = 0;
  const char* address = static_cast<char*>(values.data) + index % values.count * values.type.bytes;
  check(cudaMemcpy(&bits, address, values.type.bytes, cudaMemcpyDeviceToHost), verifying);
  return bits;
}

double to_double(Scalar type, std::uint64_t bits) {
  return value_of(type, bits);
}

std::uint64_t to_bits(Scalar type, double value) {
  return nearest_bits(type, value);
}

Precision precision_of(Scalar type) {
  switch (type.kind) {
    case Scalar::f64: return {DBL_EPSILON, DBL_MIN, DBL_MAX};
    case Scalar::f32: return {FLT_EPSILON, FLT_MIN, FLT_MAX};
    case Scalar::f16: return {0x1p-10, 0x1p-14, 65'504};
    case Scalar::bf16: return {0x1p-7, FLT_MIN, 0x1.FEp127};
    case Scalar::e4m3: return {0x1p-3, 0x1p-6, 448};
    case Scalar::e5m2: return {0x1p-2, 0x1p-14, 57'344};
    default: return {};
  }
}

double value_at(const Scalars& values, std::size_t index) {
  return value_of(values.type, load(values, index));
}

void set_value(const Scalars& values, std::size_t index, double value) {
  store(values, index, to_bits(values.type, value));
}

}  // namespace culab
