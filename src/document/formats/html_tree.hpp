#pragma once

#include <gumbo.h>

#include <chrono>
#include <csetjmp>
#include <string>
#include <string_view>

#include "document/source.hpp"

namespace heed {

/// Holds a page as Gumbo parses it. HTML has no faults, but some pages would take a parser hours or gigabytes.
class HtmlTree {
 public:
  /// Parses a part of the source, and refuses it if it goes past the limits.
  HtmlTree(const Source& source, Stretch part);
  ~HtmlTree() { free_blocks(); }
  HtmlTree(const HtmlTree&) = delete;
  HtmlTree& operator=(const HtmlTree&) = delete;

  const GumboNode& document() const { return *output_->document; }

 private:
  /// Each allocation begins with this, so that all can be freed wherever the parser was stopped.
  struct alignas(16) Block {
    Block* previous;
    Block* next;
    size_t size;
  };

  bool parse(std::string_view text);
  void* allocate(size_t size);
  void release(void* memory);
  void free_blocks();

  Block blocks_{&blocks_, &blocks_, 0};
  size_t room_;
  size_t allocations_ = 0;
  std::chrono::steady_clock::time_point deadline_;
  std::jmp_buf way_out_{};
  GumboOutput* output_ = nullptr;
};

/// Resolves the character references of text that has no tags.
std::string resolve_html_references(std::string_view text);

}  // namespace heed
