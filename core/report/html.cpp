// A report as one page that needs no other file and no network.

#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

#include "report/page_script.hpp"
#include "report/page_style.hpp"

// conda-forge's header for this includes a file that its package lacks.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

#include "report/document.hpp"

namespace culab {
namespace {

using Tree = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;
using Parser = std::unique_ptr<cmark_parser, decltype(&cmark_parser_free)>;

/// In its default mode cmark writes no raw HTML and no link that could run code.
std::string to_html(cmark_node* node, const Parser& parser) {
  const std::unique_ptr<char, decltype(&std::free)> html(
      cmark_render_html(node, CMARK_OPT_DEFAULT, cmark_parser_get_syntax_extensions(parser.get())),
      std::free);
  return html.get();
}

std::vector<cmark_node*> find_all(cmark_node* root, cmark_node_type type) {
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(root),
                                                                     cmark_iter_free);
  std::vector<cmark_node*> found;
  for (auto event = cmark_iter_next(walk.get()); event != CMARK_EVENT_DONE;
       event = cmark_iter_next(walk.get())) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    if (event == CMARK_EVENT_ENTER && cmark_node_get_type(node) == type) found.push_back(node);
  }
  return found;
}

/// A chart goes into the page. Any other picture is a user's, and becomes a link to it.
void replace_image(cmark_node* image, const Files& files) {
  const std::string address = cmark_node_get_url(image);
  const bool ours = address.starts_with("charts/") && files.contains(address);
  cmark_node* other = cmark_node_new(ours ? CMARK_NODE_CUSTOM_INLINE : CMARK_NODE_LINK);
  if (ours) {
    cmark_node_set_on_enter(
        other,
        fmt::format("<span class=\"chart\" role=\"img\">{}</span>", files.at(address)).c_str());
  } else {
    cmark_node_set_url(other, address.c_str());
    while (cmark_node* child = cmark_node_first_child(image)) cmark_node_append_child(other, child);
  }
  cmark_node_replace(image, other);
  cmark_node_free(image);
}

/// cmark drops all other raw HTML.
void keep_folds(cmark_node* root) {
  for (cmark_node* block : find_all(root, CMARK_NODE_HTML_BLOCK)) {
    const std::string html = cmark_node_get_literal(block);
    if (cmark_node_parent(block) != root ||
        (html != markdown::fold_start && html != markdown::fold_end))
      continue;
    cmark_node* kept = cmark_node_new(CMARK_NODE_CUSTOM_BLOCK);
    cmark_node_set_on_enter(kept, html.c_str());
    cmark_node_replace(block, kept);
    cmark_node_free(block);
  }
}

/// Gives each heading an anchor, and puts links to the main ones before the first of those.
void add_anchors(cmark_node* root, const Parser& parser) {
  markdown::Anchors anchors;
  Strings links;
  cmark_node* first_section = nullptr;
  for (cmark_node* heading : find_all(root, CMARK_NODE_HEADING)) {
    if (cmark_node_parent(heading) != root) continue;
    std::string plain, html;
    for (cmark_node* part = cmark_node_first_child(heading); part != nullptr;
         part = cmark_node_next(part)) {
      // A link's text is in its child.
      cmark_node* text =
          cmark_node_first_child(part) != nullptr ? cmark_node_first_child(part) : part;
      if (const char* literal = cmark_node_get_literal(text)) plain += literal;
      html += to_html(text, parser);
    }
    const std::string name = anchors.next(plain);
    cmark_node* anchor = cmark_node_new(CMARK_NODE_CUSTOM_INLINE);
    cmark_node_set_on_enter(anchor, fmt::format("<span id=\"{}\"></span>", name).c_str());
    cmark_node_prepend_child(heading, anchor);
    if (cmark_node_get_heading_level(heading) != 2) continue;
    links.push_back(fmt::format("<a href=\"#{}\">{}</a>", name, html));
    if (first_section == nullptr) first_section = heading;
  }
  if (links.size() < 2) return;
  cmark_node* contents = cmark_node_new(CMARK_NODE_CUSTOM_BLOCK);
  cmark_node_set_on_enter(contents, ("<nav>Contents: " + join(links, " · ") + "</nav>").c_str());
  cmark_node_insert_before(first_section, contents);
}

}  // namespace

std::string render_html(const Files& files) {
  cmark_gfm_core_extensions_ensure_registered();
  const Parser parser(cmark_parser_new(CMARK_OPT_DEFAULT), cmark_parser_free);
  for (const char* name : {"table", "strikethrough"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
  const std::string& markdown = files.at("report.md");
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  const Tree tree(cmark_parser_finish(parser.get()), cmark_node_free);

  // Inner ones first, since a picture's description may hold another.
  std::vector<cmark_node*> images = find_all(tree.get(), CMARK_NODE_IMAGE);
  for (; !images.empty(); images.pop_back()) replace_image(images.back(), files);

  std::string title;
  for (cmark_node* text : find_all(cmark_node_first_child(tree.get()), CMARK_NODE_TEXT))
    title += to_html(text, parser);
  keep_folds(tree.get());
  add_anchors(tree.get(), parser);
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
<main>
{}</main>
<script>{}</script>
</html>
)",
                     title, page_style, to_html(tree.get(), parser), page_script);
}

}  // namespace culab
