#include "windows.hpp"
#include <graft/define/copier.hpp>
#include "address.hpp"

namespace host {
using graft::condition, graft::expr, graft::scalar, graft::scalar_kind, graft::scalar_parts;

namespace {

/// The test of `load if test else 0`; unknown for any other tree.
condition guard_of(const scalar& factor) {
  const scalar_parts& parts = decompose(factor);
  const bool is_guarded = parts.kind == scalar_kind::choice &&
                          decompose(parts.operands[0]).kind == scalar_kind::formula &&
                          decompose(parts.operands[1]).kind == scalar_kind::load && literal_of(parts.operands[2]) == 0;
  return is_guarded ? condition(decompose(parts.operands[0]).formula) : condition();
}

/// The least and the largest value of a position whose terms each rise or fall with one index; otherwise unknown.
std::pair<expr, expr> ends_of(expr position) {
  const linear_form form(position);
  expr least = form.rest(), most = form.rest();
  for (const auto& [part, factor] : form.terms()) {
    const expr index = indices_in(part)[0];
    const graft::expr_parts parts = decompose(part);
    const bool rises =
        is_index(part) || (parts.kind == graft::expr_kind::floor_div && parts.operands[1].constant() > 0 &&
                           (parts.operands[0] - index).is_constant());
    if (!rises || !factor.is_constant() || has_index(extent_of(index))) return {};
    const expr first = factor * substitute(part, index, 0),
               last = factor * substitute(part, index, extent_of(index) - 1);
    least += factor.offset() > 0 ? first : last;
    most += factor.offset() > 0 ? last : first;
  }
  return {least, most};
}

class window_rewriter {
 public:
  window_rewriter(graft::loop_program& program, const graft::loop_step& step, const scalar& sum)
      : program_(program), step_(step), old_sum_(sum), sum_(decompose(sum)), levels_(step.levels) {}

  void run() {
    for (const std::size_t side : {0U, 1U}) {
      while (keep_one_phase(side)) continue;
      pad(side);
    }
    const scalar body = rebuilt(step_.body.element, [&](const scalar& value) {
      return &decompose(value) == &decompose(old_sum_) ? scalar(sum_) : value;
    });
    program_.add_step(step_.node, step_.writes[0], {step_.body.indices, body.known() ? body : step_.body.element},
                      levels_);
  }

 private:
  [[nodiscard]] scalar factor(std::size_t side) const {
    const scalar_parts& term = decompose(sum_.operands[0]);
    return term.operands.size() == 2 ? term.operands[side] : scalar();
  }

  /// Where `(place + shift - tap) % stride` has to be 0, the taps are `turn*stride + (place + shift) % stride`.
  bool keep_one_phase(std::size_t side) {
    constexpr std::int64_t longest_stride = 4096;
    const condition guard = guard_of(factor(side));
    for (const condition test : guard.known() ? conjuncts_of(guard) : std::vector<condition>()) {
      const std::vector<expr> indices = indices_in(test.form());
      const std::vector<graft::expr_parts> divisions = divisions_in(test.form());
      if (decompose(test.form()).kind != graft::expr_kind::zero || indices.size() != 2 || divisions.empty()) continue;
      const auto tap = std::ranges::find_if(sum_.indices, [&](expr index) { return is_among(index, indices); });
      const std::int64_t stride = divisions[0].operands[1].constant().value_or(0);
      if (tap == sum_.indices.end() || stride < 2 || stride > longest_stride) continue;
      const expr place = indices[identical(indices[0], *tap) ? 1 : 0];
      const expr turn = program_.symbols().index(levels_++, ceil_div(extent_of(*tap), stride));
      for (std::int64_t shift = 0; shift < stride && !is_among(place, sum_.indices); ++shift) {
        const expr kept = turn * stride + floor_mod(place + shift, stride);
        if (!proved(condition(substitute(test.form(), *tap, kept)))) continue;
        sum_.operands[0] = substituted(sum_.operands[0], *tap, kept);
        sum_.when = condition(substitute(sum_.when.form(), *tap, kept)) && kept < extent_of(*tap);
        *tap = turn;
        return true;
      }
    }
    return false;
  }

  void pad(std::size_t side) {
    const condition guard = guard_of(factor(side));
    if (!guard.known()) return;
    const scalar_parts load = decompose(decompose(factor(side)).operands[1]);
    graft::buffer padded{load.type, program_[source_of(load)].dims};
    padded.name = program_[source_of(load)].name + ", padded";
    std::vector<expr> indices, source, position = load.indices;
    condition is_inside = true, copies = true;
    for (std::size_t dim = 0; dim < position.size(); ++dim) {
      const expr size = padded.dims[dim];
      const condition own = position[dim] >= 0 && position[dim] < size;
      const auto [least, most] = proved(own) ? std::pair(expr(0), size - 1) : ends_of(position[dim]);
      padded.dims[dim] = max(most - least + 1, 0);
      if (!padded.dims[dim].known()) return;
      indices.push_back(program_.symbols().index(dim, padded.dims[dim]));
      source.push_back(indices[dim] + least);
      position[dim] = position[dim] - least;
      is_inside = is_inside && own;
      copies = copies && source[dim] >= 0 && source[dim] < size;
    }
    // The copy is 0 only outside, so the test may say no more than that.
    const std::vector<condition> limits = conjuncts_of(is_inside);
    for (const condition test : conjuncts_of(guard))
      if (std::ranges::count(limits, test) == 0 && !provable(!is_inside || test)) return;
    const graft::buffer_id copy = program_.add(std::move(padded));
    program_.add_step(step_.node, copy, {indices, where(copies, load_of(source_of(load), load.type, source), 0)},
                      indices.size());
    const scalar plain = load_of(copy, load.type, position);
    sum_.operands[0] = side == 0 ? plain * factor(1) : factor(0) * plain;
  }

  graft::loop_program& program_;
  const graft::loop_step& step_;
  scalar old_sum_;
  scalar_parts sum_;
  std::size_t levels_;
};

}  // namespace

void make_factors_plain(graft::loop_program& program) {
  for (graft::loop_step& step : std::exchange(program.steps, {})) {
    const auto product = step.is_kernel() ? std::nullopt : contraction_of(step.body.element, step.body.indices);
    const auto is_guarded = [](const scalar& factor) { return guard_of(factor).known(); };
    if (product && product->sum.type() == graft::dtype::float32 && std::ranges::any_of(product->factors, is_guarded) &&
        std::ranges::count(step.reads, step.writes[0]) == 0)
      window_rewriter(program, step, product->sum).run();
    else
      program.steps.push_back(std::move(step));
  }
}

}  // namespace host
