#pragma once

namespace heed::testing {

/// Registers the layers of examples/extending, and one that biases scores, with their formulas. Their names begin with
/// "example_". The tests of every variant then cover them, as they would cover a new layer in src/.
void add_example_layers();

}  // namespace heed::testing
