#include "injected/checks/guard.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <span>
#include <utility>

namespace culab::injected {
namespace {

OnTouch* listener = nullptr;
struct sigaction earlier_action;
std::atomic<bool> is_guarding = false;

std::vector<GuardedRange>& guarded() {
  static auto& ranges = *new std::vector<GuardedRange>;
  return ranges;
}

bool is_write([[maybe_unused]] const void* context) {
#ifdef __x86_64__
  constexpr int write_bit = 2;
  return (static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
#else
  return true;
#endif
}

/// A fault that comes again and again is not the guard's.
void on_fault(int /*signal*/, siginfo_t* info, void* context) {
  constexpr int most_tries = 1000;
  thread_local void* last = nullptr;
  thread_local int tries = 0;
  tries = std::exchange(last, info->si_addr) == info->si_addr ? tries + 1 : 0;
  if (info->si_code != SEGV_ACCERR || tries > most_tries) {
    ::sigaction(SIGSEGV, &earlier_action, nullptr);
    return;
  }
  if ((*listener)(reinterpret_cast<std::uint64_t>(info->si_addr), is_write(context)))
    last = nullptr;
}

bool protect(const GuardedRange& range, int access) {
  return ::mprotect(reinterpret_cast<void*>(range.start), range.end - range.start, access) == 0;
}

/// The system does not fault on a guarded page, but fails the call. So the page is touched first.
void touch(const void* memory, std::size_t bytes, bool writes) {
  constexpr std::size_t least_page = 4096;
  if (!is_guarding || memory == nullptr) return;
  auto* first = static_cast<volatile char*>(const_cast<void*>(memory));
  for (std::size_t at = 0; at < bytes && is_guarding; at += least_page) {
    const char byte = first[at];
    if (writes) first[at] = byte;
  }
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

void listen_for_touches(OnTouch on_touch) {
  listener = new OnTouch(std::move(on_touch));
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  ::sigaction(SIGSEGV, &action, &earlier_action);
}

bool guard(std::vector<GuardedRange> ranges) {
  for (const GuardedRange& range : guarded()) protect(range, PROT_READ | PROT_WRITE);
  std::ranges::stable_partition(ranges, &GuardedRange::may_read);
  guarded() = std::move(ranges);
  is_guarding = !guarded().empty();
  return std::ranges::all_of(guarded(), [](const GuardedRange& range) {
    return protect(range, range.may_read ? PROT_READ : PROT_NONE);
  });
}

// These stand in for the C library's, under names that its headers cannot redefine.
ssize_t read_guarded(int file, void* to, std::size_t bytes) asm("read");
ssize_t write_guarded(int file, const void* from, std::size_t bytes) asm("write");
ssize_t writev_guarded(int file, const iovec* pieces, int count) asm("writev");
std::size_t fread_guarded(void* to, std::size_t size, std::size_t count, FILE* file) asm("fread");
std::size_t fwrite_guarded(const void* from, std::size_t size, std::size_t count,
                           FILE* file) asm("fwrite");

ssize_t read_guarded(int file, void* to, std::size_t bytes) {
  static const auto real = next<decltype(read_guarded)>("read");
  touch(to, bytes, true);
  return real(file, to, bytes);
}

ssize_t write_guarded(int file, const void* from, std::size_t bytes) {
  static const auto real = next<decltype(write_guarded)>("write");
  touch(from, bytes, false);
  return real(file, from, bytes);
}

ssize_t writev_guarded(int file, const iovec* pieces, int count) {
  static const auto real = next<decltype(writev_guarded)>("writev");
  for (const iovec& piece : std::span(pieces, is_guarding ? std::max(count, 0) : 0))
    touch(piece.iov_base, piece.iov_len, false);
  return real(file, pieces, count);
}

std::size_t fread_guarded(void* to, std::size_t size, std::size_t count, FILE* file) {
  static const auto real = next<decltype(fread_guarded)>("fread");
  touch(to, size * count, true);
  return real(to, size, count, file);
}

std::size_t fwrite_guarded(const void* from, std::size_t size, std::size_t count, FILE* file) {
  static const auto real = next<decltype(fwrite_guarded)>("fwrite");
  touch(from, size * count, false);
  return real(from, size, count, file);
}

}  // namespace culab::injected
