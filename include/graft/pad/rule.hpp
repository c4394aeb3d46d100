// How a pad rule sees its node, and writes it for padded tensors.
#pragma once

#include <graft/pad/trait.hpp>
#include <graft/registry/table.hpp>
#include <graft/rewrite/written_out.hpp>

namespace graft {

/// The pass behind a `padding_context`.
class padding_host {
 public:
  [[nodiscard]] virtual indexed_writer& writer() = 0;
  [[nodiscard]] virtual value_id stored_value(value_id source) const = 0;
  [[nodiscard]] virtual value_id filled(value_id source, std::span<const std::size_t> dims, double filler) = 0;
  virtual void give(value_id source, const stored_tensor& made) = 0;
  virtual void decide(expr size, value_id count) = 0;

 protected:
  ~padding_host() = default;
};

/// The node with its true sizes, as a shape rule sees it. If the rule gives no output, the node is padded by its
/// definition, as if there were no rule.
class padding_context : public node_context {
 public:
  padding_context(call& state, const node& op, padding_host& host) : node_context(state), op_(&op), host_(&host) {}

  [[nodiscard]] indexed_writer& writer() const { return host_->writer(); }
  /// The fixed extent of a dim of this size, and whether it may have padding.
  [[nodiscard]] expr stored(expr size) const { return writer().sizes().stored(size); }
  [[nodiscard]] bool is_padded(expr size) const { return writer().sizes().is_padded(size); }
  [[nodiscard]] shape stored_dims(std::size_t port) const { return writer().sizes().stored_dims(dims(port)); }

  /// An input, whose padding may hold anything. None if the node leaves it out.
  [[nodiscard]] value_id operand(std::size_t port) const {
    return has(port) ? host_->stored_value(op_->inputs[port]) : value_id::none;
  }
  /// The same with a number in all its padding, or in that along one dim.
  [[nodiscard]] value_id filled(std::size_t port, double filler) const;
  [[nodiscard]] value_id filled(std::size_t port, std::size_t dim, double filler) const {
    return host_->filled(op_->inputs[port], std::span(&dim, 1), filler);
  }

  /// Adds the node again, with these inputs replaced and these attributes set. The result is its outputs.
  [[nodiscard]] value_list add_copy(const std::map<std::size_t, value_id>& replaced,
                                    const attribute_list& changed = {}) const;

  /// `made` has the output in its leading corner. It is cut or filled up to the stored dims.
  void give(std::size_t port, const stored_tensor& made) const {
    if (ok() && output(port).present()) host_->give(op_->outputs[port], made);
  }
  /// For values that have the stored dims of the outputs.
  void give_all(const value_list& made) const;
  /// Says that a size which the data decides is this int64 scalar.
  void decide(expr size, value_id count) const { host_->decide(size, count); }

 private:
  const node* op_;
  padding_host* host_;
};

struct padding_entry {
  void (*rule)(padding_context) = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr padding_entry of() {
    return {detail::erase_trait<pad_rule<Op>, pad_context<Op>, padding_context>()};
  }
};

using padding_table = table<padding_entry>;

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/pad/rule.ipp>
#endif
