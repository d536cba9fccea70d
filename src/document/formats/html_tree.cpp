#include "document/formats/html_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// The standard's algorithm takes time in the square of the depth, so this estimates the depth first. It errs on the
/// high side, because some elements end by themselves, and so it allows several times the limit.
void check_depth(const Source& source, Stretch part) {
  static const re2::LazyRE2 tag{R"((?is)<!--.*?(?:-->|$)|<script\b.*?(?:</script|$)|</?[a-z][^\s/>]*)"};
  static const re2::LazyRE2 needs_no_end{
      "(?:area|base|br|col|colgroup|d[dt]|embed|hr|img|input|li|link|meta|opt(?:ion|group)|p|param|r[pt]|source|"
      "t(?:body|[dhr]|foot|head|rack)|wbr)$"};
  const std::string_view text = source.text.substr(0, part.end);
  std::vector<std::string> open;
  for (auto found = find_match(*tag, text, part.begin); found; found = find_match(*tag, text, found->end)) {
    constexpr size_t longest_name = 32;
    const std::string name = ascii_lowercase(found->of(text).substr(1, longest_name));
    if (name.starts_with('/')) {
      const auto own = std::find(open.rbegin(), open.rend(), name.substr(1));
      if (own != open.rend()) open.erase(own.base() - 1, open.end());
    } else if (const size_t end = text.find_first_of("<>", found->end);
               leading_match(*needs_no_end, name) == 0 && !name.starts_with('!') && !name.starts_with("script") &&
               (end == std::string_view::npos || text[end - 1] != '/')) {
      open.push_back(name);
    }
    if (std::ssize(open) > 8 * deepest_document)
      source.refuse_at(found->begin, fmt::format("nested more than {} deep; close the elements", deepest_document));
  }
}

}  // namespace

HtmlTree::HtmlTree(const Source& source, Stretch part) {
  const size_t size = part.end - part.begin;
  if (size > size_t{8} * deepest_document) check_depth(source, part);
  // An ordinary page takes a tenth of this memory, and a hundredth of this time.
  room_ = std::min((size_t{16} << 20U) + 200 * size, size_t{2} << 30U);
  deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(5) + std::chrono::microseconds(5 * size);
  if (parse(part.of(source.text))) return;
  free_blocks();
  source.refuse_at(part.begin,
                   "the markup is too tangled to be read in fair time and memory; close its elements, or split it");
}

// Gumbo cannot be told to stop, and an exception must not pass through its C frames.
bool HtmlTree::parse(std::string_view text) {
  GumboOptions options = kGumboDefaultOptions;
  options.allocator = [](void* self, size_t size) { return static_cast<HtmlTree*>(self)->allocate(size); };
  options.deallocator = [](void* self, void* memory) { static_cast<HtmlTree*>(self)->release(memory); };
  options.userdata = this;
  options.max_errors = 0;
  if (setjmp(way_out_) != 0) return false;
  output_ = gumbo_parse_with_options(&options, text.data(), text.size());
  return true;
}

void* HtmlTree::allocate(size_t size) {
  size += sizeof(Block);
  constexpr size_t between_looks = 256;
  const bool is_late = ++allocations_ % between_looks == 0 && std::chrono::steady_clock::now() > deadline_;
  auto* block = static_cast<Block*>(is_late || size > room_ ? nullptr : std::malloc(size));
  if (block == nullptr) std::longjmp(way_out_, 1);
  room_ -= size;
  *block = {&blocks_, blocks_.next, size};
  blocks_.next = block->next->previous = block;
  return block + 1;
}

void HtmlTree::release(void* memory) {
  if (memory == nullptr) return;
  Block* block = static_cast<Block*>(memory) - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  room_ += block->size;
  std::free(block);
}

void HtmlTree::free_blocks() {
  while (blocks_.next != &blocks_) release(blocks_.next + 1);
}

std::string resolve_html_references(std::string_view text) {
  if (text.find('&') == std::string_view::npos) return std::string(text);
  // Within a title all is text.
  const std::string page = fmt::format("<title>{}", text);
  const Source source(page, "", {});
  const HtmlTree tree(source, {0, page.size()});
  const GumboNode* node = &tree.document();
  while (node->type == GUMBO_NODE_DOCUMENT || node->type == GUMBO_NODE_ELEMENT) {
    const GumboVector& children =
        node->type == GUMBO_NODE_ELEMENT ? node->v.element.children : node->v.document.children;
    if (children.length == 0) return {};
    node = static_cast<const GumboNode*>(children.data[0]);
  }
  return node->v.text.text;
}

}  // namespace heed
