// Whether a node can run on padded tensors as it is, and what their padding has to hold for that.
//
// It can if the true sizes occur in its definition only as the length of a reduction, or as the end past which a window
// sees a constant. Padding then has to hold the neutral term, or that constant.
#pragma once

#include <graft/infer/node_call.hpp>
#include <graft/pad/detail/junk.hpp>
#include <graft/slice/reads.hpp>

namespace graft::detail {

[[nodiscard]] inline dim_set padded_dims(const fact& value) {
  dim_set out;
  for (std::size_t dim = 0; dim < value.dims.size(); ++dim)
    if (!value.dims[dim].is_constant()) out.insert(dim);
  return out;
}

/// Whether some elements of a value are formulas in the sizes.
[[nodiscard]] inline bool holds_sizes(const fact& value) {
  return std::ranges::any_of(value.value, [](element one) { return one.known() && !one.literal(); });
}

struct filling {
  dim_set dims{};
  double number = 0;
  std::optional<std::size_t> port{};  // of a scalar that takes the place of the number
  bool is_neutral = false;            // so it does not reach the output
};

struct as_is_plan {
  std::map<std::size_t, filling> fillings{};  // by port
  std::map<std::size_t, tensor> sizes{};      // the inputs that state sizes, with the stored ones
  std::vector<shape> outputs{};
};

class as_is_planner {
 public:
  as_is_planner(const analysis& known, const node& op, node_call<>& asked, stored_sizes& sizes,
                const junk_at_ports& junk)
      : known_(known), op_(op), asked_(asked), sizes_(sizes), junk_(junk) {}

  /// `defined` has a definition for each output that is there.
  [[nodiscard]] std::optional<as_is_plan> by_definition(const std::map<std::size_t, defined_tensor>& defined) && {
    std::map<std::size_t, definition_reads> reads;
    std::vector<bool> loaded(asked_.inputs.size());
    for (const auto& [port, one] : defined) {
      const definition_reads& whole = reads.try_emplace(port, one, asked_.state).first->second;
      if (!whole.reads.root.known() || computes_with_sizes(whole.reads) || !takes_borders(whole.reads) ||
          !takes_binders(whole) || !takes_integers(whole) || !takes_interpolation(whole))
        return std::nullopt;
      for (std::size_t input = 0; input < one.loaded.size(); ++input)
        loaded[input] = loaded[input] || one.loaded[input];
    }
    node_call padded(known_, op_);
    if (!infer_padded(padded, loaded)) return std::nullopt;
    for (const auto& [port, whole] : reads) {
      result<defined_tensor> there = define(asked_.found.row.entry->define, padded.state, port);
      if (!there || !loads_alike(whole, definition_reads(std::move(*there), padded.state))) return std::nullopt;
    }
    return std::move(plan_);
  }

  /// For a node without a definition, all of whose padded dims lie on `axes` along which it treats each position alone.
  [[nodiscard]] std::optional<as_is_plan> by_axes(std::span<const axis_description> axes,
                                                  const std::vector<bool>& is_read) && {
    const auto is_covered = [&](std::vector<cut> axis_description::* side, cut at) {
      return std::ranges::any_of(axes, [&](const axis_description& along) {
        return along.kind.pieces == combine::concatenate && !along.kind.overhangs && along.shifts.empty() &&
               along.geometry.grow == along.geometry.shrink && std::ranges::count(along.*side, at) > 0;
      });
    };
    const bool reads_any = std::ranges::count(is_read, true) > 0;
    for (std::size_t port = 0; port < asked_.inputs.size(); ++port) {
      const dim_set dims = padded_dims(asked_.inputs[port]);
      if (!is_read[port] || dims.empty()) continue;
      if (!std::ranges::all_of(dims,
                               [&](std::size_t dim) { return is_covered(&axis_description::inputs, {port, dim}); }))
        return std::nullopt;
      if (has_numbers(asked_.inputs[port].type)) plan_.fillings[port] = {dims};
    }
    for (std::size_t port = 0; port < asked_.outputs.size() && reads_any; ++port)
      for (const std::size_t dim : padded_dims(asked_.outputs[port]))
        if (!is_covered(&axis_description::outputs, {port, dim})) return std::nullopt;
    node_call padded(known_, op_);
    return infer_padded(padded, std::vector<bool>(is_read.size(), true)) ? std::optional(std::move(plan_))
                                                                         : std::nullopt;
  }

 private:
  [[nodiscard]] static bool computes_with_sizes(const tree_reads& reads) {
    const auto is_number = [](const scalar& value) { return has_size(decompose(value).formula); };
    return is_number(reads.root) || std::ranges::any_of(reads.numbers, has_size) ||
           std::ranges::any_of(parts_of(reads.root), [&](const scalar_parts* one) {
             return std::any_of(one->operands.begin() + (one->kind == scalar_kind::choice ? 1 : 0), one->operands.end(),
                                is_number) ||
                    (one->kind == scalar_kind::load && std::ranges::any_of(one->indices, has_size));
           });
  }

  /// False if the input has to hold something else already.
  [[nodiscard]] bool fill(std::size_t port, const filling& wanted) {
    filling& own = plan_.fillings.try_emplace(port, wanted).first->second;
    own.dims.insert(wanted.dims.begin(), wanted.dims.end());
    own.is_neutral = own.is_neutral && wanted.is_neutral;
    return own.number == wanted.number && own.port == wanted.port;
  }

  /// A number that wins no maximum of true elements, and is the maximum of a window that has none.
  [[nodiscard]] double loser(std::size_t port, const input_read& read) const {
    const dtype type = asked_.inputs[port].type;
    const auto may_miss = [](const dim_access& access) {
      return access.window != nullptr && access.window->sweep.may_miss(access.window->extent);
    };
    if (std::ranges::any_of(read.dims, may_miss)) return maximum_of_nothing(type);
    return junk_.at(port).range.lo >= 0 ? 0 : neutral_number(reducer::max, type).real;
  }

  [[nodiscard]] bool takes_borders(const tree_reads& reads) {
    for (std::size_t port = 0; port < reads.by_port.size(); ++port) {
      const fact& input = asked_.inputs[port];
      for (const input_read& read : reads.by_port[port]) {
        for (const std::size_t dim : padded_dims(input)) {
          const dim_access& access = read.dims[dim];
          if (!access.outside || provable(access.position < input.dims[dim])) continue;
          const std::size_t filler = access.outside->filler;
          filling wanted{{dim}};
          if (access.outside->sees == border::kind::lowest)
            wanted.number = loser(port, read);
          else if (access.outside->sees != border::kind::constant)
            return false;
          else if (filler < asked_.inputs.size() && node_context(asked_.state).single(filler).literal() != 0)
            wanted.port = filler;
          if (!fill(port, wanted)) return false;
        }
      }
    }
    return true;
  }

  [[nodiscard]] bool takes_binders(const definition_reads& whole) {
    for (const scalar_parts* binder : whole.reads.binders)
      for (const expr index : binder->indices)
        if (has_size(extent_of(index)) &&
            (binder->kind == scalar_kind::lookup || !takes_reduction(whole, *binder, index)))
          return false;
    return true;
  }

  /// A runtime interpolates also along a dim that keeps its size. There it weighs the padding with 0.
  [[nodiscard]] bool takes_interpolation(const definition_reads& whole) {
    for (const scalar_parts* binder : whole.reads.binders) {
      if (binder->kind != scalar_kind::reduction || binder->how != reducer::sum) continue;
      for (const scalar_parts* lookup : parts_of(binder->operands[0]))
        if (lookup->kind == scalar_kind::lookup && !has_finite_loads(lookup->operands[1])) return false;
    }
    return true;
  }

  [[nodiscard]] bool has_finite_loads(const scalar& value) {
    return std::ranges::all_of(parts_of(value), [&](const scalar_parts* load) {
      const fact input = load->kind == scalar_kind::load ? asked_.inputs[load->source] : fact{};
      const dim_set dims = padded_dims(input);
      return dims.empty() || !is_floating(input.type) ||
             junk_.at(load->source).along(dims).junk(input.type) == junk_kind::finite || fill(load->source, {dims});
    });
  }

  /// One of the inputs that the index runs through has to make the term neutral. The others only have to be finite.
  [[nodiscard]] bool takes_reduction(const definition_reads& whole, const scalar_parts& reduction, expr index) {
    std::map<std::size_t, dim_set> along;
    for (const scalar_parts* load : parts_of(reduction.operands[0])) {
      for (std::size_t dim = 0; load->kind == scalar_kind::load && dim < load->indices.size(); ++dim) {
        if (!mentions(load->indices[dim], index)) continue;
        if (!identical(load->indices[dim], index) ||
            !identical(asked_.inputs[load->source].dims[dim], extent_of(index)))
          return false;
        along[load->source].insert(dim);
      }
    }
    std::vector<std::size_t> ports;
    ports.reserve(along.size());
    for (const auto& [port, dims] : along) ports.push_back(port);
    std::ranges::stable_sort(ports, {}, [&](std::size_t port) {
      const bool is_free = plan_.fillings.contains(port) || junk_.at(port).number_along(along.at(port)) == 0;
      return std::tuple(!is_free, !junk_.at(port).along(along.at(port)).is_wild,
                        product(sizes_.stored_dims(asked_.inputs[port].dims)).constant());
    });
    for (const std::size_t port : ports) {
      const dtype type = asked_.inputs[port].type;
      for (const reducer like : {reducer::sum, reducer::max, reducer::min, reducer::product}) {
        const double number = neutral_number(like, type).real;
        if ((std::isinf(number) && ports.size() > 1) || !is_neutral(whole, reduction, index, port, number)) continue;
        return fill(port, {along.at(port), number, std::nullopt, true}) &&
               std::ranges::all_of(ports, [&](std::size_t other) {
                 const junk own = junk_.at(other);
                 const bool is_finite =
                     own.along(along.at(other)).junk(asked_.inputs[other].type) == junk_kind::finite ||
                     own.number_along(along.at(other)) == 0;
                 return other == port || is_finite || fill(other, {along.at(other)});
               });
      }
    }
    return false;
  }

  [[nodiscard]] bool is_neutral(const definition_reads& whole, const scalar_parts& reduction, expr index,
                                std::size_t port, double number) const {
    const auto is_filled = [&](const scalar_parts& load) {
      return load.source == port && is_among(index, load.indices);
    };
    const auto cases_of = [&](const scalar_parts& load) {
      return is_filled(load) ? settled_cases{{true, number}} : settled_cases();
    };
    const auto range_of = [&](const scalar_parts& load) {
      return is_filled(load) ? number_range::only(number) : number_range{};
    };
    const scalar& term = reduction.operands[0];
    const double neutral = neutral_number(reduction.how, term.type()).real;
    case_finder finder(cases_of);
    return reduction.how != reducer::mean &&
           std::ranges::any_of(finder.of(term),
                               [&](const settled_case& one) { return proved(one.when) && one.value == neutral; }) &&
           finder.mildest_mask() == -HUGE_VAL &&
           (std::isinf(number) ||
            !junk_.range_of(whole.defined, term, range_finder::windows::filled, range_of).is_wild);
  }

  /// A runtime fails on an index that lies outside, or on a divisor of 0, even in padding.
  [[nodiscard]] bool takes_integers(const definition_reads& whole) {
    const bool is_elementwise =
        asked_.found.row.entry->properties.elementwise || asked_.found.row.entry->properties.pointwise;
    for (const scalar_parts* parts : parts_of(whole.reads.root)) {
      const bool divides = parts->kind == scalar_kind::operation && is_integer(parts->type) &&
                           parts->function >= scalar_function::divide && parts->function <= scalar_function::remainder;
      const bool compares =
          parts->kind == scalar_kind::operation && parts->function >= scalar_function::equal && !is_elementwise;
      if (!divides && !compares && parts->kind != scalar_kind::lookup) continue;
      const scalar& operand = parts->operands[divides ? 1 : 0];
      const auto is_padded = [&](const scalar_parts* one) {
        return one->kind == scalar_kind::load && !padded_dims(asked_.inputs[one->source]).empty();
      };
      if (!is_integer(operand.type()) || std::ranges::none_of(parts_of(operand), is_padded)) continue;
      const number_range range = junk_.range_of(whole.defined, operand, range_finder::windows::filled);
      const auto extent = static_cast<double>(
          parts->kind == scalar_kind::lookup ? extent_of(parts->indices[0]).constant().value_or(0) : 0);
      if (divides ? !range.has_zero() : !range.is_wild && range.lo >= -extent && range.hi < extent) continue;
      const scalar_parts& load = decompose(uncast(operand));
      if (load.kind == scalar_kind::load
              ? !fill(load.source, {padded_dims(asked_.inputs[load.source]), divides ? 1.0 : 0.0})
              : !compares)
        return false;
    }
    return true;
  }

  /// Gives `padded` the facts that the node has in the padded model. False unless its outputs are large enough.
  [[nodiscard]] bool infer_padded(node_call<>& padded, const std::vector<bool>& loaded) {
    workspace& space = known_.space();
    for (std::size_t port = 0; port < padded.inputs.size(); ++port) {
      fact& input = padded.inputs[port];
      if (holds_sizes(input) && !loaded[port]) {
        std::vector<element> stored;
        for (const element size : input.value)
          stored.push_back(size.literal() || !size.integer().known() ? size : element(sizes_.stored(size.integer())));
        std::optional<tensor> data =
            encode_elements(input.type, constant_dims(input).value_or(std::vector<std::int64_t>()), stored);
        if (!data) return false;
        plan_.sizes[port] = std::move(*data);
        input = space.tensor_of(input.type, input.dims, stored);
      } else if (holds_sizes(input) || !padded_dims(input).empty()) {
        input = space.tensor_of(input.type, sizes_.stored_dims(input.dims));
      }
    }
    for (fact& output : padded.outputs) output = output.present() ? fact{} : output;
    apply_rules(*padded.found.row.entry, padded.state);
    for (std::size_t port = 0; port < padded.outputs.size(); ++port) {
      const fact& output = padded.outputs[port];
      const shape wanted = sizes_.stored_dims(asked_.outputs[port].dims);
      const auto suffices = [](expr made, expr needed) { return made.is_constant() && proved(made >= needed); };
      if (output.present() && (!output.ranked || !std::ranges::equal(output.dims, wanted, suffices))) return false;
      plan_.outputs.emplace_back(output.dims);
    }
    return padded.state.state == status::answered;
  }

  /// The true definition rests on the guards, which the stored sizes need not meet. So the node may be another there.
  [[nodiscard]] static bool loads_alike(const definition_reads& own, const definition_reads& there) {
    std::map<std::size_t, expr> indices;
    for (const expr index : there.defined.indices()) indices.emplace(level_of(index), index);
    for (const scalar_parts* binder : there.reads.binders)
      for (const expr index : binder->indices) indices.emplace(level_of(index), index);
    const auto twin = [&](expr index) {
      return indices.contains(level_of(index)) ? indices.at(level_of(index)) : expr();
    };
    const auto is_alike = [&](const dim_access& a, const dim_access& b) {
      return identical(substitute(a.position, twin), b.position);
    };
    for (std::size_t port = 0; port < own.reads.by_port.size(); ++port)
      for (const input_read& read : own.reads.by_port[port])
        if (std::ranges::none_of(there.reads.by_port[port], [&](const input_read& other) {
              return std::ranges::equal(read.dims, other.dims, is_alike);
            }))
          return false;
    return true;
  }

  const analysis& known_;
  const node& op_;
  node_call<>& asked_;
  stored_sizes& sizes_;
  const junk_at_ports& junk_;
  as_is_plan plan_;
};

}  // namespace graft::detail
