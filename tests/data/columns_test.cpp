#include <fmt/ranges.h>

#include <array>

#include "data/reading.hpp"

namespace heed::testing::reading {
namespace {

using ::testing::Not;

struct Sentence {
  const char* english;
  const char* german;
  const char* french;
};

constexpr std::array<Sentence, 6> shop_talk{{
    {"The shop opens at nine.", "Der Laden öffnet um neun.", "Le magasin ouvre à neuf heures."},
    {"Where is the key?", "Wo ist der Schlüssel?", "Où est la clé ?"},
    {"She reads a long book.", "Sie liest ein langes Buch.", "Elle lit un long livre."},
    {"We walk with the dog.", "Wir gehen mit dem Hund über die Straße.", "Nous promenons le chien."},
    {"It rains today.", "Heute regnet es.", "Il pleut."},
    {"Thank you very much!", "Vielen Dank dafür!", "Merci beaucoup !"},
}};

Languages en_de() { return {"en", "de"}; }

Strings all_pairs() {
  Strings pairs;
  for (const Sentence& sentence : shop_talk) pairs.push_back(std::string(sentence.english) + '=' + sentence.german);
  return pairs;
}

/// `row` for each sentence, with its texts for EN, DE and FR, its number for NO, and a label for LABEL.
std::string rows_like(const std::string& row, const std::string& between = "\n") {
  std::string rows;
  for (size_t index = 0; index < shop_talk.size(); ++index) {
    std::string filled = replaced(replaced(row, "NO", std::to_string(index)), "LABEL", index % 3 == 0 ? "web" : "book");
    filled = replaced(replaced(filled, "EN", shop_talk[index].english), "DE", shop_talk[index].german);
    rows += (index == 0 ? "" : between) + replaced(filled, "FR", shop_talk[index].french);
  }
  return rows;
}

TEST(Columns, ACarefulReadersChoiceIsMade) {
  const std::vector<std::pair<std::string, std::string>> tables{
      {"", "LABEL,EN,DE"},
      {"", "EN,LABEL,DE"},
      {"", "menu.itemNO,EN,DE"},
      {"", "EN,DE,CC-BY 2.0 by user NO"},
      {"", "deu,eng,DE,EN"},
      {"", "NO,de,DE,NO,en,EN"},
      {"", "de-en,DE,EN"},
      {"Englisch,Deutsch\n", "EN,DE"},
      {"英语,德语\n", "EN,DE"},
      {"German sentence,English sentence\n", "DE,EN"},
      {"English (US),Context,German (Austria)\n", "EN,shown on page NO of the form,DE"},
      {",0,1\n", "NO,EN,DE"},
      {"col1,col2\n", "EN,DE"},
      {"Shop phrases,May 2024\n,\n", "EN,DE"},
      {"source,text,translation\n", "LABEL,EN,DE"},
      {"data_source,src,ref,tgt\n", "LABEL,EN,T-10NO,DE"},
      {"fr,de,en\n", "FR,DE,EN"},
      {"Source,Target,Notes (de)\n", "EN,DE,FR"},
      {"Source,de_status,Target\n", "EN,LABEL,DE"},
      {"source,description_de,description_en\n", "FR,DE,EN"},
      {"Source,Machine translation,Post-edited\n", "EN,FR,DE"},
      {"src,mt,pe\n", "EN,FR,DE"},
      {"id,Source,Target\n,en-US,de-DE\n", "NO,EN,DE"},
      {"Source,Target\nde-DE,en-US\n", "DE,EN"},
      {"English,German\n:---,---\n", "EN,DE"},
      {"To,From\n---,---\n", "DE,EN"},
      {"src,mt,pe\n---,---,---\n", "EN,FR,DE"},
      {"source,target,reviewed,locked\n", "EN,DE,no,no"},
      {"source,target,category,severity\n", "EN,DE,No-error,No-error"},
      {"source,target,translator,reviewer\n", "EN,DE,ES,PL"},
      {"l1,l2,text1,text2\n", "de,en,DE,EN"},
      {"source_lang,target_lang,source,target\n", "de,en,DE,EN"},
  };
  for (const auto& [top, row] : tables) {
    const std::string table = top + rows_like(row);
    EXPECT_EQ(read("a.csv", table, en_de()), all_pairs()) << table;
    EXPECT_EQ(read("a.tsv", replaced(table, ",", "\t"), en_de()), all_pairs()) << table;
  }
}

TEST(Columns, RowNumbersNeedNoPlaceInTheHeader) {
  EXPECT_EQ(read("a.csv", "de,en\n1,Ja.,Yes.\n2,Nein.,No.\n", en_de()), (Strings{"Yes.=Ja.", "No.=Nein."}));
}

TEST(Columns, ADoubtIsRefusedWithTheFirstRowAndTheKey) {
  EXPECT_THAT(fault("a.csv", rows_like("EN,FR,DE"), en_de()),
              AllOf(HasSubstr("Le magasin ouvre"), HasSubstr("target_column")));
  EXPECT_THAT(fault("a.csv", "Links,Rechts\n" + rows_like("EN,DE"), en_de()),
              AllOf(HasSubstr("\"Links\""), HasSubstr("source_column")));
  EXPECT_THAT(fault("a.csv", rows_like("LABEL,EN"), en_de()), HasSubstr("only one holds text"));
  EXPECT_THAT(fault("a.csv", rows_like("en,fr,EN,FR"), en_de()), HasSubstr("data.target_language"));
  EXPECT_THAT(fault("a.csv", "l1,l2,text1,text2\n" + rows_like("it,fr,EN,FR"), en_de()), HasSubstr("other languages"));
}

TEST(Columns, AFirstPairIsNotTakenForAHeader) {
  EXPECT_EQ(read("a.csv", "n/a,Hello there.,Guten Tag.\n" + rows_like("0.NO,EN,DE"), en_de()).size(), 7U);
  EXPECT_EQ(read("a.csv", "Hotel,Hotel\n" + rows_like("EN,DE"), en_de()).size(), 7U);
  EXPECT_EQ(read("a.csv", "Open,Öffnen\nClose,Schließen\nText,Text\nSave,Speichern\nHelp,Hilfe\n", en_de()).size(), 5U);
}

TEST(Columns, EachRowsCodesAreFollowed) {
  const std::string mixed =
      rows_like("en,de,EN,DE") + '\n' + rows_like("en,fr,EN,FR") + '\n' + rows_like("de,en,DE,EN");
  Strings twice = all_pairs();
  for (const std::string& pair : all_pairs()) twice.push_back(pair);
  EXPECT_EQ(read("a.csv", mixed, en_de()), twice);
  EXPECT_THAT(notices("a.csv", mixed, en_de()), AllOf(HasSubstr("6 rows run the other way"), HasSubstr("line 7")));
}

TEST(Columns, TheFirstPairIsLoggedAndSwappedSidesGetAWarning) {
  EXPECT_THAT(notices("a.csv", rows_like("EN,DE"), en_de()),
              AllOf(HasSubstr(R"(first pair "The shop opens at nine.", "Der Laden)"), Not(HasSubstr("swapped"))));
  EXPECT_THAT(notices("a.csv", rows_like("DE,EN"), en_de()), HasSubstr("look swapped"));
  EXPECT_THAT(notices("a.tsv", repeated("Где ключ?\tNo key.\n", 5) + "Да\tYes", {"en", "ru"}),
              HasSubstr("look swapped"));
}

TEST(Columns, RecordsAreFoundWhereverTheyStand) {
  const std::string records = rows_like(R"({"de": "DE", "en": "EN"})", ",");
  for (const std::string& json : {
           R"({"title": "Shop", "book": {"entries": [)" + records + "]}}",
           "{\n\"rows\": [\n" +
               rows_like(R"({"row_idx": NO, "row": {"translation": {"de": "DE", "en": "EN"}}})", ",\n") + "]}",
           "{" + rows_like(R"("keyNO": {"source": "EN", "target": "DE"})", ",") + "}",
           R"({"de": [)" + rows_like("\"DE\"", ",") + R"(], "en": [)" + rows_like("\"EN\"", ",") + "]}",
           R"({"columns": ["de", "en"], "data": [)" + rows_like(R"(["DE", "EN"])", ",") + "]}",
           rows_like(R"({"germanText": "DE", "englishText": "EN"})"),
           rows_like(R"({"data_source": "LABEL", "ref": "T-NO", "src": "EN", "tgt": "DE"})"),
           rows_like(R"({"src_lang": "de", "tgt_lang": "en", "src": "DE", "tgt": "EN"})"),
       }) {
    EXPECT_EQ(read("a.json", json, en_de()), all_pairs()) << json;
  }
  const std::string splits = R"({"train": [)" + records + R"(], "test": [)" + records + "]}";
  EXPECT_THAT(fault("a.json", splits, en_de()), HasSubstr("\"train.en\""));
}

TEST(Columns, AMarkAfterNoLetterIsText) {
  EXPECT_EQ(read("a.tsv", "I \u2764\uFE0F you\tIch \u2764\uFE0F dich\nYes\tJa\n", en_de()),
            (Strings{"I \u2764\uFE0F you=Ich \u2764\uFE0F dich", "Yes=Ja"}));
}

TEST(Columns, AnyCellsGivePairsOrARefusal) {
  const Strings parts{"en", "de", "eng", "German", "source", "text",   "lang",   "id",     "0",    "12", "-", "_",
                      ".",  " ",  " ",   "#",      "a",      "B",      "\u0301", "\uFE0F", "❤",    "٣",  "ß", "文",
                      "…",  "",   "/",   "n/a",    "\u200B", "\u00A0", "(",      "We go.", "中文", "²"};
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto cell = [&] {
      std::string text;
      for (auto left = random.below(4); left > 0; --left) text += parts[random.below(parts.size())];
      return text;
    };
    Strings names(2 + random.below(4));
    std::ranges::generate(names, cell);
    std::string table = fmt::format("{}\n", fmt::join(names, "\t"));
    std::string records;
    for (auto rows = 1 + random.below(6); rows > 0; --rows) {
      for (size_t column = 0; column < names.size(); ++column) {
        const bool last = column + 1 == names.size();
        table += cell() + (last ? '\n' : '\t');
        records += fmt::format(R"({}"{}": "{}"{})", column == 0 ? "{" : "", names[column], cell(), last ? "}\n" : ",");
      }
    }
    for (const auto& [name, text] : {std::pair("a.tsv", table), std::pair("a.jsonl", records)}) {
      try {
        ASSERT_LE(std::ssize(read(name, text, seed % 2 == 0 ? en_de() : Languages())), std::ranges::count(text, '\n'));
      } catch (const InputError& error) {
        ASSERT_THAT(error.what(), HasSubstr(name)) << text;
      }
    }
  }
}

// The sides keep their order, since nothing else could tell them apart without a header.
TEST(Columns, OtherColumnsAnywhereChangeNothing) {
  const std::vector<std::pair<std::string, std::string>> others{
      {"id", "NO"}, {"domain", "LABEL"}, {"score", "0.NO5"}, {"key", "app.line_NO"}, {"date", "2024-03-1NO"}};
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::vector<std::pair<std::string, std::string>> columns{{"source", "EN"}, {"target", "DE"}};
    for (const auto& other : others) {
      if (random.below(2) == 0)
        columns.insert(columns.begin() + static_cast<int>(random.below(columns.size() + 1)), other);
    }
    std::string header;
    std::string row;
    std::string record;
    for (const auto& [name, cell] : columns) {
      header += ';' + name;
      row += ';' + cell;
      record += fmt::format(R"(,"{}": "{}")", name, cell);
    }
    const std::string table = (seed % 2 == 0 ? header.substr(1) + '\n' : "") + rows_like(row.substr(1));
    ASSERT_EQ(read("a.csv", saved_somehow(table, random), en_de()), all_pairs()) << table;
    const std::string json = "{\"data\": [" + rows_like('{' + record.substr(1) + '}', ",\n") + "]}";
    ASSERT_EQ(read("a.json", saved_somehow(json, random), en_de()), all_pairs()) << json;
    read_damaged("a.csv", table, random);
    read_damaged("a.json", json, random);
  }
}

}  // namespace
}  // namespace heed::testing::reading
