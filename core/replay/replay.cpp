// libculab-replay.so, the plugin that replays a capture. Each block of its memory becomes one of
// the worker's buffers, so it is guarded, restored and compared like any plugin's. Pointers are
// moved to match.

#include <culab/abi.h>

#include "capture/order.hpp"
#include "capture/pointers.hpp"
#include "replay/kernel.hpp"
#include "replay/textures.hpp"

namespace culab::replay {
namespace {

/// The host has recorded why.
struct Stopped {};

void go_on(int result) {
  if (result != 0) throw Stopped();
}

const capture::ElementType& type_for(const capture::Block& block, const std::string& name) {
  const auto& types = capture::element_types();
  const auto type = std::ranges::find(types, name, &capture::ElementType::name);
  // The worker leaves alone what is no number, and no change would reach a module's own copy.
  const bool stays = block.holds_pointers || (!block.variable.empty() && !block.changed);
  return type == types.end() || stays || block.bytes % type->bytes != 0 ? types[0] : *type;
}

class Replay {
 public:
  Replay(const culab_host& host, capture::ReplayOrder order)
      : host_(host),
        order_(std::move(order)),
        launch_(capture::parse_launch(read_file(path_of(capture::launch_file)))) {}

  void run();

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const {
    return order_.folder + "/" + name;
  }
  void allocate();
  void fill();
  void expect(std::size_t index);

  const culab_host& host_;
  capture::ReplayOrder order_;
  capture::Launch launch_;
  std::vector<culab_buffer> buffers_;
  std::vector<std::uint64_t> starts_;  // Where each block is now.
};

void Replay::allocate() {
  for (const capture::Block& block : launch_.blocks) {
    const capture::ElementType& type = type_for(block, order_.types.at(buffers_.size()));
    culab_buffer& buffer = buffers_.emplace_back(
        culab_buffer{.size = sizeof(culab_buffer),
                     .role = block.changed ? CULAB_IN_PLACE : CULAB_INPUT,
                     .name = block.name.c_str(),
                     .count = block.bytes / type.bytes,
                     .element_size = type.bytes,
                     .element_kind = type.kind,
                     .memory = block.pinned ? CULAB_PINNED_MEMORY : CULAB_DEVICE_MEMORY});
    go_on(host_.allocate(host_.context, &buffer));
    starts_.push_back(reinterpret_cast<std::uint64_t>(buffer.device));
  }
}

void Replay::fill() {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    const std::span bytes(static_cast<char*>(buffers_[index].host), launch_.blocks[index].bytes);
    read_exactly(path_of(capture::before_file(index)), bytes);
    if (launch_.blocks[index].holds_pointers) capture::relocate(bytes, launch_.blocks, starts_);
    go_on(host_.upload(host_.context, buffers_[index].id));
  }
}

void Replay::expect(std::size_t index) {
  const double usual = type_for(launch_.blocks[index], order_.types[index]).tolerance;
  const bool is_given = order_.relative >= 0 && usual > 0;
  // A part that the kernel does not use may hold anything, NaN too.
  culab_expectation expectation{.size = sizeof expectation,
                                .buffer = buffers_[index].id,
                                .absolute = is_given ? order_.absolute : 0,
                                .relative = is_given ? order_.relative : usual,
                                .typical = is_given ? 0 : usual,
                                .nan = 1};
  if (order_.proves) {
    culab_buffer values = buffers_[index];
    values.role = CULAB_REFERENCE;
    values.memory = CULAB_DEVICE_MEMORY;
    go_on(host_.allocate(host_.context, &values));
    const std::span after(static_cast<char*>(values.host), launch_.blocks[index].bytes);
    read_exactly(path_of(capture::after_file(index)), after);
    capture::relocate(after, launch_.blocks, starts_);
    expectation.values = after.data();
  } else {
    expectation.from = CULAB_FROM_VARIANT;
    expectation.source = expectation.buffer;
    expectation.variant = capture::captured_variant;
  }
  go_on(host_.expect(host_.context, &expectation));
}

void Replay::run() {
  allocate();
  fill();
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    if (launch_.blocks[index].changed) expect(index);
  }
  const Textures textures(launch_, order_.folder, starts_);
  Kernel captured(launch_, launch_.shape, order_.captured_code, starts_);
  Kernel edited(launch_, order_.edited_shape, order_.edited_code, starts_);
  // The edit may give a variable another initial value, which only the program's own must replace.
  for (const std::size_t variable : captured.find_variables_set_by_program()) {
    captured.set_variable(variable);
    edited.set_variable(variable);
  }

  struct Bound {
    const culab_host& host;
    Kernel& kernel;
  };
  const auto run_bound = [](void* data, void* stream) {
    const auto [host, kernel] = *static_cast<Bound*>(data);
    try {
      kernel.run(static_cast<CUstream>(stream));
    } catch (const Problem& problem) {
      host.fail(host.context, CULAB_ERROR, problem.error, problem.what());
    }
  };
  std::array bound{Bound{host_, captured}, Bound{host_, edited}};
  const culab_body first{sizeof first, 1, capture::captured_variant, bound.data(), run_bound};
  const culab_body second{sizeof second, 1, capture::edited_variant, &bound[1], run_bound};
  const std::array bodies{&first, &second};
  host_.execute(host_.context, bodies.data(), bodies.size());
}

void run_case(const culab_host* host) {
  try {
    const char* order = nullptr;
    go_on(host->text(host->context, capture::order_param, &order));
    Replay(*host, capture::parse_order(order)).run();
  } catch (const Stopped&) {
    return;
  } catch (const Problem& problem) {
    host->fail(host->context, CULAB_ERROR, problem.error, problem.what());
  } catch (const std::exception& error) {
    host->fail(host->context, CULAB_ERROR, 0, error.what());
  }
}

}  // namespace
}  // namespace culab::replay

const culab_plugin* culab_entry() {
  using namespace culab;
  static const culab_param order{
      .size = sizeof order, .type = CULAB_TEXT, .name = capture::order_param};
  static const culab_variant captured{sizeof captured, CULAB_ON_DEVICE, capture::captured_variant,
                                      "The kernel as the program launched it"};
  static const culab_variant edited{sizeof edited, CULAB_ON_DEVICE, capture::edited_variant,
                                    "The kernel in the folder's copy of the source"};
  static const std::array params{&order};
  static const std::array variants{&captured, &edited};
  static const culab_plugin plugin{.size = sizeof plugin,
                                   .version = CULAB_ABI_VERSION,
                                   .name = "replay",
                                   .params = params.data(),
                                   .param_count = params.size(),
                                   .variants = variants.data(),
                                   .variant_count = variants.size(),
                                   .run = replay::run_case};
  return &plugin;
}
