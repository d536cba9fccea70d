#include "models/attention_recorder.hpp"

#include <algorithm>

namespace heed {
namespace {

/// Collects one kind of attention over one sentence pair.
class Recorder final : public AttentionObserver {
 public:
  Recorder(AttentionKind kind, int queries, int keys) : kind_(kind), queries_(queries), keys_(keys) {}

  void see(Context& context, const void* layer, Heads all_heads, const PairList& pairs,
           const AttentionOutput& output) override {
    const int heads = all_heads.query;
    Seen& seen = entry_for(layer, heads);
    AttentionMap& map = seen.map;
    const List<float> weights = context.download("download attention weights", output.weights.value);
    const List<float> mixture =
        output.mixture ? context.download("download attention weights", output.mixture.value) : context.list<float>();
    const size_t ways = output.mixture.cols();
    map.mixture.resize(ways * heads * queries_);
    for (int row = 0; row < pairs.query_count(); ++row) {
      const size_t place = static_cast<size_t>(row % heads) * queries_ + seen.queries + row / heads;
      for (int pair = pairs.offsets[row]; pair < pairs.offsets[row + 1]; ++pair) {
        map.weights[place * keys_ + pairs.keys[pair] / all_heads.kv] = weights[pair];
      }
      std::copy_n(mixture.data() + row * ways, ways, map.mixture.data() + place * ways);
    }
    seen.queries += pairs.query_count() / heads;
  }

  void move_to(std::vector<AttentionMap>& maps) {
    for (Seen& seen : seen_) maps.push_back(std::move(seen.map));
  }

 private:
  struct Seen {
    const void* layer;
    AttentionMap map;
    /// This counts the queries seen so far, since a recurrence shows one at a time.
    int queries = 0;
  };

  Seen& entry_for(const void* layer, int heads) {
    const auto found = std::find_if(seen_.begin(), seen_.end(), [&](const Seen& seen) { return seen.layer == layer; });
    if (found != seen_.end()) return *found;
    std::vector<float> weights(static_cast<size_t>(heads) * queries_ * keys_);
    seen_.push_back({layer, {kind_, static_cast<int>(seen_.size()), heads, queries_, keys_, std::move(weights)}});
    return seen_.back();
  }

  AttentionKind kind_;
  int queries_;
  int keys_;
  std::vector<Seen> seen_;
};

/// A decoder that starts from the tag predicts each token one step early, and so each row and input moves on by one.
void align_with_predictions(AttentionMap& map) {
  const auto move_on = [](std::vector<float>& values, size_t run, size_t by) {
    for (float* first = values.data(); first != values.data() + values.size(); first += run) {
      std::rotate(first, first + run - by, first + run);
    }
  };
  if (map.kind == AttentionKind::encoder) return;
  move_on(map.weights, static_cast<size_t>(map.queries) * map.keys, map.keys);
  if (map.kind == AttentionKind::decoder) move_on(map.weights, map.keys, 1);
}

}  // namespace

std::vector<AttentionMap> record_attention(Context& context, const Model& model, std::span<const int> source,
                                           std::span<const int> target) {
  Batch pair;
  pair.source.add(source);
  pair.target.add(target);
  Tokens source_tokens(context, pair.source, context.counting(1));
  Tokens target_tokens(context, pair.target, context.counting(1));
  Recorder encoder(AttentionKind::encoder, pair.source.length(0), pair.source.length(0));
  Recorder decoder(AttentionKind::decoder, pair.target.length(0), pair.target.length(0));
  Recorder cross(AttentionKind::cross, pair.target.length(0), pair.source.length(0));

  source_tokens.observer = &encoder;
  target_tokens.observer = &decoder;
  EncodedSource encoded = model.encode(context, source_tokens);
  encoded.observer = &cross;
  model.forward(context, encoded, target_tokens);

  std::vector<AttentionMap> maps;
  for (Recorder* recorder : {&encoder, &decoder, &cross}) recorder->move_to(maps);
  if (model.vocabulary().starts_with_tag) std::ranges::for_each(maps, align_with_predictions);
  return maps;
}

}  // namespace heed
