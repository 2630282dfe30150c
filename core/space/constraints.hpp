// The integer expressions of `where`, and of a capture's `launch`.
#pragma once

#include <memory>

#include "model/subject.hpp"

namespace culab {

/// Not for several threads at once.
class Constraints {
 public:
  /// Throws UsageError with the first mistake and its remedy.
  Constraints(const Strings& texts, const SubjectInfo& plugin);
  Constraints(const Constraints&) = delete;
  Constraints& operator=(const Constraints&) = delete;
  ~Constraints();

  /// Gives a value to the parameter with this index among the plugin's.
  void set(std::size_t index, const Value& value);

  /// One that depends on a division by zero does not hold.
  [[nodiscard]] bool hold() const;

  /// Of each expression. NaN after a division by zero.
  [[nodiscard]] std::vector<double> values() const;

 private:
  class Parser;

  double number_for(const std::string& word);

  std::vector<double> values_;
  Strings words_;  // Of the choices that are not numbers.
  std::vector<std::unique_ptr<Parser>> parsers_;
};

}  // namespace culab
