// The headers of an experiment's kernel files, which may depend on the values of their macros.

#include <algorithm>
#include <random>
#include <set>

#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "build/kernel_batch.hpp"
#include "build/kernel_sources.hpp"
#include "build/revision.hpp"
#include "build/toolkit.hpp"
#include "subject/plugin/parts.hpp"

namespace culab {
namespace {

/// Each costs a pass of the preprocessor, on every run.
constexpr std::size_t most_combinations = 16;

/// All of them if they are few, and otherwise some that are evenly spread.
std::vector<std::size_t> spread_indices(std::size_t count) {
  std::vector<std::size_t> indices(std::min(count, most_combinations));
  for (std::size_t i = 1; i < indices.size(); ++i)
    indices[i] = i * (count - 1) / (indices.size() - 1);
  return indices;
}

/// Those that the step's cases and its tuning give the parameter.
std::vector<Value> values_given_to(const std::string& name, const Step& step) {
  std::set<Value> values;
  if (const Axis* axis = find_named(step.sweep.axes, name)) {
    for (const std::size_t i : spread_indices(static_cast<std::size_t>(axis->count)))
      values.insert(axis->at(i));
  }
  for (const Params& row : step.sweep.rows) {
    if (const Param* param = find_named(row, name)) values.insert(param->value);
  }
  if (const Param* usual = find_named(step.sweep.defaults, name)) values.insert(usual->value);
  if (const TunedParam* tuned = find_named(step.tuned, name))
    values.insert(tuned->values.begin(), tuned->values.end());
  return {values.begin(), values.end()};
}

/// Every combination if there are few, and otherwise some in which each value still appears.
std::vector<Params> combinations_for(const KernelFile& kernel, const Step& step) {
  std::vector<Params> combinations{step.sweep.defaults};
  std::mt19937 random;  // The same on every run, or the digests would differ.
  for (const std::string& macro : kernel.macros) {
    const std::vector<Value> values = values_given_to(macro, step);
    const std::vector<std::size_t> chosen = spread_indices(values.size());
    if (chosen.empty()) continue;
    const std::size_t product = combinations.size() * chosen.size();
    std::shuffle(combinations.begin(), combinations.end(), random);
    std::vector<Params> longer(std::min(product, most_combinations));
    for (std::size_t i = 0; i < longer.size(); ++i) {
      const std::size_t earlier =
          longer.size() == product ? i / chosen.size() : i % combinations.size();
      longer[i] = with_values(combinations[earlier], {{macro, values[chosen[i % chosen.size()]]}});
    }
    combinations = longer;
  }
  return combinations;
}

std::set<std::string> find_headers(const Plugin& plugin, const Step& step,
                                   const std::vector<int>& cards) {
  std::vector<std::pair<KernelBatch, Params>> questions;
  for (std::size_t i = 0; i < plugin.info.kernels.size(); ++i) {
    const KernelFile& kernel = plugin.info.kernels[i];
    const KernelBatch batch = batch_for(plugin.kernels, i, cards);
    for (const Params& params : combinations_for(kernel, step))
      questions.emplace_back(batch, instance_of(kernel, params).macros);
  }
  std::vector<Strings> answers(questions.size());
  os::on_all_cores(questions.size(), [&](std::size_t i) {
    const auto& [batch, macros] = questions[i];
    answers[i] = own_files(find_kernel_inputs(batch, macros).files);
  });
  std::set<std::string> headers;
  for (const Strings& files : answers) headers.insert(files.begin(), files.end());
  for (const std::string& file : plugin.kernels.files) headers.erase(file);
  return headers;
}

}  // namespace

void add_kernel_headers(Plugin& plugin, const Step& step, Catalog& catalog) {
  if (plugin.info.kernels.empty() || !find_cuda_tool("nvcc")) return;
  const std::set<std::string> found = find_headers(plugin, step, catalog.cards());
  if (found.empty()) return;

  // In an order that does not depend on where they are.
  Strings headers(found.begin(), found.end());
  std::ranges::stable_sort(headers, {}, [](const os::Path& file) { return file.filename(); });
  plugin.kernels.files = concat(plugin.kernels.files, headers);
  plugin.kernels.digest = digest_of(plugin.kernels);
  BuildInfo& build = plugin.info.build;
  build.digest = digest(build.digest + plugin.kernels.digest);
  build.source_digest = digest(build.source_digest + plugin.kernels.digest);
  // The kernels of a plugin that came built are not among the user's sources.
  if (has(plugin.sources, plugin.kernels.paths[0])) {
    plugin.sources = concat(plugin.sources, headers);
    note_revision(plugin.sources, build);
  }
}

}  // namespace culab
