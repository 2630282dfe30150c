// Part of <culab/plugin.cuh>: buffers, their values, and the variants that work on them.
#pragma once

#include <cuda_runtime.h>
#include <culab/abi.h>
#include <culab/declarations.cuh>
#include <culab/elements.cuh>
#include <culab/kernel.cuh>
#include <culab/random.cuh>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>
#include <vector>

namespace culab {

namespace detail {
struct Failure {
  std::uint32_t how;
  cudaError_t cuda_error;
  std::string message;
};
}  // namespace detail

/// Fails the variant, or the case, unless a CUDA call succeeded.
inline void check(cudaError_t error, const char* what = "a CUDA call") {
  if (error != cudaSuccess) throw detail::Failure{CULAB_ERROR, error, what};
}

/// Marks the variant `wrong` unless the condition holds.
inline void require(bool condition, const std::string& what_is_wrong) {
  if (!condition) throw detail::Failure{CULAB_WRONG, cudaSuccess, what_is_wrong};
}

/// Skips the variant, or the case.
[[noreturn]] inline void skip(const std::string& reason) {
  throw detail::Failure{CULAB_SKIPPED, cudaSuccess, reason};
}

/// The same array for both sides. Host variants use `host`, device variants `device`.
template <class T>
struct Buffer {
  T* host;
  T* device;
  std::size_t size;
  std::uint64_t id;
};

/// What a file holds. It is a source of values for a buffer or for `expect`.
template <class T>
struct Array : std::vector<T> {
  std::vector<std::size_t> shape;  // The last changes fastest.
};

struct Series {
  std::string title, x_label, y_label, name;
  std::vector<double> x, y;
};

using Rows = std::vector<std::vector<std::string>>;

namespace detail {
template <class Function>
struct Body;
}

struct Variant {
  const char* name;
  const char* help;
  Side side = on_device;
  Choosing chosen = by_default;  // With `on_request`, it runs only if a config names it.

  /// Binds the variant to its code: `[&](cudaStream_t stream) {...}`, or `[&] {...}`.
  template <class Function>
  detail::Body<Function> operator()(Function function) const {
    return {*this, function, {-1, -1}, {}};
  }
};

/// Expected values that a function computes on the GPU. Made by `computed_on_gpu`.
template <class T, class Function>
struct GpuReference {
  Function function;
};

/// For `expect`: `[&](T* expected, cudaStream_t stream) {...}` fills an array in device memory.
template <class T, class Function>
GpuReference<T, Function> computed_on_gpu(Function function) {
  return {function};
}

/// For `expect`: what a variant leaves in another buffer, which may have wider elements.
struct written_by {
  template <class T>
  written_by(const Variant& variant, const Buffer<T>& buffer)
      : variant(variant.name), buffer(buffer.id) {}
  const char* variant;
  std::uint64_t buffer;
};

namespace detail {
struct Work {
  double bytes = 0;
  double flops = 0;
  Arithmetic arithmetic = Arithmetic::unstated;
};

template <class Function>
struct Body {
  Variant variant;
  Function function;
  Work own_work;                       // Negative if it is the case's.
  std::vector<std::uint64_t> written;  // Empty for all; else a spare entry, then the ids.

  /// This variant's work, where it differs from the case's.
  template <class Bytes, class Flops = int>
  Body& work(Bytes bytes, Flops flops = 0, Arithmetic arithmetic = Arithmetic::unstated) {
    own_work = {static_cast<double>(bytes), static_cast<double>(flops), arithmetic};
    return *this;
  }

  /// The buffers that this variant must get right, where that is not all of them.
  template <class... T>
  Body& writes(const Buffer<T>&... buffers) {
    written = {0, buffers.id...};
    return *this;
  }
};

/// Runs plugin code, and turns what it throws into a call to the host.
template <class Function>
void contain(const culab_host& host, Function&& function) noexcept {
  try {
    function();
  } catch (const Stop&) {
    return;
  } catch (const Failure& failure) {
    cudaGetLastError();  // Clear it, or the next variant would get the blame.
    host.fail(host.context, failure.how, failure.cuda_error, failure.message.c_str());
  } catch (const std::exception& error) {
    cudaGetLastError();
    host.fail(host.context, CULAB_ERROR, 0, (std::string("It threw: ") + error.what()).c_str());
  } catch (...) {
    cudaGetLastError();
    host.fail(host.context, CULAB_ERROR, 0, "It threw something that is not a std::exception");
  }
}

/// A source is a value, a host array or container, a function of the index, or random.
template <class T, class Source>
void generate(const Buffer<T>& buffer, const Source& source,
              [[maybe_unused]] std::uint64_t seed = 0) {
  if constexpr (requires { source.size(); }) {
    if (source.size() != buffer.size) {
      throw Failure{CULAB_ERROR, cudaSuccess,
                    "A container of values differs in size from its buffer. Give both the same "
                    "number of elements."};
    }
  }
  for (std::size_t i = 0; i < buffer.size; ++i) {
    if constexpr (is_random<Source>) {
      using Lane = typename Lanes<T>::type;
      using Drawn = std::conditional_t<is_narrow<Lane>, float, double>;  // Quicker to round.
      constexpr std::size_t lanes = Lanes<T>::count;
      auto* const numbers = reinterpret_cast<Lane*>(buffer.host);
      for (std::size_t at = i * lanes; at < (i + 1) * lanes; ++at)
        numbers[at] = static_cast<Lane>(static_cast<Drawn>(draw_within(source, seed, at)));
    } else if constexpr (std::is_invocable_v<Source, std::size_t>) {
      buffer.host[i] = static_cast<T>(source(i));
    } else if constexpr (requires { source[i]; }) {
      if constexpr (is_narrow<T>) {
        buffer.host[i] = static_cast<T>(source[i]);
      } else {
        buffer.host[i] = source[i];
      }
    } else {
      buffer.host[i] = static_cast<T>(source);
    }
  }
}

/// What `generate` would take from the source for one element.
template <class Source>
auto value_from(const Source& source) {
  if constexpr (std::is_invocable_v<Source, std::size_t>) {
    return source(std::size_t{});
  } else if constexpr (requires { source[0]; }) {
    return source[0];
  } else {
    return source;
  }
}

template <class Source>
using ValueFrom = decltype(value_from(std::declval<Source>()));

/// Such expected values are not rounded to the buffer's type, so that errors are the true ones.
template <class T, class Source>
constexpr bool is_wider_source =
    requires { requires is_narrow<T> && std::is_floating_point_v<ValueFrom<Source>>; };

struct NoCheck {};
}  // namespace detail

}  // namespace culab
