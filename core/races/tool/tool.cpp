// Patches the user's kernels through the Sanitizer API, and gives some of their launches a shadow.

#include <sanitizer.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <fstream>
#include <list>
#include <mutex>
#include <stdexcept>

#include "races/log.hpp"
#include "sass/cubin.hpp"

namespace culab::races {
namespace {

constexpr std::size_t cell_bytes = std::size_t{page_slots} * cells_in_page * sizeof(Cell);
constexpr std::size_t arena_bytes = cell_bytes + (std::size_t{96} << 20);
constexpr std::size_t most_under_way = 256;
constexpr Word most_threads_with_barriers = 1 << 22;

void require(SanitizerResult result, const char* step) {
  if (result == SANITIZER_SUCCESS) return;
  const char* name = "an unknown error";
  sanitizerGetResultString(result, &name);
  throw std::runtime_error(std::string("The Sanitizer API could not ") + step + " (" + name + ").");
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Device memory for the launches that are under way.
class Arena {
 public:
  explicit Arena(CUcontext context) {
    require(sanitizerAlloc(context, reinterpret_cast<void**>(&start_), arena_bytes),
            "allocate GPU memory");
    require(sanitizerAllocHost(context, reinterpret_cast<void**>(&reports_),
                               most_under_way * sizeof(Reports)),
            "allocate pinned memory");
  }

  /// In the host's memory, for the launch with this index among those that are under way.
  Reports* blank_reports(std::size_t index) { return &(reports_[index] = {}); }

  void clear() { used_ = 0; }
  [[nodiscard]] std::size_t room() const { return arena_bytes - used_; }

  template <class Item>
  Item* zeroed(std::size_t count, Sanitizer_StreamHandle stream) {
    Item* items = take<Item>(count);
    require(sanitizerMemset(items, 0, count * sizeof(Item), stream), "clear memory");
    return items;
  }

  template <class Item>
  Item* copy_of(const Item* items, std::size_t count, Sanitizer_StreamHandle stream) {
    Item* copy = take<Item>(count);
    require(sanitizerMemcpyHostToDeviceAsync(copy, const_cast<Item*>(items), count * sizeof(Item),
                                             stream),
            "copy to the GPU");
    return copy;
  }

 private:
  template <class Item>
  Item* take(std::size_t count) {
    constexpr std::size_t alignment = 256;
    char* items = start_ + used_;
    used_ += (count * sizeof(Item) + alignment - 1) / alignment * alignment;
    return reinterpret_cast<Item*>(items);
  }

  char* start_ = nullptr;
  Reports* reports_ = nullptr;
  std::size_t used_ = 0;
};

struct WatchedLaunch {
  std::string symbol;
  const Code* code;
  Shape shape;
  Shadow shadow;
};

struct Module {
  sass::Cubin cubin;
  std::map<std::string, Code> kernels;  // Those that have been read.
};

class Tool {
 public:
  Tool() {
    std::ifstream list(folder_ + "/kernels");
    for (std::string symbol; std::getline(list, symbol);) wanted_.insert(symbol);
  }

  void log(const std::string& lines) const {
    std::ofstream(folder_ + "/log", std::ios::app) << lines;
  }

  void load(const Sanitizer_ResourceModuleData& loaded);
  void forget(CUcontext context);
  void begin(const Sanitizer_LaunchData& launch);

  /// Waits for the launches that are watched, and tells what they showed.
  void collect(Sanitizer_StreamHandle stream);

  /// Held from the start of a launch to its end, since they share one shadow.
  std::recursive_mutex mutex;
  bool broken = false;

 private:
  [[nodiscard]] bool is_wanted(const Module& module, const std::string& symbol) const;
  const Code* choose(Module& module, const std::string& symbol, const Shape& shape);
  Shadow* watch(const Sanitizer_LaunchData& launch, const Code& code, const Shape& shape);

  std::string folder_ = variable(folder_variable);
  Word first_launches_ = std::strtoull(variable(launches_variable).c_str(), nullptr, 10);
  std::set<std::string> wanted_, told_;
  std::set<CUcontext> patched_;
  std::map<CUcontext, Arena> arenas_;
  std::map<CUmodule, Module> modules_;
  std::map<const Code*, Word> launches_;
  std::list<WatchedLaunch> under_way_;
};

bool Tool::is_wanted(const Module& module, const std::string& symbol) const {
  if (!wanted_.empty()) return wanted_.contains(symbol);
  return module.cubin.has_lines() && !symbol.starts_with("_ZN5culab");
}

void Tool::load(const Sanitizer_ResourceModuleData& loaded) {
  modules_.erase(loaded.module);
  Module module{sass::Cubin({loaded.pCubin, loaded.cubinSize})};
  if (std::ranges::none_of(module.cubin.symbols(),
                           [&](const auto& symbol) { return is_wanted(module, symbol.first); }))
    return;
  if (patched_.insert(loaded.context).second)
    require(sanitizerAddPatchesFromFile((folder_ + "/patch").c_str(), loaded.context),
            "load the race detector's code for this GPU");
  for (const auto& [instruction, callback] :
       {std::pair{SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "on_access"},
        {SANITIZER_INSTRUCTION_BARRIER, "on_barrier"}})
    require(sanitizerPatchInstructions(instruction, loaded.module, callback), "patch a kernel");
  require(sanitizerPatchModule(loaded.module), "patch a kernel");
  modules_.emplace(loaded.module, std::move(module));
}

void Tool::forget(CUcontext context) {
  patched_.erase(context);
  arenas_.erase(context);
}

/// Null if this launch is not to be watched.
const Code* Tool::choose(Module& module, const std::string& symbol, const Shape& shape) {
  constexpr unsigned warp_size = 32;
  const auto tell_once = [&](const std::string& line) {
    if (told_.insert(line).second) log(line + "\n");
    return nullptr;
  };
  if (!is_wanted(module, symbol)) return nullptr;
  // Waiting for such a launch would hang a host that talks to it.
  if (shape.grid == std::array{1U, 1U, 1U} &&
      shape.block[0] * shape.block[1] * shape.block[2] <= warp_size)
    return tell_once("watched\t" + symbol);

  if (!module.kernels.contains(symbol))
    module.kernels[symbol] =
        read_code(module.cubin.listing_with(symbol, folder_ + "/nvdisasm", folder_), symbol);
  const Code& code = module.kernels[symbol];
  const auto module_uses = [&](std::string_view part) {
    return std::ranges::any_of(module.cubin.symbols(), [&](const auto& other) {
      return other.first == part || other.first.starts_with(std::string(part) + "Launch");
    });
  };
  if (code.site_of.empty()) throw std::runtime_error("nvdisasm could not read " + symbol + ".");
  if (code.waits_for_flag) tell_once("fenced\t" + symbol);
  if (code.calls_out && module_uses("free"))
    return tell_once("skipped\t" + symbol + "\tit frees memory, which other threads may reuse");
  if (code.calls_out && (module_uses("__cudaCDP2") || module_uses("cuda")))
    return tell_once("skipped\t" + symbol + "\tit launches kernels itself");
  const Word number = ++launches_[&code];
  return number <= first_launches_ || std::has_single_bit(number) ? &code : nullptr;
}

/// Null if there is no room for it, as for the last kernels of a large graph.
Shadow* Tool::watch(const Sanitizer_LaunchData& launch, const Code& code, const Shape& shape) {
  constexpr std::size_t most_for_a_launch = std::size_t{28} << 20;
  Arena& arena = arenas_.try_emplace(launch.context, launch.context).first->second;
  const Sanitizer_StreamHandle stream = launch.hStream;
  Shadow shadow{};
  if (under_way_.empty()) {
    arena.clear();
    shadow.pages = arena.zeroed<Word>(page_slots, stream);
    shadow.cells = arena.zeroed<Cell>(cell_bytes / sizeof(Cell), stream);
  } else {
    shadow = under_way_.back().shadow;
  }
  if (arena.room() < most_for_a_launch || under_way_.size() == most_under_way) {
    --launches_[&code];
    return nullptr;
  }

  uint64_t address = 0, bytes = 0;
  require(sanitizerGetFunctionPcAndSize(launch.module, launch.functionName, &address, &bytes),
          "find a kernel's code");
  shadow.number = under_way_.size() + 1;
  shadow.reports = arena.blank_reports(under_way_.size());
  shadow.code = address;
  shadow.instructions = code.site_of.size();
  shadow.site_of = arena.copy_of(code.site_of.data(), code.site_of.size(), stream);
  shadow.sites = arena.copy_of(code.sites.data(), code.sites.size(), stream);
  shadow.ordered_in_block = code.has_other_waits || code.waits_for_flag || code.waits_for_cluster;
  shadow.ordered_across_blocks = code.waits_for_cluster;
  shadow.block_size = shape.block[0] * shape.block[1] * shape.block[2];
  shadow.blocks = std::min<Word>(
      Word{shape.grid[0]} * shape.grid[1] * shape.grid[2],
      code.has_barriers
          ? std::min<Word>(most_blocks, most_threads_with_barriers / shadow.block_size)
          : most_blocks);
  shadow.block_states = arena.zeroed<BlockState>(shadow.blocks, stream);
  shadow.thread_states =
      code.has_barriers ? arena.zeroed<ThreadState>(Word{shadow.blocks} * shadow.block_size, stream)
                        : nullptr;
  WatchedLaunch& watched =
      under_way_.emplace_back(WatchedLaunch{launch.functionName, &code, shape, shadow});
  Shadow* on_gpu = arena.copy_of(&watched.shadow, 1, stream);
  require(sanitizerStreamSynchronize(stream), "wait for the GPU");
  return on_gpu;
}

void Tool::begin(const Sanitizer_LaunchData& launch) {
  const auto module = modules_.find(launch.module);
  if (module == modules_.end()) return;
  const Shape shape{{launch.gridDim_x, launch.gridDim_y, launch.gridDim_z},
                    {launch.blockDim_x, launch.blockDim_y, launch.blockDim_z}};
  const Code* code = choose(module->second, launch.functionName, shape);
  require(sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream,
                                         code != nullptr ? watch(launch, *code, shape) : nullptr),
          "attach the race detector's data to a launch");
}

void Tool::collect(Sanitizer_StreamHandle stream) {
  if (under_way_.empty()) return;
  require(sanitizerStreamSynchronize(stream), "run a kernel to its end");
  for (const WatchedLaunch& launch : under_way_) {
    const std::string lines =
        describe_reports(*launch.shadow.reports, *launch.code, launch.symbol, launch.shape) +
        "watched\t" + launch.symbol + "\n";
    if (told_.insert(lines).second) log(lines);
  }
  under_way_.clear();
}

/// Like the clocks of the host, so that the output can be compared with another run's.
void freeze_event_time(const Sanitizer_CallbackData& call) {
  if (call.callbackSite != SANITIZER_API_EXIT ||
      !std::string_view(call.functionName).starts_with("cuEventElapsedTime"))
    return;
  if (float* milliseconds = *static_cast<float* const*>(call.functionParams)) *milliseconds = 1;
}

void on_resource(Tool& tool, Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED)
    tool.load(*static_cast<const Sanitizer_ResourceModuleData*>(data));
  else
    tool.forget(static_cast<const Sanitizer_ResourceContextData*>(data)->context);
}

void on_launch(Tool& tool, Sanitizer_CallbackId id, const Sanitizer_LaunchData& launch) {
  if (id == SANITIZER_CBID_LAUNCH_BEGIN) return tool.begin(launch);
  tool.collect(launch.hStream);
}

void on_graph(Tool& tool, Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END)
    return tool.collect(static_cast<const Sanitizer_GraphLaunchData*>(data)->hStream);
  if (id != SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) return;
  const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(data);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL && node.isGraphUpload == 0)
    tool.begin(node.launchData);
}

void on_callback(void* user, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                 const void* data) {
  if (domain == SANITIZER_CB_DOMAIN_DRIVER_API)
    return freeze_event_time(*static_cast<const Sanitizer_CallbackData*>(data));
  thread_local bool is_busy = false;  // The API launches kernels of its own for some of our calls.
  if (is_busy) return;
  Tool& tool = *static_cast<Tool*>(user);
  const auto is = [&](Sanitizer_CallbackId of_launch, Sanitizer_CallbackId of_graph) {
    return (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == of_launch) ||
           (domain == SANITIZER_CB_DOMAIN_GRAPHS && id == of_graph);
  };
  if (is(SANITIZER_CBID_LAUNCH_BEGIN, SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN)) tool.mutex.lock();
  const std::lock_guard lock(tool.mutex);
  if (is(SANITIZER_CBID_LAUNCH_END, SANITIZER_CBID_GRAPHS_LAUNCH_END)) tool.mutex.unlock();
  if (tool.broken) return;
  is_busy = true;
  try {
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE) on_resource(tool, id, data);
    if (domain == SANITIZER_CB_DOMAIN_GRAPHS) on_graph(tool, id, data);
    if (domain == SANITIZER_CB_DOMAIN_LAUNCH)
      on_launch(tool, id, *static_cast<const Sanitizer_LaunchData*>(data));
  } catch (const std::runtime_error& error) {
    tool.broken = true;
    tool.log(std::string("problem\t") + error.what() + "\n");
  }
  is_busy = false;
}

void subscribe(Tool& tool) {
  Sanitizer_SubscriberHandle handle = nullptr;
  require(sanitizerSubscribe(&handle, on_callback, &tool), "start");
  const auto enable = [&](Sanitizer_CallbackDomain domain, auto... ids) {
    (require(sanitizerEnableCallback(1, handle, domain, ids), "start"), ...);
  };
  enable(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
         SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED);
  enable(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, SANITIZER_CBID_LAUNCH_END);
  enable(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN,
         SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, SANITIZER_CBID_GRAPHS_LAUNCH_END);
  require(sanitizerEnableDomain(1, handle, SANITIZER_CB_DOMAIN_DRIVER_API), "start");
}

}  // namespace

/// The driver calls this as it starts.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static Tool& tool = *new Tool;  // The program's destructors may still call CUDA.
  try {
    subscribe(tool);
    tool.log("started\n");
  } catch (const std::runtime_error& error) {
    tool.log(std::string("problem\t") + error.what() + "\n");
  }
  return 1;
}

}  // namespace culab::races
