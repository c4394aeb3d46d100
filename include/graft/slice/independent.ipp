#pragma once

#include <graft/define/formulas.hpp>
#include <graft/define/stages.hpp>
#include <graft/slice/independent.hpp>

namespace graft {

namespace detail {

/// Goes forwards, and notes for each value the dim in which its rows lie one after the other.
class row_follower {
 public:
  row_follower(const analysis& known, const slicing_table& inferers, expr rows)
      : known_(known),
        inferers_(inferers),
        rows_(rows),
        row_(known.space().fresh("row", symbol_origin::lost, {0, std::numeric_limits<std::int32_t>::max()})) {}

  [[nodiscard]] std::vector<node_id> run() && {
    const graph& source = known_.source().main;
    const arena::scope supposed(known_.space().symbols);
    if (!assume(row_ < rows_) || proved(rows_ <= 1)) return {};
    for (const declaration& input : source.inputs) {
      const std::span<const expr> dims = known_[input.value].dims;
      if (const auto own = std::ranges::find_if(dims, [&](expr size) { return mentions(simplified(size), rows_); });
          own != dims.end())
        dims_.emplace(input.value, to_index(own - dims.begin()));
    }
    std::vector<node_id> out;
    for (const node_id id : known_.order()) {
      const node& op = source.nodes[to_index(id)];
      if (std::ranges::none_of(values_read(source, op), [&](value_id read) { return dims_.contains(read); })) continue;
      bool keeps = !has_subgraphs(op);
      for (std::size_t port = 0; keeps && port < op.outputs.size(); ++port)
        keeps = op.outputs[port] == value_id::none || keeps_rows(op, port);
      if (keeps) continue;
      out.push_back(id);
      for (const value_id made : op.outputs) dims_.erase(made);
    }
    return out;
  }

 private:
  [[nodiscard]] range row_of(expr extent) const {
    const expr length = quotient(simplified(extent));
    return {row_ * length, (row_ + 1) * length};
  }
  /// Unknown unless `extent` is a multiple of the number of rows.
  [[nodiscard]] expr quotient(expr extent) const {
    const expr length = substitute(extent, rows_, 1);
    return identical(length * rows_, extent) ? length : expr();
  }

  [[nodiscard]] bool keeps_rows(const node& op, std::size_t port) {
    const fact made = known_.space().refreshed(known_[op.outputs[port]]);
    if (!made.ranked) return false;
    const auto reads_only = [&](const region& wanted, bool own_row) {
      const slice_answer answer = slice_node(known_, inferers_, op, port, wanted);
      for (std::size_t k = 0; k < op.inputs.size(); ++k) {
        if (!answer.inputs[k].needed || !dims_.contains(op.inputs[k])) continue;
        const std::size_t dim = dims_.at(op.inputs[k]);
        const range own = row_of(known_[op.inputs[k]].dims[dim]), read = answer.inputs[k].part[dim];
        if (!own_row || !provable(read.begin >= own.begin && read.end <= own.end)) return false;
      }
      return true;
    };
    if (reads_only(whole(made.dims), false)) return true;
    for (std::size_t dim = 0; dim < made.dims.size(); ++dim) {
      region wanted = whole(made.dims);
      wanted[dim] = row_of(made.dims[dim]);
      if (!wanted[dim].known() || !(reads_only(wanted, true) || (port == 0 && picks_own_row(op, dim)))) continue;
      dims_.emplace(op.outputs[port], dim);
      return true;
    }
    return false;
  }

  /// Exporters read a mask at coordinates that they count themselves, which a slice does not follow.
  [[nodiscard]] bool picks_own_row(const node& op, std::size_t dim) {
    result<defined_tensor> defined = flat_definition(known_, op);
    if (!defined || !identical(simplified(extent_of(defined->indices()[dim])), rows_)) return false;
    if (!formulas_) formulas_.emplace(known_);
    for (std::size_t port = 0; defined && port < op.inputs.size(); ++port)
      if (const defined_tensor* formula = op.inputs[port] != value_id::none ? formulas_->of(op.inputs[port]) : nullptr)
        defined = compose(*defined, port, *formula, op.inputs.size());
    return defined && std::ranges::all_of(parts_of(defined->element()), [&](const scalar_parts* one) {
             if (one->kind != scalar_kind::load || one->source >= op.inputs.size()) return true;
             const auto own = dims_.find(op.inputs[one->source]);
             if (own == dims_.end()) return true;
             const expr length = quotient(simplified(known_[own->first].dims[own->second])),
                        offset = one->indices[own->second] - defined->indices()[dim] * length;
             return provable(offset >= 0 && offset < length);
           });
  }

  const analysis& known_;
  const slicing_table& inferers_;
  expr rows_, row_;
  std::unordered_map<value_id, std::size_t> dims_;
  std::optional<index_formulas> formulas_;
};

}  // namespace detail

GRAFT_INLINE std::vector<node_id> nodes_that_mix(const analysis& known, const slicing_table& inferers, expr rows) {
  return detail::row_follower(known, inferers, rows).run();
}

}  // namespace graft
