#include <algorithm>

#include "base/error.hpp"
#include "document/formats/word_part.hpp"
#include "document/patterns.hpp"
#include "io/zip_file.hpp"
#include "text/detection.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

class WordDocument final : public Cut {
 public:
  WordDocument(const Source& source, Passages& passages) : source_(source) {
    if (source.text.starts_with("\xD0\xCF\x11\xE0"))
      refuse("{} has a password, or is an old .doc file; save it as .docx, with no password", source.name);
    if (!source.text.starts_with("PK"))
      refuse("{} is not a Word document, which is a zip file; save it as .docx", source.name);
    members_ = read_zip(source.text, source.name, largest_file);
    const auto list = std::ranges::find(members_, "[Content_Types].xml", &ZipMember::name);
    if (list != members_.end()) add_parts(*list, passages);
    if (parts_.empty()) refuse("{} is a zip file, but has no text of a Word document; save it as .docx", source.name);
    check_language(passages);
  }

  std::string put_back() override {
    bool is_changed = false;
    std::vector<std::string> texts;
    texts.reserve(parts_.size());
    for (Part& part : parts_) texts.push_back(part.cut.put_back());
    std::vector<std::pair<std::string_view, std::string_view>> files;
    files.reserve(members_.size());
    for (const ZipMember& member : members_) files.emplace_back(member.name, member.content);
    for (size_t index = 0; index < parts_.size(); ++index) {
      std::string_view& content = files[parts_[index].member].second;
      is_changed |= std::exchange(content, texts[index]) != texts[index];
    }
    return is_changed ? write_zip(files) : std::string(source_.text);
  }

 private:
  struct Part {
    Part(size_t index, Source own, Passages& passages) : member(index), source(std::move(own)), cut(source, passages) {}

    size_t member;
    Source source;
    WordPart cut;
  };

  Source source_of(const ZipMember& member) {
    Source part(member.content, source_.name + '/' + member.name, source_.languages);
    if ((read_ += member.content.size()) > largest_document)
      refuse("{} has over {} MiB of text and markup, which is the limit; split it", source_.name,
             largest_document >> 20U);
    if (const size_t valid = valid_utf8_prefix(member.content); valid < member.content.size())
      part.refuse_at(valid, "not valid UTF-8; open the document in Word, and save it again");
    return part;
  }

  void add_parts(const ZipMember& list, Passages& passages) {
    const Source types = source_of(list);
    const XmlNode root = parse_xml_tree(types);
    std::map<std::string, std::string> type_of;
    for (const XmlNode& node : root.children) {
      if (node.local_name() == "Override")
        type_of[ascii_lowercase(node.attribute("PartName"))] = node.attribute("ContentType");
    }
    // The body comes first, so that warnings count its paragraphs from 1.
    for (const char* kind : {"document.main", "template.main", "footnotes", "endnotes", "header", "footer"}) {
      const std::string ending = fmt::format("wordprocessingml.{}+xml", kind);
      for (size_t index = 0; index < members_.size(); ++index) {
        if (type_of['/' + ascii_lowercase(members_[index].name)].ends_with(ending))
          parts_.emplace_back(index, source_of(members_[index]), passages);
      }
    }
  }

  /// Word declares its author's usual language whatever the text is in, so the text must bear the declaration out.
  void check_language(const Passages& passages) const {
    static const re2::LazyRE2 declaration{R"(<\w+:lang\s[^>]*>)"};
    constexpr size_t enough = size_t{1} << 14U;
    std::string sample;
    for (auto passage = passages.begin(); passage != passages.end() && sample.size() < enough; ++passage)
      sample += plain_text(passage->source) + '\n';
    const std::vector<DetectedLanguage> found = detect_languages(sample);
    if (found.empty() || !found[0].is_reliable) return;
    const std::string value = "=\"" + found[0].code.substr(0, found[0].code.find('-'));
    for (const ZipMember& member : members_) {
      const std::string_view text = member.name.ends_with(".xml") ? std::string_view(member.content) : "";
      for (auto tag = find_match(*declaration, text); tag; tag = find_match(*declaration, text, tag->end)) {
        if (tag->of(text).find(value) != std::string_view::npos)
          return Source(text, source_.name + '/' + member.name, source_.languages)
              .check_source_language(found[0].code, tag->begin);
      }
    }
  }

  const Source& source_;
  std::vector<ZipMember> members_;
  std::deque<Part> parts_;
  size_t read_ = 0;
};

}  // namespace

std::unique_ptr<Cut> cut_docx(const Source& source, Passages& passages) {
  return make_cut<WordDocument>(source, passages);
}

}  // namespace heed
