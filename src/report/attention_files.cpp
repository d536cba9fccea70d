#include "report/attention_files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "io/json.hpp"
#include "report/heat_map.hpp"
#include "report/markup.hpp"

namespace heed {
namespace {

/// Rounds to a multiple of 1 / scale. A weight that would become 0 keeps one digit, since an exact 0 has a meaning.
double rounded(double weight, double scale) {
  const double multiple = std::round(weight * scale) / scale;
  return multiple != 0 || weight == 0 ? multiple : std::stod(fmt::format("{:.0e}", weight));
}

/// Nests `values` as lists of [sizes[0]][sizes[1]]...
OrderedJson rounded_lists(std::span<const float> values, std::span<const int> sizes, double scale) {
  if (sizes.empty()) return rounded(values[0], scale);
  OrderedJson list = OrderedJson::array();
  const size_t each = values.size() / sizes[0];
  for (int index = 0; index < sizes[0]; ++index) {
    list.push_back(rounded_lists(values.subspan(index * each, each), sizes.subspan(1), scale));
  }
  return list;
}

OrderedJson map_object(const AttentionMap& map, int decimals) {
  const double scale = std::pow(10.0, decimals);
  OrderedJson object{{"kind", kind_name(map.kind)},
                     {"layer", map.layer + 1},
                     {"weights", rounded_lists(map.weights, std::array{map.heads, map.queries, map.keys}, scale)}};
  if (map.mixture.empty()) return object;
  const auto ways = static_cast<int>(mixture_names().size());
  object["mixture_of"] = mixture_names();
  object["mixture"] = rounded_lists(map.mixture, std::array{map.heads, map.queries, ways}, scale);
  return object;
}

std::string sentences_json(std::span<const PairAttention> pairs, int decimals) {
  OrderedJson sentences = OrderedJson::array();
  for (const PairAttention& pair : pairs) {
    OrderedJson maps = OrderedJson::array();
    for (const AttentionMap& map : pair.maps) maps.push_back(map_object(map, decimals));
    sentences.push_back({{"source", pair.source},
                         {"target", pair.target},
                         {"shortened", pair.shortened},
                         {"source_pieces", pair.source_pieces},
                         {"target_pieces", pair.target_pieces},
                         {"maps", std::move(maps)}});
  }
  return json_text({{"sentences", std::move(sentences)}});
}

std::vector<HeatMap> heads_of(const PairAttention& pair, const AttentionMap& map, const AttentionChoice& choice) {
  std::vector<HeatMap> row;
  const auto add = [&](std::optional<int> head) {
    row.push_back(weights_of(pair, map, head));
    row.back().title = fmt::format("{}, layer {}, {}", kind_name(map.kind), map.layer + 1,
                                   head ? fmt::format("head {}", *head + 1) : "mean of the heads");
    if (!map.mixture.empty()) row.push_back(mixture_of(pair, map, head));
  };
  if (choice.mean_of_heads) add({});
  for (int head = 0; head < map.heads && !choice.mean_of_heads; ++head) {
    if (choice.head.value_or(head + 1) == head + 1) add(head);
  }
  return row;
}

}  // namespace

void keep_chosen(std::span<PairAttention> pairs, const AttentionChoice& choice) {
  std::string available;
  const std::vector<AttentionMap>& all = pairs.front().maps;
  for (const AttentionKind kind : {AttentionKind::cross, AttentionKind::encoder, AttentionKind::decoder}) {
    const auto first = std::ranges::find(all, kind, &AttentionMap::kind);
    if (first == all.end()) continue;
    available += fmt::format("{}{} (layers: {}, heads: {})", available.empty() ? "" : ", ", kind_name(kind),
                             std::ranges::count(all, kind, &AttentionMap::kind), first->heads);
  }
  for (PairAttention& pair : pairs) {
    std::erase_if(pair.maps, [&](const AttentionMap& map) {
      return choice.kind.value_or(map.kind) != map.kind || choice.layer.value_or(map.layer + 1) != map.layer + 1 ||
             choice.head.value_or(1) > map.heads;
    });
    if (pair.maps.empty()) refuse("no attention has that --kind, --layer and --head; this model has {}", available);
  }
}

std::string attention_json(std::span<const PairAttention> pairs) { return sentences_json(pairs, 7) + '\n'; }

std::string attention_page(std::span<const PairAttention> pairs, const std::string& model_name) {
  return html_page(
      "Attention of " + model_name,
      fmt::format("<div id=\"attention\"></div>\n<noscript>This page needs JavaScript.</noscript>\n{}"
                  "<script>showAttention(document.getElementById(\"attention\"), {}.sentences);</script>\n",
                  explorer_script(), script_safe(sentences_json(pairs, 3))));
}

std::string attention_figure(std::span<const PairAttention> pairs, const AttentionChoice& choice) {
  std::vector<std::vector<HeatMap>> rows;
  for (const PairAttention& pair : pairs) {
    for (const AttentionMap& map : pair.maps) rows.push_back(heads_of(pair, map, choice));
  }
  return heat_map_figure(rows);
}

}  // namespace heed
