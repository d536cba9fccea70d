#include "data/reading.hpp"
#include "support/archiving.hpp"

// The tests of the command line read workbooks that openpyxl and XlsxWriter have written.
namespace heed::testing::reading {
namespace {

Files workbook_parts(const Strings& sheets, const std::string& strings = "") {
  Files parts{{"[Content_Types].xml", "<Types/>"}, {"xl/strings.xml", "<sst>" + strings + "</sst>"}};
  std::string listed;
  std::string relations = R"(<Relationship Id="s" Type="x/sharedStrings" Target="/xl/strings.xml"/>)";
  for (size_t index = 0; index < sheets.size(); ++index) {
    listed += fmt::format(R"(<x:sheet name="Sheet {0}" sheetId="9" q:id="r{0}"/>)", index);
    relations += fmt::format(R"(<Relationship Id="r{0}" Type="x/worksheet" Target="w/{0}.xml"/>)", index);
    parts[fmt::format("xl/w/{}.xml", index)] = "<worksheet><sheetData>" + sheets[index] + "</sheetData></worksheet>";
  }
  parts["xl/workbook.xml"] = "<x:workbook>" + listed + "</x:workbook>";
  parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relations + "</Relationships>";
  return parts;
}

std::string workbook(const Strings& sheets, const std::string& strings = "") {
  return archived(workbook_parts(sheets, strings), "a.zip");
}

std::string text_cell(const std::string& text) { return "<c t='inlineStr'><is><t>" + escaped(text) + "</t></is></c>"; }

std::string text_row(const std::string& source, const std::string& target) {
  return "<row>" + text_cell(source) + text_cell(target) + "</row>";
}

TEST(Workbook, CellsGiveWhatTheSheetShows) {
  const std::string strings = R"(<si><r><t>a </t></r><r><rPr/><t>dog</t></r></si>
      <si><t>犬</t><rPh><t>いぬ</t></rPh></si> <si><t>x_x000D_y _x005F_x0041_ _xD83D__xDE00_</t></si>)";
  const std::string rows = R"(<row r="3"><c r="B3" t="s"><v>0</v></c><c r="C3" s="1"/><c r="D3" t="s"><v>1</v></c></row>
      <row><c r="B4" t="s"><v>2</v></c><c r="D4" t="str"><f>A1&amp;"z"</f><v>sum</v></c></row>
      <row><c r="B5"><v>0.10000000000000001</v></c><c r="D5" t="b"><v>1</v></c><c r="XFD5" s="2"/></row>
      <row><c r="B6" t="s"><v>0</v></c><c r="D6" t="e"><v>#N/A</v></c></row>)";
  EXPECT_EQ(read("a.xlsx", workbook({rows}, strings)),
            (Strings{"a dog=犬", "x y _x0041_ 😀=sum", "0.1=TRUE", "a dog="}));
}

TEST(Workbook, OneTableNeedsNoNameButTwoDo) {
  const std::string notes = "<row>" + text_cell("Read me") + "</row>";
  EXPECT_EQ(read("a.xlsx", workbook({notes, text_row("a", "b"), ""})), Strings{"a=b"});
  const ScratchFolder folder;
  const Path both = folder.write("a.xlsx", workbook({text_row("a", "b"), text_row("c", "d")}));
  EXPECT_THAT(refusal([&] { pairs_in({.file = both}); }), HasSubstr("a.xlsx/Sheet 0"));
  EXPECT_EQ(pairs_in({.file = both / "Sheet 1"}), Strings{"c=d"});
  EXPECT_THAT(refusal([&] { pairs_in({.file = both / "Sheet 2"}); }), HasSubstr(R"("Sheet 0", "Sheet 1")"));
}

TEST(Workbook, FaultsAndLimitsAreNamed) {
  EXPECT_THAT(fault("a.xlsx", "a\tb\n"), HasSubstr("not an .xlsx workbook"));
  EXPECT_THAT(fault("a.xlsx", "\xD0\xCF\x11\xE0 old"), HasSubstr(".xls"));
  EXPECT_THAT(fault("a.docx", archived({{"[Content_Types].xml", ""}}, "a.zip")), HasSubstr("not an .xlsx workbook"));
  EXPECT_THAT(fault("a.xlsx", workbook({"<row r='7'><c t='s'><v>0</v></c></row>"})), HasSubstr("line 7"));
  EXPECT_THAT(fault("a.xlsx", workbook({"<row><c r='ZZZZZZZZZZZZZZZZZZ1'><v>1</v></c></row>"})),
              HasSubstr("column 1000"));
  const std::string long_string = "<si><t>" + std::string(size_t{1} << 20U, 'a') + "</t></si>";
  EXPECT_THAT(fault("a.xlsx", workbook({"<row>" + repeated("<c t='s'><v>0</v></c>", 999) + "</row>"}, long_string)),
              HasSubstr("over 200 times"));
}

TEST(Workbook, AnyTextSurvivesAndDamageIsRefused) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Strings expected;
    std::string rows = text_row("German", "English");
    for (auto left = 1 + random.below(seed == 0 ? 600 : 20); left > 0; --left) {
      const std::string source = awkward_sentence(random) + " s";
      const std::string target = awkward_sentence(random) + " t";
      expected.push_back(fmt::format("{}={}", source, target));
      rows += text_row(target, source);
    }
    const std::string bytes = workbook({rows});
    ASSERT_EQ(read(seed % 2 == 0 ? "a.xlsx" : "unnamed", bytes, {"en", "de"}), expected) << "seed " << seed;
    ASSERT_EQ(read("a.zip", archived({{"in/a.xlsx", bytes}}, "a.zip"), {"en", "de"}), expected) << "seed " << seed;
    read_damaged("a.xlsx", bytes, random);
  }
}

}  // namespace
}  // namespace heed::testing::reading
