#include <gmock/gmock.h>

#include <cstdlib>

#include "document/translating.hpp"
#include "io/zip_file.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "text/codes.hpp"
#include "text/spans.hpp"
#include "text/unicode.hpp"

namespace heed::testing {
namespace {

using ::testing::HasSubstr;

const Path samples = HEED_SOURCE_DIR "/tests/document/samples";

/// Writes capitals, except in what a real translation would protect.
std::string shouted(const std::string& line) {
  static const SpanFinder finder;
  std::string result = line;
  size_t done = 0;
  std::vector<Span> spans = spans_with_codes(line, finder, true);
  spans.push_back({line.size(), line.size()});
  for (const Span& span : spans) {
    result.replace(done, span.begin - done, uppercase(line.substr(done, span.begin - done)));
    done = span.end;
  }
  return result;
}

std::string shouted_as(std::string_view format, std::string bytes, const Languages& languages = {"en", "de"}) {
  return rewritten(std::move(bytes), format, shouted, languages);
}

std::string refusal_of(std::string_view format, const std::string& bytes) {
  return refusal([&] { shouted_as(format, bytes); });
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string_view format_of(const Path& path) {
  return path.extension() == ".txt" ? "text" : format_of_file(path)->name;
}

TEST(Documents, EachSampleComesOutAsItsExpectedFile) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(samples)) {
    const Path expected = samples.parent_path() / "shouted" / entry.path().filename();
    const std::string result = shouted_as(format_of(entry), read_file(entry));
    if (std::getenv("HEED_UPDATE_DOCS") != nullptr) write_file(expected, result);
    EXPECT_EQ(result, read_file(expected)) << expected;
    ++count;
  }
  EXPECT_EQ(count, 9);
}

void expect_unchanged(const Path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string_view format = format_of(entry);
    if (format == "xliff" || format == "po") continue;
    const std::string bytes = read_file(entry);
    EXPECT_TRUE(rewritten(bytes, format, same, {}) == bytes) << entry.path();
  }
}

TEST(Documents, ATranslatorThatReturnsItsInputChangesNoByte) { expect_unchanged(samples); }

TEST(Documents, NorDoesItInRealFiles) {
  const std::optional<Path> files = real_data("files");
  if (!files) GTEST_SKIP() << "HEED_DATA names no real files";
  expect_unchanged(*files);
  // A bilingual file gains its targets, and nothing else.
  const std::string finished = read_file(*files / "focus-ios.de.xliff");
  EXPECT_TRUE(rewritten(finished, "xliff", same) == finished);
  const std::string before = read_file(*files / "focus-ios.xliff");
  std::string after = rewritten(before, "xliff", same, {});
  int targets = 0;
  for (size_t at = 0; (at = after.find("\n        <target ")) != std::string::npos; ++targets)
    after.erase(at, after.find("</target>", at) + 9 - at);
  EXPECT_EQ(targets, 258);
  EXPECT_TRUE(after == before);
}

TEST(Documents, LineEndsAndTheByteOrderMarkAreKept) {
  for (const auto& entry : std::filesystem::directory_iterator(samples)) {
    for (const std::string end : {"\r\n", "\r"}) {
      const auto saved = [&](const std::string& text) {
        std::string bytes(byte_order_mark);
        for (const char byte : text) bytes += byte == '\n' ? end : std::string(1, byte);
        return bytes;
      };
      const std::string clean = read_file(entry);
      EXPECT_EQ(shouted_as(format_of(entry), saved(clean)), saved(shouted_as(format_of(entry), clean))) << entry.path();
    }
  }
}

TEST(Documents, ADeclaredEncodingIsReadAndBecomesUtf8) {
  EXPECT_EQ(shouted_as("html", "<meta charset=ISO-8859-1><p>caf\xE9 \x93x\x94"), "<meta charset=UTF-8><p>CAFÉ “X”");
  EXPECT_EQ(rewritten("<html><p>a", "html", [](const auto&) { return "für"; }), "<html lang=\"de\"><p>f&#252;r");
  EXPECT_EQ(shouted_as("html", "<html><p>a", {"en", "ar"}), "<html lang=\"ar\" dir=\"rtl\"><p>A");
}

TEST(Documents, ATranslationIsTextWhateverItHolds) {
  std::string hostile = R"(# 1. <b>a</b> &amp; *b* _c_ `d` [e](f) | "g" \n ~~h~~ ]]> <!-- i #)";
  for (const auto& [format, text] : {std::pair("html", "<p>word</p>"),
                                     {"html", "<img alt=word>"},
                                     {"markdown", "word"},
                                     {"markdown", "# word"},
                                     {"markdown", "| word |\n|-|"},
                                     {"json", R"(["word"])"},
                                     {"vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nword"}}) {
    Document again(rewritten(text, format, [&](const auto&) { return hostile; }), format_called(format), {});
    ASSERT_EQ(again.passages().size(), 1) << text;
    EXPECT_EQ(plain_text(again.passages()[0]->source), hostile) << text;
  }
  EXPECT_THAT(rewritten("1\n00:00:01,000 --> 00:00:02,000\nword", "srt", [](const auto&) { return "<i> --> {\\b1}"; }),
              ::testing::EndsWith("\n‹i> → { \\b1}"));
  const auto with_signs = [](const auto&) { return "50% of %s {"; };
  EXPECT_THAT(rewritten("#, c-format\nmsgid \"a %s\"\nmsgstr \"\"", "po", with_signs),
              HasSubstr(R"(msgstr "50%% of %s {")"));
}

TEST(Documents, ATranslationThatWouldDamageTheMarkupIsDropped) {
  const std::string opening = code_text(SpanKind::opening_tag, 0);
  const std::string closing = code_text(SpanKind::closing_tag, 1);
  const std::vector<std::string> bad_ones{"x", closing + "x" + opening, opening + closing,
                                          opening + "x" + closing + closing};
  for (const std::string& bad : bad_ones) {
    std::vector<std::string> warnings;
    EXPECT_EQ(rewritten(
                  "a <b>b</b>", "html", [&](const auto&) { return bad; }, {}, &warnings),
              "a <b>b</b>");
    EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("the source was kept")));
  }
  EXPECT_EQ(rewritten("a _b_", "markdown", [&](const auto&) { return "x" + opening + "y" + closing + "z"; }),
            "x _y_ z");
  EXPECT_THAT(rewritten("#, c-format\nmsgid \"a %s %d\"\nmsgstr \"\"", "po", [](const auto&) { return "%d b %s"; }),
              HasSubstr(R"(msgstr "a %s %d")"));
}

TEST(Documents, TextThatLooksLikeACodeAndVeryManyCodesComeThrough) {
  const std::string icon = code_text(SpanKind::closing_tag, 0);
  EXPECT_EQ(shouted_as("json", "\"a " + icon + " b\\u0000c\""), "\"A " + icon + " B\\u0000C\"");
  EXPECT_TRUE(shouted_as("html", repeated("a <b>b</b><br>", 6000)) == repeated("A <b>B</b><br>", 6000));
}

/// Returns the lines that a model would get, with a letter for each code.
std::vector<std::string> lines_of(std::string_view format, const std::string& bytes) {
  std::vector<std::string> lines;
  rewritten(bytes, format, [&](const std::string& line) {
    std::string& shown = lines.emplace_back();
    for (size_t begin = 0, end = 0; begin < line.size(); begin = end) {
      const std::optional<SpanKind> kind = code_kind(next_character(line, end));
      shown += kind ? std::string{'[', "WUMOCB"[static_cast<int>(*kind)], ']'} : line.substr(begin, end - begin);
    }
    return line;
  });
  return lines;
}

TEST(Documents, TheModelSeesOnlyWhatIsProse) {
  using ::testing::ElementsAre;
  EXPECT_THAT(lines_of("html", "It has 10<sup>6</sup> dogs<sup>1</sup> in H<sub>2</sub>O now"),
              ElementsAre("It has [W][W] dogs[M] in [W][W][W] now"));
  EXPECT_THAT(lines_of("html", "<p title='{% x %}'>{% if a > b %}Hello {{ u }}.{% else %}Bye{% endif %}"),
              ElementsAre("Hello [W].[B]Bye"));
  EXPECT_THAT(refusal_of("html", "a <?php echo $a->b; ?>"), HasSubstr("PHP"));
  EXPECT_THAT(lines_of("html", "<a href=a>One</a> | <a href=b>Two</a>"), ElementsAre("One", "Two"));
  EXPECT_THAT(lines_of("markdown", "[TOC]\n\n!!! note \"A\"\n    One\n\nTerm\n: Two\n\nimport A from 'a'"),
              ElementsAre("One", "Term[B][M] Two"));
  EXPECT_THAT(lines_of("json", R"({"@@locale": "en", "a": "One"})"), ElementsAre("One"));
  EXPECT_THAT(lines_of("html", "{n, plural, other {<b>a</b> dogs}}"), ElementsAre());
  std::string cues;
  for (const char* text : {"We want peace", "Thank the", "Doctor and", "go home", "{\\an8}EXIT"})
    cues += std::string("1\n00:00:01,000 --> 00:00:02,000\n") + text + "\n\n";
  EXPECT_THAT(lines_of("srt", cues), ElementsAre("We want peace", "Thank the Doctor and go home", "EXIT"));
  EXPECT_EQ(rewritten("5&nbsp;dogs", "html", [](const auto&) { return "5 Hunde"; }), "5\u00A0Hunde");
}

TEST(Documents, ACatalogueGetsAsManyPluralsAsItsLanguageHas) {
  const std::string pot = read_file(samples / "messages.pot");
  EXPECT_THAT(shouted_as("po", pot, {"en", "ru"}),
              HasSubstr("msgstr[0] \"%d DOGS SLEEP.\"\nmsgstr[1] \"%d DOGS SLEEP.\"\nmsgstr[2] \"%d"));
  EXPECT_THAT(shouted_as("po", pot, {"en", "ja"}), HasSubstr("msgstr[0] \"%d DOGS SLEEP.\"\n\n"));
  EXPECT_THAT(shouted_as("po", pot, {"en", "pt-br"}), HasSubstr("Language: pt_BR\\n"));
}

std::string word_file(const std::string& body) {
  const std::string types =
      R"(<Types><Override PartName="/word/document.xml" ContentType="wordprocessingml.document.main+xml"/></Types>)";
  const std::string document = "<w:document>" + body + "</w:document>";
  const std::vector<std::pair<std::string_view, std::string_view>> files{{"[Content_Types].xml", types},
                                                                         {"word/document.xml", document}};
  return write_zip(files);
}

TEST(Documents, WordsRunsAreJoinedAndItsFieldsKept) {
  const auto run = [](const std::string& text, const std::string& properties = "") {
    return "<w:r>" + properties + "<w:t xml:space=\"preserve\">" + text + "</w:t></w:r>";
  };
  const auto step = [](const std::string& type) { return "<w:r><w:fldChar w:fldCharType=\"" + type + "\"/></w:r>"; };
  const auto field = [&](const std::string& code, const std::string& result) {
    return step("begin") + "<w:r><w:instrText>" + code + "</w:instrText></w:r>" + step("separate") + run(result) +
           step("end");
  };
  const auto box = [&](const std::string& text) { return "<w:r><w:pict><w:p>" + run(text) + "</w:p></w:pict></w:r>"; };
  const std::string bold = "<w:rPr><w:b/></w:rPr>";
  const std::string before = run("the lo") + "<w:proofErr/>" + run("ng ") + run("dog", bold) + field("PAGE", "iv") +
                             field("HYPERLINK x", "link") + box("box");
  const std::string after =
      run("THE LONG ") + run("DOG", bold) + field("PAGE", "iv") + field("HYPERLINK x", "LINK") + box("BOX");
  EXPECT_EQ(
      unzip(shouted_as("docx", word_file("<w:p><w:pPr/>" + before + "</w:p>"), {}), "", 9999).at("word/document.xml"),
      "<w:document><w:p><w:pPr/>" + after + "</w:p></w:document>");
}

TEST(Documents, AMalformedOneIsRefusedWithItsLine) {
  EXPECT_THAT(refusal_of("json", "{\n\"a\": \"b\",\n}"), HasSubstr("file, line 3"));
  EXPECT_THAT(refusal_of("xliff", "<xliff version='1.2'>\n<file>\n</xliff>"), HasSubstr("file, line 3"));
  EXPECT_THAT(refusal_of("xliff", "\n<tmx/>"), HasSubstr("line 2: this is not XLIFF"));
  EXPECT_THAT(refusal_of("xliff", "<!DOCTYPE x [<!ENTITY e SYSTEM 'a.txt'>]>\n<xliff>&e;</xliff>"),
              HasSubstr("line 2: it uses an external"));
  EXPECT_THAT(refusal_of("po", "msgid \"a\"\nmsgstr \"\"\n\nmsgid \"b\nmsgstr \"\""), HasSubstr("file, line 4"));
  EXPECT_THAT(refusal_of("po", "\nmsgid \"a\"\n\nmsgid \"b\"\nmsgstr \"\""), HasSubstr("file, line 4"));
  EXPECT_THAT(refusal_of("srt", "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:03,000 -> 00:00:04,000\nb"),
              HasSubstr("file, line 6"));
  EXPECT_THAT(refusal_of("vtt", "00:01.000 --> 00:02.000\na"), HasSubstr("WEBVTT"));
  EXPECT_THAT(refusal_of("markdown", "a\nb\xFF c"), HasSubstr("file, line 2"));
  EXPECT_THAT(refusal_of("docx", "text"), HasSubstr("not a Word document"));
  EXPECT_THAT(refusal_of("docx", word_file("\n<w:p>")), HasSubstr("file/word/document.xml, line 2"));
}

TEST(Documents, DeepNestingIsRefused) {
  for (const auto& [format, text] : {std::pair("html", repeated("<div>", 600)),
                                     {"html", repeated("<span>", 200'000)},
                                     {"markdown", repeated(">", 600) + " a"},
                                     {"xliff", repeated("<g>", 600)},
                                     {"json", repeated("[", 600)}}) {
    EXPECT_THAT(refusal_of(format, text), HasSubstr("nested")) << format;
  }
  std::string tangled;
  for (int index = 0; index < 400; ++index) tangled += "<b id=" + std::to_string(index) + ">";
  EXPECT_THAT(refusal_of("html", "<p>" + tangled + repeated("<p>a", 3000)), HasSubstr("too tangled"));
}

TEST(Documents, OneThatDeclaresAnotherLanguageIsRefused) {
  EXPECT_THAT(refusal_of("html", "\n<html lang=fr-CA>a"), HasSubstr("line 2: the document says that it is in French"));
  EXPECT_THAT(shouted_as("html", "<html lang='{{ lang }}'>a"), HasSubstr("'{{ lang }}'"));
  EXPECT_THAT(refusal_of("xliff", "<xliff version='2.0' srcLang='fr'/>"), HasSubstr("French"));
  EXPECT_THAT(refusal_of("xliff", "<xliff version='1.2'><file target-language='fr'/></xliff>"),
              HasSubstr("into French"));
  EXPECT_THAT(refusal_of("po", "msgid \"\"\nmsgstr \"Language: fr_FR\\n\""), HasSubstr("into French"));
  const auto word = [](const std::string& text) {
    return word_file(R"(<w:p><w:r><w:rPr><w:lang w:val="fr-FR"/></w:rPr><w:t>)" + text + "</w:t></w:r></w:p>");
  };
  EXPECT_THAT(refusal_of("docx", word("Le chien de ma tante dort dans le jardin depuis ce matin.")),
              HasSubstr("French"));
  EXPECT_NO_THROW(shouted_as("docx", word("My aunt's dog has been sleeping in the garden since this morning.")));
}

}  // namespace
}  // namespace heed::testing
