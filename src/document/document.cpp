#include "document/document.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "document/patterns.hpp"
#include "io/file_kinds.hpp"
#include "io/text_stream.hpp"
#include "text/unicode.hpp"

namespace heed {

#ifndef HEED_HAS_MD4C
std::unique_ptr<Cut> cut_markdown(const Source& source, Passages& /*passages*/) {
  refuse("{} is Markdown, and this heed was built without the library MD4C; install that, and build it again",
         source.name);
}
#endif

namespace {

constexpr const char* xml_encoding_pattern = R"(^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+))";
constexpr const char* html_encoding_pattern = R"((?i)<meta\s[^>]*charset\s*=\s*["']?([\w.:-]+))";
constexpr const char* po_encoding_pattern = R"("Content-Type:[^"]*charset=([\w.:-]+))";

constexpr std::array<DocumentFormat, 10> all_formats{{
    {"lines", ".txt ", cut_lines},
    {"text", "", cut_text},
    {"markdown", ".md .markdown ", cut_markdown},
    {"html", ".html .htm .xhtml ", cut_html, html_encoding_pattern},
    {"xliff", ".xlf .xliff ", cut_xliff, xml_encoding_pattern},
    {"po", ".po .pot ", cut_po, po_encoding_pattern},
    {"srt", ".srt ", cut_srt},
    {"vtt", ".vtt ", cut_vtt},
    {"docx", ".docx ", cut_docx, nullptr, false},
    {"json", ".json ", cut_json},
}};

std::optional<Stretch> declared_encoding(const char* pattern, std::string_view text) {
  constexpr size_t head = size_t{1} << 14U;
  return pattern == nullptr ? std::nullopt : find_match(re2::RE2(pattern, re2::RE2::Latin1), text.substr(0, head));
}

/// Returns the line end that all lines have. It is LF where they differ.
std::string_view usual_line_end(std::string_view text) {
  const auto returns = std::ranges::count(text, '\r');
  const auto feeds = std::ranges::count(text, '\n');
  if (returns == 0 || feeds == 0) return returns == 0 ? "\n" : "\r";
  static const re2::LazyRE2 lone_feed{R"((?:^|[^\r])\n)"};
  return returns == feeds && !find_match(*lone_feed, text) ? "\r\n" : "\n";
}

}  // namespace

std::span<const DocumentFormat> document_formats() { return all_formats; }

const DocumentFormat& format_called(std::string_view name) {
  std::string names;
  for (const DocumentFormat& format : all_formats) {
    if (format.name == name) return format;
    names.append(names.empty() ? "" : ", ").append(format.name);
  }
  refuse("there is no format called \"{}\"; the formats are {}", name, names);
}

const DocumentFormat* format_of_file(const Path& name) {
  const std::string ending = ascii_lowercase(without_compression_ending(name).extension().string());
  const auto* found = std::ranges::find_if(all_formats, [&](const DocumentFormat& format) {
    return !ending.empty() && format.endings.find(ending + ' ') != std::string_view::npos;
  });
  return found == all_formats.end() ? nullptr : found;
}

Document::Document(std::string bytes, const DocumentFormat& format, const DocumentOptions& options)
    : format_(format), text_(std::move(bytes)) {
  if (format.is_text) decode(format, options);
  source_.emplace(text_, options.name,
                  Languages{bcp47_tag(options.languages.source), bcp47_tag(options.languages.target)});
  cut_ = format.cut(*source_, passages_);
}

void Document::decode(const DocumentFormat& format, const DocumentOptions& options) {
  const std::string bytes = std::exchange(text_, {});
  has_mark_ = bytes.starts_with(byte_order_mark) || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  TextStream stream(ByteStream(bytes, options.name), options.encoding);
  const std::string head = stream.peek();
  if (const auto name = declared_encoding(format.encoding_pattern, head)) {
    // Browsers take Latin-1 for its superset, and so do the pages that are written for them.
    const std::string encoding = ascii_lowercase(name->of(head));
    stream.assume(format.name == "html" && (encoding == "iso-8859-1" || encoding == "latin1") ? "windows-1252"
                                                                                              : encoding);
  }
  while (stream.read(text_)) {
    if (text_.size() > largest_document)
      refuse("{} has over {} MiB of text, which is the limit; split it", options.name, largest_document >> 20U);
  }
  if (const size_t zero = text_.find('\0'); zero != std::string::npos)
    Source(text_, options.name, {}).refuse_at(zero, "a zero byte; this file is damaged, or is not text");
  if (const auto name = declared_encoding(format.encoding_pattern, text_);
      name && ascii_lowercase(name->of(text_)) != "utf-8")
    text_.replace(name->begin, name->end - name->begin, "UTF-8");
  line_end_ = usual_line_end(text_);
  if (line_end_ == "\r\n") std::erase(text_, '\r');
  if (line_end_ == "\r") std::ranges::replace(text_, '\r', '\n');
}

std::vector<Passage*> Document::passages() {
  std::vector<Passage*> all;
  for (Passage& passage : passages_) all.push_back(&passage);
  return all;
}

std::string Document::sample() const {
  constexpr size_t enough = size_t{1} << 14U;
  std::string text;
  for (auto passage = passages_.begin(); passage != passages_.end() && text.size() < enough; ++passage)
    text += plain_text(passage->source) + '\n';
  return text;
}

std::string Document::put_back() {
  std::string text = cut_->put_back();
  if (!has_mark_ && line_end_ == "\n") return text;
  std::string saved(has_mark_ ? byte_order_mark : "");
  for (const char byte : text) byte == '\n' ? void(saved += line_end_) : saved.push_back(byte);
  return saved;
}

}  // namespace heed
