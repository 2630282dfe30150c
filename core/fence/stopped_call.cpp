#include "fence/stopped_call.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <array>
#include <climits>
#include <cstring>
#include <system_error>

namespace culab::fence {
namespace {

constexpr std::uint64_t red_zone = 128, smallest_page = 4096;
constexpr int most_arguments = 6;

void require_done(long result) {
  if (result >= 0) return;
  if (errno == ESRCH) throw ThreadGone();
  throw std::system_error(errno, std::generic_category(), "cannot reach the program's memory");
}

#if defined(__x86_64__)

auto& argument_in(auto& r, int index) {
  return *std::array{&r.rdi, &r.rsi, &r.rdx, &r.r10, &r.r8, &r.r9}.at(index);
}
auto& number_in(auto& r) {
  return r.orig_rax;
}
auto& result_in(auto& r) {
  return r.rax;
}
auto& stack_in(auto& r) {
  return r.rsp;
}
void cancel(int /*thread*/, user_regs_struct& r) {
  r.orig_rax = -1;
}

#elif defined(__aarch64__)

auto& argument_in(auto& r, int index) {
  return r.regs[index];
}
auto& number_in(auto& r) {
  return r.regs[8];
}
auto& result_in(auto& r) {
  return r.regs[0];
}
auto& stack_in(auto& r) {
  return r.sp;
}
void cancel(int thread, user_regs_struct& /*r*/) {
  int none = -1;
  iovec number{&none, sizeof none};
  require_done(::ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &number));
}

#endif

}  // namespace

StoppedCall::StoppedCall(int thread)
    : thread_(thread),
      original_(load()),
      current_(original_),
      free_stack_(stack_in(original_) - red_zone) {}

user_regs_struct StoppedCall::load() const {
  user_regs_struct registers{};
  iovec all{&registers, sizeof registers};
  require_done(::ptrace(PTRACE_GETREGSET, thread_, NT_PRSTATUS, &all));
  return registers;
}

void StoppedCall::store(user_regs_struct registers) const {
  iovec all{&registers, sizeof registers};
  require_done(::ptrace(PTRACE_SETREGSET, thread_, NT_PRSTATUS, &all));
}

long StoppedCall::number() const {
  return static_cast<long>(number_in(original_));
}

std::uint64_t StoppedCall::argument(int index) const {
  return argument_in(original_, index);
}

std::optional<std::string> StoppedCall::read(std::uint64_t address, std::size_t size) const {
  std::string bytes(size, '\0');
  const iovec to{bytes.data(), size}, from{reinterpret_cast<void*>(address), size};
  const ssize_t count = ::process_vm_readv(thread_, &to, 1, &from, 1, 0);
  if (count < 0 && errno == EFAULT) return std::nullopt;
  require_done(count);
  if (static_cast<std::size_t>(count) < size) return std::nullopt;
  return bytes;
}

std::optional<std::string> StoppedCall::read_text(std::uint64_t address) const {
  // A page at a time, since the next may not be there.
  for (std::string text; text.size() < PATH_MAX;) {
    const std::uint64_t next = address + text.size();
    const auto piece = read(next, smallest_page - next % smallest_page);
    if (!piece) break;
    text += *piece;
    if (const std::size_t end = text.find('\0'); end != std::string::npos)
      return text.substr(0, end);
  }
  return std::nullopt;
}

void StoppedCall::set_argument(int index, std::uint64_t value) {
  argument_in(current_, index) = value;
  store(current_);
  changed_ = true;
}

void StoppedCall::point_argument_at(int index, std::string bytes) {
  constexpr std::size_t word_size = sizeof(long);
  bytes.resize((bytes.size() / word_size + 1) * word_size);
  free_stack_ = (free_stack_ - bytes.size()) / word_size * word_size;
  // Unlike process_vm_writev, this grows the stack if need be.
  for (std::size_t at = 0; at < bytes.size(); at += word_size) {
    long word = 0;
    std::memcpy(&word, &bytes[at], word_size);
    require_done(::ptrace(PTRACE_POKEDATA, thread_, free_stack_ + at, word));
  }
  set_argument(index, free_stack_);
}

void StoppedCall::answer(int error) {
  current_ = original_;
  changed_ = false;
  cancel(thread_, current_);
  result_in(current_) = -static_cast<long>(error);
  store(current_);
}

long StoppedCall::finish() {
  user_regs_struct registers = load();
  const auto result = result_in(registers);
  for (int index = 0; index < most_arguments; ++index)
    argument_in(registers, index) = argument_in(original_, index);
  result_in(registers) = result;
  store(registers);
  return static_cast<long>(result);
}

}  // namespace culab::fence
