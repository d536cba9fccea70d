#pragma once

#include <span>
#include <string>
#include <vector>

// Charts are drawn as SVG.
namespace heed {

struct Point {
  double x;
  double y;
};

struct Series {
  std::string name;
  /// Picks the colour and the mark, so that a system looks the same in every figure.
  size_t look = 0;
  /// A series may have a line for each seed. A line of one point is drawn as a mark.
  std::vector<std::vector<Point>> lines;
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  /// If given, x is an index into these names.
  std::vector<std::string> categories;
};

/// Returns "" if there is no point to draw.
std::string line_chart(const Chart& chart);

struct RankedValue {
  std::string name;
  size_t look = 0;
  double value = 0;
  double low = 0;
  double high = 0;
  /// These are drawn as small ticks.
  std::vector<double> singles;
};

/// Draws a row for each value with its interval, in the order given, and a line down from `mark`.
std::string interval_chart(const std::string& title, const std::string& x_label, std::span<const RankedValue> rows,
                           double mark, int decimals);

struct GridRow {
  std::string name;
  std::vector<double> values;
};

/// Draws each value in a cell, which is darker the larger it is. The columns are numbered from 1.
std::string grid_chart(const std::string& title, const std::string& column_label, std::span<const GridRow> rows,
                       int decimals);

}  // namespace heed
