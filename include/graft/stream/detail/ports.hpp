// The inputs and outputs of a streaming model.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/stream/detail/pass.hpp>
#include <graft/stream/stream.hpp>

namespace graft::detail {

class stream_ports {
 public:
  stream_ports(const analysis& known, streaming_pass& pass)
      : known_(known), pass_(pass), out_(pass.writer()), graph_(out_.target()) {}

  /// Declares all ports, and says how the model is called. `check_length` is called once all other nodes are there.
  [[nodiscard]] streamed declare(std::int64_t hop, bool packs, function_ref<void()> check_length) {
    made_.hop = hop;
    made_.layout.along = symbol_name(out_.time());
    made_.layout.takes_multiples = out_.takes_any_chunk();
    graph_.value_info.clear();
    declare_inputs();
    declare_outputs();
    check_length();
    std::vector<stream_state> states = needed_states();
    if (packs) states = packed(states);
    for (const stream_state& state : states) declare_state(state);
    return std::move(made_);
  }

  /// Of the states that `declare` has found.
  [[nodiscard]] expr state_bytes() const { return state_bytes_; }

 private:
  [[nodiscard]] value_type type_of(dtype type, const shape& dims) const {
    return to_value_type(known_.space().tensor_of(type, dims));
  }
  [[nodiscard]] std::string name(value_id id) const { return std::string(graph_.values.name(id)); }

  /// The dims of the states are formulas in the symbols, so the inputs name their dims by those.
  void declare_inputs() {
    for (declaration& input : graph_.inputs) {
      const streamed_value* signal =
          to_index(input.value) < known_.source().main.values.size() ? pass_.streamed(input.value) : nullptr;
      if (signal != nullptr) {
        const bool is_time = identical(known_[input.value].dims[signal->dim], out_.time());
        input.type = type_of(signal->type, signal->dims_of(out_.chunks() * signal->chunk));
        made_.layout.inputs.push_back(
            {name(input.value), signal->dim, signal->chunk, 0, to_python(is_time ? out_.time() : signal->length)});
      } else if (known_[input.value].ranked) {
        input.type = to_value_type(known_.space().refreshed(known_[input.value]));
      }
    }
  }

  void declare_outputs() {
    std::set<value_id> seen;
    for (declaration& output : graph_.outputs) {
      const streamed_value* signal = pass_.streamed(output.value);
      if (const signal_end* end = pass_.end_of(output.value); end != nullptr && seen.insert(output.value).second)
        declare_final(output.value, *end);
      if (signal == nullptr) continue;
      output.type = type_of(signal->type, signal->dims_of(out_.chunks() * signal->chunk));
      if (!seen.insert(output.value).second) continue;
      const std::int64_t delay = signal->least_delay();
      if (const value_id chunk = signal->read({-delay, signal->chunk}); chunk != output.value)
        emit_into<onnx::Identity>(out_, {output.value}, {chunk});
      std::vector<std::string> dims;
      for (const expr size : signal->dims_of(signal->chunk)) dims.push_back(to_python(size));
      made_.layout.outputs.push_back(
          {name(output.value), signal->dim, signal->chunk, delay, to_python(signal->length), std::move(dims)});
      add_reach(*signal);
    }
    if (made_.layout.outputs.empty() && made_.layout.finals.empty()) return;
    // The others do not depend on time, so every step gives them.
    for (const declaration& output : graph_.outputs)
      if (seen.insert(output.value).second) made_.layout.finals.push_back({name(output.value), 0});
  }

  void declare_final(value_id id, const signal_end& end) {
    const std::optional<std::int64_t> steps = out_.most_of(end.step - floor_div(out_.time() - 1, out_.input_chunk()));
    if (!steps) out_.refuse(failure({"graft finds no step from which on the output ", quote(name(id)), " is there"}));
    made_.layout.finals.push_back({name(id), std::max<std::int64_t>(steps.value_or(0), 0)});
    made_.history.reset();
  }

  void add_reach(const streamed_value& output) {
    constexpr double rounding = 1e-6;
    const auto whole_positions = [](double amount) {
      return static_cast<std::int64_t>(std::max(amount, 0.0) + rounding);
    };
    // The last element of a chunk stands one pace before the chunk's end.
    made_.look_ahead =
        std::max({made_.look_ahead, whole_positions(out_.reach_past_ends(output).look_ahead + 1 - out_.pace(output)),
                  whole_positions(output.reach.at_start + 1 - static_cast<double>(made_.hop))});
    if (std::isinf(output.reach.history) || std::isinf(output.reach.at_end)) made_.history.reset();
    if (made_.history)
      made_.history =
          std::max({*made_.history, whole_positions(output.reach.history), whole_positions(output.reach.at_end - 1)});
  }

  /// Those that the outputs need, in this step or through other states in a later one. It also declares the length, if
  /// that is.
  [[nodiscard]] std::vector<stream_state> needed_states() {
    const std::vector<stream_state> all = out_.close_states();
    std::vector<stream_state> needed;
    std::vector<bool> is_read;
    for (std::size_t before = 1; before != needed.size() || is_read.empty();) {
      before = needed.size();
      value_list roots;
      for (const declaration& output : graph_.outputs) roots.push_back(output.value);
      for (const stream_state& state : needed) roots.push_back(state.next);
      if (out_.has_checks()) roots.push_back(all.front().next);
      is_read = out_.needed_for(roots);
      needed.clear();
      std::copy_if(all.begin(), all.end(), std::back_inserter(needed),
                   [&](const stream_state& state) { return is_read[to_index(state.input)]; });
    }
    if (is_read[to_index(out_.length_input())]) {
      graph_.inputs.push_back({out_.length_input(), tensor_type(dtype::int64, {})});
      made_.layout.length = name(out_.length_input());
    }
    return needed;
  }

  /// One flat state for each type. Those that grow or are constant stay apart.
  [[nodiscard]] std::vector<stream_state> packed(const std::vector<stream_state>& states) {
    std::map<dtype, std::vector<const stream_state*>> by_type;
    std::vector<stream_state> out;
    for (const stream_state& state : states) {
      if (state.growing || state.is_constant)
        out.push_back(state);
      else
        by_type[state.type].push_back(&state);
    }
    for (const auto& [type, members] : by_type) {
      const value_id all = out_.fresh("packed");
      value_list parts;
      expr size = 0;
      for (const stream_state* state : members) {
        const expr end = size + product(state->dims);
        out_.insert({"Reshape", {out_.slice(all, 0, {size, end}), out_.integers(state->dims)}, {state->input}});
        parts.push_back(emit<onnx::Reshape>(out_, {state->next, out_.integers({-1})}));
        size = end;
      }
      out.push_back({type, {size}, all, out_.concat(parts, 0)});
    }
    return out;
  }

  void declare_state(const stream_state& state) {
    const std::string stem = concat({"state.", made_.layout.states.size()});
    const value_id input = out_.fresh(stem), next = out_.fresh(stem + ".next");
    emit_into<onnx::Identity>(out_, {state.input}, {input});
    emit_into<onnx::Identity>(out_, {next}, {state.next});
    graph_.inputs.push_back({input, type_of(state.type, state.dims)});
    graph_.outputs.push_back({next, type_of(state.type, state.dims)});
    if (state.growing) {
      graph_.inputs.back().type.dims.value().at(state.growing->first) = state.growing->second;
      graph_.outputs.back().type.dims.value().at(state.growing->first) = state.growing->second + ".next";
    }
    made_.layout.states.push_back({name(input), name(next), state.is_constant});
    state_bytes_ += product(state.dims) * divide_up(info(state.type).bits, 8);
  }

  const analysis& known_;
  streaming_pass& pass_;
  stream_writer& out_;
  graph& graph_;
  streamed made_{};
  expr state_bytes_ = 0;
};

}  // namespace graft::detail
