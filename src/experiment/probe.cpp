#include "experiment/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "backend/registry.hpp"
#include "base/float_mode.hpp"
#include "base/random.hpp"
#include "models/model.hpp"

// Any change to these numbers makes finished experiments train again.
namespace heed {
namespace {

Batch made_up_batch(const VocabularyShape& vocabulary, int longest, Random& random) {
  const auto sentence = [&](int length, int pieces) {
    std::vector<int> ids(length);
    for (int& id : ids) id = static_cast<int>(random.below(pieces));
    return ids;
  };
  Batch batch;
  for (const auto& [source, target] : {std::pair(3, 4), std::pair(9, 7), std::pair(longest, longest)}) {
    batch.source.add(sentence(source, vocabulary.source_size));
    batch.target.add(sentence(target, vocabulary.target_size));
  }
  return batch;
}

double length_of(std::span<const float> values) {
  return std::sqrt(
      std::accumulate(values.begin(), values.end(), 0.0, [](double sum, double x) { return sum + x * x; }));
}

}  // namespace

Probe probe_model(const ModelConfig& config, const VocabularyShape& vocabulary, int longest) {
  const FlushSubnormals flush;
  const Model model(config, vocabulary);
  const ParameterTable& table = model.parameters();
  Context context(choose_device().make_backend(1));
  const DeviceBuffer weights(context.backend(), table.flat_size());
  const DeviceBuffer gradients(context.backend(), table.flat_size());
  const DeviceBuffer loss(context.backend(), 1, ElementType::float64);
  initialise(table, 0, weights);

  Random random(0);
  const Batch batch = made_up_batch(vocabulary, std::clamp(longest, 2, 300), random);
  Probe probe(1);
  for (const ParameterInfo& parameter : table.entries()) {
    const HostCopy copy(context.backend(), parameter.within(weights));
    probe.push_back(length_of(copy.values()));
    // A weight that starts at zero would hide the code behind it.
    if (parameter.initial.spread > 0) continue;
    for (float& value : copy.values()) value += static_cast<float>(0.1 * (random.uniform() - 0.5));
    copy.write_back();
  }

  context.bind(table, weights, &gradients);
  context.forget_gradients();
  model.add_loss(context, batch, std::array{0, 1, 2}, 0, loss.view(0, 1, 1));
  context.backward();
  context.finish_gradients();
  const double pieces = batch.target.token_count();
  probe[0] = context.download<double>("download loss and norm", loss.view(0, 1, 1))[0] / pieces;
  for (const ParameterInfo& parameter : table.entries())
    probe.push_back(length_of(HostCopy(context.backend(), parameter.within(gradients)).values()) / pieces);
  // JSON has no other way to hold what a faulty formula gives.
  std::ranges::replace_if(
      probe, [](double value) { return !std::isfinite(value); }, -1);
  return probe;
}

bool probes_agree(const Probe& one, const Probe& other) {
  return std::ranges::equal(one, other,
                            [](double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(a) + 1e-6; });
}

}  // namespace heed
