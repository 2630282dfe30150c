// From the stacks that the injected library sends to lines of the user's source.
#pragma once

#include <map>

#include "model/observed.hpp"
#include "subject/program/trace/debug_info.hpp"
#include "subject/program/trace/result_use.hpp"
#include "trace/events.hpp"

namespace culab {

struct Stack {
  std::vector<Frame> frames;  // Only those in the user's sources, innermost first.
  bool own = false;           // The executable called CUDA, and not a library.
  SourceLine place;           // Of the innermost.
};

/// The texts of one run, some of which are stacks.
class Texts {
 public:
  void add(const event::Text& piece) { texts_[piece.id].append(piece.bytes, piece.size); }

  [[nodiscard]] const std::string& operator[](event::TextId id) const;

  /// Its text must have come whole.
  const Stack& stack(event::TextId id);

  /// Where the CUDA function that has this stack returns to, and then each of its callers. Empty if
  /// the runtime's frames cannot be told from the program's, as in a stripped executable.
  std::vector<ReturnAddress> callers_of(const std::string& function, event::TextId id);

 private:
  std::vector<Symbol> symbols_at(const std::string& line);

  std::map<event::TextId, std::string> texts_;
  std::map<std::string, DebugInfo> executables_;
  std::map<event::TextId, Stack> stacks_;
  std::map<Frame, std::optional<SourceLine>> places_;  // Nothing if it is not the user's.
};

SourceLine quote(const Frame& frame);

/// The name of a kernel from its symbol. A launch that names none is a graph's.
std::string name_launched(const Texts& texts, event::TextId kernel);

}  // namespace culab
