#include "subject/program/trace/result_use.hpp"

#include <map>
#include <set>

#include "subject/program/trace/machine_code.hpp"

namespace culab {
namespace {

constexpr std::size_t most_positions = 100'000, most_nested_calls = 8;

/// A point on one path through the code.
struct Position {
  std::size_t caller = 0;  // Whose frame it is in, or under.
  std::uint64_t address = 0;
  Registers holders = 0;               // Those that have the result.
  std::vector<std::uint64_t> returns;  // Of the calls that the path has entered from that frame.

  auto operator<=>(const Position&) const = default;
};

class ResultFollower {
 public:
  explicit ResultFollower(const std::vector<ReturnAddress>& callers) : callers_(callers) {}

  std::optional<bool> is_dropped() {
    go_to({.holders = code_of(0).convention().result}, callers_[0].address);
    while (!waiting_.empty() && !read_) {
      if (seen_.size() > most_positions) return std::nullopt;
      const Position position = std::move(waiting_.back());
      waiting_.pop_back();
      step(position);
    }
    if (read_) return false;
    return lost_ ? std::nullopt : std::optional(true);
  }

 private:
  MachineCode& code_of(std::size_t caller) {
    const std::string& file = callers_[caller].file;
    return files_.try_emplace(file, file).first->second;
  }

  void go_to(Position position, std::optional<std::uint64_t> address) {
    if (position.holders == 0) return;
    lost_ |= !address;
    if (!address) return;
    position.address = *address;
    if (seen_.insert(position).second) waiting_.push_back(std::move(position));
  }

  void step(Position position) {
    const auto instruction = code_of(position.caller).at(position.address);
    lost_ |= !instruction;
    if (!instruction) return;
    const bool touches = (instruction->reads & position.holders) != 0;
    read_ |= touches && !instruction->copies;
    position.holders &= ~instruction->writes;
    if (touches) position.holders |= instruction->writes;

    using enum Instruction::Flow;
    switch (instruction->flow) {
      case next: return go_to(position, instruction->next);
      case branch: go_to(position, instruction->next); [[fallthrough]];
      case jump: return go_to(position, instruction->target);
      case call: return enter(position, *instruction);
      case tail_call: return pass_arguments(position, false);
      case back: return leave(position);
      case stop: return;
    }
  }

  /// On AArch64 the result arrives in the first argument's register, so only the code of the next
  /// function tells whether it is passed there or just left there.
  void pass_arguments(const Position& position, bool callee_is_known) {
    const CallingConvention convention = code_of(position.caller).convention();
    const Registers passed = position.holders & convention.arguments;
    read_ |= (passed & ~convention.result) != 0;
    lost_ |= passed != 0 && !callee_is_known;
  }

  /// A compiler that knows the callee may keep the result in any register that the callee leaves
  /// alone, so the callee is followed too.
  void enter(const Position& position, const Instruction& call) {
    pass_arguments(position, call.target.has_value());
    const Registers preserved = code_of(position.caller).convention().preserved;
    Position after = position, inside = position;
    after.holders &= preserved;
    go_to(after, call.next);
    if (!call.target) return;
    inside.holders &= ~preserved;
    inside.returns.push_back(call.next);
    go_to(inside, inside.returns.size() <= most_nested_calls ? call.target : std::nullopt);
  }

  void leave(Position position) {
    if (!position.returns.empty()) {
      const std::uint64_t address = position.returns.back();
      position.returns.pop_back();
      go_to(position, address);
    } else if (++position.caller < callers_.size()) {
      go_to(position, callers_[position.caller].address);
    } else {
      go_to(position, std::nullopt);
    }
  }

  const std::vector<ReturnAddress>& callers_;
  std::map<std::string, MachineCode> files_;
  std::set<Position> seen_;
  std::vector<Position> waiting_;
  bool read_ = false;
  bool lost_ = false;  // Some path could not be followed to its end.
};

}  // namespace

std::optional<bool> drops_result(const std::vector<ReturnAddress>& callers) {
  return callers.empty() ? std::nullopt : ResultFollower(callers).is_dropped();
}

}  // namespace culab
