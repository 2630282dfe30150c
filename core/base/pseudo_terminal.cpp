#include "base/pseudo_terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace culab::os {

PseudoTerminal open_pseudo_terminal() {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  PseudoTerminal terminal{Descriptor(::posix_openpt(flags))};
  std::array<char, 64> name{};
  const int ours = terminal.ours.number();
  if (::unlockpt(ours) == 0 && ::ptsname_r(ours, name.data(), name.size()) == 0)
    terminal.theirs = Descriptor(::open(name.data(), flags));
  termios settings{};
  if (::tcgetattr(terminal.theirs.number(), &settings) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a terminal");
  ::cfmakeraw(&settings);
  settings.c_cc[VMIN] = 0;
  ::tcsetattr(terminal.theirs.number(), TCSANOW, &settings);
  return terminal;
}

void copy_terminal_size(int from, int to) {
  if (winsize size{}; ::ioctl(from, TIOCGWINSZ, &size) == 0) ::ioctl(to, TIOCSWINSZ, &size);
}

}  // namespace culab::os
