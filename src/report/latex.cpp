#include "report/latex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "text/unicode.hpp"

namespace heed {
namespace {

std::string latex_letter(char letter) {
  if (std::string_view("&%$#_{}").find(letter) != std::string_view::npos) return {'\\', letter};
  // After a row's end, LaTeX would take these for its options.
  if (letter == '[' || letter == '*') return {'{', letter, '}'};
  if (letter == '\\') return "\\textbackslash{}";
  if (letter == '~') return "\\textasciitilde{}";
  if (letter == '^') return "\\textasciicircum{}";
  if (letter == '|') return "\\textbar{}";
  if (letter == '<') return "\\textless{}";
  if (letter == '>') return "\\textgreater{}";
  if (letter == '"') return "\\texttt{\\char34}";
  return {static_cast<unsigned char>(letter) < ' ' || letter == '\x7f' ? ' ' : letter};
}

struct Cell {
  std::string latex;
  /// This is in ems, and errs on the wide side.
  double width = 0;
};

constexpr double digit_width = 0.52;

Cell plain_cell(const std::string& text) { return {latex_text(text), digit_width * display_width(text)}; }

/// Lays out a column of names, which takes what room the others leave.
class Tabular {
 public:
  explicit Tabular(const Results& results) : results_(results), rows_{"System"} {
    for (const SystemResult& system : results.systems) rows_.push_back(latex_text(system.name));
  }

  void add(const std::string& heading, const std::function<Cell(const SystemResult&)>& cell_of) {
    double width = 0;
    for (size_t system = 0; system < results_.systems.size(); ++system) {
      const Cell cell = results_.systems[system].runs.empty() ? Cell{"--", 1} : cell_of(results_.systems[system]);
      rows_[system + 1] += " & " + cell.latex;
      width = std::max(width, cell.width);
    }
    // A long heading wraps.
    width = std::max(width, std::min(0.75 * display_width(heading), 4.3));
    rows_[0] += fmt::format(" & \\parbox[b]{{{:.1f}em}}{{\\raggedleft {}}}", width, latex_text(heading));
    form_ += 'r';
    taken_ += width + 0.8;
  }

  std::string finish() const {
    std::string text = fmt::format(
        "{{\\small\\setlength{{\\tabcolsep}}{{0.3em}}%\n\\begin{{tabular*}}{{\\columnwidth}}"
        "{{@{{}}p{{\\dimexpr\\columnwidth-{:.1f}em}}@{{\\extracolsep{{\\fill}}}}{}@{{}}}}\n\\toprule\n",
        taken_, form_);
    for (const std::string& row : rows_) {
      text +=
          fmt::format("\\raggedright\\hangindent=0.7em {} \\\\\n{}", row, &row == rows_.data() ? "\\midrule\n" : "");
    }
    return text + "\\bottomrule\n\\end{tabular*}}\n";
  }

 private:
  const Results& results_;
  std::vector<std::string> rows_;
  std::string form_;
  double taken_ = 0;
};

Cell score_cell(const SystemResult& system, size_t metric, int decimals) {
  const MetricResult& result = system.metrics[metric];
  const std::string mean = fmt::format("{:.{}f}", result.estimate.mean, decimals);
  const std::string spread = system.runs.size() > 1 ? fmt::format("{:.{}f}", result.estimate.spread, decimals) : "";
  const bool is_real = result.contrast && result.contrast->is_real();
  return {fmt::format("${}^{{{}}}{}$", mean, is_real ? "\\dagger" : "\\phantom{\\dagger}",
                      spread.empty() ? "" : "_{\\pm" + spread + "}"),
          digit_width * static_cast<double>(mean.size()) + 0.6 + 0.38 * static_cast<double>(spread.size())};
}

std::string score_tabular(const Results& results) {
  constexpr size_t room = 3;
  std::vector<size_t> shown{results.main};
  for (size_t metric = 0; metric < results.metrics.size() && shown.size() < room; ++metric) {
    if (metric != results.main) shown.push_back(metric);
  }
  Tabular table(results);
  for (const size_t metric : shown) {
    table.add(results.metrics[metric].name, [&](const SystemResult& system) {
      return score_cell(system, metric, results.metrics[metric].decimals - 1);
    });
  }
  return table.finish();
}

std::string cost_tabular(const Results& results) {
  const auto in_thousands = [](std::optional<double> SystemResult::*field) {
    return [field](const SystemResult& system) {
      return plain_cell(system.*field ? fmt::format("{:.1f}k", *(system.*field) / 1e3) : "--");
    };
  };
  Tabular table(results);
  table.add("Params", [](const SystemResult& system) {
    return plain_cell(system.parameters ? fmt::format("{:.2f}M", static_cast<double>(*system.parameters) / 1e6) : "--");
  });
  table.add("Training tokens/s", in_thousands(&SystemResult::training_speed));
  table.add("Decoding tokens/s", in_thousands(&SystemResult::decoding_speed));
  return table.finish();
}

}  // namespace

std::string latex_text(std::string_view text) {
  // A name's column has room for this many small letters. A wide letter counts as two.
  constexpr int longest_unbroken = 14;
  std::string latex;
  int run = 0;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t character = next_character(text, end);
    const int width = (character >= 'A' && character <= 'Z') || character == 'm' || character == 'w' ? 2 : 1;
    if (character == ' ') {
      run = 0;
    } else if (run >= longest_unbroken ||
               (run > 0 && std::string_view("|=_(").find(text[begin - 1]) != std::string_view::npos)) {
      latex += "\\allowbreak{}";
      run = width;
    } else {
      run += width;
    }
    if (character == not_a_character) {
      latex += '?';
    } else {
      latex += character < 0x80 ? latex_letter(text[begin]) : std::string(text.substr(begin, end - begin));
    }
  }
  return latex;
}

std::string latex_tables(const Results& results) {
  std::string text =
      "% Needs \\usepackage{booktabs}. A dagger marks a significant difference from the first row, and a subscript is "
      "the\n"
      "% standard deviation between runs.\n" +
      score_tabular(results);
  if (std::ranges::none_of(results.systems, [](const SystemResult& system) { return system.parameters.has_value(); }))
    return text;
  return text + "\\par\\medskip\\noindent\n" + cost_tabular(results);
}

}  // namespace heed
