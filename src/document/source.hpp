#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "text/languages.hpp"
#include "text/words.hpp"

namespace heed {

/// Elements, lists and quotations may lie this deep within each other.
constexpr int deepest_document = 512;
/// A document may have this many bytes of text.
constexpr size_t largest_document = size_t{64} << 20U;
/// A file may have this many, with its pictures, both packed and unpacked.
constexpr size_t largest_file = size_t{256} << 20U;

/// Holds what a format reads: a document's text, and the languages that it goes between.
class Source {
 public:
  /// `whole` must outlive this.
  Source(std::string_view whole, std::string file, Languages direction);

  /// Lines count from 1.
  int64_t line_at(size_t place) const;
  int64_t line_count() const { return std::ssize(line_starts_); }
  /// This leaves out the line end.
  Stretch line(int64_t number) const;

  [[noreturn]] void refuse_at(size_t place, std::string_view fault) const;
  /// Refuses a document that says it is in another language than the model reads.
  void check_source_language(std::string_view declared, size_t place) const;
  /// Refuses a bilingual file that is meant for another language than the model writes. Returns whether the declaration
  /// should be set to the model's, as that of a template should.
  bool check_target_language(std::string_view declared, size_t place) const;

  const std::string_view text;
  const std::string name;
  /// These are BCP 47 tags. One that is unknown is empty.
  const Languages languages;

 private:
  std::vector<size_t> line_starts_;
};

/// Collects changes to a text, in any order. One that lies within another is left to that one's writer.
class Edits {
 public:
  explicit Edits(std::string_view text) : text_(text) {}

  void replace(Stretch stretch, std::string text);
  void insert(size_t place, std::string text) { replace({place, place}, std::move(text)); }
  /// Returns a part of the text, with the changes so far that lie within it.
  std::string of(Stretch part) const;
  std::string whole() const { return of({0, text_.size()}); }

 private:
  std::string_view text_;
  /// The key is the start, and then puts insertions first and the longest replacement next.
  std::multimap<std::pair<size_t, size_t>, std::pair<size_t, std::string>> edits_;
};

}  // namespace heed
