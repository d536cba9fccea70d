#pragma once

#include <string>
#include <string_view>

// What HTML pages and SVG figures share.
namespace heed {

/// Any bytes as text that is safe in HTML and XML, inside attributes too.
std::string escaped(std::string_view text);

/// JSON that is safe inside a script element.
std::string script_safe(std::string_view json);

/// A whole page with heed's style, which loads nothing. `body` is HTML.
std::string html_page(std::string_view title, std::string_view body);

/// The script that defines showAttention(element, sentences), in its element.
std::string explorer_script();

/// A whole SVG file, which can also stand inside a page. `content` is SVG.
std::string svg_figure(double width, double height, std::string_view description, std::string_view content);

/// `attributes` is SVG, such as `text-anchor="end"`.
std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = {});

/// About how many pixels wide svg_text() draws it.
double text_pixels(std::string_view text);

/// Cut to `columns`, with an ellipsis.
std::string abridged(std::string_view text, int columns);

}  // namespace heed
