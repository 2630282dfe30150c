#include "subject/program/trace/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "passes/source.hpp"
#include "subject/program/trace/installed.hpp"
#include "trace/actions.hpp"

namespace culab {
namespace {

constexpr std::string_view in_executable = "E ", in_library = "L ", in_python = "P ",
                           in_other_stack = "@ ";

bool is_in_shared_runtime(const std::string& line) {
  return line.starts_with(in_library) && contains(line, "/libcudart");
}

bool is_part_of_cuda(const std::string& line) {
  return line.starts_with(in_library) &&
         (contains(line, "/libculab-injected") || contains(line, "/libcupti") ||
          contains(line, "/libcuda.so") || is_in_shared_runtime(line));
}

/// A line gives the last byte of the call, which lies in the call's own line of source.
ReturnAddress return_address_in(const std::string& line) {
  const std::string rest = line.substr(std::min(line.size(), in_executable.size()));
  return {rest.substr(rest.find(' ') + 1), std::strtoull(rest.c_str(), nullptr, 16) + 1};
}

/// nvcc makes a host function with each kernel's name and lines, which calls a stub of its own.
bool is_host_twin(const std::string& function, const std::string& stub) {
  const std::string name = unqualified_name(kernel_name(function));
  return contains(stub, fmt::format("{}{}", name.size(), name)) ||
         contains(stub, "__device_stub_" + name + "<");
}

}  // namespace

/// An extension's own kernels were compiled with it, and go through the runtime. Those that it
/// compiles from the user's text go through the driver.
bool Stack::launches_own(std::string_view function) const {
  return caller >= Caller::library ||
         (caller == Caller::python_extension && function.starts_with("cuLaunch"));
}

const std::string& Texts::operator[](event::TextId id) const {
  static const std::string none;
  const auto found = texts_.find(id);
  return found != texts_.end() ? found->second : none;
}

/// Of a line of a stack. An installed library has no lines of the user's, and may be huge.
const std::optional<DebugInfo>& Texts::file_of(const std::string& line) {
  const std::string path = return_address_in(line).file;
  const auto [file, is_new] = files_.try_emplace(path);
  if (is_new && (line.starts_with(in_executable) || !is_installed(path)))
    file->second.emplace(path);
  return file->second;
}

std::vector<Symbol> Texts::symbols_at(const std::string& line) {
  const std::optional<DebugInfo>& file = file_of(line);
  return file ? file->at(return_address_in(line).address - 1) : std::vector<Symbol>{};
}

/// Before its lines are known.
Caller Texts::classify_caller(const std::string& line) {
  if (line.starts_with(in_executable)) return Caller::executable;
  if (file_of(line)) return Caller::library;
  return is_python_extension(return_address_in(line).file) ? Caller::python_extension
                                                           : Caller::installed;
}

Strings Texts::native_lines(event::TextId id) const {
  Strings lines = split((*this)[id], '\n');
  std::erase_if(lines, [](const std::string& line) {
    return !line.starts_with(in_executable) && !line.starts_with(in_library);
  });
  return lines;
}

/// False if it is not in the user's sources.
bool Texts::add_frame(Stack& stack, const Frame& frame) {
  if (frame.line <= 0) return false;
  const auto [place, is_new] = places_.try_emplace(frame);
  if (is_new && is_users_source(frame.path)) place->second = quote(frame);
  if (!place->second) return false;
  if (stack.frames.empty()) stack.place = *place->second;
  stack.frames.push_back(frame);
  return true;
}

void Texts::add_python_frames(Stack& stack, event::TextId id) {
  for (const std::string& line : split((*this)[id], '\n')) {
    const bool refers = line.starts_with(in_other_stack);
    if (!refers && !line.starts_with(in_python)) continue;
    const std::string rest = line.substr(in_python.size());
    const auto number = static_cast<event::TextId>(std::strtoul(rest.c_str(), nullptr, 10));
    if (!refers) add_frame(stack, {rest.substr(rest.find(' ') + 1), static_cast<int>(number)});
    if (refers && number < id) add_python_frames(stack, number);
  }
}

const Stack& Texts::stack(event::TextId id) {
  if (stacks_.contains(id)) return stacks_[id];
  Stack& stack = stacks_[id];
  const Strings lines = native_lines(id);
  const auto caller = std::ranges::find_if_not(lines, is_part_of_cuda);
  if (caller != lines.end()) stack.caller = classify_caller(*caller);

  std::string stub;
  for (const std::string& line : lines) {
    for (const auto& [function, frame] : symbols_at(line)) {
      const bool generated = contains(function, "__device_stub_") || is_host_twin(function, stub);
      stub = contains(function, "__device_stub_") ? stub + function : "";
      if (generated || !add_frame(stack, frame)) continue;
      if (stack.caller == Caller::library && &file_of(line) == &file_of(*caller))
        stack.caller = Caller::library_with_lines;
    }
  }
  add_python_frames(stack, id);
  return stack;
}

std::string Texts::operator_in(event::TextId id) {
  std::string outermost;
  for (const std::string& line : native_lines(id)) {
    if (std::string name = operators_.at(return_address_in(line)); !name.empty())
      outermost = std::move(name);
  }
  return outermost;
}

bool Texts::lacks_lines() const {
  bool by_executable = false;
  for (const auto& [id, stack] : stacks_) {
    if (!stack.frames.empty()) return false;
    by_executable |= stack.caller == Caller::executable;
  }
  return by_executable;
}

std::vector<ReturnAddress> Texts::callers_of(const std::string& function, event::TextId id) {
  const auto function_at = [&](const std::string& line) {
    const std::vector<Symbol> symbols = symbols_at(line);
    return symbols.empty() ? "" : symbols.back().function;
  };
  const Strings lines = native_lines(id);
  auto caller = std::ranges::find_if_not(lines, is_part_of_cuda);
  if (function.starts_with("cuda") && std::none_of(lines.begin(), caller, is_in_shared_runtime)) {
    // The runtime is linked statically. Some of its functions jump to a private one at once.
    const auto first = caller;
    while (caller != lines.end() && is_private_to_runtime(function_at(*caller))) ++caller;
    if (caller != lines.end() && plain_function_name(function_at(*caller)) == function) ++caller;
    if (caller == first) return {};
  }
  std::vector<ReturnAddress> callers;
  std::transform(caller, lines.end(), std::back_inserter(callers), return_address_in);
  return callers;
}

SourceLine quote(const Frame& frame) {
  return quote_line(frame.path, frame.line);
}

std::pair<Frame, Frame> find_parting(const std::vector<Frame>& from, const std::vector<Frame>& to) {
  const auto [start, end] = std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend());
  return {start != from.rend() ? *start : from.front(), end != to.rend() ? *end : to.front()};
}

std::string name_launched(const Texts& texts, event::TextId kernel) {
  return kernel != 0 ? short_kernel_name(texts[kernel].c_str()) : "a graph";
}

}  // namespace culab
