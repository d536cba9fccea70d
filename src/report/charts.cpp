#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "report/markup.hpp"

namespace heed {
namespace {

constexpr double chart_width = 580;
constexpr double chart_right = chart_width - 24;
constexpr double chart_top = 36;
constexpr double row_height = 20;
constexpr std::string_view centred = R"(text-anchor="middle")";
constexpr std::string_view right_aligned = R"(text-anchor="end")";

/// Maps values to pixels, over a range that is widened to round numbers.
class Axis {
 public:
  Axis(double least, double most, double first_pixel, double last_pixel);

  double pixel(double value) const { return first_ + (value - low_) / (high_ - low_) * (last_ - first_); }
  std::vector<double> ticks() const;
  std::string label(double tick) const;

 private:
  double step_;
  double low_;
  double high_;
  double first_;
  double last_;
};

/// The step is 1, 2 or 5 times a power of ten, and gives at most about six ticks.
double round_step(double least, double most) {
  const double size = std::max(std::abs(least), std::abs(most));
  const double range = most - least > 1e-6 * size ? most - least : std::max(size, 1.0) / 2;
  const double power = std::pow(10.0, std::floor(std::log10(range / 6)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= range / 6) return factor * power;
  }
  return 10 * power;
}

Axis::Axis(double least, double most, double first_pixel, double last_pixel)
    : step_(round_step(least, most)),
      low_(std::floor(least / step_) * step_),
      high_(std::max(std::ceil(most / step_) * step_, low_ + step_)),
      first_(first_pixel),
      last_(last_pixel) {}

std::vector<double> Axis::ticks() const {
  std::vector<double> values;
  for (int index = 0; index <= std::lround((high_ - low_) / step_); ++index) values.push_back(low_ + index * step_);
  return values;
}

std::string Axis::label(double tick) const {
  return fmt::format("{:.{}f}", tick, std::max(0, static_cast<int>(std::ceil(-std::log10(step_) - 1e-9))));
}

/// The colours are from the palettes of Okabe and Ito, and of Tol, which colour-blind readers can tell apart.
const char* colour_of(size_t look) {
  constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
                               "#56B4E9", "#222222", "#882255", "#999933"};
  return colours.at(look % colours.size());
}

/// Four shapes against nine colours give 36 looks, and survive printing in grey.
std::string mark_at(double x, double y, size_t look) {
  constexpr std::array shapes{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z",
                              "m0-5l5 5l-5 5l-5-5z"};
  return fmt::format("<path d=\"M{:.1f} {:.1f}{}\" fill=\"{}\"/>\n", x, y, shapes.at(look % shapes.size()),
                     colour_of(look));
}

std::string rule(Point from, Point to, std::string_view colour, double width = 1) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"{}\"/>\n", from.x, from.y,
                     to.x, to.y, colour, width);
}

std::string heading(const std::string& title) { return svg_text(4, 14, title, R"(font-size="14" font-weight="bold")"); }

std::string x_grid(const Axis& axis, double bottom) {
  std::string svg;
  for (const double tick : axis.ticks()) {
    svg += rule({axis.pixel(tick), chart_top}, {axis.pixel(tick), bottom}, "#e4e4e4");
    svg += svg_text(axis.pixel(tick), bottom + 12, axis.label(tick), centred);
  }
  return svg;
}

struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void cover(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
};

/// Flows from `y` downwards, and leaves `y` below the last entry.
std::string legend(std::span<const Series> all, double& y) {
  std::string svg;
  double x = 12;
  for (const Series& series : all) {
    const std::string name = abridged(series.name, 70);
    const double width = 30 + text_pixels(name);
    if (x > 12 && x + width > chart_width) {
      x = 12;
      y += row_height;
    }
    svg += mark_at(x, y, series.look) + svg_text(x + 10, y, name);
    x += width;
  }
  y += row_height;
  return svg;
}

std::string polyline(std::span<const Point> pixels, size_t look) {
  std::string points;
  std::string marks;
  for (const Point& point : pixels) {
    points += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
    if (pixels.size() <= 12 || &point == &pixels.back()) marks += mark_at(point.x, point.y, look);
  }
  return fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"1.5\"/>\n{}", points,
                     colour_of(look), marks);
}

}  // namespace

std::string line_chart(const Chart& chart) {
  Extent xs;
  Extent ys;
  for (const Series& series : chart.series) {
    for (const std::vector<Point>& line : series.lines) {
      for (const Point& point : line) {
        xs.cover(point.x);
        ys.cover(point.y);
      }
    }
  }
  if (xs.least > xs.most) return {};

  constexpr double left = 60;
  constexpr double bottom = 280;
  const Axis x_axis(xs.least, xs.most, left, chart_right);
  const Axis y_axis(ys.least, ys.most, bottom, chart_top);
  const auto x_pixel = [&](double x) {
    if (chart.categories.empty()) return x_axis.pixel(x);
    return left + (chart_right - left) * (x + 0.5) / static_cast<double>(chart.categories.size());
  };

  std::string svg = heading(chart.title) + (chart.categories.empty() ? x_grid(x_axis, bottom) : "");
  for (size_t index = 0; index < chart.categories.size(); ++index) {
    svg += svg_text(x_pixel(static_cast<double>(index)), bottom + 12, chart.categories[index], centred);
  }
  for (const double tick : y_axis.ticks()) {
    svg += rule({left, y_axis.pixel(tick)}, {chart_right, y_axis.pixel(tick)}, "#e4e4e4");
    svg += svg_text(left - 6, y_axis.pixel(tick), y_axis.label(tick), right_aligned);
  }
  svg += svg_text((left + chart_right) / 2, bottom + 30, chart.x_label, centred);
  svg +=
      svg_text(-(chart_top + bottom) / 2, 10, chart.y_label, R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  for (const Series& series : chart.series) {
    for (std::vector<Point> line : series.lines) {
      for (Point& point : line) point = {x_pixel(point.x), y_axis.pixel(point.y)};
      svg += polyline(line, series.look);
    }
  }
  double end = bottom + 54;
  svg += legend(chart.series, end);
  return svg_figure(chart_width, end, chart.title, svg);
}

std::string interval_chart(const std::string& title, const std::string& x_label, std::span<const RankedValue> rows,
                           double mark, int decimals) {
  if (rows.empty()) return {};
  constexpr int name_columns = 36;
  Extent values;
  values.cover(mark);
  double left = 0;
  for (const RankedValue& row : rows) {
    for (const double value : row.singles) values.cover(value);
    values.cover(row.low);
    values.cover(row.high);
    left = std::max(left, text_pixels(abridged(row.name, name_columns)) + 20);
  }
  const double bottom = chart_top + (row_height + 4) * static_cast<double>(rows.size());
  const Axis axis(values.least, values.most, left, chart_width - 70);

  std::string svg =
      heading(title) + x_grid(axis, bottom) + rule({axis.pixel(mark), chart_top}, {axis.pixel(mark), bottom}, "#888");
  double y = chart_top + (row_height + 4) / 2;
  for (const RankedValue& row : rows) {
    svg += svg_text(left - 12, y, abridged(row.name, name_columns), right_aligned);
    svg += rule({axis.pixel(row.low), y}, {axis.pixel(row.high), y}, colour_of(row.look), 2);
    for (const double single : row.singles) {
      svg += rule({axis.pixel(single), y - 7}, {axis.pixel(single), y + 7}, colour_of(row.look));
    }
    svg += mark_at(axis.pixel(row.value), y, row.look);
    svg += svg_text(chart_width - 6, y, fmt::format("{:.{}f}", row.value, decimals), right_aligned);
    y += row_height + 4;
  }
  svg += svg_text((left + chart_width - 70) / 2, bottom + 30, x_label, centred);
  return svg_figure(chart_width, bottom + 44, title, svg);
}

std::string grid_chart(const std::string& title, const std::string& column_label, std::span<const GridRow> rows,
                       int decimals) {
  constexpr double cell_width = 50;
  double left = text_pixels(column_label) + 12;
  double most = 1e-9;
  size_t columns = 0;
  for (const GridRow& row : rows) {
    left = std::max(left, text_pixels(row.name) + 12);
    most = std::max(most, std::ranges::max(row.values));
    columns = std::max(columns, row.values.size());
  }
  const auto edge = [&](size_t column) { return left + cell_width * static_cast<double>(column); };
  double y = chart_top;
  std::string svg = heading(title) + svg_text(left - 6, y, column_label, right_aligned);
  for (size_t column = 0; column < columns; ++column)
    svg += svg_text(edge(column) + cell_width / 2, y, std::to_string(column + 1), centred);
  for (const GridRow& row : rows) {
    y += row_height;
    svg += svg_text(left - 6, y, row.name, right_aligned);
    for (size_t column = 0; column < row.values.size(); ++column) {
      // The shade stays light enough for dark figures to be read on it.
      svg += fmt::format(R"(<rect x="{:.0f}" y="{:.0f}" width="{}" height="{}" fill="#2b8cd4" fill-opacity="{:.2f}"/>)",
                         edge(column), y - row_height / 2, cell_width - 1, row_height - 1,
                         0.04 + 0.76 * std::max(row.values[column] / most, 0.0));
      svg += svg_text(edge(column) + cell_width / 2, y, fmt::format("{:.{}f}", row.values[column], decimals), centred);
    }
  }
  return svg_figure(std::max(edge(columns), 1.2 * text_pixels(title)) + 6, y + row_height, title, svg);
}

}  // namespace heed
