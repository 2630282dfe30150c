// A whole run: the question, the machine and the results. This is results.json.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/chart_spec.hpp"
#include "model/metrics.hpp"
#include "model/result.hpp"
#include "model/subject.hpp"

namespace culab {

constexpr int format_version = 2;

struct Measure {
  double precision = 0.005;
  double max_time = 1;
  Timer timer = Timer::automatic;
  Cache cache = Cache::cold;
  int repeats = 1;
};

struct Expectation {
  std::string variant;  // Empty for all.
  Params where;
  std::string label;  // Empty for any.
  std::optional<Status> status;
  std::optional<FindingKind> finding;
  std::string metric;
  std::optional<double> at_least;
  std::optional<double> at_most;
  std::optional<double> equals;
  std::size_t rows = 0;  // How many results it covers in a whole run.
};

/// A warning that the config's author knows of.
struct Acceptance {
  FindingKind finding = FindingKind::wrong_output;
  std::string variant;  // Empty for all.
  int line = 0;         // 0 for any.
  std::string why;
};

struct Experiment {
  std::string name;
  std::string question;
  SubjectInfo subject;
  Strings variants;
  std::string baseline;
  Measure measure;
  Inputs inputs;
  double timeout = 60;  // 0 for none, which only a program on the command line can have.
  std::vector<SanitizerTool> sanitize;
  bool quick = false;
  bool thorough = false;
  bool explain = false;
  KernelChoice explained;
  std::optional<Tune> tune;
  std::vector<Expectation> expect;
  std::vector<Acceptance> accept;
  std::vector<ChartSpec> charts;             // Empty for those of the default rule.
  std::map<std::string, std::string> files;  // The digest of each file of data or input.
  std::size_t cases = 0;
};

CULAB_NAMED_ENUM(Fulfilment, held, failed, not_checked);

struct Judgement {
  std::string experiment;
  Fulfilment verdict = Fulfilment::not_checked;
  std::string claim;
  std::string evidence;
};

/// The most that one holds at a time.
struct Multiprocessor {
  int threads = 0, blocks = 0, registers = 0, shared_bytes = 0;
  int reserved_shared_bytes = 0;  // By the driver, for each block.
};

struct Card {
  std::string id;  // A digest of the UUID: it tells cards apart without naming one.
  std::string name;
  std::string architecture;
  std::string driver;
  std::string cuda;
  int multiprocessors = 0;
  double memory = 0;
  double l2_cache = 0;
  double peak_bandwidth = 0;  // 0 if the card does not say.
  double peak_clock = 0;
  bool integrated = false;    // It uses the host's memory.
  double link_bandwidth = 0;  // Of PCIe, in one direction; 0 if unknown.
  bool shared = false;        // Another process was computing on it.
  bool draws = false;         // Another was drawing on it.
  bool unwatched = false;     // Its clock and slowdowns could not be read.
  double fp64_slowdown = 0;   // Against FP32; 0 if unknown.
  std::optional<Multiprocessor> multiprocessor;
};

struct Machine {
  std::string gpu;
  std::vector<Card> cards;
  std::string cpu;
  std::string system;
};

constexpr std::size_t most_shards = 10'000;

/// Share `index`, from 1, of `count`.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;

  /// How many of the first `cases` are dealt to it.
  [[nodiscard]] std::size_t share_of(std::size_t cases) const {
    return (cases + count - index) / count;
  }

  bool operator==(const Shard&) const = default;
};

/// How cases were dealt to shards. Only stored results have `turn`; the two must not be mixed.
CULAB_NAMED_ENUM(Dealing, turn, size);

struct Run {
  int format = format_version;
  int upgraded_from = 0;  // The format in which it was first stored, if that is an earlier one.
  std::string title;
  std::string description;
  std::string version;  // Of culab.
  std::string started;
  std::string config;
  Strings options;  // The flags that change what the config asks.
  Strings source;   // The arguments that run the sources in the run's folder, if they are there.
  Shard shard;
  Dealing dealing = Dealing::turn;
  bool partial = false;
  std::vector<std::size_t> missing_shards;  // Of a merge: those absent or unfinished.
  bool concurrent = false;                  // Several cases may have run on one host at once.
  Machine machine;
  std::vector<Experiment> experiments;
  std::vector<Result> results;
  std::vector<OpenTrial> open_trials;
  std::vector<Judgement> expectations;
};

bool covers(const Expectation& expectation, const Result& result);

/// How the text that is stored in place of a secret starts.
constexpr const char* mask_start = "<masked-";

/// Whether their digests, and the ids of their cards, were made in one way and so can be compared.
inline bool have_like_digests(const Run& left, const Run& right) {
  return (left.upgraded_from == 1) == (right.upgraded_from == 1);
}

/// The data files that both name and that held other bytes for each.
Strings find_changed_files(const Experiment& left, const Experiment& right);

/// Throws UsageError unless every result is of a case that the run lists, once, with a sound time.
void check_consistency(const Run& run);

/// Whether it has fewer results than its share of the cases calls for.
bool lacks_results(const Run& run);

/// Whether it ran each variant once for another tool to watch, and so checked and timed nothing.
bool is_for_profiler(const Run& run);

/// Adds the card, or updates the one with its id.
void add_card(Machine& machine, const Card& card);

/// "elements = 100,000, block = 256", or only the parameters in `names`.
std::string describe_params(const SubjectInfo& plugin, const Params& params);
std::string describe_params(const SubjectInfo& plugin, const Params& params, const Strings& names);

/// The same for the sizes of a probe. No size is 0, so such a parameter was left unset.
std::string describe_sizes(const SubjectInfo& plugin, Params sizes);

}  // namespace culab
