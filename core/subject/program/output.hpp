// A program's standard output and standard error, on their way to culab and perhaps beyond.
#pragma once

#include <poll.h>

#include <array>
#include <functional>

#include "base/files.hpp"

namespace culab {

class OutputStreams {
 public:
  using Take = std::function<void(std::string_view)>;

  /// With `pass_through`, all goes on to culab's own streams as it comes. The program then has a
  /// terminal where culab has one, and one stream for both if culab's are the same file, which
  /// keeps their order.
  OutputStreams(bool pass_through, Take take_out, Take take_err);

  /// For the program. Close them once it has them.
  [[nodiscard]] int their_out() const { return streams_[0].theirs.number(); }
  [[nodiscard]] int their_err() const;
  void close_theirs();

  /// Waits until there is output, or `other` is readable. False if there was no output.
  bool read(int other, int milliseconds);

  /// Whether the program, and all that it started, have closed both.
  [[nodiscard]] bool silent() const { return !streams_[0].ours && !streams_[1].ours; }

  /// Why culab's own stream took no more, as after `| head`; or 0. The program's then takes none.
  [[nodiscard]] int error() const { return error_; }

 private:
  struct Stream {
    Take take;
    int onward = -1;
    bool terminal = false;
    os::Descriptor ours, theirs;
  };

  static void open(Stream& stream);
  void read_one(Stream& stream);

  std::array<Stream, 2> streams_;
  int error_ = 0;
};

}  // namespace culab
