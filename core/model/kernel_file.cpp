#include "model/kernel_file.hpp"

#include <algorithm>
#include <cctype>

namespace culab {

std::vector<std::pair<std::size_t, std::string>> identifiers_in(const std::string& code) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  std::vector<std::pair<std::size_t, std::string>> found;
  for (auto start = std::ranges::find_if(code, in_word); start != code.end();) {
    const auto end = std::find_if_not(start, code.end(), in_word);
    if (std::isdigit(*start) == 0)
      found.emplace_back(start - code.begin(), std::string(start, end));
    start = std::find_if(end, code.end(), in_word);
  }
  return found;
}

KernelInstance instance_of(const KernelFile& kernel, const Params& params) {
  KernelInstance instance;
  std::size_t copied = 0;
  for (const auto& [start, name] : identifiers_in(kernel.expression)) {
    const Param* param = find_named(params, name);
    if (param == nullptr || start < kernel.expression.find('<')) continue;
    instance.expression +=
        kernel.expression.substr(copied, start - copied) + plain_value(param->value);
    copied = start + name.size();
    instance.params.push_back(name);
  }
  instance.expression += kernel.expression.substr(copied);

  for (const auto& [name, value] : params) {
    if (!has(kernel.macros, name)) continue;
    // A flag is a number, so that `#if flag == 1` works.
    const bool* flag = std::get_if<bool>(&value);
    instance.macros.push_back(
        {name, flag != nullptr ? std::to_string(static_cast<int>(*flag)) : plain_value(value)});
    instance.params.push_back(name);
  }
  return instance;
}

}  // namespace culab
