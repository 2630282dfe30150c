// Looks through a kernel's arguments for pointers that the GPU cannot follow.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "injected/calls.hpp"
#include "trace/driver.hpp"

namespace culab::injected {
namespace {

constexpr std::size_t most_bytes = 256;  // Of a struct that is looked through.

bool is_plain_host_memory(std::uintptr_t address) {
  static const std::uintptr_t page = ::sysconf(_SC_PAGESIZE);
  unsigned char resident = 0;
  if (::mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) != 0) return false;

  // The driver's own ranges are mapped too, with no access, even where nothing is allocated.
  unsigned type = 0;
  void* answer = &type;
  CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  if (DRIVER(cuPointerGetAttributes)(1, &question, &answer, address) != CUDA_SUCCESS || type != 0)
    return false;
  int ends[2];
  if (::pipe(ends) != 0) return false;
  const bool readable = ::write(ends[1], reinterpret_cast<void*>(address), 1) == 1;
  ::close(ends[0]);
  ::close(ends[1]);
  return readable;
}

}  // namespace

/// The runtime hands the driver either of two kinds of handle.
std::size_t size_of_argument(CUfunction kernel, std::size_t index) {
  for (const char* name : {"cuKernelGetParamInfo", "cuFuncGetParamInfo"}) {
    const auto ask = find_in_driver<CUresult(void*, std::size_t, std::size_t*, std::size_t*)>(name);
    std::size_t offset = 0, size = 0;
    if (ask != nullptr && ask(kernel, index, &offset, &size) == CUDA_SUCCESS) return size;
  }
  return 0;
}

int find_host_argument(CUfunction kernel, void** arguments) {
  if (arguments == nullptr) return 0;
  const OwnCalls own;
  for (int index = 0; const std::size_t size = size_of_argument(kernel, index); ++index) {
    std::uintptr_t word = 0;
    for (std::size_t at = 0; at + sizeof word <= size && at < most_bytes; at += sizeof word) {
      std::memcpy(&word, static_cast<const char*>(arguments[index]) + at, sizeof word);
      if (is_plain_host_memory(word)) return index + 1;
    }
  }
  return 0;
}

}  // namespace culab::injected
