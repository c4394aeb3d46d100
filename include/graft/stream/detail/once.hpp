// Work on inputs without time that only the first step does, such as finding the keys of a cross-attention.
#pragma once

#include <graft/define/define.hpp>
#include <graft/fuse/nest.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/stream/writer.hpp>

namespace graft::detail {

class first_step_work {
 public:
  first_step_work(const analysis& known, stream_writer& out) : known_(known), out_(out) {}

  /// For a node without time. It is taken if it multiplies matrices of data, or goes on from such a node.
  [[nodiscard]] bool take(const node& op) {
    const auto can_be_kept = [&](value_id id) {
      const fact& about = known_[id];
      const auto is_at_hand = [&](expr size) {
        return is_computable(simplified(size)) && out_.can_compute(simplified(size));
      };
      return id != value_id::none && about.kind == value_kind::tensor && about.from_data && about.ranked &&
             is_portable(about.type) && std::ranges::all_of(about.dims, is_at_hand);
    };
    if (op.outputs.empty() || !captures(op).empty() || !std::ranges::all_of(op.outputs, can_be_kept)) return false;
    if (std::ranges::none_of(op.inputs, [&](value_id id) { return made_.contains(id); })) {
      const result<defined_tensor> defined = definition_of(known_, op);
      if (!defined || !contraction_of(defined->element(), defined->indices())) return false;
    }
    nodes_.push_back(&op);
    made_.insert(op.outputs.begin(), op.outputs.end());
    return true;
  }

  /// Each result that another node reads becomes a state, which an If fills in the first step.
  void write() {
    const graph& source = known_.source().main;
    const std::set<const node*> taken(nodes_.begin(), nodes_.end());
    std::set<value_id> read;
    for (const declaration& output : source.outputs) read.insert(output.value);
    for (const node& op : source.nodes)
      for (const value_id id : taken.contains(&op) ? value_list() : values_read(source, op)) read.insert(id);
    value_list results;
    std::ranges::copy_if(read, std::back_inserter(results), [&](value_id id) { return made_.contains(id); });
    if (results.empty()) return;

    std::map<value_id, value_id> computed, kept;
    out_.open_body();
    for (const node* op : nodes_) {
      node copy = *op;
      for (value_id& id : copy.inputs) id = computed.contains(id) ? computed.at(id) : id;
      for (value_id& id : copy.outputs) id = computed[id] = out_.fresh(std::string(source.values.name(id)));
      out_.insert(std::move(copy));
    }
    graph first = close_branch(results, computed);
    out_.open_body();
    for (const value_id id : results) {
      stream_state& state = out_.add_state(known_[id].type, known_.space().refreshed(known_[id]).dims);
      state.next = id;
      state.is_constant = true;
      kept[id] = emit<onnx::Identity>(out_, {state.input});
    }
    graph later = close_branch(results, kept);
    emit_into<onnx::If>(out_, results, {emit<onnx::Equal>(out_, {out_.scalar(out_.step()), out_.scalar(0)})},
                        {{"then_branch", std::move(first)}, {"else_branch", std::move(later)}});
  }

 private:
  [[nodiscard]] graph close_branch(const value_list& results, const std::map<value_id, value_id>& own) {
    std::vector<declaration> outputs;
    for (const value_id id : results)
      outputs.push_back({own.at(id), to_value_type(known_.space().refreshed(known_[id]))});
    return out_.close_body({}, std::move(outputs));
  }

  const analysis& known_;
  stream_writer& out_;
  std::vector<const node*> nodes_;
  std::set<value_id> made_;
};

}  // namespace graft::detail
