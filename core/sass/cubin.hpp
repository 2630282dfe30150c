// The code of one module, as the driver has loaded it.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace culab::sass {

class Cubin {
 public:
  explicit Cubin(std::string_view image);

  [[nodiscard]] const std::map<std::string, std::size_t>& symbols() const { return symbols_; }
  [[nodiscard]] bool has_lines() const { return has_lines_; }
  [[nodiscard]] bool is_for_debugger() const { return is_for_debugger_; }

  /// Runs nvdisasm, unless that has been done. Its files go to `folder`.
  const std::string& listing_with(const std::string& symbol, const std::string& nvdisasm,
                                  const std::string& folder);

 private:
  std::string image_;
  std::map<std::string, std::size_t> symbols_;  // With their numbers.
  bool has_lines_ = false, is_for_debugger_ = false;
  std::string listing_;
};

}  // namespace culab::sass
