// From the stacks that the injected library sends to lines of the user's source.
#pragma once

#include <map>

#include "model/observed.hpp"
#include "subject/program/trace/debug_info.hpp"
#include "subject/program/trace/operators.hpp"
#include "subject/program/trace/result_use.hpp"
#include "trace/events.hpp"

namespace culab {

/// What called CUDA, from the most foreign to the most surely the user's.
enum class Caller : std::uint8_t {
  installed,
  python_extension,  // An installed one, such as CuPy.
  library,           // That is not installed, such as a launcher that Triton has compiled.
  library_with_lines,
  executable,
};

struct Stack {
  std::vector<Frame> frames;  // Only those in the user's sources, innermost first.
  SourceLine place;           // Of the innermost.
  Caller caller = Caller::installed;

  /// Whether the user's code made the call, and so answers for its result and its memory.
  [[nodiscard]] bool own() const { return caller >= Caller::library_with_lines; }

  /// Whether the user wrote the kernel that `function` launched from here.
  [[nodiscard]] bool launches_own(std::string_view function) const;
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

  /// The outermost operator of PyTorch in the stack, if there is one.
  std::string operator_in(event::TextId id);

  /// Whether an executable called CUDA, and none of the stacks that were asked for has a line.
  [[nodiscard]] bool lacks_lines() const;

 private:
  [[nodiscard]] Strings native_lines(event::TextId id) const;
  bool add_frame(Stack& stack, const Frame& frame);
  void add_python_frames(Stack& stack, event::TextId id);
  const std::optional<DebugInfo>& file_of(const std::string& line);
  std::vector<Symbol> symbols_at(const std::string& line);
  Caller classify_caller(const std::string& line);

  std::map<event::TextId, std::string> texts_;
  std::map<std::string, std::optional<DebugInfo>> files_;  // Nothing for an installed library.
  std::map<event::TextId, Stack> stacks_;
  Operators operators_;
  std::map<Frame, std::optional<SourceLine>> places_;  // Nothing if it is not the user's.
};

SourceLine quote(const Frame& frame);

/// Where two stacks part, so that a helper function or a class is told by its user's lines. Neither
/// may be empty.
std::pair<Frame, Frame> find_parting(const std::vector<Frame>& from, const std::vector<Frame>& to);

/// The name of a kernel from its symbol. A launch that names none is a graph's.
std::string name_launched(const Texts& texts, event::TextId kernel);

}  // namespace culab
