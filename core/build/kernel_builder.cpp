#include "build/kernel_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/system.hpp"
#include "build/kernel_sources.hpp"
#include "build/nvcc.hpp"
#include "build/quiet.hpp"
#include "build/toolkit.hpp"

namespace culab {
namespace {

namespace fs = std::filesystem;

using Indices = std::vector<std::size_t>;

// A call of nvcc costs about as much as two kernels, and nothing is measured before it ends.
constexpr std::size_t largest_batch = 8;

std::string key_of(const Params& macros) {
  std::string key;
  for (const auto& [name, value] : macros) key += fmt::format("{}={}\n", name, plain_value(value));
  return key;
}

/// The name of a small file that gives the instance's binary, symbol and version, a line each.
std::string key_of(const KernelInstance& instance) {
  return digest(key_of(instance.macros) + instance.expression);
}

/// A version names the files that nvcc reads for an instance, and what they hold. Most values of a
/// macro share one, so one answer from the compiler vouches for hundreds of cached instances.
std::string ask_for_version(const KernelBatch& batch, const Params& macros) {
  const CompilerInputs inputs = find_kernel_inputs(batch, macros);
  // A file that is only looked for is not among those read, and each value may look for another.
  const Strings own = concat({batch.source}, own_files(inputs.files));
  const bool looks_for_files = std::ranges::any_of(own, [](const os::Path& file) {
    return exists(file) && contains(os::read_file(file), "__has_include");
  });
  return digest(inputs.steps_digest + digest_of_files(inputs.files) +
                (looks_for_files ? inputs.text_digest : ""));
}

/// One instance of a kernel, and the sets of values that need it.
struct Wanted {
  KernelInstance instance;
  Indices sets;
};

/// Every core should get as many batches. Neighbours, which take about as long as each other, go to
/// different ones.
std::vector<std::vector<Wanted>> deal_into_batches(const std::vector<Wanted>& all,
                                                   std::size_t largest) {
  const std::size_t cores = os::core_count(), per_round = cores * largest;
  const std::size_t rounds = (all.size() + per_round - 1) / per_round;
  std::vector<std::vector<Wanted>> batches(std::min(all.size(), rounds * cores));
  for (std::size_t i = 0; i < all.size(); ++i) batches[i % batches.size()].push_back(all[i]);
  return batches;
}

std::vector<Wanted> distinct_instances(const KernelFile& kernel, const std::vector<Params>& sets,
                                       const Indices& chosen) {
  std::vector<Wanted> all;
  std::map<std::string, std::size_t> places;
  for (const std::size_t set : chosen) {
    KernelInstance instance = instance_of(kernel, sets[set]);
    const auto [place, added] = places.try_emplace(key_of(instance), all.size());
    if (added) all.push_back({std::move(instance)});
    all[place->second].sets.push_back(set);
  }
  return all;
}

/// Why nothing can be built; empty if it can.
std::string find_obstacle(int architecture) {
  if (architecture == 0) return "There is no GPU to compile its kernel for.";
  if (find_cuda_tool("nvcc")) return "";
  return "Its kernel is compiled when it runs, which needs nvcc. Install the CUDA Toolkit, and put "
         "its bin on PATH or set CUDA_HOME.";
}

}  // namespace

KernelBuilder::Recipe KernelBuilder::recipe_for(const Plugin& plugin, std::size_t kernel,
                                                int architecture) {
  const KernelSources& sources = plugin.kernels;
  const Strings key = concat({sources.paths[kernel], sources.digest, sources.folder,
                              std::to_string(architecture), CULAB_VERSION},
                             sources.flags);
  const std::lock_guard lock(mutex_);
  if (const auto known = recipes_.find(key); known != recipes_.end()) return known->second;

  const KernelBatch batch = batch_for(sources, kernel, {architecture});
  const os::Path all = cache_folder() / "kernels";
  const os::Path cache = all / digest(join(concat(batch.command, key), "\n"));
  remove_old_builds(all);
  fs::create_directories(cache);
  fs::last_write_time(cache, fs::file_time_type::clock::now());
  return recipes_[key] = {batch, cache};
}

std::string KernelBuilder::current_version(const Recipe& recipe, const Params& macros) {
  const Strings key{recipe.cache, key_of(macros)};
  std::unique_lock lock(mutex_);
  if (version_by_macros_.contains(key)) return version_by_macros_[key];
  lock.unlock();
  const std::string version = ask_for_version(recipe.empty_batch, macros);
  lock.lock();
  current_versions_.insert(version);
  return version_by_macros_[key] = version;
}

std::optional<BuiltKernel> KernelBuilder::look_up(const Recipe& recipe,
                                                  const KernelInstance& instance) {
  const os::Path entry = recipe.cache / key_of(instance);
  const Strings lines = exists(entry) ? split(os::read_file(entry), '\n') : Strings{};
  const std::lock_guard lock(mutex_);
  if (lines.size() == 3 && current_versions_.contains(lines[2]) && exists(recipe.cache / lines[0]))
    return BuiltKernel{recipe.cache / lines[0], lines[1], instance.params};
  if (!problems_.contains(entry)) return std::nullopt;
  return BuiltKernel{.params = instance.params, .problem = problems_[entry]};
}

std::optional<BuiltKernels> KernelBuilder::look_up_all(const Plugin& plugin, const Params& params,
                                                       int architecture) {
  BuiltKernels all;
  for (const KernelFile& kernel : plugin.info.kernels) {
    const auto built =
        look_up(recipe_for(plugin, all.size(), architecture), instance_of(kernel, params));
    if (!built) return std::nullopt;
    all.push_back(*built);
  }
  return all;
}

void KernelBuilder::compile(const Plugin& plugin, const Recipe& recipe,
                            std::vector<KernelInstance> instances) {
  const auto is_built = [&](const KernelInstance& one) { return look_up(recipe, one).has_value(); };
  if (std::ranges::all_of(instances, is_built)) return;
  const Params macros = instances[0].macros;
  const std::string version = current_version(recipe, macros);
  std::erase_if(instances, is_built);
  if (instances.empty()) return;

  KernelBatch batch = recipe.empty_batch;
  batch.instances = instances;
  std::vector<std::pair<os::Path, std::string>> entries, problems;
  compile_batch(batch, [&](std::size_t index, const CompiledInstance& compiled) {
    const os::Path entry = recipe.cache / key_of(instances[index]);
    if (compiled.problem.empty()) {
      const std::string name = digest(compiled.code) + ".fatbin";
      if (!exists(recipe.cache / name)) os::write_file(recipe.cache / name, compiled.code);
      entries.emplace_back(entry, join({name, compiled.symbol, version}, "\n"));
    } else {
      problems.emplace_back(entry, compiled.problem);
    }
  });
  if (digest_of(plugin.kernels) != plugin.kernels.digest ||
      ask_for_version(batch, macros) != version)
    throw UsageError(
        fmt::format("{}, or a header of it, changed during the run. Put it back and add "
                    "--resume, or run again",
                    batch.source.string()));
  for (const auto& [entry, text] : entries) os::write_file(entry, text);
  const std::lock_guard lock(mutex_);
  problems_.insert(problems.begin(), problems.end());
}

void KernelBuilder::build(const Plugin& plugin, const std::vector<Params>& sets, int architecture,
                          const Deliver& deliver) {
  const std::vector<KernelFile>& kernels = plugin.info.kernels;
  const std::string obstacle = kernels.empty() ? "" : find_obstacle(architecture);
  std::vector<std::atomic<bool>> delivered(sets.size());
  const auto deliver_if_there = [&](std::size_t set) {
    if (delivered[set]) return true;
    const auto built = obstacle.empty()
                           ? look_up_all(plugin, sets[set], architecture)
                           : BuiltKernels(kernels.size(), {.problem = obstacle, .skipped = true});
    if (built && !delivered[set].exchange(true)) deliver(set, *built);
    return built.has_value();
  };
  Indices missing(sets.size());
  std::iota(missing.begin(), missing.end(), 0);
  std::erase_if(missing, deliver_if_there);
  if (missing.empty()) return;

  const std::unique_lock lock(compilers_at_work());
  std::vector<std::pair<Recipe, std::vector<Wanted>>> calls;
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
    const Recipe recipe = recipe_for(plugin, kernel, architecture);
    std::vector<Wanted> wanted = distinct_instances(kernels[kernel], sets, missing);
    const auto is_built = [&](const Wanted& one) { return look_up(recipe, one.instance); };
    // Before batches are dealt, since this one answer usually shows which instances need none.
    std::erase_if(wanted, is_built);
    if (!wanted.empty()) current_version(recipe, wanted[0].instance.macros);
    std::erase_if(wanted, is_built);
    // Macros apply to a whole file. A kernel with one instance, which every set waits for, is
    // first.
    const std::size_t largest = kernels[kernel].macros.empty() ? largest_batch : 1;
    for (const auto& batch : deal_into_batches(wanted, largest))
      calls.emplace(wanted.size() == 1 ? calls.begin() : calls.end(), recipe, batch);
  }
  std::erase_if(missing, deliver_if_there);
  os::on_all_cores(calls.size(), [&](std::size_t call) {
    const auto& [recipe, batch] = calls[call];
    std::vector<KernelInstance> instances;
    std::ranges::transform(batch, std::back_inserter(instances), &Wanted::instance);
    compile(plugin, recipe, instances);
    for (const Wanted& one : batch) std::ranges::for_each(one.sets, deliver_if_there);
  });
  // Another lane may have built the rest while this one waited.
  if (!std::ranges::all_of(missing, deliver_if_there))
    throw std::runtime_error("the cache of kernels was emptied during the run");
}

}  // namespace culab
