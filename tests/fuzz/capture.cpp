// Any bytes can be a file of a capture that someone sent, or a listing of its code.
#include <stdexcept>

#include "capture/launch.hpp"
#include "capture/symbols.hpp"
#include "sass/listing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace culab;
  const std::string text(data, size);
  capture::symbols_of(text);
  capture::parameter_types_in(text);
  sass::read_instructions(text, "k");
  try {
    capture::format_launch(capture::parse_launch(text));
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
