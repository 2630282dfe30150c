// Part of <culab/plugin.cuh>: what a plugin's `run` is given.
#pragma once

#include <culab/variants.cuh>

#include <string>
#include <vector>

namespace culab {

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
      detail::generate(values, source);
      expectation.from = CULAB_FROM_BUFFER;
      expectation.source = values.id;
    } else {
      const auto values = allocate<T>(CULAB_REFERENCE, "", count, {});
      detail::generate(values, source);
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
  Buffer<T> allocate(std::uint32_t role, const char* name, detail::Shape shape, Memory memory,
                     culab_buffer buffer = {}) {
    static_assert(std::is_trivially_copyable_v<T>, "buffers are copied byte by byte");
    using Lane = typename detail::Lanes<T>::type;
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
    culab_expectation expectation{};
    expectation.size = sizeof expectation;
    expectation.buffer = buffer.id;
    expectation.absolute = tolerance.abs;
    expectation.relative = tolerance.rel;
    expectation.typical = tolerance.typical;
    expectation.nan = tolerance.nan;
    return expectation;
  }

  template <class T, class Source>
  Buffer<T> filled(std::uint32_t role, const char* name, detail::Shape shape, const Source& source,
                   Memory memory) {
    culab_buffer contents{};
    if constexpr (detail::is_random<Source>) {
      contents.drawn = 1;
      contents.least = source.least;
      contents.most = source.most;
    }
    const Buffer<T> buffer = allocate<T>(role, name, shape, memory, contents);
    detail::generate(buffer, source, detail::seed_for(name, host_.seed));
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

}  // namespace culab
