#include "races/code.hpp"

#include <algorithm>

namespace culab::races {
namespace {

struct Instruction : sass::Instruction {
  [[nodiscard]] bool is_atomic() const { return is("ATOM", "ATOMG", "RED", "REDG"); }
  [[nodiscard]] bool reads() const { return is("LD", "LDG") || is_atomic(); }
  [[nodiscard]] bool writes() const { return is("ST", "STG") || is_atomic(); }
  [[nodiscard]] bool is_strong() const { return is_atomic() || has(".STRONG"); }
  [[nodiscard]] bool calls_out() const { return is("CALL") && target < 0; }

  // A function that cannot be seen may do any of these.
  [[nodiscard]] bool polls() const {
    return calls_out() || (is("LD", "LDG", "ATOM", "ATOMG") && is_strong());
  }
  [[nodiscard]] bool releases() const { return calls_out() || is("MEMBAR"); }
  [[nodiscard]] bool acquires() const { return releases() || (is("CCTL") && has(".IVALL")); }
};

using Instructions = std::vector<Instruction>;
using Marks = std::vector<bool>;  // One for each instruction.

/// Which instructions can follow which.
class Flow {
 public:
  explicit Flow(const Instructions& code) : next_(code.size()), previous_(code.size()) {
    std::vector<std::size_t> returns, after_calls;
    std::size_t first_callee = code.size();
    for (std::size_t at = 0; at < code.size(); ++at) {
      const Instruction& one = code[at];
      const bool always_leaves = !one.conditional && one.is("BRA", "EXIT", "RET", "BRX") &&
                                 !(one.is("BRA", "EXIT") && (one.has(",") || one.has(".DIV")));
      if (!always_leaves) link(at, at + 1);
      if (one.target >= 0) link(at, one.target);
      if (one.is("BRX", "BRXU")) link_to_all(at);
      if (one.is("RET")) returns.push_back(at);
      if (!one.is("CALL") || one.target < 0) continue;
      after_calls.push_back(at + 1);
      first_callee = std::min<std::size_t>(first_callee, one.target);
    }
    // A routine such as division would only join the places that call it.
    if (std::none_of(
            code.begin() + static_cast<std::ptrdiff_t>(first_callee), code.end(),
            [](const Instruction& one) { return one.reads() || one.writes() || one.acquires(); }))
      return;
    for (const std::size_t from : returns) {
      for (const std::size_t to : after_calls) link(from, to);
    }
  }

  /// These include the marked instructions themselves.
  [[nodiscard]] Marks after(Marks marks) const { return spread(std::move(marks), next_); }
  [[nodiscard]] Marks before(Marks marks) const { return spread(std::move(marks), previous_); }

 private:
  using Edges = std::vector<std::vector<std::size_t>>;

  void link(std::size_t from, std::size_t to) {
    if (to >= next_.size()) return;
    next_[from].push_back(to);
    previous_[to].push_back(from);
  }

  void link_to_all(std::size_t from) {
    for (std::size_t to = 0; to < next_.size(); ++to) link(from, to);
  }

  static Marks spread(Marks marks, const Edges& edges) {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < marks.size(); ++at) {
      if (marks[at]) open.push_back(at);
    }
    while (!open.empty()) {
      const std::size_t at = open.back();
      open.pop_back();
      for (const std::size_t other : edges[at]) {
        if (!marks[other]) open.push_back(other);
        marks[other] = true;
      }
    }
    return marks;
  }

  Edges next_, previous_;
};

std::vector<Site> describe_instructions(const Instructions& code) {
  const auto mark = [&](const auto& is_such) {
    Marks marks;
    for (std::size_t at = 0; at < code.size(); ++at) marks.push_back(is_such(code[at], at));
    return marks;
  };
  const Flow flow(code);
  const Marks after_fence = flow.after(mark([](auto& one, auto) { return one.releases(); }));
  // Many locks are given back with a plain store.
  const Marks signals = mark([&](auto& one, auto at) {
    return one.calls_out() || (one.writes() && (one.is_strong() || after_fence[at]));
  });
  const Marks before_signal = flow.before(signals);
  const Marks after_poll = flow.after(mark([](auto& one, auto) { return one.polls(); }));
  const Marks before_atomic = flow.before(mark([](auto& one, auto) { return one.is_atomic(); }));
  const Marks released =
      flow.before(mark([&](auto& one, auto at) { return one.releases() && before_signal[at]; }));
  const Marks acquired =
      flow.after(mark([&](auto& one, auto at) { return one.acquires() && after_poll[at]; }));

  std::vector<Site> sites;
  sites.reserve(code.size());
  for (std::size_t at = 0; at < code.size(); ++at) {
    sites.push_back({code[at].reads(), code[at].writes(), code[at].is_strong(), signals[at],
                     before_atomic[at], before_signal[at], after_poll[at], released[at],
                     acquired[at]});
  }
  return sites;
}

/// The branch that closes it, or null.
const Instruction* find_loop_around(const Instructions& code, std::size_t inside) {
  for (std::size_t at = inside; at < code.size(); ++at) {
    if (code[at].is("BRA") && code[at].target >= 0 && code[at].target <= static_cast<int>(inside))
      return &code[at];
  }
  return nullptr;
}

/// A loop that reads, and neither stores nor adds.
bool has_polling_loop(const Instructions& code) {
  for (auto branch = code.begin(); branch != code.end(); ++branch) {
    if (!branch->is("BRA") || branch->target < 0 || code.begin() + branch->target > branch)
      continue;
    const auto has = [&](auto... opcodes) {
      return std::any_of(code.begin() + branch->target, branch,
                         [&](const Instruction& one) { return one.is(opcodes...); });
    };
    if (has("LD", "LDS", "ATOM", "ATOMS") &&
        !has("ST", "STS", "STG", "BAR", "IADD", "IADD3", "VIADD", "UIADD3", "FADD", "FFMA"))
      return true;
  }
  return false;
}

void note_indices(const Instruction& instruction, std::set<std::string>& indices) {
  for (const auto& [special, name] :
       {std::pair{"SR_TID.", "threadIdx."}, {"SR_CTAID.", "blockIdx."}}) {
    const std::string axis = sass::between(instruction.text, special, " ");
    if (!axis.empty())
      indices.insert(name + std::string(1, static_cast<char>(axis[0] - 'X' + 'x')));
  }
}

}  // namespace

Code read_code(std::string_view listing, const std::string& symbol) {
  Instructions instructions;
  for (const sass::Instruction& one : sass::read_instructions(listing, symbol))
    instructions.push_back({one});
  const std::vector<Site> described = describe_instructions(instructions);
  Code code;
  bool has_fence = false;
  for (std::size_t at = 0; at < instructions.size(); ++at) {
    const Instruction& one = instructions[at];
    const bool is_site =
        (one.reads() || one.writes() || one.is("BAR")) && code.sites.size() < most_sites;
    code.site_of.push_back(is_site ? code.sites.size() : 0);
    if (is_site) {
      code.sites.push_back(described[at]);
      code.frames.push_back(one.frames);
    }
    if (const Instruction* loop = one.is("BAR") ? find_loop_around(instructions, at) : nullptr)
      code.loops[code.site_of.back()] = loop->frames;

    has_fence |= one.is("MEMBAR");
    code.calls_out |= one.calls_out();
    code.has_barriers |= one.is("BAR") || one.calls_out();
    code.has_other_waits |= one.is("SYNCS", "ARRIVES") || one.has("BAR.ARV") ||
                            one.has("ATOMS.ARRIVE") || (one.has("BAR.SYNC") && one.has(","));
    code.waits_for_cluster |= one.opcode.starts_with("UCGABAR");
    note_indices(one, code.indices_read);
  }
  const auto has_shared_atomic = [](const Instruction& one) { return one.is("ATOMS"); };
  const bool polls = has_polling_loop(instructions);
  code.waits_for_flag = polls && has_fence;
  // So do the tiles of cooperative groups that are larger than a warp.
  code.has_other_waits |= polls && std::ranges::any_of(instructions, has_shared_atomic);
  return code;
}

}  // namespace culab::races
