#pragma once

#include <cmath>
#include <graft/define/interpret.hpp>
#include <graft/define/numbers.hpp>
#include <graft/define/parts.hpp>

namespace graft {

namespace detail {

/// The values of the indices, and of formulas in them. Unlike `evaluate`, it makes no new formula.
class index_values {
 public:
  explicit index_values(std::size_t levels) : values_(levels) {}

  [[nodiscard]] std::int64_t& operator[](expr index) { return values_[level_of(index)]; }
  /// Whether a formula had a size that is no number, or divided by 0.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  [[nodiscard]] std::int64_t of(expr e) {
    return e.node() == nullptr ? e.offset() : saturate(wide{of(*e.node())} + e.offset());
  }

 private:
  [[nodiscard]] std::int64_t of(const expr_node& node) {
    if (is_index(&node) && node.level < values_.size()) return values_[node.level];
    const std::span<const expr> operands = node.operands;
    const auto folded = [&](auto combine) {
      std::int64_t out = of(operands[0]);
      for (const expr operand : operands.subspan(1)) out = combine(out, of(operand));
      return out;
    };
    const auto holds = [&](expr part) { return of(part) != 0; };
    switch (node.kind) {
      case expr_kind::sum: {
        wide sum = 0;
        for (const summand part : node.terms) sum += saturate(wide{of(*part.factor)} * part.coefficient);
        return saturate(sum);
      }
      case expr_kind::product: return folded([](std::int64_t a, std::int64_t b) { return saturate(wide{a} * b); });
      case expr_kind::floor_div:
        return folded(
            [&](std::int64_t a, std::int64_t b) { return b == 0 ? fail() : saturate(divide_down<wide>(a, b)); });
      case expr_kind::mod:
        return folded([&](std::int64_t a, std::int64_t b) { return b == 0 ? fail() : remainder_down(a, b); });
      case expr_kind::min: return folded([](std::int64_t a, std::int64_t b) { return std::min(a, b); });
      case expr_kind::max: return folded([](std::int64_t a, std::int64_t b) { return std::max(a, b); });
      case expr_kind::select: return of(operands[holds(operands[0]) ? 1 : 2]);
      case expr_kind::zero: return holds(operands[0]) ? 0 : 1;
      case expr_kind::non_zero: return holds(operands[0]) ? 1 : 0;
      case expr_kind::non_negative: return of(operands[0]) >= 0 ? 1 : 0;
      case expr_kind::all: return std::ranges::all_of(operands, holds) ? 1 : 0;
      case expr_kind::any: return std::ranges::any_of(operands, holds) ? 1 : 0;
      default: return fail();
    }
  }

  std::int64_t fail() {
    has_failed_ = true;
    return 0;
  }

  std::vector<std::int64_t> values_;
  bool has_failed_ = false;
};

class interpreter {
 public:
  interpreter(const defined_tensor& defined, std::span<const tensor* const> inputs, const interpreter_options& options)
      : defined_(defined), options_(options), at_(defined.levels), stages_(defined.stages.size()) {
    for (const tensor* data : inputs) inputs_.push_back({data});
  }

  result<interpreted> run() && {
    for (const tensor_stage& one : defined_.stages) prepare(one);
    if (terms_ > static_cast<double>(options_.most_terms)) fail({"computing it would take too long"});
    if (fault_.empty()) compute(0);
    if (at_.has_failed()) fault_ = "one of its formulas has a size that is no number, or divides by 0";
    if (!fault_.empty()) return error{fault_};
    const dtype type = defined_.element().type();
    for (const any_number value : stages_[0].numbers)
      out_.is_ordinary = out_.is_ordinary && (!is_floating(type) || std::isfinite(value.real));
    out_.data = encode_numbers(type, stages_[0].dims, stages_[0].numbers);
    return std::move(out_);
  }

 private:
  struct input {
    const tensor* data;
    std::optional<blob> bytes{};
  };
  struct computed_stage {
    bool has_started = false;
    std::vector<std::int64_t> dims;
    std::vector<any_number> numbers;
  };
  /// What a reduction gave at some values of its free indices. The largest of a row is so found once, and not again
  /// for each element of the row.
  struct memory {
    std::vector<expr> indices;
    std::vector<std::pair<std::int64_t, any_number>> slots;
  };

  any_number fail(text_parts why) {
    if (fault_.empty()) fault_ = concat(why);
    return {};
  }

  [[nodiscard]] static double count_of(const std::vector<expr>& indices) {
    double count = 1;
    for (const expr index : indices)
      count *= static_cast<double>(std::max<std::int64_t>(bounds(extent_of(index)).hi, 0));
    return count;
  }

  void prepare(const tensor_stage& one) {
    constexpr double most_slots = 1 << 16, most_keys = 0x1p62;
    terms_ += count_of(one.indices);
    const auto free = free_indices(one.element);
    for (const expr index : free.at(&decompose(one.element)))
      if (std::ranges::none_of(one.indices, is_formula(index)))
        fail({"it uses the index ", index, " outside its loop"});
    for (const scalar_parts* parts : parts_of(one.element)) {
      if (!has_numbers(parts->type)) fail({"graft does not compute with ", parts->type});
      if (parts->kind == scalar_kind::load) fetch(*parts);
      if (parts->kind != scalar_kind::reduction) continue;
      const double places = count_of(free.at(parts));
      terms_ += places * count_of(parts->indices);
      if (places > most_keys) fail({"one of its sizes is no number"});
      memories_[parts] = {free.at(parts), {static_cast<std::size_t>(std::clamp(places, 1.0, most_slots)), {-1, {}}}};
    }
  }

  void fetch(const scalar_parts& load) {
    const tensor* data = load.source < inputs_.size() ? inputs_[load.source].data : nullptr;
    if (data == nullptr || data->type != load.type || data->dims.size() != load.indices.size()) {
      fail({"expected a tensor of ", load.type, " with ", load.indices.size(), " dims as input ", load.source});
    } else if (!inputs_[load.source].bytes) {
      const result<blob> bytes = data->bytes();
      if (bytes && data->byte_size() == to_signed(bytes->size()))
        inputs_[load.source].bytes = *bytes;
      else
        fail({"the elements of input ", load.source, " are not at hand"});
    }
  }

  /// Calls `visit` at each value of the indices, in row-major order.
  template <class Visit> void sweep(std::span<const expr> indices, const Visit& visit) {
    if (indices.empty()) return visit();
    const std::int64_t extent = at_.of(extent_of(indices[0]));
    for (std::int64_t k = 0; k < extent && fault_.empty(); ++k) {
      at_[indices[0]] = k;
      sweep(indices.subspan(1), visit);
    }
  }

  void compute(std::size_t number) {
    const tensor_stage& one = defined_.stages[number];
    computed_stage& made = stages_[number];
    made.has_started = true;
    for (const expr index : one.indices) made.dims.push_back(at_.of(extent_of(index)));
    sweep(one.indices, [&] {
      const any_number value = of(one.element);
      made.numbers.push_back(number == 0 || options_.rounds_each_step ? narrowed(value, one.element.type()) : value);
    });
  }

  [[nodiscard]] std::optional<std::size_t> place_in(const std::vector<std::int64_t>& dims, const scalar_parts& load) {
    std::int64_t flat = 0;
    for (std::size_t k = 0; k < dims.size(); ++k) {
      const std::int64_t position = at_.of(load.indices[k]);
      if (position < 0 || position >= dims[k]) {
        fail({"it loads position ", position, " of dim ", k, " of ",
              load.kind == scalar_kind::load ? "input " : "stage ", load.source, ", which is [", join(dims), "]"});
        return std::nullopt;
      }
      flat = flat * dims[k] + position;
    }
    return to_index(flat);
  }

  /// Every result passes through here.
  [[nodiscard]] any_number settled(any_number value, dtype type, bool rounds) {
    if (is_floating(type)) {
      out_.is_ordinary = out_.is_ordinary && !std::isnan(value.real);
      return rounds ? narrowed(value, type) : value;
    }
    const any_number held = narrowed(value, type);
    out_.is_ordinary = out_.is_ordinary && held.whole == value.whole;
    return held;
  }

  [[nodiscard]] any_number applied(scalar_function function, dtype type, any_number a, any_number b) {
    const std::optional<any_number> value = compute_number(function, type, a, b);
    if (!value) return fail({"it divides an integer by 0"});
    if (function >= scalar_function::equal) return *value;
    if (is_floating(type) && function >= scalar_function::sqrt && function <= scalar_function::power)
      out_.is_exact = false;
    const bool chooses = function == scalar_function::min || function == scalar_function::max;
    if (chooses && is_floating(type) && a.real == b.real && std::signbit(a.real) != std::signbit(b.real))
      out_.is_ordinary = false;
    if (function == scalar_function::invert) return narrowed(*value, type);
    return settled(*value, type, options_.rounds_each_step);
  }

  [[nodiscard]] any_number of(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    const std::vector<scalar>& operands = parts.operands;
    switch (parts.kind) {
      case scalar_kind::number: return settled({parts.number}, parts.type, options_.rounds_each_step);
      case scalar_kind::formula: {
        const std::int64_t whole = at_.of(parts.formula);
        return {static_cast<double>(whole), whole};
      }
      case scalar_kind::load: {
        const input& source = inputs_[parts.source];
        const std::optional<std::size_t> place = place_in(source.data->dims, parts);
        if (!place || !source.bytes) return {};
        const any_number found = read_number(parts.type, source.bytes->view(), *place);
        out_.is_ordinary = out_.is_ordinary && !std::isnan(found.real);
        return found;
      }
      case scalar_kind::recall: return recalled(parts);
      case scalar_kind::operation: {
        const any_number first = of(operands[0]);
        return applied(parts.function, operands[0].type(), first, operands.size() > 1 ? of(operands[1]) : any_number{});
      }
      case scalar_kind::cast: {
        const std::optional<any_number> made = convert_number(of(operands[0]), operands[0].type(), parts.type);
        return made ? settled(*made, parts.type, true) : fail({"it casts a real that no integer can hold"});
      }
      case scalar_kind::choice: return of(operands[of(operands[0]).whole != 0 ? 1 : 2]);
      case scalar_kind::reduction: return remembered(parts);
      case scalar_kind::lookup: {
        const std::int64_t position = of(operands[0]).whole, extent = at_.of(extent_of(parts.indices[0]));
        if (position < -extent || position >= extent) return fail({"it looks up position ", position, " of ", extent});
        at_[parts.indices[0]] = position < 0 ? position + extent : position;
        return of(operands[1]);
      }
      default: return fail({"a part of it is unknown"});
    }
  }

  [[nodiscard]] any_number recalled(const scalar_parts& parts) {
    if (!stages_[parts.source].has_started) compute(parts.source);
    const computed_stage& source = stages_[parts.source];
    const std::optional<std::size_t> place = place_in(source.dims, parts);
    if (place && *place < source.numbers.size()) return source.numbers[*place];
    return fail({"it recalls an element of stage ", parts.source, " that comes later"});
  }

  [[nodiscard]] any_number remembered(const scalar_parts& parts) {
    memory& known = memories_.at(&parts);
    std::int64_t key = 0;
    for (const expr index : known.indices) key = key * bounds(extent_of(index)).hi + at_[index];
    auto& slot = known.slots[to_index(key) % known.slots.size()];
    if (slot.first != key) slot = {key, reduced(parts)};
    return slot.second;
  }

  [[nodiscard]] any_number reduced(const scalar_parts& parts) {
    const dtype type = parts.operands[0].type();
    const bool finds_place = parts.how >= reducer::place_of_max;
    const bool ascends = parts.how == reducer::max || parts.how == reducer::place_of_max;
    const scalar_function step = parts.how == reducer::product ? scalar_function::multiply
                                 : parts.how <= reducer::mean  ? scalar_function::add
                                 : ascends                     ? scalar_function::max
                                                               : scalar_function::min;
    any_number total = neutral_number(parts.how, type);
    std::int64_t count = 0, place = 0;
    sweep(parts.indices, [&] {
      if (at_.of(parts.when.form()) == 0) return;
      const any_number next = of(parts.operands[0]);
      const auto is_better = [&] {
        return applied(scalar_function::less, type, ascends ? total : next, ascends ? next : total).whole != 0;
      };
      if (finds_place && (count == 0 || is_better())) place = at_[parts.indices[0]];
      total = applied(step, type, total, next);
      ++count;
    });
    if (parts.how == reducer::mean && count > 0)
      return applied(scalar_function::divide, type, total, {static_cast<double>(count), count});
    return finds_place ? any_number{0, place} : total;
  }

  const defined_tensor& defined_;
  interpreter_options options_;
  index_values at_;
  std::vector<input> inputs_;
  std::vector<computed_stage> stages_;
  std::unordered_map<const scalar_parts*, memory> memories_;
  double terms_ = 0;
  std::string fault_;
  interpreted out_;
};

}  // namespace detail

GRAFT_INLINE result<interpreted> interpret(const defined_tensor& defined, std::span<const tensor* const> inputs,
                                           const interpreter_options& options) {
  return detail::interpreter(defined, inputs, options).run();
}

}  // namespace graft
