// Results are made to be shared, so secrets, the home path and the user's name are kept out of
// them.
#pragma once

#include "model/run.hpp"

namespace culab {

class Privacy {
 public:
  /// Knows no secrets.
  Privacy();

  /// Also knows those of a config that has been read without mistakes, of the flags that change it,
  /// and of this process's environment.
  Privacy(const std::string& config, const Strings& options);

  /// Write <masked-3f> or the like for a secret, ~ for the home folder, and <user> for the user's
  /// name. The same goes for a piece of one that stands next to a `cut_mark`.
  void hide(std::string& text) const;
  void hide(Result& result) const;
  void hide(Run& run) const;

  /// Changes the values alone, so that it stays YAML.
  [[nodiscard]] std::string hidden_config(const std::string& config) const;

 private:
  /// What was cut off may be the rest of something private.
  void mask_beside_cuts(std::string& text) const;
  void mask_secrets(std::string& text) const;

  Strings secrets_, homes_, users_;
};

}  // namespace culab
