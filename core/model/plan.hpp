// What a config asks for, checked and ready to run.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/run.hpp"

namespace culab {

/// The values of one parameter. They are computed on demand, since a range can be huge.
struct Axis {
  std::string name;
  double count = 1;
  std::function<Value(std::size_t)> at;
};

/// The cases of an experiment: each row, with every combination of the axes.
struct Sweep {
  Params defaults;
  std::vector<Params> rows{{}};  // One may also hold its "label".
  std::vector<Axis> axes;

  /// A double, since it is asked before the limit on cases is known to hold.
  [[nodiscard]] double count() const;

  /// Rows change slowest, and the last axis fastest.
  [[nodiscard]] Params at(std::size_t index) const;

  /// Empty if the case has none.
  [[nodiscard]] std::string label_at(std::size_t index) const;
};

/// The values that a search may give to a parameter, in ascending order.
struct TunedParam {
  std::string name;
  std::vector<Value> values;
};

class Subject;

/// An experiment that is ready to run.
struct Step {
  Experiment experiment;
  std::shared_ptr<Subject> subject;
  Sweep sweep;
  std::vector<TunedParam> tuned;
  std::map<std::string, std::string> files;  // The path of each that a parameter names.
  Strings sources;                           // The user's own files that the subject is made from.
  Strings invocation;       // The arguments of culab that run this experiment alone.
  int line = 0;             // Where the config names the subject, if there is one.
  bool foreground = false;  // The subject has culab's own streams.
};

struct SlurmSettings {
  std::size_t shards = 0;  // 0 if the config does not say.
  Strings options;         // For sbatch, one argument each.
};

struct Plan {
  std::string title;
  std::string description;
  std::string config;
  std::string folder;  // Where its paths start.
  Strings options;
  std::vector<Step> steps;
  SlurmSettings slurm;
};

/// For each run of a variant, in seconds. It may be infinite.
double time_limit(const Experiment& experiment);

bool uses_gpu(const Experiment& experiment);

}  // namespace culab
