// These are the gates of recurrent cells. The backward pass computes them again, which costs less than storing them.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/cells.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// Points at one chunk of one row of a step, or of its gradients.
struct Place {
  const CellStep* step;
  int row;
  Chunk at;

  HWY_INLINE float* input_gate(int gate) const { return row_of(step->input_gates, row) + offset(gate); }
  HWY_INLINE float* state_gate(int gate) const { return row_of(step->state_gates, row) + offset(gate); }
  HWY_INLINE ptrdiff_t offset(int gate) const { return ptrdiff_t{gate} * step->previous.cols; }

  HWY_INLINE Vec both(int gate) const { return at.load(input_gate(gate)) + at.load(state_gate(gate)); }
  HWY_INLINE Vec previous() const { return at.load(row_of(step->previous, row)); }
  HWY_INLINE void set_both(int gate, Vec value) const {
    at.store(value, input_gate(gate));
    at.store(value, state_gate(gate));
  }
  HWY_INLINE void set_previous(Vec value) const { at.store(value, row_of(step->previous, row)); }
};

template <typename Body>
HWY_INLINE void each_place(const CellStep& step, const Body& body) {
  for (int row = 0; row < step.previous.rows; ++row) {
    each_chunk(step.previous.cols, [&](Chunk at) HEED_SIMD { body(Place{&step, row, at}); });
  }
}

HWY_INLINE Vec sigmoid_slope(Vec y) { return y * (splat(1) - y); }
HWY_INLINE Vec tanh_slope(Vec y) { return hn::NegMulAdd(y, y, splat(1)); }

struct GruGates {
  HWY_INLINE explicit GruGates(const Place& p)
      : reset(sigmoid(p.both(0))),
        update(sigmoid(p.both(1))),
        from_state(p.at.load(p.state_gate(2))),
        candidate(tanh(hn::MulAdd(reset, from_state, p.at.load(p.input_gate(2))))) {}

  Vec reset;
  Vec update;
  Vec from_state;
  Vec candidate;
};

struct LstmGates {
  HWY_INLINE explicit LstmGates(const Place& p)
      : input(sigmoid(p.both(0))),
        forget(sigmoid(p.both(1))),
        candidate(tanh(p.both(2))),
        output(sigmoid(p.both(3))),
        memory(hn::MulAdd(forget, p.previous(), input * candidate)) {}

  Vec input;
  Vec forget;
  Vec candidate;
  Vec output;
  Vec memory;
};

}  // namespace

void CpuBackend::gru(const CellStep& step, const View& output) {
  each_place(step, [&](const Place& p) HEED_SIMD {
    const GruGates g(p);
    p.at.store(hn::MulAdd(g.update, p.previous() - g.candidate, g.candidate), row_of(output, p.row));
  });
}

void CpuBackend::gru_backward(const CellStep& step, const View& output_gradient, const CellStep& gradients) {
  each_place(step, [&](const Place& p) HEED_SIMD {
    const GruGates g(p);
    const Place out{&gradients, p.row, p.at};
    const Vec d = p.at.load(row_of(output_gradient, p.row));
    const Vec d_candidate = d * (splat(1) - g.update) * tanh_slope(g.candidate);
    out.set_both(0, d_candidate * g.from_state * sigmoid_slope(g.reset));
    out.set_both(1, d * (p.previous() - g.candidate) * sigmoid_slope(g.update));
    p.at.store(d_candidate, out.input_gate(2));
    p.at.store(d_candidate * g.reset, out.state_gate(2));
    out.set_previous(d * g.update);
  });
}

void CpuBackend::lstm(const CellStep& step, const View& output, const View& memory) {
  each_place(step, [&](const Place& p) HEED_SIMD {
    const LstmGates g(p);
    p.at.store(g.memory, row_of(memory, p.row));
    p.at.store(g.output * tanh(g.memory), row_of(output, p.row));
  });
}

void CpuBackend::lstm_backward(const CellStep& step, const View& output_gradient, const View& memory_gradient,
                               const CellStep& gradients) {
  each_place(step, [&](const Place& p) HEED_SIMD {
    const LstmGates g(p);
    const Place out{&gradients, p.row, p.at};
    const Vec squashed = tanh(g.memory);
    const Vec d = p.at.load(row_of(output_gradient, p.row));
    const Vec d_memory = hn::MulAdd(d * g.output, tanh_slope(squashed), p.at.load(row_of(memory_gradient, p.row)));
    out.set_both(0, d_memory * g.candidate * sigmoid_slope(g.input));
    out.set_both(1, d_memory * p.previous() * sigmoid_slope(g.forget));
    out.set_both(2, d_memory * g.input * tanh_slope(g.candidate));
    out.set_both(3, d * squashed * sigmoid_slope(g.output));
    out.set_previous(d_memory * g.forget);
  });
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
