// Puts made-up values in a case's inputs for a while, to see whether a variant reads them.
#pragma once

#include <vector>

#include <array>

#include "worker/verify/workspace.hpp"

namespace culab {

/// Shares of an input's length. A cache is unlikely to take its key from the elements there.
inline constexpr std::array unlikely_places{0.29, 0.61, 0.83};

/// Gives every element one value. There are two to choose from, 0 and 1, since an input may have
/// held either all along.
void make_up(const Scalars& values, int choice);

class MadeUpInputs {
 public:
  /// Integers may be indices, so they are left alone unless `integers_too`. What is no number may
  /// be a pointer, and is always left alone.
  MadeUpInputs(Workspace& workspace, Side side, bool integers_too);

  /// Whether no input is left alone.
  [[nodiscard]] bool covers_all() const { return covers_all_; }

  void change_all(int choice) const;

  /// Three elements of each, and none that a cache is likely to take for its key.
  void change_few() const;

  void put_back() const;

 private:
  std::vector<std::pair<const Buffer*, Side>> copies_;
  bool covers_all_ = true;
};

}  // namespace culab
