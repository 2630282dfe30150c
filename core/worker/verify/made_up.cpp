#include "worker/verify/made_up.hpp"

#include <array>

namespace culab {

void make_up(const Scalars& values, int choice) {
  // Small integers are safe as indices and as divisors.
  fill(values, to_bits(values.type, values.type.floating() ? choice : choice + 1));
}

MadeUpInputs::MadeUpInputs(Workspace& workspace, Side side, bool integers_too) {
  for (Buffer& buffer : workspace.buffers) {
    if (!buffer.has_starting_values() || buffer.bytes() == 0) continue;
    const Scalar type = scalar_of(buffer.spec());
    const auto add = [&](Side of) {
      if ((type.floating() || (type.integer() && integers_too)) && buffer.set_aside(of)) {
        copies_.emplace_back(&buffer, of);
      } else {
        covers_all_ = false;
      }
    };
    add(side);
    // A variant on the GPU may upload the host's copy itself.
    if (buffer.region(side).on_device()) add(Side::host);
  }
}

void MadeUpInputs::change_all(int choice) const {
  for (const auto& [buffer, side] : copies_) make_up(scalars_of(*buffer, side), choice);
}

void MadeUpInputs::change_few() const {
  constexpr std::array reals{3.0, -3.0, 7.0}, integers{1.0, 2.0, 1.0};
  for (const auto& [buffer, side] : copies_) {
    const Scalars all = scalars_of(*buffer, side);
    for (std::size_t i = 0; i < unlikely_places.size(); ++i) {
      const auto index =
          static_cast<std::size_t>(unlikely_places[i] * static_cast<double>(all.count));
      const Scalars one{static_cast<std::byte*>(all.data) + index * all.type.bytes, 1, all.type,
                        all.on_device};
      fill(one, to_bits(all.type, all.type.floating() ? reals[i] : integers[i]));
    }
  }
}

void MadeUpInputs::put_back() const {
  for (const auto& [buffer, side] : copies_) buffer->put_back(side);
}

}  // namespace culab
