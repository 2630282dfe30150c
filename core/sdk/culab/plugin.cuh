// The culab SDK: all that a plugin needs. docs/sdk.md is its reference.
//
// It only translates to the C interface. Guards, comparison and timing live in the worker, so that
// their fixes reach plugins that are already built.
#pragma once

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#error "nvcc 12.0 drops initializers such as {.value = 1, .max = 9}. Install CUDA 12.1 or later."
#endif

#include <cuda_runtime.h>
#include <culab/abi.h>
#include <culab/elements.cuh>
#include <culab/kernel.cuh>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace culab {

// ---- Helpers for kernels and launches ----

/// This thread's number in a one-dimensional grid, in 64 bits.
__device__ inline std::size_t thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// Enough blocks to cover `items`. Too many for a grid gives a launch error, never a short grid.
constexpr unsigned blocks(std::size_t items, std::size_t items_per_block) {
  const std::size_t count = (items + items_per_block - 1) / items_per_block;
  return count > UINT32_MAX ? UINT32_MAX : static_cast<unsigned>(count);
}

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

/// Values spread evenly between `low` and `high`. They depend only on the buffer's name.
struct uniform {
  uniform(double low, double high) : low(low), high(high) {}
  double low, high;
};

// ---- What a plugin declares ----

enum Unit : std::uint8_t { no_unit, bytes, seconds, bytes_per_second };
enum Side : std::uint8_t { on_device, on_host };
enum Choosing : std::uint8_t { by_default, on_request };
enum Memory : std::uint8_t { device_memory, pinned_memory, pageable_memory };

/// The unit that does a run's operations. `tensor_16` is for fp16 and bf16 alike.
enum class Arithmetic : std::uint8_t { unstated, fp32, fp64, tensor_16, tensor_tf32 };

template <class T>
struct Range {
  T value = 0;
  T min = std::numeric_limits<T>::lowest();
  T max = std::numeric_limits<T>::max();
  Unit unit = no_unit;
};

struct Int {
  const char* name;
  const char* help;
  Range<std::int64_t> range;
};

struct Real {
  const char* name;
  const char* help;
  Range<double> range;
};

struct Flag {
  const char* name;
  const char* help;
  bool value = false;
};

/// One of several words, given as "first|second". The first is the default.
struct Choice {
  const char* name;
  const char* help;
  const char* choices;
};

struct Text {
  const char* name;
  const char* help;
  const char* value = "";
};

/// The path of a .npy or raw file, for `load`. It is empty unless a config gives it.
struct File {
  const char* name;
  const char* help;
};

struct Metric {
  const char* name;
  const char* help;
  Unit unit = no_unit;
};

/// Declare this to give every case a process of its own, as the heap and printf limits need.
constexpr struct FreshProcess {
} fresh_process;

// ---- What a case is made of ----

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

inline double draw(const uniform& range, std::uint64_t seed, std::size_t index) {
  std::uint64_t bits = (seed + index + 1) * 0x9E3779B97F4A7C15;  // SplitMix64
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return range.low +
         (range.high - range.low) * static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

/// A source is a value, a host array or container, a function of the index, or `uniform`.
template <class T, class Source>
void generate(const Buffer<T>& buffer, const char* name, const Source& source) {
  if constexpr (requires { source.size(); }) {
    if (source.size() != buffer.size) {
      throw Failure{CULAB_ERROR, cudaSuccess,
                    "A container of values differs in size from its buffer."};
    }
  }
  [[maybe_unused]] std::uint64_t seed = 0;
  for (; *name != 0; ++name) seed = (seed + *name) * 0xD1342543DE82EF95;

  for (std::size_t i = 0; i < buffer.size; ++i) {
    if constexpr (std::is_same_v<Source, uniform>) {
      using Drawn = std::conditional_t<is_narrow<T>, float, double>;  // Quicker to round.
      buffer.host[i] = static_cast<T>(static_cast<Drawn>(draw(source, seed, i)));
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

/// One combination of parameters. A plugin's `run` describes it, then calls `measure` or `observe`.
class Case {
 public:
  /// Only the SDK makes one.
  explicit Case(const culab_host& host) : host_(host) {}

  std::int64_t operator[](const Int& param) const { return integer(param.name); }
  bool operator[](const Flag& param) const { return integer(param.name) != 0; }

  double operator[](const Real& param) const {
    double value = 0;
    call(host_.real, param.name, &value);
    return value;
  }

  std::string operator[](const Choice& param) const {
    std::string rest = param.choices;
    for (auto index = integer(param.name); index > 0; --index) rest.erase(0, rest.find('|') + 1);
    return rest.substr(0, rest.find('|'));
  }

  std::string operator[](const Text& param) const { return text(param.name); }
  std::string operator[](const File& param) const { return text(param.name); }

  /// A file that holds another type than T fails the case.
  template <class T>
  [[nodiscard]] Array<T> load(const File& param) const {
    static_assert(std::is_trivially_copyable_v<T>, "files are read byte by byte");
    using Lanes = detail::Lanes<T>;
    culab_array read{};
    read.size = sizeof read;
    read.element_kind = detail::kind_of<typename Lanes::type>;
    read.element_size = sizeof(T);
    read.lanes = Lanes::count;
    call(host_.load, param.name, &read);
    Array<T> array;
    array.reserve(read.count);
    for (std::size_t i = 0; i < read.count; ++i) {
      T value;
      __builtin_memcpy(static_cast<void*>(&value),
                       static_cast<const char*>(read.values) + i * sizeof(T), sizeof(T));
      array.push_back(value);
    }
    array.shape.assign(read.shape, read.shape + read.dimensions);
    return array;
  }

  /// The kernel as it was compiled for the values of its parameters, ready to launch.
  Launcher operator[](const Kernel& kernel) const { return {host_, kernel}; }

  /// Whether the variant will run: ask before set-up that only it needs.
  [[nodiscard]] bool wants(const Variant& variant) const {
    return host_.wants(host_.context, variant.name) != 0;
  }

  /// Data that variants read. A shape is a count, or extents such as `{rows, columns}`.
  template <class T, class Source>
  Buffer<const T> input(const char* name, detail::Shape shape, const Source& source,
                        Memory memory = device_memory) {
    const Buffer<T> buffer = filled<T>(CULAB_INPUT, name, shape, source, memory);
    return {buffer.host, buffer.device, buffer.size, buffer.id};
  }

  /// Data that variants change. It is restored, untimed, before every run.
  template <class T, class Source>
  Buffer<T> in_place(const char* name, detail::Shape shape, const Source& source,
                     Memory memory = device_memory) {
    return filled<T>(CULAB_IN_PLACE, name, shape, source, memory);
  }

  /// Data that variants write. It is poisoned before each run that is checked.
  template <class T>
  Buffer<T> output(const char* name, detail::Shape shape, Memory memory = device_memory) {
    return allocate<T>(CULAB_OUTPUT, name, shape, memory);
  }

  /// What the buffer must hold after a run.
  template <class T, class Source>
  void expect(const Buffer<T>& buffer, const Source& source, Tolerance tolerance = {}) {
    culab_expectation expectation = expectation_of(buffer, tolerance);
    expectation.constant = std::is_convertible_v<Source, T> &&
                           !std::is_invocable_v<Source, std::size_t> && !requires { source[0]; };
    const std::size_t count = expectation.constant != 0 ? 1 : buffer.size;
    if constexpr (detail::is_wider_source<T, Source>) {
      constexpr bool single = std::is_same_v<detail::ValueFrom<Source>, float>;
      using Wide = std::conditional_t<single, float, double>;
      const auto values = allocate<Wide>(CULAB_REFERENCE, "", count, {});
      detail::generate(values, "", source);
      expectation.from = CULAB_FROM_BUFFER;
      expectation.source = values.id;
    } else {
      const auto values = allocate<T>(CULAB_REFERENCE, "", count, {});
      detail::generate(values, "", source);
      expectation.values = values.host;
    }
    call(host_.expect, &expectation);
  }

  /// The same, with values from `computed_on_gpu`. The function is called now, on the inputs.
  template <class T, class Wide, class Function>
  void expect(const Buffer<T>& buffer, GpuReference<Wide, Function> reference,
              Tolerance tolerance = {}) {
    const auto values = allocate<Wide>(CULAB_DEVICE_REFERENCE, "expected", buffer.size, {});
    if (values.device != nullptr) {
      reference.function(values.device, cudaStream_t{});
      check(cudaGetLastError(), "a launch or CUDA call in the reference");
    }
    culab_expectation expectation = expectation_of(buffer, tolerance);
    expectation.from = CULAB_FROM_BUFFER;
    expectation.source = values.id;
    call(host_.expect, &expectation);
  }

  /// The same, with what a variant writes. It runs first, even if the config does not choose it.
  template <class T>
  void expect(const Buffer<T>& buffer, const written_by& reference, Tolerance tolerance = {}) {
    culab_expectation expectation = expectation_of(buffer, tolerance);
    expectation.from = CULAB_FROM_VARIANT;
    expectation.source = reference.buffer;
    expectation.variant = reference.variant;
    call(host_.expect, &expectation);
  }

  template <class T>
  void expect(const Buffer<T>& buffer, const Variant& reference, Tolerance tolerance = {}) {
    expect(buffer, written_by(reference, buffer), tolerance);
  }

  /// The bytes moved and operations done by one run, from which rates are computed.
  template <class Bytes, class Flops = int>
  void work(Bytes bytes, Flops flops = 0, Arithmetic arithmetic = Arithmetic::unstated) {
    if (executed_) throw detail::Failure{CULAB_ERROR, cudaSuccess, "Call work before measure."};
    work_ = {static_cast<double>(bytes), static_cast<double>(flops), arithmetic};
  }

  /// Verifies the variants, times them in turn, and verifies them again.
  template <class... Function>
  void measure(detail::Body<Function>... bodies) {
    execute(true, detail::NoCheck{}, bodies...);
  }

  /// The same, with a check of your own after each variant's first run: see `read` and `require`.
  template <class Check, class... Function>
    requires std::is_invocable_v<Check>
  void measure(Check check, detail::Body<Function>... bodies) {
    execute(true, check, bodies...);
  }

  /// Runs and verifies each variant once, untimed.
  template <class... Function>
  void observe(detail::Body<Function>... bodies) {
    execute(false, detail::NoCheck{}, bodies...);
  }

  template <class Check, class... Function>
    requires std::is_invocable_v<Check>
  void observe(Check check, detail::Body<Function>... bodies) {
    execute(false, check, bodies...);
  }

  /// Waits for the variant under way, and gives what it wrote, in host memory.
  template <class T>
  [[nodiscard]] const T* read(const Buffer<T>& buffer) const {
    call(host_.download, buffer.id);
    return buffer.host;
  }

  /// Waits for the variant under way, and counts the lines that it printed.
  [[nodiscard]] std::uint64_t printed_lines() const {
    std::uint64_t count = 0;
    call(host_.printed_lines, &count);
    return count;
  }

  template <class Number>
  void metric(const Metric& metric, Number value) const {
    call(host_.metric, metric.name, static_cast<double>(value));
  }

  void note(const std::string& text) const { call(host_.note, text.c_str()); }

  /// The first row holds the headings. Short rows are filled with empty cells.
  void table(const std::string& title, const Rows& rows) const {
    std::size_t columns = 0;
    for (const auto& row : rows) columns = row.size() > columns ? row.size() : columns;
    std::vector<const char*> cells;
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < columns; ++i)
        cells.push_back(i < row.size() ? row[i].c_str() : "");
    }
    const culab_table table{sizeof table, static_cast<std::uint32_t>(columns), title.c_str(),
                            cells.data(), cells.size()};
    call(host_.table, &table);
  }

  void plot(const Series& points) const {
    const std::size_t count = points.x.size() < points.y.size() ? points.x.size() : points.y.size();
    const culab_series series{sizeof series,          static_cast<std::uint32_t>(count),
                              points.title.c_str(),   points.x_label.c_str(),
                              points.y_label.c_str(), points.name.c_str(),
                              points.x.data(),        points.y.data()};
    call(host_.series, &series);
  }

 private:
  template <class Function, class Check>
  struct Bound {
    const culab_host& host;
    detail::Body<Function>& body;
    Check& own_check;

    static void run(void* data, void* stream) {
      auto& self = *static_cast<Bound*>(data);
      detail::contain(self.host, [&] {
        if constexpr (std::is_invocable_v<Function>) {
          self.body.function();
        } else {
          self.body.function(static_cast<cudaStream_t>(stream));
        }
        // The worker has its own copy of the runtime, and cannot see this one's last error.
        if (self.body.variant.side == on_device) check(cudaGetLastError(), "a launch or CUDA call");
      });
    }

    culab_body describe(bool timed, detail::Work work) {
      if (body.own_work.bytes >= 0) work = body.own_work;
      culab_body result{sizeof result,
                        timed,
                        body.variant.name,
                        this,
                        run,
                        nullptr,
                        work.bytes,
                        work.flops,
                        nullptr,
                        0,
                        static_cast<std::uint64_t>(work.arithmetic)};
      if (!body.written.empty()) {
        result.writes = body.written.data() + 1;
        result.write_count = body.written.size() - 1;
      }
      if constexpr (std::is_invocable_v<Check>) {
        result.check = [](void* data) {
          auto& self = *static_cast<Bound*>(data);
          detail::contain(self.host, [&] {
            self.own_check();
            if (self.body.variant.side == on_device)
              check(cudaGetLastError(), "a launch or CUDA call in the check");
          });
        };
      }
      return result;
    }
  };

  template <class Check, class... Function>
  void execute(bool timed, Check own_check, detail::Body<Function>&... bodies) {
    if (((bodies.variant.side == on_device && wants(bodies.variant)) || ...)) {
      check(cudaGetLastError(), "a launch or CUDA call in the set-up");
    }
    executed_ = true;
    // The temporaries live to the end of this statement, which is as long as the host needs them.
    submit(Bound<Function, Check>{host_, bodies, own_check}.describe(timed, work_)...);
  }

  template <class... Described>
  void submit(const Described&... bodies) {
    const std::vector<const culab_body*> pointers{&bodies...};
    call(host_.execute, pointers.data(), pointers.size());
  }

  template <class T>
  Buffer<T> allocate(std::uint32_t role, const char* name, detail::Shape shape, Memory memory) {
    static_assert(std::is_trivially_copyable_v<T>, "buffers are copied byte by byte");
    using Lane = typename detail::Lanes<T>::type;
    culab_buffer buffer{};
    buffer.size = sizeof buffer;
    buffer.role = role;
    buffer.name = name;
    buffer.count = shape.count();
    buffer.element_size = sizeof(T);
    buffer.element_kind = detail::kind_of<Lane>;
    buffer.memory = memory;
    if constexpr (!std::is_same_v<T, Lane>) buffer.lanes = detail::Lanes<T>::count;
    for (int i = 0; i < shape.dimensions && shape.dimensions > 1; ++i)
      buffer.shape[i] = shape.extents[i];
    call(host_.allocate, &buffer);
    return {static_cast<T*>(buffer.host), static_cast<T*>(buffer.device), buffer.count, buffer.id};
  }

  template <class T>
  static culab_expectation expectation_of(const Buffer<T>& buffer, const Tolerance& tolerance) {
    static_assert(!std::is_const_v<T>, "expect takes an output or an in_place buffer");
    const bool exact = tolerance.abs == 0 && tolerance.rel == 0 && tolerance.typical == 0;
    culab_expectation expectation{};
    expectation.size = sizeof expectation;
    expectation.buffer = buffer.id;
    expectation.absolute = tolerance.abs;
    expectation.relative = tolerance.rel;
    expectation.typical = tolerance.typical;
    // Without a tolerance, version 1 matched the bits of these types, and so NaN with NaN.
    expectation.nan = tolerance.nan || (exact && !std::is_floating_point_v<T>);
    return expectation;
  }

  template <class T, class Source>
  Buffer<T> filled(std::uint32_t role, const char* name, detail::Shape shape, const Source& source,
                   Memory memory) {
    const Buffer<T> buffer = allocate<T>(role, name, shape, memory);
    detail::generate(buffer, name, source);
    call(host_.upload, buffer.id);
    return buffer;
  }

  std::string text(const char* name) const {
    const char* value = "";
    call(host_.text, name, &value);
    return value;
  }

  std::int64_t integer(const char* name) const {
    std::int64_t value = 0;
    call(host_.integer, name, &value);
    return value;
  }

  template <class Function, class... Argument>
  void call(Function function, Argument... arguments) const {
    if (function(host_.context, arguments...) != 0) throw detail::Stop{};
  }

  const culab_host& host_;
  detail::Work work_;
  bool executed_ = false;
};

// ---- The entry point ----

#define CULAB_DETAIL_QUOTE(...) #__VA_ARGS__
#define CULAB_DETAIL_TEXT(...) CULAB_DETAIL_QUOTE(__VA_ARGS__)

namespace detail {
template <class T>
struct List {
  std::vector<T> items;
  std::vector<const T*> pointers;

  const T* const* seal() {
    for (const T& item : items) pointers.push_back(&item);
    return pointers.data();
  }
};

template <class = void>
__global__ void probe_kernel() {}

inline std::int32_t load_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, probe_kernel<>);
}

class Descriptor {
 public:
  template <class... Declaration>
  Descriptor(const char* name, const char* summary, void (*run)(const culab_host*),
             const Declaration&... declarations) {
    plugin.size = sizeof plugin;
    plugin.version = CULAB_ABI_VERSION;
    plugin.name = name;
    plugin.summary = summary;
    plugin.run = run;
    plugin.load_code = load_code;
#ifdef CULAB_SOURCE_DIGEST
    plugin.source_digest = CULAB_SOURCE_DIGEST;
#endif
#ifdef __NVCC__
    plugin.compiler = "nvcc " CULAB_DETAIL_TEXT(__CUDACC_VER_MAJOR__) "." CULAB_DETAIL_TEXT(
        __CUDACC_VER_MINOR__) ", host compiler " __VERSION__;
    plugin.architectures = CULAB_DETAIL_TEXT(__CUDA_ARCH_LIST__);
#endif
#if defined(__CUDACC_DEBUG__) || !defined(__OPTIMIZE__)
    plugin.flags = CULAB_DEBUG_BUILD;
#endif
    (add(declarations), ...);
    plugin.params = params_.seal();
    plugin.param_count = params_.items.size();
    plugin.variants = variants_.seal();
    plugin.variant_count = variants_.items.size();
    plugin.metrics = metrics_.seal();
    plugin.metric_count = metrics_.items.size();
    plugin.kernels = kernels_.seal();
    plugin.kernel_count = kernels_.items.size();
  }

  culab_plugin plugin{};

 private:
  culab_param& param(std::uint32_t type, const char* name, const char* help) {
    return params_.items.emplace_back(
        culab_param{sizeof(culab_param), type, name, help, nullptr, 0, 0, 0, 0, 0, 0, 0, nullptr});
  }

  void add(const Int& declared) {
    culab_param& added = param(CULAB_INTEGER, declared.name, declared.help);
    added.integer = declared.range.value;
    added.integer_min = declared.range.min;
    added.integer_max = declared.range.max;
    added.unit = declared.range.unit;
  }

  void add(const Real& declared) {
    culab_param& added = param(CULAB_REAL, declared.name, declared.help);
    added.real = declared.range.value;
    added.real_min = declared.range.min;
    added.real_max = declared.range.max;
    added.unit = declared.range.unit;
  }

  void add(const Flag& flag) { param(CULAB_FLAG, flag.name, flag.help).integer = flag.value; }

  void add(const Choice& choice) {
    param(CULAB_CHOICE, choice.name, choice.help).choices = choice.choices;
  }

  void add(const Text& text) { param(CULAB_TEXT, text.name, text.help).text = text.value; }
  void add(const File& file) { param(CULAB_FILE, file.name, file.help); }

  void add(const Variant& variant) {
    const std::uint64_t flags = variant.chosen == on_request ? CULAB_ON_REQUEST : 0;
    variants_.items.push_back(
        {sizeof(culab_variant), variant.side, variant.name, variant.help, flags});
  }

  void add(const Metric& metric) {
    metrics_.items.push_back({sizeof(culab_metric), metric.unit, metric.name, metric.help});
  }

  void add(const Kernel& kernel) { kernels_.items.push_back(detail::describe(kernel)); }

  void add(FreshProcess /*unused*/) { plugin.flags |= CULAB_FRESH_PROCESS; }

  List<culab_param> params_;
  List<culab_variant> variants_;
  List<culab_metric> metrics_;
  List<culab_kernel> kernels_;
};

template <void (*run)(Case&)>
void run_case(const culab_host* host) {
  Case current(*host);
  contain(*host, [&] { run(current); });
}
}  // namespace detail
}  // namespace culab

/// Ends a plugin: its name, a line about it, its `run` function, then all that it declared.
#define CULAB_EXPERIMENT(name, summary, run, ...)                  \
  extern "C" const culab_plugin* culab_entry() {                   \
    static const culab::detail::Descriptor culab_descriptor(       \
        name, summary, culab::detail::run_case<run>, __VA_ARGS__); \
    return &culab_descriptor.plugin;                               \
  }
