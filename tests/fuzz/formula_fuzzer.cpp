// Reads its input as a score's formula. What is accepted must run forward and backward, unless it is too large.

#include <array>

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "nn/attention/attention.hpp"

namespace heed {
namespace {

void attend_by(std::string_view text, Heads heads) {
  const AttentionShape shape{8, heads, 8 / heads.query};
  ParameterTable table;
  const Attention attention(ParameterScope(table), shape, {.score = "formula", .formula = std::string(text)});
  if (table.count() > 10'000) return;

  Context context(choose_device(available_devices().back().get()).make_backend(1));
  const DeviceBuffer weights(context.backend(), table.flat_size() + 1);
  const DeviceBuffer gradients(context.backend(), table.flat_size() + 1);
  initialise(table, 1, weights);
  context.bind(table, weights, &gradients);
  const Indices offsets = context.indices(std::array{0, 1, 3});
  AttentionMask mask(SequenceMask{offsets, offsets}, heads, nullptr);
  const Var keys = constant(context, 3, shape.kv_dim(), 0.5F);
  const Var out =
      attention.forward(context, constant(context, 3, 8, -1), attention.prepare_kv(context, keys, keys), mask);
  out.gradient->add(context, out.value);
  context.backward();
}

}  // namespace
}  // namespace heed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  try {
    for (const heed::Heads heads : {heed::Heads{2, 2}, {4, 2}, {8, 1}})
      heed::attend_by({reinterpret_cast<const char*>(data), size}, heads);
  } catch (const heed::InputError&) {
    return 0;
  }
  return 0;
}
