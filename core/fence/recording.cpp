#include "fence/recording.hpp"

#include <fcntl.h>

#include "fence/refusal.hpp"

namespace culab::fence {

void Recording::keep(const SystemCall& kind, const StoppedCall& call) {
  const int flags = flags_of(kind, call);
  const Overlay now;
  const auto keep_one = [&](const Place& place, Effect effect) {
    if (place.error != 0 || place.nameless || is_of_kernel(place.path)) return;
    if (!place.entry) return earlier_.detach(place.path);
    if (effect == Effect::create) return;  // It will fail.
    const mode_t mode = place.entry.status.st_mode;
    const bool takes_folder =
        effect == Effect::rename ||
        (effect == Effect::remove && S_ISDIR(mode) && std::filesystem::is_empty(place.path));
    if (S_ISREG(mode) || S_ISLNK(mode) || (S_ISDIR(mode) && takes_folder))
      earlier_.detach(place.path);
  };
  keep_one(find_place(now, call, kind.file, follows_link(kind, flags)), kind.effect);
  if (kind.new_name.path >= 0) keep_one(find_place(now, call, kind.new_name, false), kind.effect);
}

void Recording::attempt(const std::function<void()>& step) {
  try {
    if (missed_.empty()) step();
  } catch (const Refusal& refusal) {
    missed_ = refusal.what();
  } catch (const std::system_error& error) {
    missed_ = std::string("change a file or read input in a way that culab could not record (") +
              error.what() + ")";
  }
}

void Recording::before(const SystemCall& kind, StoppedCall& call, const std::set<int>& /*family*/) {
  if (kind.effect != Effect::read_input) attempt([&] { keep(kind, call); });
}

void Recording::after_read(const StoppedCall& call, std::size_t count) {
  attempt([&] {
    // A child may have another standard input.
    if (S_ISCHR(resolve({}, call.thread(), 0, "", true).entry.status.st_mode))
      typed_ = typed_.value_or("") + call.read(call.argument(1), count).value_or("");
  });
}

std::string Recording::finish() {
  attempt([&] { earlier_.save(); });
  return missed_;
}

}  // namespace culab::fence
