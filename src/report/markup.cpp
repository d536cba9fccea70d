#include "report/markup.hpp"

#include <fmt/format.h>

#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr std::string_view style_sheet =
#include "embedded/style.css.inc"
    ;

constexpr std::string_view explorer_source =
#include "embedded/explorer.js.inc"
    ;

bool xml_forbids(char32_t character) {
  if (character < ' ') return character != '\n' && character != '\t';
  return character == not_a_character || character == 0xFFFE || character == 0xFFFF;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const char32_t character = next_character(text, position);
    if (xml_forbids(character)) {
      result += "\uFFFD";
    } else if (std::u32string_view(U"<>&\"'").find(character) != std::u32string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(character));
    } else {
      result += text.substr(start, position - start);
    }
  }
  return result;
}

std::string script_safe(std::string_view json) {
  std::string result;
  for (const char letter : json) letter == '<' ? void(result += "\\u003c") : result.push_back(letter);
  return result;
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title), style_sheet, body);
}

std::string html_section(std::string_view title, std::string_view note, std::string_view content) {
  if (content.empty()) return {};
  return fmt::format("<h2>{}</h2>\n{}{}", title, note.empty() ? "" : fmt::format("<p class=\"note\">{}</p>\n", note),
                     content);
}

std::string html_list(std::span<const std::string> items) {
  std::string html;
  for (const std::string& item : items) html += "<li>" + escaped(item) + "</li>\n";
  return html.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string figure_row(std::span<const NamedFigure> figures) {
  std::string html;
  for (const NamedFigure& figure : figures) {
    html += fmt::format("<figure>{}<figcaption><a download=\"{}.svg\">Save as SVG</a></figcaption></figure>\n",
                        figure.svg, escaped(figure.name));
  }
  return html.empty() ? "" : "<div class=\"row\">\n" + html + "</div>\n";
}

std::string explorer_script() { return fmt::format("<script>\n{}</script>\n", explorer_source); }

std::string svg_figure(double width, double height, std::string_view description, std::string_view content) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      // On a narrow page it shrinks while it stays legible, and then scrolls.
      R"(style="min-width:{4:.0f}px" role="img" aria-label="{2}" font-family="sans-serif" font-size="12" fill="#222">)"
      "\n"
      R"(<rect width="100%" height="100%" fill="#fff"/>)"
      "\n{3}</svg>\n",
      width, height, escaped(description), content, 0.55 * width);
}

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" dy=\"0.35em\" {}>{}</text>\n", x, y, attributes, escaped(text));
}

double text_pixels(std::string_view text) { return 7.3 * display_width(text); }

std::string abridged(std::string_view text, int columns) {
  if (display_width(text) <= columns) return std::string(text);
  size_t end = 0;
  for (size_t next = 0; display_width(text.substr(0, next)) < columns; next_character(text, next)) end = next;
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace heed
