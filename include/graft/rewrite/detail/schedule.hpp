// The order in which a model of constant sizes runs, and how long its values live.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/infer/explain.hpp>
#include <graft/ir/order.hpp>

namespace graft::detail {

[[nodiscard]] constexpr std::int64_t capped_sum(std::int64_t a, std::int64_t b) {
  return checked_add(a, b).value_or(int64_max);
}

/// The nodes that depend on an input, as steps, and how long their values live.
struct schedule {
  std::vector<const node*> steps;
  std::vector<std::int64_t> bytes;       // by value, counted or not
  std::vector<bool> counted, is_output;  // by value
  std::vector<std::size_t> born,
      last_use;  // by value: the step after which it is there, counting from 1; and the last that reads it
  std::vector<std::int64_t> peak_at, alive_before, multiply_adds;  // by step

  static result<schedule> of(const analysis& known) {
    const graph& source = known.source().main;
    const std::size_t count = source.values.size();
    schedule out{{},
                 std::vector<std::int64_t>(count),
                 std::vector<bool>(count),
                 std::vector<bool>(count),
                 std::vector<std::size_t>(count),
                 std::vector<std::size_t>(count),
                 {},
                 {},
                 {}};
    std::vector<bool> varies(count);
    for (const declaration& input : source.inputs) varies[to_index(input.value)] = true;
    for (const initializer& weight : source.initializers)
      if (weight.value != value_id::none) varies[to_index(weight.value)] = false;
    for (const declaration& output : source.outputs) out.is_output[to_index(output.value)] = true;
    for (std::size_t k = 0; k < count; ++k) out.bytes[k] = bytes_of(known[static_cast<value_id>(k)]).value_or(0);
    for (const node_id id : known.order()) {
      const node& op = source.nodes[to_index(id)];
      const value_list read = values_read(source, op);
      if (std::none_of(read.begin(), read.end(), [&](value_id input) { return varies[to_index(input)]; })) continue;
      out.steps.push_back(&op);
      for (const value_id input : read) out.last_use[to_index(input)] = out.steps.size();
      for (const value_id output : op.outputs) {
        if (output == value_id::none) continue;
        if (known[output].kind == value_kind::tensor && !bytes_of(known[output]))
          return without_fixed_size(known, output);
        varies[to_index(output)] = true;
        out.counted[to_index(output)] = !out.is_output[to_index(output)];
        out.born[to_index(output)] = out.last_use[to_index(output)] = out.steps.size();
      }
      const bool convolves = (op.type == "Conv" || op.type == "ConvTranspose") && op.inputs.size() > 1 &&
                             !op.outputs.empty() && known[op.inputs[1]].count() > 0;
      const expr work = convolves ? product(known[op.type == "Conv" ? op.outputs[0] : op.inputs[0]].dims) *
                                        product(known[op.inputs[1]].dims.subspan(1))
                                  : 0;
      out.multiply_adds.push_back(work.constant().value_or(0));
    }
    out.add_up_lives();
    return out;
  }

 private:
  [[nodiscard]] static error without_fixed_size(const analysis& known, value_id value) {
    if (!is_exact(known[value])) return failure({"every size has to be known, but ", explain(known, value)});
    return failure(error_kind::request, {quote(known.source().main.values.name(value)), " is ", known[value],
                                         ", which has no fixed size; give the size of every input"});
  }

  [[nodiscard]] static std::optional<std::int64_t> bytes_of(const fact& known) {
    constexpr std::int64_t most_elements = std::int64_t{1} << 40;  // so that sums cannot overflow
    return known.count() && *known.count() < most_elements
               ? std::optional(*known.count() * std::max(info(known.type).bits / 8, 1))
               : std::nullopt;
  }

  void add_up_lives() {
    std::vector<std::int64_t> arriving(steps.size() + 1), leaving(steps.size() + 1);
    for (std::size_t k = 0; k < bytes.size(); ++k) {
      if (!counted[k]) continue;
      arriving[born[k]] += bytes[k];
      leaving[last_use[k]] += bytes[k];
    }
    alive_before = {0};
    for (std::size_t step = 1; step <= steps.size(); ++step)
      alive_before.push_back(peak_at.emplace_back(alive_before.back() + arriving[step]) - leaving[step]);
  }
};

}  // namespace graft::detail
