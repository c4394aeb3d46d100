// The parts of a definition as nodes. Each part becomes a tensor with a dim for each index that it depends on.
#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/numbers.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/rewrite/written_out/arithmetic.hpp>
#include <graft/rewrite/written_out/loads.hpp>

namespace graft::detail {

class tree_writer {
 public:
  tree_writer(indexed_writer& out, defined_tensor& defined, std::span<const stored_tensor> inputs, junk_finder junk_of)
      : out_(out), defined_(defined), inputs_(inputs), junk_of_(junk_of) {
    const auto loads_double = [](const scalar_parts* one) {
      return one->kind == scalar_kind::load && one->type == dtype::float64;
    };
    has_doubles_ = defined.needs_float64 || defined.element().type() == dtype::float64 ||
                   std::ranges::any_of(parts_of(defined.element()), loads_double);
  }

  [[nodiscard]] indexed write() && { return of(rebuilt(defined_.element(), with_literals_folded)); }

 private:
  static constexpr auto with_literals_folded = [](const scalar& value) {
    const std::vector<scalar>& operands = decompose(value).operands;
    const bool is_literal =
        !operands.empty() && !binds_indices(decompose(value).kind) &&
        std::ranges::all_of(operands, [](const scalar& one) { return literal_of(one).has_value(); });
    return is_literal ? fold_part(decompose(value)) : value;
  };

  /// A definition computes with its literals in float64, which a model of float32 has no need for.
  [[nodiscard]] dtype held_in(dtype type) const {
    return type == dtype::float64 && !has_doubles_ ? dtype::float32 : type;
  }

  [[nodiscard]] indexed of(const scalar& value) {
    if (const auto found = written_.find(&decompose(value)); found != written_.end()) return found->second.second;
    indexed made = part(value);
    written_.try_emplace(&decompose(value), value, made);
    return made;
  }

  [[nodiscard]] indexed part(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    const dtype type = held_in(parts.type);
    if (const std::optional<double> number = literal_of(value); number && type != dtype::int64) {
      const dtype own = is_floating(type) ? working_type(type) : type;
      return {out_.literal(*number, own), own};
    }
    switch (parts.kind) {
      case scalar_kind::number: return {out_.literal(parts.number, type), type};
      case scalar_kind::formula:
        return out_.converted(out_.formula(parts.formula), is_floating(type) ? working_type(type) : type);
      case scalar_kind::load: return load_writer(out_, inputs_[parts.source], parts).write();
      case scalar_kind::operation: return operation(parts);
      case scalar_kind::choice: return choice(value);
      case scalar_kind::reduction: return reduction(parts);
      case scalar_kind::lookup: return lookup(parts);
      default: break;
    }
    const bool is_cast = parts.kind == scalar_kind::cast && (is_portable(type) || type == dtype::bfloat16);
    if (!is_cast) out_.refuse(failure({"its definition is too large, or rounds to ", type}));
    return is_cast ? out_.converted(of(parts.operands[0]), type) : indexed{out_.number(0), dtype::int64};
  }

  [[nodiscard]] indexed operation(const scalar_parts& parts) {
    using f = scalar_function;
    if (!has_numbers(parts.operands[0].type())) out_.refuse(failure({"it computes with ", parts.operands[0].type()}));
    const indexed a = of(parts.operands.front());
    indexed b = of(parts.operands.back());
    // Integers are divided even where the quotient is not chosen, and a divisor of 0 would end the process.
    if (parts.function >= f::divide && parts.function <= f::remainder && is_integer(b.type) &&
        !literal_of(parts.operands[1])) {
      const indexed is_zero = arithmetic_writer(out_)(f::equal, b, {out_.literal(0, b.type), b.type});
      b = arithmetic_writer(out_)(f::add, b, out_.converted(is_zero, b.type));
    }
    return arithmetic_writer(out_)(parts.function, a, b);
  }

  /// Whether a position cannot count from the end.
  [[nodiscard]] static bool is_clamped(const scalar& position) {
    const auto starts_at_zero = [](const scalar& value) {
      return applies(value, scalar_function::max) && literal_of(decompose(value).operands[1]) == 0;
    };
    return applies(position, scalar_function::min) && starts_at_zero(decompose(position).operands[0]);
  }

  [[nodiscard]] indexed lookup(const scalar_parts& parts) {
    indexed places = out_.converted(of(parts.operands[0]), dtype::int64);
    if (!is_clamped(parts.operands[0])) {
      const indexed is_negative = out_.apply<onnx::Less>({places, out_.formula(0)}, dtype::boolean);
      const indexed turn =
          out_.apply<onnx::Mul>({out_.converted(is_negative, dtype::int64), out_.formula(extent_of(parts.indices[0]))});
      places = out_.apply<onnx::Add>({places, turn});
    }
    if (std::optional<indexed> picked = picked_from_whole(parts, places)) return *std::move(picked);
    out_.bind(parts.indices[0], std::move(places));
    return of(parts.operands[1]);
  }

  /// A sum that is looked up more often than it has positions is computed for each of them first. So an image is
  /// interpolated along one dim after the other.
  [[nodiscard]] std::optional<indexed> picked_from_whole(const scalar_parts& lookup, const indexed& places) {
    const scalar& body = lookup.operands[1];
    const expr index = lookup.indices[0];
    const std::vector<expr> free = free_indices(body).at(&decompose(body));
    expr count = 1;
    for (const expr axis : places.axes) count *= out_.stored_extent(axis);
    if (decompose(body).kind != scalar_kind::reduction || refuted(out_.stored_extent(index) <= count) ||
        !is_among(index, free) ||
        std::ranges::any_of(free, [&](expr other) { return out_.is_bound(other) || is_among(other, places.axes); }))
      return std::nullopt;
    indexed made = of(body);
    const auto axis = std::ranges::find_if(made.axes, is_formula(index));
    made.value = out_.shared<onnx::Gather>({made.value, out_.clamped(places.value, out_.stored_extent(index))},
                                           {{"axis", axis - made.axes.begin()}});
    made.axes.insert(made.axes.erase(axis), places.axes.begin(), places.axes.end());
    return made;
  }

  /// A tree with a formula in place of one of its free indices.
  [[nodiscard]] scalar moved(const scalar& value, expr index, expr replacement) {
    const tensor_stage source{free_indices(value).at(&decompose(value)), value};
    std::vector<expr> position = source.indices;
    std::ranges::replace_if(position, is_formula(index), replacement);
    return rebuilt(tree_copier(defined_).element_at(source, position), with_literals_folded);
  }
  [[nodiscard]] expr new_index(expr extent) { return defined_.symbols->index(defined_.levels++, extent); }

  /// Of a type in which two values can be joined.
  [[nodiscard]] static dtype joint_type(const indexed& a, const indexed& b) {
    return a.type == b.type ? a.type : working_type(a.type);
  }

  [[nodiscard]] indexed choice(const scalar& value) {
    const std::vector<scalar>& operands = decompose(value).operands;
    if (std::optional<indexed> joined = side_by_side(value)) return *std::move(joined);
    const indexed test = of(operands[0]), a = of(operands[1]), b = of(operands[2]);
    const dtype type = is_floating(a.type) ? working_type(a.type) : a.type;
    if (is_real(a.type) && literal_of(operands[2]) == 0 && decompose(operands[0]).kind == scalar_kind::formula &&
        decompose(operands[1]).kind == scalar_kind::load &&
        junk_of_(operands[1], indices_in(decompose(operands[0]).formula)) == junk_kind::finite)
      return out_.apply<onnx::Mul>({a, out_.converted(test, type)});
    return out_.chosen(test, out_.converted(a, type), out_.converted(b, type));
  }

  /// A choice by whether an index lies below a bound is a Concat. One of its sides may even be empty.
  [[nodiscard]] std::optional<indexed> side_by_side(const scalar& value) {
    const std::vector<scalar>& operands = decompose(value).operands;
    const expr_node* test = match(decompose(operands[0]).formula, expr_kind::non_negative);
    const std::vector<expr> tested = test != nullptr ? indices_in(test->operands[0]) : std::vector<expr>();
    if (tested.size() != 1 || out_.is_bound(tested[0]) || bounds_a_loop(tested[0], value)) return std::nullopt;
    const expr index = tested[0], extent = extent_of(index);
    const std::vector<expr> free = free_indices(value).at(&decompose(value));
    if (std::ranges::any_of(free, [&](expr other) { return out_.is_bound(other); })) return std::nullopt;
    const bool is_below = !has_index(test->operands[0] + index);
    const expr bound = is_below ? test->operands[0] + index + 1 : index - test->operands[0];
    if (has_index(bound) || !provable(bound >= 0 && bound <= extent)) return std::nullopt;

    const std::array own{new_index(bound), new_index(extent - bound)};
    std::array sides{of(moved(operands[is_below ? 1 : 2], index, own[0])),
                     of(moved(operands[is_below ? 2 : 1], index, own[1] + bound))};
    const auto renamed = [](std::vector<expr> axes, expr from, expr to) {
      std::ranges::replace_if(axes, is_formula(from), to);
      return axes;
    };
    indexed made{.type = joint_type(sides[0], sides[1])};
    made.axes =
        out_.merged(out_.merged(renamed(sides[0].axes, own[0], index), renamed(sides[1].axes, own[1], index)), {index});
    value_list parts;
    for (std::size_t k = 0; k < 2; ++k)
      parts.push_back(out_.expanded(out_.converted(sides[k], made.type), renamed(made.axes, index, own[k])).value);
    const std::int64_t axis = std::ranges::find_if(made.axes, is_formula(index)) - made.axes.begin();
    made.value = out_.shared<onnx::Concat>(parts, {{"axis", axis}});
    const expr first = out_.stored_extent(own[0]), both = first + out_.stored_extent(own[1]);
    if (identical(first, bound) && identical(both, out_.stored_extent(index))) return made;
    const indexed is_second =
        out_.apply<onnx::GreaterOrEqual>({out_.formula(index), out_.formula(bound)}, dtype::boolean);
    const indexed gap = out_.apply<onnx::Sub>({out_.formula(first), out_.formula(bound)});
    const indexed places = out_.apply<onnx::Add>(
        {out_.formula(index), out_.apply<onnx::Mul>({out_.converted(is_second, dtype::int64), gap})});
    // The second side's loads have lost the size from their positions, and still have to be `is_held_in_size`.
    const expr end = proved(extent > bound) ? first + extent - bound : both;
    made.value = out_.shared<onnx::Gather>({made.value, out_.shared<onnx::Min>({places.value, out_.number(end - 1)})},
                                           {{"axis", axis}});
    return made;
  }

  [[nodiscard]] indexed reduction(const scalar_parts& parts) {
    if (const scalar simpler = restated(parts); simpler.known()) return of(simpler);
    if (parts.indices.empty() && proved(parts.when)) return of(parts.operands[0]);
    if (std::optional<indexed> product = contracted(parts)) return *std::move(product);
    indexed term = term_of(parts.operands[0], parts, true);
    term = out_.expanded(term, out_.merged(term.axes, parts.indices));
    indexed made{term.value, parts.how >= reducer::place_of_max ? dtype::int64 : term.type};
    integer_list axes;
    for (std::size_t k = 0; k < term.axes.size(); ++k)
      is_among(term.axes[k], parts.indices) ? axes.push_back(to_signed(k)) : made.axes.push_back(term.axes[k]);
    const auto along_all = [&]<class Op>(Op) {
      return out_.shared<Op>({term.value}, {{"axes", axes}, {"keepdims", 0}});
    };
    const auto along_one = [&]<class Op>(Op) {
      return out_.shared<Op>({term.value}, {{"axis", axes[0]}, {"keepdims", 0}});
    };
    if (!axes.empty())
      made.value = parts.how == reducer::sum            ? along_all(onnx::ReduceSum{})
                   : parts.how == reducer::mean         ? along_all(onnx::ReduceMean{})
                   : parts.how == reducer::product      ? along_all(onnx::ReduceProd{})
                   : parts.how == reducer::max          ? along_all(onnx::ReduceMax{})
                   : parts.how == reducer::min          ? along_all(onnx::ReduceMin{})
                   : parts.how == reducer::place_of_max ? along_one(onnx::ArgMax{})
                                                        : along_one(onnx::ArgMin{});
    return is_floating(parts.type) ? made : out_.converted(made, parts.type);
  }

  /// A term or a factor of one, which is neutral in padding, and with `obeys_when` also where that does not hold.
  [[nodiscard]] indexed term_of(const scalar& value, const scalar_parts& reduction, bool obeys_when) {
    indexed term = of(value);
    term = out_.converted(term, working_type(term.type));
    const double neutral = neutral_number(reduction.how, value.type()).real;
    if (obeys_when && !proved(reduction.when))
      term = out_.chosen(of(scalar(reduction.when)), term, {out_.literal(neutral, term.type), term.type});
    const bool is_padded =
        std::ranges::any_of(reduction.indices, [&](expr index) { return out_.sizes().is_padded(extent_of(index)); });
    return is_padded ? out_.filled(term, reduction.indices, neutral, junk_of_(value, reduction.indices)) : term;
  }

  /// The same value by simpler reductions. Unknown if it is as simple as can be.
  [[nodiscard]] scalar restated(scalar_parts parts) {
    const scalar term = parts.operands[0];
    for (std::size_t k = 0; k < parts.indices.size(); ++k) {
      const expr index = parts.indices[k], extent = extent_of(index);
      if (has_index(extent)) {
        const expr longest = longest_of(extent);
        parts.indices[k] = new_index(longest);
        parts.when = condition(substitute(parts.when.form(), index, parts.indices[k])) && parts.indices[k] < extent;
        parts.operands[0] = moved(term, index, parts.indices[k]);
        if (!longest.known()) out_.refuse(failure({"graft finds no bound on the length of one of its sums"}));
        return longest.known() ? scalar(std::move(parts)) : cast(0, parts.type);
      }
    }
    if (parts.how == reducer::sum && is_short(parts) && proved(parts.when)) {
      if (scalar product = as_matrix_product(parts); product.known()) return product;
      if (identical(extent_of(parts.indices[0]), 2))
        return moved(term, parts.indices[0], 0) + moved(term, parts.indices[0], 1);
    }
    expr count = 1;
    for (const expr index : parts.indices) count *= extent_of(index);
    if (parts.how != reducer::mean || (proved(parts.when) && !out_.sizes().is_padded(count))) return {};
    return mean_as_quotient(std::move(parts));
  }

  /// Along a short dim, an interpolation is fastest as a product with the matrix of its weights. Unknown for any other
  /// sum.
  [[nodiscard]] scalar as_matrix_product(const scalar_parts& sum) {
    constexpr std::int64_t longest = 128;
    if (!applies(sum.operands[0], scalar_function::multiply)) return {};
    const scalar& weight = decompose(sum.operands[0]).operands[0];
    const scalar_parts& picked = decompose(decompose(sum.operands[0]).operands[1]);
    if (picked.kind != scalar_kind::lookup || !is_floating(picked.type) || !is_clamped(picked.operands[0])) return {};
    const expr index = picked.indices[0];
    const scalar& body = picked.operands[1];
    const std::vector<expr> free = free_indices(body).at(&decompose(body)),
                            placed = free_indices(picked.operands[0]).at(&decompose(picked.operands[0]));
    const auto moves = [&](expr other) {
      return is_among(other, placed) || is_among(other, sum.indices) || out_.is_bound(other);
    };
    if (!proved(out_.stored_extent(index) <= longest) || junk_of_(body, {}) != junk_kind::finite ||
        std::ranges::any_of(free, moves))
      return {};
    scalar_parts matrix = sum, product = sum;
    matrix.operands = {weight * cast(picked.operands[0] == index, weight.type())};
    product.indices = {index};
    product.operands = {body * scalar(std::move(matrix))};
    return scalar(std::move(product));
  }

  /// An extent that depends on indices is longest at one of their ends. Unknown if that is not so.
  [[nodiscard]] static expr longest_of(expr extent) {
    expr longest = extent;
    for (const expr index : indices_in(extent))
      longest = max(substitute(longest, index, 0), substitute(longest, index, extent_of(index) - 1));
    return !has_index(longest) && provable(extent <= longest) ? max(longest, 0) : expr();
  }

  /// Whether it sums the taps of an interpolation.
  [[nodiscard]] bool is_short(const scalar_parts& sum) const {
    constexpr std::int64_t most_taps = 4;
    const auto picks = [](const scalar_parts* one) { return one->kind == scalar_kind::lookup; };
    return sum.indices.size() == 1 && proved(out_.stored_extent(sum.indices[0]) <= most_taps) &&
           std::ranges::any_of(parts_of(sum.operands[0]), picks);
  }

  /// A sum of products as a MatMul, which never holds the products.
  [[nodiscard]] std::optional<indexed> contracted(const scalar_parts& parts) {
    const scalar& term = parts.operands[0];
    if (parts.how != reducer::sum || parts.indices.empty() || !applies(term, scalar_function::multiply) ||
        is_short(parts))
      return std::nullopt;
    const std::vector<scalar>& factors = decompose(term).operands;
    const std::array axes{of(factors[0]).axes, of(factors[1]).axes};
    const auto has_all = [&](std::size_t side, const std::vector<expr>& indices) {
      return std::ranges::all_of(indices, [&](expr index) { return is_among(index, axes[side]); });
    };
    const std::size_t tested = has_all(0, indices_in(parts.when.form())) ? 0 : 1;
    if (!has_all(0, parts.indices) || !has_all(1, parts.indices) || !has_all(tested, indices_in(parts.when.form())) ||
        (has_all(0, axes[1]) && has_all(1, axes[0])))
      return std::nullopt;

    // The last index that only one side has is its row or its column. All others are dims of a batch.
    std::array<std::vector<expr>, 2> own;
    for (std::size_t side = 0; side < 2; ++side)
      for (const expr index : axes[side])
        if (!is_among(index, axes[1 - side])) own[side] = {index};
    const auto batch_of = [&](std::size_t side) {
      std::vector<expr> batch = axes[side];
      std::erase_if(batch, [&](expr index) { return is_among(index, parts.indices) || is_among(index, own[side]); });
      return batch;
    };
    indexed made{.type = working_type(held_in(term.type())), .axes = out_.merged(batch_of(0), batch_of(1))};
    const value_id left = as_matrices(term_of(factors[0], parts, tested == 0), made.axes, own[0], parts.indices);
    const value_id right = as_matrices(term_of(factors[1], parts, tested == 1), made.axes, parts.indices, own[1]);
    made.value = out_.shared<onnx::MatMul>({left, right});
    for (std::size_t side = 0; side < 2; ++side) {
      if (own[side].empty())
        made.value = out_.shared<onnx::Squeeze>({made.value}, {{"axes", integer_list{to_signed(side) - 2}}});
      made.axes.insert(made.axes.end(), own[side].begin(), own[side].end());
    }
    return is_floating(made.type) ? made : out_.converted(made, parts.type);
  }

  /// `source` with one dim for all of `rows` and one for all of `columns`, behind those of the batch.
  [[nodiscard]] value_id as_matrices(const indexed& source, std::vector<expr> batch, const std::vector<expr>& rows,
                                     const std::vector<expr>& columns) {
    batch.erase(batch.begin(), std::ranges::find_if(batch, [&](expr index) { return is_among(index, source.axes); }));
    std::vector<expr> dims;
    dims.reserve(batch.size() + 2);
    for (const expr index : batch) dims.push_back(is_among(index, source.axes) ? out_.stored_extent(index) : 1);
    for (const std::vector<expr>* group : {&rows, &columns}) {
      dims.emplace_back(1);
      for (const expr index : *group) dims.back() *= out_.stored_extent(batch.emplace_back(index));
    }
    const value_id placed = out_.aligned(source, batch);
    return rows.size() == 1 && columns.size() == 1 ? placed : out_.reshaped(placed, std::span<const expr>(dims));
  }

  indexed_writer& out_;
  defined_tensor& defined_;
  std::span<const stored_tensor> inputs_;
  junk_finder junk_of_;
  bool has_doubles_;
  std::unordered_map<const scalar_parts*, std::pair<scalar, indexed>> written_;  // it keeps each part alive
};

}  // namespace graft::detail
