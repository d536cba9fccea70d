#pragma once

#include <span>
#include <string>
#include <string_view>

// HTML pages and SVG figures share these pieces.
namespace heed {

/// Turns any bytes into text that is safe in HTML and XML, inside attributes too.
std::string escaped(std::string_view text);

/// Makes JSON safe inside a script element.
std::string script_safe(std::string_view json);

/// Makes a whole page with heed's style, which loads nothing. `body` is HTML.
std::string html_page(std::string_view title, std::string_view body);

/// Both `note` and `content` are HTML. A section with no content is left out.
std::string html_section(std::string_view title, std::string_view note, std::string_view content);

/// The items are plain text. Without any, there is no list.
std::string html_list(std::span<const std::string> items);

struct NamedFigure {
  /// This names the figure's file, without the extension.
  std::string name;
  std::string svg;
};

/// Sets figures side by side, each with a link to save it. The page must end in saving_script.
std::string figure_row(std::span<const NamedFigure> figures);

inline constexpr std::string_view saving_script = R"(<script>
for (const link of document.querySelectorAll("a[download]")) {
  const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
}
</script>
)";

/// Returns the script element that defines showAttention(element, sentences).
std::string explorer_script();

/// Makes a whole SVG file, which can also stand inside a page. `content` is SVG.
std::string svg_figure(double width, double height, std::string_view description, std::string_view content);

/// `attributes` is SVG, such as `text-anchor="end"`.
std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = {});

/// Estimates how many pixels wide svg_text() draws the text.
double text_pixels(std::string_view text);

/// Cuts the text to `columns`, with an ellipsis.
std::string abridged(std::string_view text, int columns);

}  // namespace heed
