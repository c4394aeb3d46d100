#pragma once

#include <graft/formats/stream_layout.hpp>
#include <graft/support/text.hpp>

namespace graft {

/// It does without the JSON library, which would make streaming need exceptions.
GRAFT_INLINE std::string to_json(const stream_layout& layout) {
  const auto described = [](const stream_layout::port& port, const std::string& more) {
    return concat({json_string(port.name), R"(:{"axis":)", port.axis, R"(,"chunk":)", port.chunk, more, R"(,"length":)",
                   json_string(port.length), "}"});
  };
  std::vector<std::string> inputs, outputs, states, finals;
  for (const stream_layout::final_output& one : layout.finals)
    finals.push_back(concat({json_string(one.name), R"(:{"steps":)", one.steps, "}"}));
  for (const stream_layout::port& port : layout.inputs) inputs.push_back(described(port, ""));
  for (const stream_layout::port& port : layout.outputs)
    outputs.push_back(described(port, concat({R"(,"delay":)", port.delay, R"(,"dims":)", json_dims(port.dims)})));
  for (const stream_layout::state& state : layout.states)
    states.push_back(concat({R"({"input":)", json_string(state.input), R"(,"output":)", json_string(state.output),
                             state.is_constant ? R"(,"constant":true})" : "}"}));
  return concat({R"({"along":)", json_string(layout.along), R"(,"inputs":{)", join(inputs, ","), R"(},"outputs":{)",
                 join(outputs, ","), R"(},"states":[)", join(states, ","), R"(],"length":)",
                 layout.length ? json_string(*layout.length) : "null",
                 finals.empty() ? "" : concat({R"(,"finals":{)", join(finals, ","), "}"}),
                 layout.takes_multiples ? R"(,"multiples":true})" : "}"});
}

}  // namespace graft
