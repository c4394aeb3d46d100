#pragma once

#include <graft/define/math/elementwise.hpp>
#include <graft/define/math/recurrent.hpp>

namespace graft::math {

namespace detail {

struct activation {
  std::string name;
  double alpha = 0, beta = 0;

  [[nodiscard]] scalar operator()(const scalar& x) const {
    if (name == "sigmoid") return logistic(x);
    if (name == "tanh") return tanh(x);
    if (name == "relu") return max(x, 0);
    if (name == "affine") return alpha * x + beta;
    if (name == "leakyrelu") return leaky(x, alpha);
    if (name == "thresholdedrelu") return where(x > alpha, x, 0);
    if (name == "scaledtanh") return alpha * tanh(beta * x);
    if (name == "hardsigmoid") return hard_sigmoid(x, alpha, beta);
    if (name == "elu") return exponential_unit(x, alpha);
    if (name == "softsign") return x / (1 + abs(x));
    return name == "softplus" ? soft_plus(x) : scalar();
  }
};

/// Those of all directions. Each takes the next alpha and the next beta, if it has a use for them.
[[nodiscard]] inline std::vector<activation> activations_of(const recurrent_spec& spec) {
  const std::size_t each = static_cast<std::size_t>(spec.cell) + 1;
  std::vector<activation> out;
  std::size_t alphas = 0, betas = 0;
  const auto next = [](const std::vector<float>* list, std::size_t& used, double otherwise) {
    return list != nullptr && used < list->size() ? static_cast<double>((*list)[used++]) : otherwise;
  };
  for (std::size_t k = 0; k < 2 * each; ++k) {
    const bool is_given = spec.activations != nullptr && k < spec.activations->size();
    activation& one = out.emplace_back();
    one.name = is_given ? lower_case((*spec.activations)[k]) : k % each == 0 && each > 1 ? "sigmoid" : "tanh";
    const bool is_hard = one.name == "hardsigmoid",
               has_beta = is_hard || one.name == "affine" || one.name == "scaledtanh";
    if (has_beta || one.name == "leakyrelu" || one.name == "thresholdedrelu" || one.name == "elu")
      one.alpha = next(spec.alphas, alphas, is_hard ? 0.2 : one.name == "leakyrelu" ? 0.01 : 1);
    if (has_beta) one.beta = next(spec.betas, betas, is_hard ? 0.5 : 0);
  }
  return out;
}

/// One direction, as a stage of the dims [step, part, batch, unit]. The last part is the hidden state. The one before
/// it, which the hidden state reads within the step, is the cell of an LSTM, or the reset gate of a GRU.
class recurrence {
 public:
  recurrence(defining_context c, const recurrent_spec& spec, std::size_t direction)
      : c_(c),
        spec_(spec),
        direction_(direction),
        is_batch_first_(spec.leader == leading_dim::batch),
        is_reversed_(direction == 1 || spec.direction == "reverse"),
        steps_(c.dims(0)[is_batch_first_ ? 1 : 0]),
        units_(c.dims(2)[2]),
        hidden_(spec.cell == cell_kind::simple || spec.resets_after_product ? 0 : 1),
        activations_(activations_of(spec)) {
    const shape dims{steps_, hidden_ + 1, c.dims(0)[is_batch_first_ ? 0 : 1], units_};
    stage_ = c.add_stage(dims, [&](std::size_t number, const shape& at) {
      stage_ = number;
      step_ = at[0];
      sample_ = at[2];
      unit_ = at[3];
      return element(at[1]);
    });
  }

  /// Output 0 is 0 past the length of a sample.
  [[nodiscard]] scalar at_time(expr time, expr sample, expr unit) const {
    return where(is_running(time, sample), c_.recall(stage_, c_.type(0), {time_of(time), hidden_, sample, unit}), 0);
  }

  [[nodiscard]] scalar at_end(bool of_cell, expr sample, expr unit) const {
    return before(steps_, of_cell ? 0 : hidden_, sample, unit);
  }

 private:
  /// It is its own inverse.
  [[nodiscard]] expr time_of(expr step) const { return is_reversed_ ? steps_ - 1 - step : step; }

  [[nodiscard]] scalar is_running(expr time, expr sample) const {
    return c_.has(4) ? cast(c_.load(4, {sample}), dtype::int64) > time : scalar(condition(true));
  }

  [[nodiscard]] scalar before(expr step, std::int64_t part, expr sample, expr unit) const {
    const std::size_t port = part == hidden_ ? 5 : 6;
    const shape place = is_batch_first_ ? shape{sample, direction_, unit} : shape{direction_, sample, unit};
    return where(step > 0, c_.recall(stage_, c_.type(0), {step - 1, part, sample, unit}),
                 c_.has(port) ? c_.load(port, place) : 0);
  }
  [[nodiscard]] scalar previous(std::int64_t part, expr unit) const { return before(step_, part, sample_, unit); }
  [[nodiscard]] scalar first_part(expr unit) const { return c_.recall(stage_, c_.type(0), {step_, 0, sample_, unit}); }

  [[nodiscard]] scalar biased(const scalar& sum, expr row) const {
    return c_.has(3) ? sum + c_.load(3, {direction_, row}) : sum;
  }

  [[nodiscard]] scalar from_input(std::int64_t gate) const {
    const expr row = gate * units_ + unit_, time = time_of(step_);
    const auto term = [&](expr k) {
      return c_.load(0, is_batch_first_ ? shape{sample_, time, k} : shape{time, sample_, k}) *
             c_.load(1, {direction_, row, k});
    };
    return biased(c_.sum(c_.dims(0)[2], term), row);
  }

  [[nodiscard]] scalar from_state(std::int64_t gate, bool is_reset = false) const {
    const expr row = gate * units_ + unit_;
    const auto term = [&](expr k) {
      return (is_reset ? first_part(k) : previous(hidden_, k)) * c_.load(2, {direction_, row, k});
    };
    return biased(c_.sum(units_, term), c_.dims(2)[1] + row);
  }

  [[nodiscard]] const activation& function(std::size_t which) const {
    return activations_[direction_ * activations_.size() / 2 + which];
  }

  [[nodiscard]] scalar activated(std::size_t which, const scalar& sum) const {
    const double limit = spec_.clip != nullptr ? static_cast<double>(*spec_.clip) : 0;
    return function(which)(spec_.clip != nullptr ? clamp(sum, -limit, limit) : sum);
  }

  /// A gate of an LSTM may peep at the cell.
  [[nodiscard]] scalar gate(std::int64_t number, const scalar& cell = {}) const {
    const scalar sum = from_input(number) + from_state(number);
    return activated(0, c_.has(7) ? sum + c_.load(7, {direction_, number * units_ + unit_}) * cell : sum);
  }

  [[nodiscard]] scalar element(expr part) const {
    const auto while_running = [&](std::int64_t own, const scalar& next) {
      return where(is_running(time_of(step_), sample_), next, previous(own, unit_));
    };
    if (spec_.cell == cell_kind::simple) return while_running(0, gate(0));
    if (spec_.cell == cell_kind::gated) {
      const scalar update = gate(0), reset = gate(1), old = previous(hidden_, unit_);
      const scalar kept = spec_.resets_after_product ? reset * from_state(2) : from_state(2, true);
      const scalar hidden = while_running(hidden_, (1 - update) * activated(1, from_input(2) + kept) + update * old);
      return where(part < hidden_, reset * old, hidden);
    }
    const scalar old = previous(0, unit_), input = gate(0, old),
                 forget = spec_.couples_gates ? 1 - input : gate(2, old);
    const scalar cell = forget * old + input * activated(1, from_input(3) + from_state(3));
    return where(part < hidden_, while_running(0, cell),
                 while_running(1, gate(1, first_part(unit_)) * function(2)(first_part(unit_))));
  }

  defining_context c_;
  const recurrent_spec& spec_;
  std::size_t direction_;
  bool is_batch_first_, is_reversed_;
  expr steps_, units_;
  std::int64_t hidden_;  // the part
  std::vector<activation> activations_;
  std::size_t stage_ = 0;
  expr step_, sample_, unit_;
};

}  // namespace detail

GRAFT_INLINE scalar recurred(defining_context c, const recurrent_spec& spec) {
  c.doubt({"a runtime's roundings pile up from step to step"});
  // The outputs are [time, direction, batch, unit] and the same without time, or else they have the batch first.
  shape at = c.index();
  const std::size_t batch = spec.leader == leading_dim::batch ? 0 : at.size() - 2;
  const expr sample = at[batch], unit = at.back();
  at.erase(batch);
  const auto of_direction = [&](std::size_t direction) {
    const detail::recurrence states(c, spec, direction);
    return c.port() == 0 ? states.at_time(at[0], sample, unit) : states.at_end(c.port() == 2, sample, unit);
  };
  const scalar first = of_direction(0);
  return spec.direction == "bidirectional" ? where(at[at.size() - 2] < 1, first, of_direction(1)) : first;
}

}  // namespace graft::math
