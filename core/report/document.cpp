#include "report/document.hpp"

#include <fmt/format.h>

#include "report/markdown.hpp"

namespace culab {

void Document::add(const std::string& block) {
  if (block.empty()) return;
  if (block.starts_with('#')) section_ = '#' + anchors_.next(block.substr(block.find(' ') + 1));
  text_ += (text_.empty() ? "" : "\n") + block + (block.ends_with('\n') ? "" : "\n");
}

void Document::add(const std::string& lead, const std::string& block) {
  if (block.empty()) return;
  add(lead);
  add(block);
}

void Document::add_image(const std::string& title, std::string svg) {
  // The number makes the name unique, so the rest can be cut down to what is safe in any link.
  std::string name = fmt::format("{:02}-", charts_.size() + 1);
  for (const unsigned char letter : title.substr(0, 40)) {
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  const std::string path = "charts/" + name + ".svg";
  charts_[path] = std::move(svg);
  add(fmt::format("![{}]({})", markdown::text(title), path));
}

Files Document::finish() const {
  Files files = charts_;
  files["report.md"] = text_;
  files["report.html"] = render_html(files);
  return files;
}

}  // namespace culab
