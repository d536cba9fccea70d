#include "report/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/markup.hpp"

namespace heed {
namespace {

constexpr int cell_size = 15;
constexpr int label_columns = 24;

std::vector<float> head_or_mean(const std::vector<float>& all, int heads, std::optional<int> head) {
  std::vector<float> values(all.size() / heads);
  for (int each = head.value_or(0); each <= head.value_or(heads - 1); ++each) {
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] += all[each * values.size() + i] / static_cast<float>(head ? 1 : heads);
    }
  }
  return values;
}

const std::vector<std::string>& query_labels(const PairAttention& pair, const AttentionMap& map) {
  return map.kind == AttentionKind::encoder ? pair.source_pieces : pair.target_pieces;
}

double widest_label(const std::vector<std::string>& labels) {
  double pixels = 0;
  for (const std::string& label : labels) pixels = std::max(pixels, text_pixels(abridged(label, label_columns)));
  return pixels + 10;
}

/// All the cells of one shade are strokes of one path, which takes about a tenth of the bytes of a <rect> for each.
std::string draw_cells(const HeatMap& map) {
  struct Pen {
    std::string path;
    int x = 0;
    int y = 0;
  };
  constexpr int exact_zero = -1;
  std::map<int, Pen> pens;
  const auto columns = static_cast<int>(map.columns.size());
  for (int cell = 0; cell < std::ssize(map.values); ++cell) {
    const float value = map.values[cell];
    if (value != 0 && !(value >= 0.005F)) continue;
    Pen& pen = pens[value == 0 ? exact_zero : static_cast<int>(std::lround(100 * value))];
    const int x = cell % columns;
    const int y = cell / columns;
    pen.path += fmt::format("m{} {}h1", x - pen.x, y - pen.y);
    pen.x = x + 1;
    pen.y = y;
  }
  std::string svg = fmt::format(
      "<g transform=\"scale({}) translate(0 .5)\" fill=\"none\" stroke=\"#08306b\" shape-rendering=\"crispEdges\">\n",
      cell_size);
  for (const auto& [percent, pen] : pens) {
    const std::string shade = percent == exact_zero ? R"(class="zero" stroke="#f6e3c5")"
                                                    : fmt::format(R"(stroke-opacity="{:.2f}")", percent / 100.0);
    svg += fmt::format("<path {} d=\"{}\"/>\n", shade, pen.path);
  }
  return svg + "</g>\n";
}

struct Panel {
  double width;
  double height;
  std::string svg;
};

Panel draw_panel(const HeatMap& map) {
  const double left = widest_label(map.rows);
  const double top = 22 + widest_label(map.columns);
  const size_t columns = map.columns.size();
  const auto centre = [](size_t index) { return (static_cast<double>(index) + 0.5) * cell_size; };

  std::string svg = svg_text(2, 10, map.title, R"(font-weight="bold")");
  svg += fmt::format("<g transform=\"translate({:.0f} {:.0f})\">\n", left, top);
  for (size_t row = 0; row < map.rows.size(); ++row) {
    svg += svg_text(-4, centre(row), abridged(map.rows[row], label_columns), R"(text-anchor="end")");
  }
  for (size_t column = 0; column < columns; ++column) {
    svg +=
        svg_text(4, centre(column), abridged(map.columns[column], label_columns), R"svg(transform="rotate(-90)")svg");
  }
  svg += draw_cells(map);
  const auto width = static_cast<double>(columns * cell_size);
  const auto height = static_cast<double>(map.rows.size() * cell_size);
  svg += fmt::format("<rect width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#bbb\"/>\n</g>\n", width, height);
  return {std::max(left + width, 1.1 * text_pixels(map.title)) + 12, top + height + 12, svg};
}

}  // namespace

const std::vector<std::string>& mixture_names() {
  static const std::vector<std::string> names{"concat", "bilinear", "product", "minus"};
  return names;
}

HeatMap weights_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head) {
  return {.rows = query_labels(pair, map),
          .columns = map.kind == AttentionKind::decoder ? pair.target_pieces : pair.source_pieces,
          .values = head_or_mean(map.weights, map.heads, head)};
}

HeatMap mixture_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head) {
  return {"mixture", query_labels(pair, map), mixture_names(), head_or_mean(map.mixture, map.heads, head)};
}

std::string heat_map_figure(std::span<const std::vector<HeatMap>> rows) {
  std::string svg;
  double width = 0;
  double y = 0;
  for (const std::vector<HeatMap>& row : rows) {
    double x = 0;
    double height = 0;
    for (const HeatMap& map : row) {
      const Panel panel = draw_panel(map);
      svg += fmt::format("<g transform=\"translate({:.0f} {:.0f})\">\n{}</g>\n", x, y, panel.svg);
      x += panel.width;
      height = std::max(height, panel.height);
    }
    width = std::max(width, x);
    y += height;
  }
  return svg_figure(width, y, "Attention weights: each row attends to the columns, and a beige cell is exactly 0", svg);
}

}  // namespace heed
