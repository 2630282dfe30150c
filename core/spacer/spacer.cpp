// libculab-spacer.so, which a program with a huge buffer gets through LD_PRELOAD under memcheck.
//
// An offset that wraps in an int lands up to 2 GiB before its buffer. As a rule the next buffer
// lies there, and then the access is valid to every tool. The driver reserves the addresses of a
// large buffer with mmap, so this leaves that much unused before each such reservation.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

void* map_with_room(void* hint, std::size_t bytes, int access, int flags, int file,
                    off_t offset) asm("mmap");
void* map_with_room_64(void* hint, std::size_t bytes, int access, int flags, int file,
                       off_t offset) asm("mmap64") __attribute__((alias("mmap")));

void* map_with_room(void* hint, std::size_t bytes, int access, int flags, int file, off_t offset) {
  constexpr std::size_t reach = std::size_t{1} << 31;
  const bool is_reservation = hint == nullptr && access == PROT_NONE && file < 0 && bytes >= reach;
  const std::size_t room = is_reservation ? reach : 0;
  const long start = ::syscall(SYS_mmap, hint, bytes + room, access, flags, file, offset);
  return start == -1 ? MAP_FAILED : reinterpret_cast<char*>(start) + room;
}
