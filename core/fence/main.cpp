// culab-keeper SOCKET. Only culab starts it.

#include <cstdlib>

#include "fence/keeper.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  culab::fence::keep(culab::os::Descriptor(std::atoi(argv[1])));
}
