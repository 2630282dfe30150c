#include "worker/verify/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "worker/verify/wording.hpp"

namespace culab {
namespace {

void require_comparable(const Buffer& buffer, const Buffer& source, bool constant) {
  const Scalars mine = scalars_of(buffer, Side::host), theirs = scalars_of(source, Side::host);
  const bool same_type = mine.type.kind == theirs.type.kind && mine.type.bytes == theirs.type.bytes;
  const bool enough = constant ? theirs.count > 0 : mine.count == theirs.count;
  if (enough && (same_type || (mine.type.floating() && theirs.type.floating()))) return;
  throw Failure(Symptom::gave_up,
                fmt::format("'{}' cannot be compared with its reference. Give both the same number "
                            "of elements, and either the same type or two floating-point types.",
                            buffer.name()));
}

}  // namespace

Expected& Workspace::expect(const culab_expectation& given) {
  const Buffer& buffer = buffers.at(given.buffer);
  if (given.from != CULAB_FROM_VALUES)
    require_comparable(buffer, buffers.at(given.source), given.constant != 0);
  expected.erase(given.buffer);
  Expected& added = expected.try_emplace(given.buffer, given).first->second;

  if (given.from == CULAB_FROM_VALUES) {
    const Scalar type = scalar_of(buffer.spec());
    const std::size_t bytes = given.constant != 0 ? buffer.spec().element_size : buffer.bytes();
    added.borrow({const_cast<void*>(given.values), bytes / type.bytes, type});
  } else if (given.from == CULAB_FROM_BUFFER) {
    const Buffer& source = buffers[given.source];
    const Scalars values = scalars_of(source, Side::device);
    if (values.on_device || source.spec().role != CULAB_DEVICE_REFERENCE) added.borrow(values);
  }
  return added;
}

void Workspace::seal_inputs(Side side) {
  for (Buffer& buffer : buffers) {
    if (buffer.spec().role != CULAB_INPUT || seals_.contains(&buffer.region(side))) continue;
    if (!buffer.has_host_values() && !buffer.region(side).on_device()) continue;
    if (side == Side::device) buffer.keep_on_device();  // The set-up may have edited it since.
    seals_[&buffer.region(side)] = checksum_of(scalars_of(buffer, side));
  }
}

bool Workspace::seal_again() {
  bool changed = false;
  for (const Buffer& buffer : buffers) {
    for (const Side side : {Side::device, Side::host}) {
      const auto seal = seals_.find(&buffer.region(side));
      if (seal == seals_.end()) continue;
      const std::uint64_t now = checksum_of(scalars_of(buffer, side));
      changed |= std::exchange(seal->second, now) != now;
    }
    changed |= buffer.spec().role == CULAB_IN_PLACE;
  }
  return changed;
}

/// An overrun is named by the buffer whose end it passed, not by the neighbour that it then
/// reached.
std::optional<Failure> Workspace::find_overrun(Side side) const {
  std::string found;
  for (const Buffer& buffer : buffers) {
    const auto overrun = buffer.region(side).find_overrun();
    if (!overrun) continue;
    found = describe_overrun(buffer, *overrun);
    if (overrun->first >= 0) break;
  }
  if (found.empty()) return std::nullopt;
  return Failure(Symptom::overrun, found);
}

std::optional<Failure> Workspace::find_changed_input(Side side, bool only_on_device) const {
  for (const Buffer& buffer : buffers) {
    if (only_on_device && !buffer.region(side).on_device()) continue;
    const auto seal = seals_.find(&buffer.region(side));
    if (seal == seals_.end() || seal->second == checksum_of(scalars_of(buffer, side))) continue;
    return Failure(Symptom::changed_input, fmt::format("Wrote to the input '{}'.", buffer.name()));
  }
  return std::nullopt;
}

std::optional<Failure> Workspace::find_damage(Side side) const {
  const auto overrun = find_overrun(side);
  return overrun ? overrun : find_changed_input(side);
}

std::optional<Failure> Workspace::find_damage() const {
  if (auto overrun = find_overrun(Side::device)) return overrun;
  if (auto changed = find_changed_input(Side::device, true)) return changed;
  return find_damage(Side::host);
}

void Workspace::restore_in_place(Side side) const {
  for (const Buffer& buffer : buffers) buffer.restore_if_in_place(side);
}

bool Workspace::has_inputs() const {
  return std::ranges::any_of(buffers, [](const Buffer& buffer) {
    return buffer.has_starting_values() && buffer.bytes() > 0;
  });
}

}  // namespace culab
