// Tracing an unknown shape back to where the knowledge was lost.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

namespace detail {

/// Why the elements of `value` are not known: the first place on its way that had none to give.
[[nodiscard]] inline std::string explain_missing_value(const analysis& known, const std::vector<node_id>& producer,
                                                       value_id value) {
  const graph& source = known.source().main;
  const auto complete = [&](value_id id) {
    const fact& about = known[id];
    return id == value_id::none || about.constant != nullptr ||
           (about.has_value && std::ranges::all_of(about.value, [](element item) { return item.known(); }));
  };
  while (producer[to_index(value)] != node_id::none) {
    const node& op = source.nodes[to_index(producer[to_index(value)])];
    const auto* const missing = std::find_if_not(op.inputs.data(), op.inputs.data() + op.inputs.size(), complete);
    if (missing == op.inputs.data() + op.inputs.size())
      return concat({"its elements are not followed through ", describe(source, op)});
    value = *missing;
  }
  return concat({"its elements depend on the data of input ", quote(source.values.name(value))});
}

}  // namespace detail

/// One sentence on how much is known of `value`, and if not all, at which node that was first lost and why.
[[nodiscard]] inline std::string explain(const analysis& known, value_id value) {
  const graph& source = known.source().main;
  const std::string subject = concat({quote(source.values.name(value)), " is ", known[value]});
  if (is_exact(known[value]))
    return subject + (known[value].trusted ? ", going by shapes that the file stores" : "; nothing was lost");
  const std::vector<node_id> producer = producers(source);
  for (node_id at = producer[to_index(value)]; at != node_id::none; at = producer[to_index(value)]) {
    const node& op = source.nodes[to_index(at)];
    const value_list read = values_read(source, op);
    const auto vague = std::ranges::find_if(read, [&](value_id input) { return !is_exact(known[input]); });
    if (vague != read.end()) {
      value = *vague;
      continue;
    }
    const loss* lost = known.loss_at(at);
    std::string reason = lost != nullptr && !lost->reason.empty() ? lost->reason : "no formula gives its size";
    if (lost != nullptr && lost->blamed != value_id::none)
      reason = concat({"it needs the value of ", quote(source.values.name(lost->blamed)), ", and ",
                       detail::explain_missing_value(known, producer, lost->blamed)});
    return concat({subject, "; knowledge was lost at ", describe(source, op), ": ", reason});
  }
  return concat({subject, "; the model does not declare the whole type of input ", quote(source.values.name(value))});
}

}  // namespace graft
