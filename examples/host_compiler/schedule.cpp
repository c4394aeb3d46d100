#include "schedule.hpp"
#include <cmath>
#include <graft/define/copier.hpp>
#include <graft/define/numbers.hpp>
#include <graft/define/tables.hpp>

namespace host {
using graft::buffer_role, graft::dtype, graft::expr, graft::loop_nest, graft::loop_program, graft::reducer,
    graft::scalar, graft::scalar_kind, graft::scalar_parts;
using f = graft::scalar_function;

namespace {

/// What a loop is taken to count. The first dim is often a batch of 1.
double turns_of(expr index) {
  constexpr double typical = 40;
  if (const std::optional<std::int64_t> count = extent_of(index).constant()) return static_cast<double>(*count);
  return level_of(index) == 0 ? 2 : typical;
}

double turns_of(const std::vector<expr>& indices) {
  double turns = 1;
  for (const expr index : indices) turns *= turns_of(index);
  return turns;
}

/// Row-major, but with the dim last that moves with `vector` one by one. It is empty if that changes nothing.
std::vector<std::size_t> layout_along(const std::vector<expr>& position, expr vector) {
  const auto moves = [&](expr one) { return vector.known() && mentions(one, vector); };
  const auto found = std::ranges::find_if(position, moves);
  const auto is_first = [](expr one) { return identical(one, 0); };
  if (std::ranges::count_if(position, moves) != 1 || !identical(linear_form(*found).slope(vector), 1) ||
      (found + 1 == position.end() && !is_first(*found)))
    return {};
  std::vector<std::size_t> layout;
  for (std::size_t dim = 0; dim < position.size(); ++dim)
    if (!moves(position[dim])) layout.push_back(dim);
  layout.push_back(graft::to_index(found - position.begin()));
  return layout;
}

/// A rough count of the cycles that a tree takes, if each part is computed only when its indices change.
class cycle_count {
 public:
  cycle_count(const loop_program& program, const scalar& root) : program_(program), free_(free_indices(root)) {}

  [[nodiscard]] double of(const scalar_parts& parts, expr vector) {
    if (!seen_.insert(&parts).second) return 0;
    const std::vector<expr>& free = free_.at(&parts);
    const bool varies = vector.known() && is_among(vector, free);
    const expr inner = parts.kind == scalar_kind::reduction && !varies ? vector_index_of(program_, parts) : vector;
    constexpr double across_lanes = 10;
    double cycles = turns_of(free) * (varies ? in_lanes(parts, vector) : alone(parts));
    if (parts.kind == scalar_kind::reduction && !varies && inner.known()) cycles += turns_of(free) * across_lanes;
    for (const scalar& operand : parts.operands) cycles += of(decompose(operand), inner);
    return cycles;
  }

  /// For each element.
  [[nodiscard]] static double of_access(expr slope, expr vector) {
    return identical(slope, 1) ? share_of(vector) : slope.known() ? 1 + 8 * share_of(vector) : 3;
  }

 private:
  [[nodiscard]] static double share_of(expr vector) {
    return std::ceil(turns_of(vector) / widest_vector) / std::max(turns_of(vector), 1.0);
  }

  [[nodiscard]] static double alone(const scalar_parts& parts) {
    return parts.kind == scalar_kind::operation && parts.function >= f::exp && parts.function <= f::atanh ? 15 : 1;
  }

  [[nodiscard]] double in_lanes(const scalar_parts& parts, expr vector) const {
    const bool is_real = parts.type == dtype::float32;
    if (parts.kind == scalar_kind::load && is_real)
      return of_access(linear_form(as_read(program_, parts, vector), parts.indices).slope(vector), vector);
    const bool has_lanes = parts.kind == scalar_kind::operation ? !vector_function(parts).empty()
                           : parts.kind == scalar_kind::formula ? parts.type == dtype::boolean
                           : parts.kind == scalar_kind::lookup
                               ? is_real && !is_among(vector, free_.at(&decompose(parts.operands[0])))
                               : is_real;
    return alone(parts) * (has_lanes ? share_of(vector) : 1.25);
  }

  const loop_program& program_;
  std::unordered_map<const scalar_parts*, std::vector<expr>> free_;
  std::unordered_set<const scalar_parts*> seen_;
};

/// A mean becomes a sum and a quotient, and a term that is left out becomes one that changes nothing.
scalar with_plain_reductions(const scalar& root) {
  const scalar without_means = rebuilt(root, [](const scalar& value) {
    const scalar_parts& parts = decompose(value);
    return parts.kind == scalar_kind::reduction && parts.how == reducer::mean ? mean_as_quotient(parts) : value;
  });
  return rebuilt(without_means, [](const scalar& value) {
    scalar_parts parts = decompose(value);
    if (parts.kind != scalar_kind::reduction || parts.how >= reducer::place_of_max || proved(parts.when)) return value;
    const graft::condition when = std::exchange(parts.when, true);
    parts.operands[0] = where(when, parts.operands[0], neutral_of(parts.how, parts.type));
    return scalar(parts);
  });
}

class product_planner {
 public:
  product_planner(loop_program& program, loop_nest nest) : program_(program), nest_(std::move(nest)) {}

  /// If it succeeds, `nest` gets the loops of the plan.
  [[nodiscard]] std::optional<product_plan> run(loop_nest& nest) {
    while (split_phases()) continue;
    const std::optional<graft::contraction> product = contraction_of(nest_.body(), nest_.loops);
    if (!product) return std::nullopt;
    const std::size_t side = packed_side(*product);
    product_plan plan{product->sum, product->factors[1 - side], {}, product->own[1 - side]};
    if (product->own[side].empty() || decompose(plan.scanned).kind != scalar_kind::load || !divide_sum(plan))
      return std::nullopt;
    const expr column = std::ranges::max(product->own[side], {}, [](expr loop) { return turns_of(loop); });
    for (const expr loop : nest_.loops)
      if (!is_among(loop, plan.rows) && !identical(loop, column)) plan.outer.push_back(loop);
    const expr when = decompose(plan.sum).when.form();
    const auto is_inner = [&](expr index) { return identical(index, column) || is_among(index, plan.rows); };
    if (has_index(extent_of(column)) || any_symbol(when, is_inner) ||
        std::ranges::any_of(nest_.loops, [&](expr loop) { return any_symbol(extent_of(loop), is_inner); }))
      return std::nullopt;
    cut_into_panels(plan, product->factors[side], column);
    const std::optional<graft::contraction> again = contraction_of(nest_.body(), nest_.loops);
    if (!again || !plan.packed.element.known()) return std::nullopt;
    plan.sum = again->sum;
    if (!is_weight(plan)) {
      graft::buffer scratch{dtype::float32, {}, buffer_role::intermediate, "a panel"};
      for (const expr index : plan.packed.indices) scratch.dims.push_back(extent_of(index));
      nest_.writes.push_back(plan.scratch = program_.add(std::move(scratch)));
    }
    nest = nest_;
    return plan;
  }

 private:
  [[nodiscard]] expr new_index(expr extent) { return program_.symbols().index(nest_.levels++, extent); }

  /// Both factors of a transposed window follow the output's position, but the weights only follow its remainder.
  bool split_phases() {
    const std::optional<graft::contraction> product = contraction_of(nest_.body(), nest_.loops);
    for (const scalar_parts* parts : product ? parts_of(product->sum) : std::vector<const scalar_parts*>()) {
      for (const expr position : parts->kind == scalar_kind::load ? parts->indices : std::vector<expr>()) {
        for (const graft::expr_parts& division : divisions_in(position)) {
          const expr loop = indices_in(division.operands[0])[0], stride = division.operands[1];
          if (!is_among(loop, product->shared) || !(division.operands[0] - loop).is_constant() ||
              !stride.is_constant() || is_among(loop, phases_) || proved(extent_of(loop) <= stride))
            continue;
          const expr phase = phases_.emplace_back(new_index(stride)),
                     turn = new_index(ceil_div(extent_of(loop) - phase, stride));
          split_loop(nest_, loop, {phase, turn}, turn * stride + phase);
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool loads_only_constants(const scalar& factor) const {
    return std::ranges::all_of(parts_of(factor), [&](const scalar_parts* parts) {
      return parts->kind != scalar_kind::load || program_[source_of(*parts)].role == buffer_role::constant;
    });
  }

  /// The weights if there are any, and otherwise the factor that has the columns of the result.
  [[nodiscard]] std::size_t packed_side(const graft::contraction& product) const {
    const bool left = loads_only_constants(product.factors[0]), right = loads_only_constants(product.factors[1]);
    if (left != right) return left ? 0 : 1;
    const auto last = std::find_if(nest_.loops.rbegin(), nest_.loops.rend(),
                                   [&](expr loop) { return !is_among(loop, product.shared); });
    return is_among(*last, product.own[0]) ? 0 : 1;
  }

  /// The run is the longest chain of indices of which each continues in memory where the next one ends.
  [[nodiscard]] bool divide_sum(product_plan& plan) const {
    constexpr double most_taps = 1024;
    const scalar_parts &sum = decompose(plan.sum), &load = decompose(plan.scanned);
    const linear_form address(program_[source_of(load)], load.indices);
    const auto is_fixed = [](expr index) { return extent_of(index).is_constant(); };
    const auto worth = [&](const std::vector<expr>& run) {
      return std::pair(std::ssize(run) - std::ranges::count_if(run, is_fixed), turns_of(run));
    };
    for (const expr last : sum.indices) {
      if (!address.slope(last).known() || has_index(extent_of(last))) return false;
      std::vector<expr> run;
      for (expr next = last; next.known() && !mentions(sum.when.form(), next);) {
        run.insert(run.begin(), next);
        const auto before = std::ranges::find_if(sum.indices, [&](expr index) {
          return !is_among(index, run) && identical(address.slope(index), address.slope(next) * extent_of(next));
        });
        next = before != sum.indices.end() ? *before : expr();
      }
      if (worth(run) > worth(plan.run)) plan.run = run;
    }
    std::ranges::copy_if(sum.indices, std::back_inserter(plan.taps),
                         [&](expr index) { return !is_among(index, plan.run); });
    return std::ranges::all_of(plan.taps, is_fixed) && turns_of(plan.taps) >= 1 && turns_of(plan.taps) <= most_taps;
  }

  /// Wider panels need fewer loads for each product, but have to stay in the cache, and waste the columns past the end.
  [[nodiscard]] static std::int64_t vectors_for(expr columns, double depth) {
    constexpr double cached_vectors = 10000, shallow = 32;
    constexpr std::array speeds{0.7, 0.95, 0.98, 1.0};
    if (!columns.is_constant()) return depth < shallow ? 1 : 2;
    const auto time = [&](std::int64_t vectors) {
      const double panels =
          std::ceil(static_cast<double>(columns.offset()) / static_cast<double>(vectors * widest_vector));
      return panels * static_cast<double>(vectors) / speeds[graft::to_index(vectors - 1)];
    };
    std::int64_t best = 1;
    for (std::int64_t vectors = 2; vectors <= std::ssize(speeds); ++vectors)
      if (time(vectors) < time(best) && (vectors == 2 || depth * static_cast<double>(vectors) <= cached_vectors))
        best = vectors;
    return best;
  }

  void cut_into_panels(product_plan& plan, const scalar& factor, expr column) {
    const expr columns = extent_of(column);
    plan.vectors = vectors_for(columns, turns_of(decompose(plan.sum).indices));
    const std::int64_t width = plan.vectors * widest_vector;
    plan.panel = new_index(ceil_div(columns, width));
    plan.column = new_index(min(columns - plan.panel * width, width));
    const expr lane = new_index(width), place = plan.panel * width + lane;
    plan.packed.indices = plan.taps;
    plan.packed.indices.insert(plan.packed.indices.end(), plan.run.begin(), plan.run.end());
    plan.packed.indices.push_back(lane);
    plan.packed.element = where(place < columns && decompose(plan.sum).when, substituted(factor, column, place), 0);
    split_loop(nest_, column, {plan.panel, plan.column}, plan.panel * width + plan.column);
  }

  /// Whether the panels are the same at every size.
  [[nodiscard]] bool is_weight(const product_plan& plan) const {
    const auto is_open = [](expr symbol) { return !is_index(symbol) || !extent_of(symbol).is_constant(); };
    const auto has_open = [&](expr formula) { return any_symbol(formula, is_open); };
    return loads_only_constants(plan.packed.element) && !has_open(plan.panel) &&
           std::ranges::none_of(plan.run, has_open) &&
           std::ranges::none_of(parts_of(plan.packed.element), [&](const scalar_parts* parts) {
             return has_open(parts->formula) || std::ranges::any_of(parts->indices, has_open);
           });
  }

  loop_program& program_;
  loop_nest nest_;
  std::vector<expr> phases_;
};

expr choose_vector_loop(const loop_program& program, const loop_nest& nest, bool has_free_layout) {
  expr best;
  double least = HUGE_VAL;
  std::vector<expr> candidates{expr()};
  candidates.insert(candidates.end(), nest.loops.rbegin(), nest.loops.rend() - graft::to_signed(nest.ordered));
  for (const expr vector : candidates) {
    if (vector.known() && bounds_a_loop(vector, nest.body())) continue;
    graft::buffer result{program[nest.writes[0]].type, program[nest.writes[0]].dims};
    if (has_free_layout) result.layout = layout_along(nest.position, vector);
    const expr slope = result.type == dtype::float32 ? linear_form(result, nest.position).slope(vector) : expr();
    double cycles = turns_of(nest.loops) * (vector.known() ? cycle_count::of_access(slope, vector) : 1);
    for (const scalar& pass : nest.passes) cycles += cycle_count(program, pass).of(decompose(pass), vector);
    // The loads of its readers are not counted, and those are most often along the last dim.
    constexpr double margin = 0.9;
    if (cycles >= least * margin) continue;
    least = cycles;
    best = vector;
  }
  return best;
}

}  // namespace

scalar neutral_of(reducer how, dtype type) {
  const graft::any_number neutral = neutral_number(how, type);
  if (is_real(type)) return scalar_of(graft::element::real(neutral.real), type);
  return type == dtype::uint64 ? cast(neutral.whole, type) : scalar_of(neutral.whole, type);
}

std::string_view vector_function(const scalar_parts& operation) {
  static const std::map<f, std::string_view> of_reals{
      {f::negate, "v_negate"},  {f::abs, "v_abs"},           {f::sqrt, "v_sqrt"},         {f::exp, "v_exp"},
      {f::expm1, "v_expm1"},    {f::logistic, "v_logistic"}, {f::erf, "v_erf"},           {f::tanh, "v_tanh"},
      {f::add, "v_add"},        {f::subtract, "v_subtract"}, {f::multiply, "v_multiply"}, {f::divide, "v_divide"},
      {f::min, "v_min"},        {f::max, "v_max"},           {f::equal, "v_equal"},       {f::less, "v_less"},
      {f::at_most, "v_at_most"}},
      of_bools{{f::invert, "m_not"}, {f::both, "m_and"}, {f::either, "m_or"}};
  const dtype type = operation.operands[0].type();
  const std::map<f, std::string_view>& names = type == dtype::boolean ? of_bools : of_reals;
  const auto found = names.find(operation.function);
  return found != names.end() && (type == dtype::boolean || type == dtype::float32) ? found->second : "";
}

graft::buffer as_read(const loop_program& program, const scalar_parts& load, expr vector) {
  const graft::buffer& source = program[source_of(load)];
  return {.type = source.type,
          .dims = source.dims,
          .layout = source.role == buffer_role::constant ? layout_along(load.indices, vector) : source.layout};
}

expr vector_index_of(const loop_program& program, const scalar_parts& reduction) {
  if (reduction.type != dtype::float32 || reduction.how == reducer::product) return {};
  const scalar& term = reduction.operands[0];
  expr best;
  double least = cycle_count(program, term).of(decompose(term), best);
  for (const expr index : reduction.indices) {
    constexpr double shortest = 4;
    if (turns_of(index) < shortest || bounds_a_loop(index, scalar(reduction))) continue;
    const double cycles = cycle_count(program, term).of(decompose(term), index);
    if (cycles >= least) continue;
    least = cycles;
    best = index;
  }
  return best;
}

std::vector<schedule> schedule_nests(graft::fused_program& fused) {
  loop_program& program = fused.program;
  std::set<graft::buffer_id> row_major;
  for (const loop_nest& nest : fused.nests)
    if (nest.is_kernel()) row_major.insert(nest.reads.begin(), nest.reads.end());
  std::vector<schedule> out;
  for (loop_nest& nest : fused.nests) {
    schedule& own = out.emplace_back();
    if (nest.is_kernel() || is_view(program, nest)) continue;
    const bool has_free_layout =
        program[nest.writes[0]].role == buffer_role::intermediate && !row_major.contains(nest.writes[0]);
    if (nest.is_claimed) own.product = product_planner(program, nest).run(nest);
    if (!own.product) std::ranges::transform(nest.passes, nest.passes.begin(), with_plain_reductions);
    own.vector = own.product ? own.product->column : choose_vector_loop(program, nest, has_free_layout);
    if (has_free_layout) program[nest.writes[0]].layout = layout_along(nest.position, own.vector);
    if (own.product || !own.vector.known()) continue;
    // It goes last, but a loop over rows stays outside the row.
    const auto found = std::ranges::find_if(nest.loops, graft::is_formula(own.vector));
    const auto rows_end = nest.loops.begin() + graft::to_signed(nest.rows.value_or(0));
    std::rotate(found, found + 1, found < rows_end ? rows_end : nest.loops.end());
  }
  return out;
}

}  // namespace host
