#include "worker/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cfenv>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "model/chart_spec.hpp"
#include "model/metrics.hpp"

namespace culab {
namespace {

std::string name_from(const char* text) {
  std::string name = printable(text_of(text));
  if (name.empty()) throw UsageError("it declares something without a name");
  return name;
}

Unit unit_from(std::uint64_t unit) {
  require_known(unit <= CULAB_BYTES_PER_SECOND);
  return static_cast<Unit>(unit);
}

ParamInfo describe(const culab_param& param) {
  ParamInfo info{.name = name_from(param.name), .help = text_of(param.help)};
  info.unit = unit_from(param.unit);
  switch (param.type) {
    case CULAB_INTEGER:
      std::tie(info.value, info.min, info.max) =
          std::tie(param.integer, param.integer_min, param.integer_max);
      break;
    case CULAB_REAL:
      if (!std::isfinite(param.real))
        throw UsageError(fmt::format("the default of '{}' is not finite", info.name));
      info.value = param.real;
      info.min = std::fmax(param.real_min, std::numeric_limits<double>::lowest());
      info.max = std::fmin(param.real_max, std::numeric_limits<double>::max());
      break;
    case CULAB_FLAG: info.value = param.integer != 0; break;
    case CULAB_CHOICE:
      info.choices = split(name_from(param.choices), '|');
      if (static_cast<std::size_t>(param.integer) >= info.choices.size()) {
        throw UsageError(fmt::format("the default of '{}' is none of its choices", info.name));
      }
      info.value = info.choices[param.integer];
      break;
    case CULAB_TEXT:
    case CULAB_FILE:
      info.text = param.type == CULAB_FILE ? TextKind::file : TextKind::text;
      info.value = param.type == CULAB_FILE ? "" : text_of(param.text);
      break;
    default: throw UsageError(fmt::format("'{}' has a type that needs a newer culab", info.name));
  }
  if (param.multiple_of > 1) info.multiple_of = param.multiple_of;
  if (info.multiple_of > 0 && param.type != CULAB_INTEGER)
    throw UsageError(
        fmt::format("'{}' is not a culab::Int, so it cannot have 'multiple_of'", info.name));
  if (info.multiple_of > 0 && param.integer % info.multiple_of != 0)
    throw UsageError(
        fmt::format("the default of '{}' is not a multiple of its own 'multiple_of'", info.name));
  if (numeric_value(info.value) && (info.value < info.min || info.value > info.max)) {
    throw UsageError(fmt::format("the default of '{}' is outside its own range", info.name));
  }
  return info;
}

VariantInfo describe(const culab_variant& variant) {
  require_known(variant.side <= CULAB_ON_HOST && variant.flags <= CULAB_ON_REQUEST);
  return {name_from(variant.name), text_of(variant.help),
          variant.side == CULAB_ON_HOST ? Side::host : Side::device,
          variant.flags == CULAB_ON_REQUEST};
}

MetricInfo describe(const culab_metric& metric) {
  if (text_of(metric.name).starts_with("culab."))
    throw UsageError("metrics whose names start with 'culab.' are reserved for culab; rename it");
  return {name_from(metric.name), text_of(metric.help), unit_from(metric.unit)};
}

KernelFile describe(const culab_kernel& kernel) {
  KernelFile described{name_from(kernel.file), name_from(kernel.expression)};
  for (const auto& [start, name] : identifiers_in(text_of(kernel.macros)))
    described.macros.push_back(name);
  return described;
}

template <class Item>
auto describe_all(const Item* const* items, std::uint64_t count) {
  std::vector<decltype(describe(**items))> all;
  for (const Item* item : std::span(items, count)) all.push_back(describe(widen(item)));
  return all;
}

void require_distinct(Strings names) {
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    throw UsageError(
        fmt::format("the name '{}' is declared twice, or is one of culab's own", *twice));
  }
}

SubjectInfo describe(const culab_plugin& plugin) {
  constexpr std::uint64_t known_flags =
      CULAB_FRESH_PROCESS | CULAB_DEBUG_BUILD | CULAB_SEEDED | CULAB_ALIGNED_BUFFERS;
  require_known((plugin.flags & ~known_flags) == 0);
  SubjectInfo info{.name = name_from(plugin.name),
                   .summary = text_of(plugin.summary),
                   .params = describe_all(plugin.params, plugin.param_count),
                   .variants = describe_all(plugin.variants, plugin.variant_count),
                   .metrics = describe_all(plugin.metrics, plugin.metric_count),
                   .kernels = describe_all(plugin.kernels, plugin.kernel_count),
                   .build = {.compiler = text_of(plugin.compiler),
                             .debug = (plugin.flags & CULAB_DEBUG_BUILD) != 0,
                             .source_digest = text_of(plugin.source_digest)},
                   .fresh_process = (plugin.flags & CULAB_FRESH_PROCESS) != 0,
                   .seeded = (plugin.flags & CULAB_SEEDED) != 0,
                   .aligned_buffers = (plugin.flags & CULAB_ALIGNED_BUFFERS) != 0};
  for (const std::string& number : split(text_of(plugin.architectures), ',')) {
    info.build.architectures.push_back("sm_" + trimmed(number.substr(0, number.size() - 1)));
  }
  if (info.variants.empty() || plugin.run == nullptr) {
    throw UsageError("it declares nothing to run; list its variants in CULAB_EXPERIMENT");
  }
  for (const KernelFile& kernel : info.kernels) {
    for (const std::string& name : kernel.macros) {
      if (find_named(info.params, name) == nullptr)
        throw UsageError(
            fmt::format("the macro '{}' of {} is not a parameter of the plugin; declare it, and "
                        "list it in CULAB_EXPERIMENT",
                        name, kernel.file));
    }
  }
  require_distinct(concat(names_in(info.params), {label_dimension}));
  require_distinct(names_in(info.variants));
  require_distinct(names_in(all_metrics(info)));
  return info;
}

/// The loader's own words, between Boost's preamble and a misleading error code.
std::string explain_load_error(std::string text, const std::string& path) {
  constexpr std::string_view opening = "dlerror system message: ";
  if (contains(text, opening)) {
    text = text.substr(text.find(opening) + opening.size());
    text = text.substr(0, text.rfind("):"));
  }
  if (text.starts_with(path + ": ")) text.erase(0, path.size() + 2);
  if (contains(text, "undefined symbol")) {
    return fmt::format(
        "it needs a symbol that nothing provides ({}); link it with the library that has it", text);
  }
  if (contains(text, "cannot open shared object")) {
    return fmt::format(
        "it needs a library that is missing ({}); install that, or add its folder to "
        "LD_LIBRARY_PATH",
        text);
  }
  return fmt::format(
      "it is not a shared library that this system can load ({}); rebuild or remove it", text);
}

}  // namespace

void require_known(bool condition) {
  if (!condition) throw UsageError("the plugin uses a feature of a newer culab; upgrade culab");
}

Library load_library(const std::string& path) {
  using Mode = boost::dll::load_mode::type;
  static auto* const library = new boost::dll::shared_library;
  try {
    // With lazy binding, a missing symbol would kill the worker in the middle of a case.
    library->load(path, Mode::rtld_now | Mode::rtld_local);
  } catch (const std::system_error& error) {
    throw UsageError(explain_load_error(error.what(), path));
  }
  // Linked with -ffast-math, it has just made the whole process take tiny numbers for zero.
  std::fesetenv(FE_DFL_ENV);
  const culab_plugin* entry =
      library->has("culab_entry") ? library->get<decltype(culab_entry)>("culab_entry")() : nullptr;
  if (entry == nullptr) {
    throw UsageError(
        "it is not a culab plugin: it has no culab_entry, which "
        "CULAB_EXPERIMENT "
        "defines");
  }
  if (entry->version != CULAB_ABI_VERSION) {
    throw UsageError(
        fmt::format("it was built for plugin interface {}, and this culab has {}; upgrade culab, "
                    "or rebuild it with this SDK",
                    entry->version, CULAB_ABI_VERSION));
  }
  const culab_plugin plugin = widen(entry);
  return {plugin, describe(plugin)};
}

}  // namespace culab
